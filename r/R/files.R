# Networks and covariates as files, and drawn networks from files. Vertices go by their numbers.

write_lines <- function(lines, path) {
  writeLines(enc2utf8(lines), path, useBytes = TRUE)
}

# Writes GraphML with the attributes that some terms mention, and returns the arguments that read it.
write_network <- function(net, terms, folder) {
  is_mentioned <- function(name) any(grepl(name, terms, fixed = TRUE))
  mentioned <- Filter(is_mentioned, setdiff(network::list.vertex.attributes(net), "na"))
  columns <- lapply(stats::setNames(nm = mentioned), network::get.vertex.attribute, x = net)
  columns <- Filter(function(values) is.atomic(values) && length(values) == network::network.size(net), columns)
  # Under these names a logical attribute would declare two modes, so it goes as text.
  for (name in intersect(names(columns), c("type", "is_actor"))) {
    if (is.logical(columns[[name]])) columns[[name]] <- as.character(columns[[name]])
  }
  columns$bipartite <- NULL
  kind <- function(values) if (is.logical(values)) "boolean" else if (is.numeric(values)) "double" else "string"
  keys <- sprintf(
    "<key id='%d' for='node' attr.name='%s' attr.type='%s'/>",
    seq_along(columns), xml_text(names(columns)), vapply(columns, kind, "")
  )
  data <- character(network::network.size(net))
  for (key in seq_along(columns)) {
    cells <- sprintf("<data key='%d'>%s</data>", key, xml_text(spelled(columns[[key]])))
    data <- paste0(data, ifelse(is.na(columns[[key]]), "", cells))
  }
  edges <- network::as.edgelist(net)
  path <- file.path(folder, "network.graphml")
  write_lines(c(
    "<graphml>", keys,
    sprintf("<graph edgedefault='%s'>", if (network::is.directed(net)) "directed" else "undirected"),
    sprintf("<node id='%d'>%s</node>", seq_along(data), data),
    sprintf("<edge source='%d' target='%d'/>", edges[, 1], edges[, 2]),
    "</graph></graphml>"
  ), path)
  first_mode <- if (network::is.bipartite(net)) network::get.network.attribute(net, "bipartite")
  as_flags(list(graph = path, bipartite = first_mode))
}

xml_text <- function(text) {
  for (letter in c("&", "<", ">", "'")) text <- gsub(letter, sprintf("&#%d;", utf8ToInt(letter)), text, fixed = TRUE)
  text
}

# Matrix Market, whose symmetric form holds the lower triangle.
write_covariate <- function(tails, heads, values, net, path) {
  size <- network::network.size(net)
  is_directed <- network::is.directed(net)
  rows <- if (is_directed) tails else pmax(tails, heads)
  columns <- if (is_directed) heads else pmin(tails, heads)
  kept <- values != 0
  write_lines(c(
    paste("%%MatrixMarket matrix coordinate real", if (is_directed) "general" else "symmetric"),
    sprintf("%d %d %d", size, size, sum(kept)),
    sprintf("%d %d %s", rows[kept], columns[kept], spelled(values[kept]))
  ), path)
}

without_edges <- function(net) {
  first_mode <- if (network::is.bipartite(net)) network::get.network.attribute(net, "bipartite") else FALSE
  empty <- network::network.initialize(network::network.size(net), network::is.directed(net), bipartite = first_mode)
  ergm::nvattr.copy.network(empty, net)
}

# The graphs in a folder, with the vertices and the attributes of the observed network.
read_networks <- function(folder, observed) {
  empty <- without_edges(observed)
  lapply(list.files(folder, "[.]csv$", full.names = TRUE), function(path) {
    edges <- utils::read.csv(path)
    # add.edges() changes the variable that it is given, so each draw needs its own.
    drawn <- network::network.copy(empty)
    if (nrow(edges) > 0) network::add.edges(drawn, edges$from, edges$to) else drawn
  })
}
