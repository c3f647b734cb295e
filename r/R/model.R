# What a fit, or a formula with coefficients, says about its model. What flipmix cannot take stops here.

read_model <- function(object, coef, constraints) {
  if (inherits(object, "ergm")) {
    if (isTRUE(object$info$valued)) refuse("a valued model")
    if (!identical(deparse(object$reference[[2]]), "Bernoulli")) refuse("a reference other than Bernoulli")
    model <- list(formula = object$formula, network = object$network, control = object$control)
    if (is.null(coef)) coef <- stats::coef(object)
    if (is.null(constraints)) constraints <- object$constraints
  } else if (inherits(object, "formula") && length(object) == 3) {
    if (is.null(coef)) stop("a formula needs its coefficients, in `coef`", call. = FALSE)
    model <- list(formula = object, network = ergm::ergm.getnetwork(object), control = ergm::control.simulate.formula())
  } else {
    stop("`object` must be a fit from ergm(), or a formula with a network on its left", call. = FALSE)
  }
  check_network(model$network)
  if (is.null(constraints)) constraints <- ~.
  of_network <- ergm::`%ergmlhs%`(model$network, "constraints")
  model$bounds <- read_bounds(c(list(constraints), of_network), network::is.directed(model$network))
  model$terms <- read_terms(model$formula, model$network)
  model$observed <- unlist(lapply(model$terms, `[[`, "observed"))
  model$coef <- match_coefficients(coef, names(model$observed))
  c(model, read_proposal(model, constraints))
}

refuse <- function(what, remedy = NULL) {
  stop("flipmix cannot take ", what, if (!is.null(remedy)) "; ", remedy, call. = FALSE)
}

check_network <- function(net) {
  if (network::network.naedgecount(net) > 0) refuse("a network with missing dyads", "impute them first")
  if (network::has.loops(net)) refuse("a network that allows loops")
  if (network::is.multiplex(net) || network::is.hyper(net)) refuse("a multiplex network or a hypergraph")
  if (network::is.bipartite(net) && network::is.directed(net)) refuse("a directed bipartite network")
}

# The options that stand for some formulas of constraints.
read_bounds <- function(formulas, is_directed) {
  bounds <- list()
  for (formula in formulas) {
    if (!inherits(formula, "formula")) refuse("these constraints", "give them as a formula")
    for (term in statnet.common::list_rhs.formula(formula)) {
      if (identical(term, quote(.))) next
      is_bd <- is.call(term) && identical(term[[1]], quote(bd))
      given <- if (is_bd) lapply(as.list(term)[-1], eval, envir = environment(formula))
      options <- if (is_directed) c(maxout = "max_out_degree", maxin = "max_in_degree") else c(maxout = "max_degree")
      is_plain <- !is.null(names(given)) && all(names(given) %in% names(options)) && all(lengths(given) == 1)
      if (!is_plain) refuse(paste("the constraint", deparse1(term)), "it knows only bd() with one maxout or maxin")
      for (name in names(given)) bounds[[options[[name]]]] <- min(given[[name]], bounds[[options[[name]]]])
    }
  }
  bounds
}

# Each term with its call, its observed statistics, and whether it is dyad-independent.
read_terms <- function(formula, net) {
  calls <- statnet.common::list_rhs.formula(formula)
  if (any(attr(calls, "sign") < 0)) refuse("a term with a minus sign")
  lapply(as.list(calls), function(call) {
    term <- suppressMessages(ergm::ergm_model(formula_of(call, net, environment(formula)), net))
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

# The kernel for the proposal that ergm itself picks. Any other proposal has the same law, so tnt stands in.
read_proposal <- function(model, constraints) {
  control <- model$control
  proposal <- suppressMessages(ergm::ergm_proposal(
    constraints,
    hints = control$MCMC.prop, arguments = control$MCMC.prop.args, weights = control$MCMC.prop.weights,
    nw = model$network, class = "c"
  ))$name
  kernel <- unname(c(SPDyad = "triadic", TNT = "tnt", randomtoggle = "metropolis")[proposal])
  is_tuned <- grepl("triadic\\([^)]", deparse1(control$MCMC.prop))
  is_ergms_chain <- !is.na(kernel) && !is_tuned
  list(proposal = proposal, kernel = if (is_ergms_chain) kernel else "tnt", is_ergms_chain = is_ergms_chain)
}
