# One command on a model that has been carried over, with the earlier results that it builds on.

# Calls `use` with a folder for files, which lasts only that long.
with_folder <- function(use) {
  folder <- tempfile("flipmix")
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  use(folder)
}

# Of two options with one name, the first counts.
ask <- function(command, model, options, folder, quiet) {
  if (length(options) > 0 && (is.null(names(options)) || !all(nzchar(names(options))))) {
    stop("further arguments need names, such as `seed = 1`", call. = FALSE)
  }
  if (length(model$bounds) > 0 && any(grepl("^max_.*degree$", names(options)))) {
    stop("the model has its own bound on degrees; change it with `constraints = ~bd(...)`", call. = FALSE)
  }
  if ("control" %in% names(options)) {
    stop("there is no `control`; give settings as arguments, such as `seed = 1`", call. = FALSE)
  }
  options$monitor <- model$monitor
  if (inherits(options$burnin, "flipmix_burnin")) {
    options$burnin <- as_folder(attr(options$burnin, "stored"), file.path(folder, "burnin"))
  }
  if (!is.null(model$stored_fit) && is.null(options$burnin)) {
    options$fit <- as_folder(model$stored_fit, file.path(folder, "fit"))
  }
  # Without a seed, set.seed() decides, unless a stored result has its own.
  is_stored <- !is.null(options$out) && dir.exists(options$out) || command == "burnin" && !is.null(options$fit)
  options <- c(options, model$bounds, list(seed = if (!is_stored) sample.int(.Machine$integer.max, 1)))
  run_flipmix(c(command, model$arguments, as_flags(options[!duplicated(names(options))])), quiet)
}

# The answer carries its result.json, so that it can be passed back in, even after saveRDS().
ask_and_keep <- function(command, model, options, folder, quiet) {
  if (is.null(options$out)) options$out <- file.path(folder, "kept")
  answer <- ask(command, model, options, folder, quiet)
  path <- file.path(options$out, "result.json")
  structure(answer, stored = memCompress(readBin(path, "raw", file.size(path)), "gzip"))
}

as_folder <- function(stored, folder) {
  dir.create(folder)
  writeBin(memDecompress(stored, "gzip"), file.path(folder, "result.json"))
  folder
}
