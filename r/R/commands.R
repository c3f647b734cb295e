# The four questions. Each carries the model over, and runs one command on it.

fit <- function(formula, constraints = NULL, offset.coef = NULL, target.stats = NULL, # nolint: object_name_linter.
                check = TRUE, ..., quiet = !interactive()) {
  if (!inherits(formula, "formula") || length(formula) != 3) {
    stop("`formula` must be a formula with a network on its left", call. = FALSE)
  }
  with_folder(function(folder) {
    model <- carry_terms(read_open_model(formula, offset.coef, constraints), folder)
    options <- list(no_check = !check, target_stats = carried_targets(target.stats, model), ...)
    answer <- ask_and_keep("fit", model, options, folder, quiet)
    places <- match(model$carried_names, answer$coefficients$name)
    answer$coefficients <- data.frame(answer$coefficients[places, -1], row.names = make.unique(names(model$observed)))
    answer$covariance <- answer$covariance[places, places, drop = FALSE]
    dimnames(answer$covariance) <- rep(list(names(model$observed)), 2)
    constants <- constants_of(answer$statistics$name, model)
    answer$statistics[c("target", "mean")] <- answer$statistics[c("target", "mean")] + constants
    answer$statistics$quantiles <- Map(`+`, answer$statistics$quantiles, constants)
    answer$statistics$name <- ergm_names(answer$statistics$name, model)
    answer[c("formula", "network", "constraints")] <- list(formula, model$network, constraints)
    class(answer) <- "flipmix_fit"
    doubt <- doubt_about(answer)
    if (!is.null(doubt)) warning(doubt, call. = FALSE)
    answer
  })
}

burnin <- function(object, coef = NULL, constraints = NULL, ..., quiet = !interactive()) {
  with_folder(function(folder) {
    options <- list(...)
    model <- carry_terms(read_model(object, coef, constraints), folder, options$monitor)
    if (is.null(model$conserved) && is.null(model$stored_fit) && is.null(options$kernel)) {
      options$kernel <- model$kernel
      if (!model$is_ergms_chain) {
        warning("flipmix lacks this model's proposal, ", model$proposal, ", so the burn-in is for tnt", call. = FALSE)
      }
    }
    answer <- ask_and_keep("burnin", model, options, folder, quiet)
    constants <- constants_of(answer$statistics$name, model)
    answer$statistics$observed <- answer$statistics$observed + constants
    for (track in seq_along(constants)) {
      answer$statistics$curve[[track]]$mean <- answer$statistics$curve[[track]]$mean + constants[track]
    }
    answer$statistics$name <- ergm_names(answer$statistics$name, model)
    if (inherits(object, "ergm")) answer$own <- unclass(object$control)[c("MCMC.burnin", "MCMC.interval")]
    structure(answer, class = "flipmix_burnin")
  })
}

draw <- function(object, n = nsim, coef = NULL, constraints = NULL, ..., nsim = 1, quiet = !interactive()) {
  if (!missing(n) && !missing(nsim)) stop("`n` and `nsim` are the same, so give only one", call. = FALSE)
  if (!is.numeric(n) || length(n) != 1 || !isTRUE(n >= 1 && n %% 1 == 0)) {
    stop("`n` must be a whole number, at least 1", call. = FALSE)
  }
  if ("graphs" %in% ...names()) stop("`n` gives the number of networks, so leave out `graphs`", call. = FALSE)
  with_folder(function(folder) {
    options <- c(list(...), list(out = file.path(folder, "draws"), chains = n, graphs = n))
    model <- carry_terms(read_model(object, coef, constraints), folder, options$monitor)
    answer <- ask("sample", model, options, folder, quiet)
    values <- utils::read.csv(file.path(options$out, "statistics.csv"), nrows = n)[-1]
    statistics <- sweep(as.matrix(values), 2, constants_of(answer$statistics$name, model), "+")
    colnames(statistics) <- ergm_names(answer$statistics$name, model)
    observed <- answer$statistics$observed + constants_of(answer$statistics$name, model)
    structure(
      read_networks(file.path(options$out, "graphs"), model$network),
      stats = statistics, observed = stats::setNames(observed, colnames(statistics)), answer = answer,
      coefficients = stats::setNames(model$coef, names(model$observed)), formula = model$formula,
      constraints = if (is.null(model$constraints)) ~. else model$constraints, reference = ~Bernoulli,
      class = c("flipmix_draws", "network.list", "list")
    )
  })
}

goodness_of_fit <- function(object, coef = NULL, constraints = NULL, ..., GOF = NULL, # nolint: object_name_linter.
                            nsim = NULL, quiet = !interactive()) {
  with_folder(function(folder) {
    model <- carry_terms(read_model(object, coef, constraints), folder)
    if (network::network.naedgecount(model$network) > 0) {
      refuse("a network with missing ties here", "its observed counts are not known")
    }
    options <- c(list(...), list(chains = nsim, distributions = distributions_of(GOF)))
    answer <- ask("gof", model, options, folder, quiet)
    is_model <- answer$rows$distribution == "model"
    counts <- c("observed", "mean", "lo", "hi", "q025", "q25", "median", "q75", "q975")
    answer$rows[is_model, counts] <- answer$rows[is_model, counts] + constants_of(answer$rows$value[is_model], model)
    answer$rows$value[is_model] <- ergm_names(answer$rows$value[is_model], model)
    structure(answer, class = "flipmix_gof")
  })
}

# As in ergm, the model's own statistics count unless the formula subtracts them.
distributions_of <- function(formula) {
  if (is.null(formula)) {
    return(NULL)
  }
  if (!inherits(formula, "formula")) stop("`GOF` must be a formula, such as ~degree + espartners", call. = FALSE)
  calls <- statnet.common::list_rhs.formula(formula)
  names <- sub("^([ed]sp)artners$", "\\1", vapply(calls, deparse1, ""))
  if ("triadcensus" %in% names) refuse("triadcensus in `GOF`", "it is not supported")
  setdiff(c(names, "model"), names[attr(calls, "sign") < 0])
}

# A term that went over as a covariate has another name there.
ergm_names <- function(carried, model) {
  places <- match(carried, model$carried_names)
  ifelse(is.na(places), carried, names(model$observed)[places])
}

# What ergm's statistics have beyond those of the program. One that is only monitored has nothing.
constants_of <- function(carried, model) {
  places <- match(carried, model$carried_names)
  ifelse(is.na(places), 0, model$constants[places])
}

# The targets of the statistics as the program counts them.
carried_targets <- function(targets, model) {
  if (!is.null(targets)) {
    is_free <- is.na(model$coef)
    targets <- in_order(targets, names(model$observed)[is_free], "target.stats")
    if (anyNA(targets)) stop("`target.stats` has an NA", call. = FALSE)
    targets - model$constants[is_free]
  }
}
