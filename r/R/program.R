# Runs the flipmix program. Arguments reach it as they are, with no shell between.

find_flipmix <- function() {
  path <- Sys.which(Sys.getenv("FLIPMIX", "flipmix"))
  if (!nzchar(path)) {
    stop(
      "the flipmix program was not found. In its repository, run\n  cargo install --locked --path .\n",
      "or name the program with Sys.setenv(FLIPMIX = \"...\")",
      call. = FALSE
    )
  }
  unname(path)
}

# Returns the command's JSON. A refusal is an error of the class flipmix_error.
run_flipmix <- function(arguments, quiet = TRUE) {
  tell <- function(line, process) {
    if (startsWith(line, "warning: ")) {
      warning(in_r(sub("warning: ", "", line)), call. = FALSE)
    } else if (!quiet && !startsWith(line, "error: ")) {
      message(in_r(line))
    }
  }
  outcome <- processx::run(
    find_flipmix(), enc2utf8(c(arguments, "--json")),
    error_on_status = FALSE, stderr_line_callback = tell, encoding = "UTF-8",
    # This ends the program even if R is killed.
    supervise = TRUE
  )
  if (outcome$status != 0) {
    cause <- utils::tail(c("flipmix ended without a word", strsplit(outcome$stderr, "\n")[[1]]), 1)
    cause <- sub("unexpected argument '(--[^'=]*).*", "the argument \\1 is not supported here", cause)
    stop(errorCondition(in_r(sub("^error: ", "", cause)), class = "flipmix_error"))
  }
  jsonlite::parse_json(outcome$stdout, simplifyVector = TRUE)
}

# TRUE turns a switch on, and FALSE leaves it out.
as_flags <- function(options) {
  options <- Filter(function(value) !is.null(value) && !isFALSE(value), options)
  as_flag <- function(name, value) {
    if (isTRUE(value)) {
      return(sprintf("--%s", chartr("_", "-", name)))
    }
    if (!is.atomic(value) && !inherits(value, "formula")) {
      stop("`", name, "` cannot take an object of the class ", class(value)[1], call. = FALSE)
    }
    sprintf("--%s=%s", chartr("_", "-", name), paste(spelled(value), collapse = ","))
  }
  as.character(Map(as_flag, names(options), options))
}

# The flags that have another name among the arguments.
argument_names <- c(
  "--target-stats" = "target.stats", "--no-check" = "check = FALSE", "--distributions" = "GOF",
  "--constraint" = "constraints", "--graphs" = "n"
)

# Numbers get all the digits that bring them back unchanged.
spelled <- function(values) {
  if (inherits(values, "formula")) values <- deparse1(values[[length(values)]])
  if (is.numeric(values)) sprintf("%.17g", as.double(values)) else enc2utf8(as.character(values))
}

# A message with its flags as arguments.
in_r <- function(text) {
  as_arguments <- function(flags) {
    ifelse(flags %in% names(argument_names), argument_names[flags], chartr("-", "_", substring(flags, 3)))
  }
  text <- gsub("(?<=^|[ '])(--[a-z-]+) ([0-9][0-9.e]*)\\b", "\\1 = \\2", text, perl = TRUE)
  text <- gsub("(?<=^|[ '])--kernel (lazy|metropolis|glauber|scan|tnt|triadic)", "kernel = \"\\1\"", text, perl = TRUE)
  flags <- gregexpr("(?<=^|[ '])--[a-z-]+", text, perl = TRUE)
  regmatches(text, flags) <- lapply(regmatches(text, flags), as_arguments)
  text
}
