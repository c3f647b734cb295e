# What a fit, or a formula with coefficients, says about its model. What flipmix cannot take stops here.

read_model <- function(object, coef, constraints) {
  if (inherits(object, "flipmix_fit")) {
    model <- list(formula = object$formula, network = object$network)
    if (is.null(coef) && is.null(constraints)) model$stored_fit <- attr(object, "stored")
    if (is.null(coef)) coef <- stats::coef(object)
    if (is.null(constraints)) constraints <- object$constraints
  } else if (inherits(object, "ergm")) {
    if (isTRUE(object$info$valued)) refuse("a valued model")
    if (!identical(deparse(object$reference[[2]]), "Bernoulli")) refuse("a reference other than Bernoulli")
    if (isTRUE(object$info$obs) && network::network.naedgecount(object$network) == 0) refuse_unobserved()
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
  model$terms <- read_terms(model$formula, model$network, model$options)
  coef <- in_order(coef, unlist(lapply(model$terms, `[[`, "parameters")), "coef")
  if (anyNA(coef)) refuse(paste("the missing coefficient of", toString(names(coef)[is.na(coef)])), "drop that term")
  proposal <- proposal_of(if (inherits(object, "ergm")) object else on_network(model), unname(coef), constraints)
  model <- with_fixed_decays(model, coef)
  model$observed <- unlist(lapply(model$terms, `[[`, "observed"))
  model$constraints <- if (is.null(constraints) && inherits(object, "ergm")) object$constraints else constraints
  c(model, read_constraints(proposal$arguments$constraints, model$network), read_kernel(proposal))
}

# The same for a model that is yet to be fitted. Its coefficients are NA, but for those of its offsets.
read_open_model <- function(formula, offsets, constraints) {
  net <- ergm::ergm.getnetwork(formula)
  check_network(net)
  terms <- read_terms(formula, net, NULL)
  for (term in Filter(function(term) term$is_curved, terms)) {
    refuse(paste("the curved term", deparse1(term$call), "in a fit"), "give its decay, with fixed = TRUE")
  }
  statistics <- unlist(lapply(terms, `[[`, "parameters"))
  is_offset <- startsWith(statistics, "offset(")
  coef <- double(length(statistics))
  coef[is_offset] <- in_order(c(double(), offsets), statistics[is_offset], "offset.coef")
  model <- read_model(formula, coef, constraints)
  model$coef[!is_offset] <- NA
  if (!is.null(model$pairs$missing)) refuse("the constraints observed and fixallbut in a fit")
  if (network::network.naedgecount(net) > 0) model$pairs$missing <- network::as.edgelist(is.na(net))
  model
}

# A curved term at given coefficients is the term with that decay fixed.
with_fixed_decays <- function(model, coef) {
  shares <- split(unname(coef), rep(seq_along(model$terms), lengths(lapply(model$terms, `[[`, "parameters"))))
  for (index in which(vapply(model$terms, `[[`, TRUE, "is_curved"))) {
    call <- model$terms[[index]]$call
    term <- as.list(without_offset(call))
    has_decay <- grepl("^d?gw", deparse1(term[[1]])) && length(shares[[index]]) == 2
    if (!has_decay) refuse(paste("the curved term", deparse1(call)))
    term <- as.list(match.call(function(decay, fixed, ...) NULL, as.call(term)))
    term[c("decay", "fixed")] <- list(shares[[index]][2], TRUE)
    fixed <- formula_of(as.call(term), model$network, environment(model$formula))
    model$terms[[index]] <- read_terms(fixed, model$network, model$options)[[1]]
    shares[[index]] <- shares[[index]][1]
  }
  model$coef <- unlist(shares, use.names = FALSE)
  model
}

refuse_unobserved <- function() refuse("a network that obs.constraints makes partly unobserved")

refuse <- function(what, remedy = NULL) {
  stop("flipmix cannot take ", what, if (!is.null(remedy)) "; ", remedy, call. = FALSE)
}

check_network <- function(net) {
  if (!is.null(ergm::`%ergmlhs%`(net, "response"))) refuse("a valued model")
  if (!is.null(ergm::`%ergmlhs%`(net, "obs.constraints"))) refuse_unobserved()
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
    list(
      call = call, observed = summary(term, net), parameters = ergm::param_names(term),
      is_curved = ergm::is.curved(term), is_independent = ergm::is.dyad.independent(term)
    )
  })
}

# The formula of a fit names a variable, which may have changed since.
on_network <- function(model) {
  formula_of(model$formula[[3]], model$network, environment(model$formula))
}

formula_of <- function(call, net, scope) {
  stats::as.formula(bquote(.flipmix_network ~ .(call)), env = list2env(list(.flipmix_network = net), parent = scope))
}

# The values of an argument, which has one for each of some names: in their order, or by name.
in_order <- function(values, names, argument) {
  if (!is.numeric(values) || length(values) != length(names)) {
    stop("`", argument, "` needs ", length(names), " numbers, one for each of: ", toString(names), call. = FALSE)
  }
  if (!is.null(names(values)) && !identical(names(values), names)) {
    if (!setequal(names(values), names) || anyDuplicated(names)) {
      stop("the names of `", argument, "` must be: ", toString(names), call. = FALSE)
    }
    values <- values[names]
  }
  stats::setNames(values, names)
}

# The kernel for a proposal. Any other proposal has the same law, so tnt stands in.
read_kernel <- function(proposal) {
  kernel <- unname(c(SPDyad = "triadic", TNT = "tnt", randomtoggle = "metropolis")[proposal$name])
  hint <- proposal$arguments$constraints$triadic
  is_tuned <- proposal$name == "SPDyad" && !(hint$triFocus == 0.25 && hint$type %in% c("UTP", "OTP"))
  is_ergms_chain <- !is.na(kernel) && !is_tuned
  list(proposal = proposal$name, kernel = if (is_ergms_chain) kernel else "tnt", is_ergms_chain = is_ergms_chain)
}
