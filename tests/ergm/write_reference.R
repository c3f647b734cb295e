# Writes reference.json: random networks of all three kinds, with what statnet's ergm makes of them.
# Run it in this folder. It takes a few minutes.
library(network)
library(ergm)
set.seed(1)

any_terms <- c(
  "edges", "isolates", "absdiff('x')", "absdiff('k', pow = 2)", "edgecov('w')", "offset(edges)", "twopath",
  "nodecov('x')", "nodecov(~k)", "nodefactor('g')", "nodefactor('k', levels = -2)", "nodefactor('g', lev = c(3, 1))",
  "nodefactor('g', levels = c('c', 'a'))", "nodefactor('k', levels = I(7))", "nodefactor('g', levels = TRUE)",
  "nodefactor('g', base = 2)", "offset(nodefactor('g'))", "nodefactor('g', levels = c(TRUE, FALSE, TRUE))",
  "nodematch('g')", "nodematch('k', diff = TRUE)", "nodematch('g', levels = -1)", "nodematch('g', TRUE, levels = 'b')",
  "nodemix('g')", "nodemix('k', levels2 = TRUE)", "nodemix('g', levels2 = c(2, 4))", "nodemix('g', levels2 = -(1:2))",
  "dsp(0:3)", "gwdsp(1 / 4, fixed = TRUE)", "gwnsp(log(2), fixed = TRUE)"
)
undirected_terms <- c(
  "degree(0:4)", "concurrent", "kstar(1:3)", "degree1.5", "degrange(c(1, 3), c(3, Inf))", "degrange(2, 99)",
  "degrange(1:2, 4, by = 'g')", "degree(1:3, by = 'k')", "degree(2, by = 'g', levels = -1)", "concurrent(by = 'g')"
)
one_mode_terms <- c(
  "triangle", "esp(0:3)", "nsp(0:2)", "gwesp(0, fixed = TRUE)", "gwesp(0.5, fix = TRUE)", "nodemix('g', levels = -1)",
  "transitiveties", "cyclicalties"
)
plain_terms <- c("gwdegree(0.7, fixed = TRUE)", "triadcensus", "triadcensus(levels = 0:3)", "sociality")
typed <- function(terms) c(outer(terms, c("OTP", "ITP", "OSP", "ISP"), sprintf))
directed_terms <- c(
  "mutual", "ttriple", "ctriple", "idegree(0:3)", "odegree(c(0, 2))", "istar(1:3)", "ostar(2)",
  "gwidegree(0.3, fixed = TRUE)", "gwodegree(1, fixed = TRUE)", "nodeifactor('g')", "nodeofactor('k', levels = 1)",
  "nodeicov('x')", "nodeocov('x')", "dgwesp(0.5, fixed = TRUE)", "dgwdsp(0.5, fixed = TRUE, type = 'ISP')",
  "idegree1.5", "odegree1.5", "idegrange(2, 4)", "odegrange(3, by = 'k')", "idegree(2:3, by = 'g')", "asymmetric",
  "mutual(same = 'g')", "sender", "receiver(nodes = c(4, 2))",
  typed(c("gwesp(0.5, fixed = TRUE, type = '%s')", "gwdsp(0.5, fixed = TRUE, type = '%s')")),
  typed(c("gwnsp(0.5, fixed = TRUE, type = '%s')", "esp(0:2, type = '%s')", "dsp(0:2, type = '%s')"))
)
bipartite_terms <- c(outer(
  c(
    "b%dstar(1:3)", "b%ddegree(0:3)", "b%dfactor('g')", "b%dfactor('k', levels = -2)", "b%dcov('x')",
    "gwb%ddegree(0.5, fixed = TRUE)", "gwb%ddsp(0.5, fixed = TRUE)", "b%ddsp(0:2)", "b%ddegrange(1, 3)",
    "b%dconcurrent", "b%dconcurrent(by = 'g')", "b%ddegree(1:2, by = 'g')"
  ),
  1:2, sprintf
))

random_network <- function(vertices, directed = FALSE, bipartite = FALSE) {
  net <- network.initialize(vertices, directed = directed, bipartite = bipartite)
  net <- simulate(net ~ edges, coef = -0.7)
  delete.edges(net, get.edgeIDs(net, 2, neighborhood = "combined"))
  net %v% "g" <- rep_len(c("b", "c", "a"), vertices)
  net %v% "k" <- rep_len(c(7, 7, 10, 9), vertices)
  net %v% "x" <- round(runif(vertices), 2)
  w <- matrix(round(rnorm(vertices^2), 2), vertices)
  if (!directed) w <- w + t(w)
  net %n% "w" <- if (bipartite) w[seq_len(bipartite), -seq_len(bipartite)] else w
  net
}

on <- function(net, terms) as.formula(paste("net ~", terms), env = environment())

term_values <- function(net, term) {
  values <- suppressWarnings(summary(on(net, term)))
  list(term = term, names = I(names(values)), values = I(unname(values)))
}

long_run <- function(net, terms, coefficients, max_degree = NULL) {
  bounds <- if (is.directed(net)) ~ bd(maxout = max_degree, maxin = max_degree) else ~ bd(maxout = max_degree)
  constraints <- if (is.null(max_degree)) ~. else bounds
  net[, ] <- 0
  control <- control.simulate.formula(MCMC.burnin = 1e5, MCMC.interval = 400)
  draws <- simulate(
    on(net, terms), 30000,
    coef = coefficients, constraints = constraints, output = "stats", control = control
  )
  list(
    formula = terms, coefficients = I(coefficients), max_degree = max_degree,
    means = I(unname(colMeans(draws))), errors = I(unname(apply(draws, 2, sd) / sqrt(coda::effectiveSize(draws))))
  )
}

observed_distributions <- function(net) {
  fit <- gof(on(net, "edges"), coef = -1, control = control.gof.formula(nsim = 2))
  lapply(fit[startsWith(names(fit), "obs.")], function(counts) I(unname(counts)))
}

describe <- function(net, terms, models) {
  list(
    vertices = network.size(net), directed = is.directed(net), first_mode = as.numeric(net %n% "bipartite"),
    edges = unclass(as.edgelist(net))[, 1:2], g = net %v% "g", k = net %v% "k", x = net %v% "x", w = net %n% "w",
    terms = lapply(terms, term_values, net = net),
    models = lapply(models, function(model) do.call(long_run, c(list(net), model))),
    distributions = observed_distributions(net)
  )
}

reference <- list(
  describe(random_network(12), c(any_terms, undirected_terms, one_mode_terms, plain_terms), list(
    list(
      "edges + absdiff('x') + edgecov('w') + nodemix('g', levels2 = 2:3) + isolates + concurrent + degree(2)",
      c(-1.5, -0.8, 0.3, 0.4, -0.5, 0.6, 0.3, 0.2)
    ),
    list(
      "edges + gwdsp(0.5, fixed = TRUE) + gwnsp(0.2, fixed = TRUE) + esp(1) + dsp(2) + gwesp(0.3, fixed = TRUE)",
      c(-1, -0.1, 0.05, 0.15, 0.1, 0.2)
    ),
    list("edges + triangle", c(-0.8, 0.4), 3)
  )),
  describe(random_network(9, directed = TRUE), c(any_terms, one_mode_terms, directed_terms), list(
    list(
      "edges + mutual + ttriple + ctriple + twopath + isolates + nodeicov('x') + nodeofactor('g') + edgecov('w')",
      c(-1.8, 1, 0.15, -0.3, -0.08, 0.5, 0.4, 0.3, -0.3, 0.3)
    ),
    list(
      paste(
        "edges + idegree(1) + ostar(2) + gwidegree(0.5, fixed = TRUE) + gwodegree(0.5, fixed = TRUE)",
        "+ nodemix('g', levels2 = 2)"
      ),
      c(-1, 0.4, -0.1, -0.5, 0.6, 0.7)
    ),
    list(
      paste(
        c("edges", typed(c("gwesp(0.5, fixed = TRUE, type = '%s')", "gwdsp(0.3, fixed = TRUE, type = '%s')"))),
        collapse = " + "
      ),
      c(-1.2, 0.3, -0.1, -0.2, 0.05, 0.1, -0.08, 0.15, 0.04)
    ),
    list("edges + mutual", c(-0.5, 0.8), 2)
  )),
  describe(random_network(15, bipartite = 6), c(any_terms, undirected_terms, bipartite_terms), list(
    list(
      "edges + b1star(2) + b2degree(1) + b1factor('g') + b2cov('x') + gwb2degree(0.5, fixed = TRUE) + edgecov('w')",
      c(-1.2, -0.1, 0.4, 0.3, -0.3, 0.6, 0.5, 0.3)
    ),
    list(
      "edges + gwb1dsp(0.5, fixed = TRUE) + gwb2dsp(0.2, fixed = TRUE) + nodematch('g') + gwb1degree(1, fixed = TRUE)",
      c(-1, 0.15, -0.15, 0.5, 0.3)
    )
  ))
)
jsonlite::write_json(reference, "reference.json", auto_unbox = TRUE, digits = 13, null = "null")
