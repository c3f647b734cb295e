# The three questions. Each carries the model over, and runs one command on it.

burnin <- function(object, coef = NULL, constraints = NULL, ..., quiet = !interactive()) {
  with_model(object, coef, constraints, function(model, folder) {
    if (!model$is_ergms_chain && is.null(model$conserved) && is.null(list(...)$kernel)) {
      warning("flipmix lacks this model's proposal, ", model$proposal, ", so the burn-in is for tnt", call. = FALSE)
    }
    answer <- ask("burnin", model, list(...), quiet)
    constants <- constants_of(answer$statistics$name, model)
    answer$statistics$observed <- answer$statistics$observed + constants
    for (track in seq_along(constants)) {
      answer$statistics$curve[[track]]$mean <- answer$statistics$curve[[track]]$mean + constants[track]
    }
    answer$statistics$name <- ergm_names(answer$statistics$name, model)
    structure(answer, class = "flipmix_burnin")
  })
}

draw <- function(object, n = 1, coef = NULL, constraints = NULL, ..., quiet = !interactive()) {
  if (!is.numeric(n) || length(n) != 1 || !isTRUE(n >= 1 && n %% 1 == 0)) {
    stop("`n` must be a whole number, at least 1", call. = FALSE)
  }
  if ("graphs" %in% ...names()) stop("`n` gives the number of networks, so leave out `graphs`", call. = FALSE)
  with_model(object, coef, constraints, function(model, folder) {
    options <- utils::modifyList(list(out = file.path(folder, "draws"), chains = n, graphs = n), list(...))
    answer <- ask("sample", model, options, quiet)
    values <- utils::read.csv(file.path(options$out, "statistics.csv"), nrows = n)[-1]
    statistics <- sweep(as.matrix(values), 2, constants_of(answer$statistics$name, model), "+")
    colnames(statistics) <- ergm_names(answer$statistics$name, model)
    observed <- answer$statistics$observed + constants_of(answer$statistics$name, model)
    structure(
      read_networks(file.path(options$out, "graphs"), model$network),
      stats = statistics, observed = stats::setNames(observed, colnames(statistics)), answer = answer,
      class = c("flipmix_draws", "list")
    )
  })
}

goodness_of_fit <- function(object, coef = NULL, constraints = NULL, ..., quiet = !interactive()) {
  with_model(object, coef, constraints, function(model, folder) {
    answer <- ask("gof", model, list(...), quiet)
    is_model <- answer$rows$distribution == "model"
    counts <- c("observed", "mean", "lo", "hi", "q025", "q25", "median", "q75", "q975")
    answer$rows[is_model, counts] <- answer$rows[is_model, counts] + constants_of(answer$rows$value[is_model], model)
    answer$rows$value[is_model] <- ergm_names(answer$rows$value[is_model], model)
    structure(answer, class = "flipmix_gof")
  })
}

# Calls `use` with the model and the folder that holds its files, which lasts only that long.
with_model <- function(object, coef, constraints, use) {
  folder <- tempfile("flipmix")
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  model <- carry_terms(read_model(object, coef, constraints), folder)
  use(model, folder)
}

ask <- function(command, model, options, quiet) {
  if (length(options) > 0 && (is.null(names(options)) || !all(nzchar(names(options))))) {
    stop("further arguments need names, such as `seed = 1`", call. = FALSE)
  }
  if (length(model$bounds) > 0 && any(grepl("^max_.*degree$", names(options)))) {
    stop("the model has its own bound on degrees; change it with `constraints = ~bd(...)`", call. = FALSE)
  }
  # Without a seed, set.seed() decides, unless a stored result has its own.
  seed <- if (is.null(options$out) || !dir.exists(options$out)) sample.int(.Machine$integer.max, 1)
  kernel <- if (is.null(model$conserved)) model$kernel
  options <- utils::modifyList(c(list(kernel = kernel, seed = seed), model$bounds), options)
  run_flipmix(c(command, model$arguments, as_flags(options)), quiet)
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
