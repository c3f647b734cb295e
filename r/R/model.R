# What a fit, or a formula with coefficients, says about its model. What flipmix cannot take stops here.

read_model <- function(object, coef, constraints) {
  if (inherits(object, "ergm")) {
    if (isTRUE(object$info$valued)) refuse("a valued model")
    if (!identical(deparse(object$reference[[2]]), "Bernoulli")) refuse("a reference other than Bernoulli")
    model <- list(formula = object$formula, network = object$network, options = object$control$term.options)
    if (is.null(coef)) coef <- stats::coef(object)
  } else if (inherits(object, "formula") && length(object) == 3) {
    if (is.null(coef)) stop("a formula needs its coefficients, in `coef`", call. = FALSE)
    model <- list(formula = object, network = ergm::ergm.getnetwork(object))
  } else if (network::is.network(object)) {
    if (!is.null(coef) || is.null(constraints)) stop("a network takes `constraints`, and no `coef`", call. = FALSE)
    object <- formula_of(quote(edges), object, globalenv())
    return(read_model(object, 0, constraints))
  } else {
    stop("`object` must be a fit, a formula with a network on its left, or a network", call. = FALSE)
  }
  check_network(model$network)
  is_partly_observed <- !is.null(ergm::`%ergmlhs%`(model$network, "obs.constraints")) ||
    (inherits(object, "ergm") && isTRUE(object$info$obs))
  if (is_partly_observed) refuse("a network that obs.constraints makes partly unobserved")
  model$terms <- read_terms(model$formula, model$network, model$options)
  model$observed <- unlist(lapply(model$terms, `[[`, "observed"))
  model$coef <- match_coefficients(coef, names(model$observed))
  proposal <- proposal_of(object, model$coef, constraints)
  c(model, read_constraints(proposal$arguments$constraints, model$network), read_kernel(proposal))
}

refuse <- function(what, remedy = NULL) {
  stop("flipmix cannot take ", what, if (!is.null(remedy)) "; ", remedy, call. = FALSE)
}

check_network <- function(net) {
  if (!is.null(ergm::`%ergmlhs%`(net, "response"))) refuse("a valued model")
  if (network::has.loops(net)) refuse("a network that allows loops")
  if (network::is.multiplex(net) || network::is.hyper(net)) refuse("a multiplex network or a hypergraph")
  if (network::is.bipartite(net) && network::is.directed(net)) refuse("a directed bipartite network")
}

# What ergm itself would simulate with. It gathers the constraints of the call, of the network and of MCMC.prop.
proposal_of <- function(object, coef, constraints) {
  if (!is.null(constraints) && !inherits(constraints, "formula")) refuse("these constraints", "give them as a formula")
  arguments <- list(object, coef = coef, return.args = "ergm_state")
  arguments$constraints <- constraints
  suppressMessages(do.call(stats::simulate, arguments))$object$proposal
}

# Each term with its call, its observed statistics, and whether it is dyad-independent.
read_terms <- function(formula, net, options) {
  calls <- statnet.common::list_rhs.formula(formula)
  if (any(attr(calls, "sign") < 0)) refuse("a term with a minus sign")
  lapply(as.list(calls), function(call) {
    term <- suppressMessages(ergm::ergm_model(formula_of(call, net, environment(formula)), net, term.options = options))
    if (ergm::is.curved(term)) refuse(paste("the curved term", deparse1(call)), "fit it with fixed = TRUE")
    list(call = call, observed = summary(term, net), is_independent = ergm::is.dyad.independent(term))
  })
}

formula_of <- function(call, net, scope) {
  stats::as.formula(bquote(.flipmix_network ~ .(call)), env = list2env(list(.flipmix_network = net), parent = scope))
}

match_coefficients <- function(coef, statistics) {
  if (!is.numeric(coef) || length(coef) != length(statistics)) {
    stop("`coef` needs a number for each statistic: ", toString(statistics), call. = FALSE)
  }
  if (!is.null(names(coef)) && !identical(names(coef), statistics)) {
    if (!setequal(names(coef), statistics) || anyDuplicated(statistics)) {
      stop("the names of `coef` must be those of the statistics: ", toString(statistics), call. = FALSE)
    }
    coef <- coef[statistics]
  }
  if (anyNA(coef)) refuse(paste("the missing coefficient of", toString(statistics[is.na(coef)])), "drop that term")
  unname(coef)
}

# The kernel for a proposal. Any other proposal has the same law, so tnt stands in.
read_kernel <- function(proposal) {
  kernel <- unname(c(SPDyad = "triadic", TNT = "tnt", randomtoggle = "metropolis")[proposal$name])
  hint <- proposal$arguments$constraints$triadic
  is_tuned <- proposal$name == "SPDyad" && !(hint$triFocus == 0.25 && hint$type %in% c("UTP", "OTP"))
  is_ergms_chain <- !is.na(kernel) && !is_tuned
  list(proposal = proposal$name, kernel = if (is_ergms_chain) kernel else "tnt", is_ergms_chain = is_ergms_chain)
}
