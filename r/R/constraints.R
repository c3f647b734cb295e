# ergm's constraints as options of the program.

# The names under which ergm conserves something, with the program's.
conserved_names <- c(
  edges = "edges", degrees = "degrees", nodedegrees = "degrees",
  odegrees = "odegrees", b1degrees = "odegrees", idegrees = "idegrees", b2degrees = "idegrees"
)

# Gives the `bounds` on degrees, what is `conserved`, and the `pairs` that are fixed or missing.
read_constraints <- function(constraints, net) {
  # Hints have a finite priority, and leave the law as it is.
  is_hint <- vapply(constraints, function(constraint) isTRUE(is.finite(constraint$priority)), TRUE)
  given <- constraints[!is_hint & names(constraints) != ".attributes"]
  holds_pairs <- vapply(given, function(each) isFALSE(each$dependence) && !is.null(each$free_dyads), TRUE)
  unknown <- setdiff(names(given)[!holds_pairs], c("bd", names(conserved_names)))
  if (length(unknown) > 0) refuse(paste("the constraint", unknown[1]))
  list(
    bounds = read_bounds(given[names(given) == "bd"], network::is.directed(net)),
    conserved = read_conserved(names(given)),
    pairs = if (any(holds_pairs)) read_pairs(constraints, any(names(given) %in% c("observed", "fixallbut")))
  )
}

read_conserved <- function(names) {
  conserved <- unique(unname(conserved_names[intersect(names, names(conserved_names))]))
  # Any degrees keep the number of edges too.
  degrees <- setdiff(conserved, "edges")
  if (length(degrees) > 1) "degrees" else if (length(degrees) == 1) degrees else if (length(conserved) == 1) "edges"
}

read_pairs <- function(constraints, are_few_free) {
  free <- ergm::as.rlebdm(constraints, which = "free")
  if (are_few_free) {
    return(list(missing = network::as.edgelist(free)))
  }
  all <- constraints$.attributes$free_dyads
  list(fixed = network::as.edgelist((if (is.function(all)) all() else all) & !free))
}

read_bounds <- function(constraints, is_directed) {
  options <- if (is_directed) c(maxout = "max_out_degree", maxin = "max_in_degree") else c(maxout = "max_degree")
  bounds <- list()
  for (constraint in constraints) {
    limits <- lapply(constraint[c("maxout", "maxin", "minout", "minin")], function(limit) unique(c(limit)))
    limits <- Filter(function(limit) !all(is.na(limit)), limits)
    is_plain <- is.null(constraint$attribs) && all(names(limits) %in% names(options)) && all(lengths(limits) == 1)
    if (!is_plain) refuse("the constraint bd", "it knows only bd() with one maxout or maxin")
    own <- stats::setNames(limits, options[names(limits)])
    if (length(bounds) > 0 && !identical(bounds, own)) refuse("two bd() that differ", "give just one")
    bounds <- own
  }
  Filter(is.finite, bounds)
}

# The arguments for what is conserved and for the lists of pairs, which it writes.
constraint_arguments <- function(model, folder) {
  lists <- Filter(function(pairs) nrow(pairs) > 0, model$pairs)
  if (!is.null(model$pairs$missing) && length(lists) == 0) refuse("constraints that leave no pair free")
  paths <- lapply(stats::setNames(nm = names(lists)), function(name) {
    path <- file.path(folder, paste0(name, ".csv"))
    write_lines(c("from,to", sprintf("%d,%d", lists[[name]][, 1], lists[[name]][, 2])), path)
    path
  })
  as_flags(c(list(constraint = model$conserved), paths))
}
