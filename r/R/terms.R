# Carries a model's terms over, and checks that flipmix counts them as ergm does.

# Adds the program's `arguments`, the `carried_names` of the model's statistics, and the `constants` that those lack.
carry_terms <- function(model, folder, monitor = NULL) {
  terms <- with_texts(model$terms, environment(model$formula))
  if (is.character(monitor)) monitor <- stats::reformulate(monitor)
  monitored <- if (!is.null(monitor)) read_terms(monitor, model$network, model$options)
  monitored <- with_texts(monitored, environment(monitor))
  texts <- function(terms) vapply(terms, `[[`, "", "text")
  graph <- write_network(model$network, texts(c(terms, monitored)), folder)
  for (term in monitored) {
    cause <- disagreement(list(term), graph, folder)
    if (!is.null(cause)) refuse(paste("the monitored term", deparse1(term$call)), cause)
  }
  if (!is.null(monitor)) model$monitor <- paste(texts(monitored), collapse = " + ")
  as_covariates <- function(index) covariate_term(terms[[index]], index, model, folder)
  # Its matrix is in R, so flipmix could not find it.
  for (index in seq_along(terms)) {
    if (identical(as.list(without_offset(terms[[index]]$call))[[1]], quote(edgecov))) {
      terms[[index]] <- as_covariates(index)
    }
  }
  if (!is.null(disagreement(terms, graph, folder))) {
    for (index in seq_along(terms)) {
      cause <- disagreement(terms[index], graph, folder)
      if (is.null(cause)) next
      if (!terms[[index]]$is_independent) refuse(paste("the term", deparse1(terms[[index]]$call)), cause)
      terms[[index]] <- as_covariates(index)
    }
    cause <- disagreement(terms, graph, folder)
    if (!is.null(cause)) refuse("this formula", cause)
  }
  model$arguments <- c(graph, term_arguments(terms, model$coef, folder), constraint_arguments(model, folder))
  model$carried_names <- unlist(lapply(terms, `[[`, "names"))
  model$constants <- unname(unlist(lapply(terms, `[[`, "constants")))
  model
}

with_texts <- function(terms, scope) {
  lapply(terms, function(term) {
    c(term, list(text = term_text(term$call, scope), names = names(term$observed), constants = 0 * term$observed))
  })
}

without_offset <- function(call) {
  if (is.call(call) && identical(call[[1]], quote(offset)) && length(call) == 2) call[[2]] else call
}

# A term with the values of its arguments in place of any variables.
term_text <- function(call, scope) {
  if (!identical(without_offset(call), call)) {
    return(sprintf("offset(%s)", term_text(call[[2]], scope)))
  }
  for (index in seq_along(as.list(call))[-1]) {
    value <- tryCatch(eval(call[[index]], scope), error = function(error) NULL)
    if (is.vector(value) && is.atomic(value)) call[[index]] <- unname(value)
  }
  deparse1(call, control = "digits17")
}

# A dyad-independent term is a sum over edges, so ergm's change statistics say all there is to it.
covariate_term <- function(term, index, model, folder) {
  net <- model$network
  formula <- formula_of(without_offset(term$call), net, environment(model$formula))
  control <- ergm::control.ergm(term.options = model$options)
  dyads <- suppressMessages(ergm::ergmMPLE(formula, output = "dyadlist", control = control))
  changes <- dyads$predictor
  labels <- sprintf("term%d.%s", index, gsub("[^A-Za-z0-9.]", "_", make.unique(names(term$observed))))
  labels <- make.unique(labels)
  term$covariates <- vapply(seq_along(labels), function(column) {
    path <- file.path(folder, sprintf("covariate-%d-%d.mtx", index, column))
    write_covariate(changes[, 1], changes[, 2], changes[, 2 + column], net, path)
    sprintf("--dyadic=%s=%s", labels[column], path)
  }, "")
  as_term <- if (identical(without_offset(term$call), term$call)) "%s" else "offset(%s)"
  term$text <- paste(sprintf(as_term, sprintf("edgecov('%s')", labels)), collapse = " + ")
  term$names <- sprintf(as_term, paste0("edgecov.", labels))
  # Such a sum is 0 for the empty network, where a term such as hamming is not.
  sums <- colSums(changes[dyads$response == 1, -(1:2), drop = FALSE])
  term$constants <- term$constants + term$observed - sums
  term$observed[] <- sums
  term
}

term_arguments <- function(terms, coef, folder) {
  field <- function(name) unlist(lapply(terms, `[[`, name))
  path <- file.path(folder, "coefficients.csv")
  quoted <- sprintf("\"%s\"", gsub("\"", "\"\"", field("names")))
  write_lines(c("\"\",\"x\"", paste(quoted, spelled(coef), sep = ",")), path)
  c(paste0("--formula=", paste(field("text"), collapse = " + ")), paste0("--coef-file=", path), field("covariates"))
}

# Why flipmix does not give these terms ergm's statistics; or NULL, if it does. No chain takes a step.
disagreement <- function(terms, graph, folder) {
  expected <- unlist(lapply(terms, `[[`, "observed"))
  # With its edges fixed, a network of any size can have these coefficients.
  model <- c(graph, term_arguments(terms, 0 * expected, folder), "--constraint=edges")
  answer <- tryCatch(
    run_flipmix(c("sample", model, "--steps=0", "--chains=1", "--backend=cpu")),
    flipmix_error = conditionMessage
  )
  if (is.character(answer)) {
    return(answer)
  }
  counted <- answer$statistics$observed[match(unlist(lapply(terms, `[[`, "names")), answer$statistics$name)]
  is_same <- nrow(answer$statistics) == length(expected) &&
    isTRUE(all(abs(counted - expected) <= 1e-9 * pmax(1, abs(expected))))
  if (!is_same) {
    sprintf("for the observed network it counts %s, where ergm has %s", toString(counted), toString(expected))
  }
}
