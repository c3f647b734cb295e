suppressMessages(library(ergm))
data(florentine, sampson, package = "ergm", envir = environment())

# The estimates need only be real, so the quickest method serves.
fit_of <- function(formula, ...) suppressWarnings(suppressMessages(ergm(formula, ..., estimate = "MPLE")))

# The greatest gap between our draws' means and those of a long run of ergm, in standard errors.
worst_gap <- function(fit, coef = stats::coef(fit)) {
  set.seed(1)
  control <- control.simulate.ergm(MCMC.burnin = 1e4, MCMC.interval = 200)
  theirs <- as.matrix(suppressMessages(simulate(fit, 2000, output = "stats", control = control)))
  drawn <- draw(fit, 300, coef = coef, seed = 1)
  ours <- attr(drawn, "stats")
  testthat::expect_equal(ours[300, ], summary(fit$formula, basis = drawn[[300]]))
  varies <- apply(theirs, 2, stats::var) > 0
  testthat::expect_equal(colMeans(ours)[!varies], colMeans(theirs)[!varies], ignore_attr = TRUE)
  errors <- sqrt(apply(theirs, 2, stats::var) * (1 / coda::effectiveSize(theirs) + 1 / nrow(ours)))
  max((abs(colMeans(ours) - colMeans(theirs)) / errors)[varies])
}

families <- flomarriage
families %v% "class" <- ifelse(families %v% "wealth" > 45, "rich; $(echo) <'\u00e9'>", c("Poor", "modest"))

test_that("an undirected fit with a factor is carried over, and a wrong one is caught", {
  decay <- log(2)
  fit <- fit_of(families ~ edges + nodefactor("class") + gwesp(decay, fixed = TRUE))
  expect_lt(worst_gap(fit), 4)
  expect_gt(worst_gap(fit, coef(fit) + c(0.2, 0, 0, 0)), 4)
})

test_that("a directed fit is, with an offset", {
  fit <- fit_of(samplike ~ edges + mutual + nodematch("group") + offset(ctriple), offset.coef = -0.1)
  expect_lt(worst_gap(fit), 4)
})

test_that("a bipartite fit is", {
  set.seed(2)
  events <- network(matrix(rbinom(60, 1, 0.3), 6), bipartite = 6, directed = FALSE)
  events %v% "size" <- runif(16)
  fit <- fit_of(events ~ edges + b1star(2) + b2cov("size") + edgecov(outer(1:6, 1:10) / 60))
  expect_lt(worst_gap(fit), 4)
  expect_equal(burnin(fit, seed = 1)$kernel, "tnt")
})

test_that("edgecov goes over as a matrix, and so does a term that flipmix lacks", {
  expect_lt(worst_gap(fit_of(families ~ edges + edgecov(flobusiness) + nodecov(~ log(wealth)))), 4)
  expect_lt(worst_gap(fit_of(samplike ~ edges + mutual + mm("cloisterville"))), 4)
})

test_that("a coefficient of -Inf forbids its edges", {
  families %v% "end" <- c("a", "b", rep("c", 9), "a", rep("c", 3), "b")
  fit <- fit_of(families ~ edges + nodematch("end", diff = TRUE))
  expect_true(-Inf %in% coef(fit))
  expect_lt(worst_gap(fit), 4)
})

test_that("the fit's proposal and bounds come with it", {
  expect_equal(burnin(fit_of(families ~ edges + triangle), seed = 1)$kernel, "triadic")
  sparse <- fit_of(families ~ edges, control = control.ergm(MCMC.prop = ~sparse))
  expect_equal(burnin(sparse, seed = 1)$kernel, "tnt")
  bounded <- draw(families ~ edges, 20, coef = 1, constraints = ~ bd(maxout = 6), seed = 1)
  expect_equal(max(vapply(bounded, function(net) max(rowSums(as.matrix(net))), 0)), 6)
})

test_that("constraints count wherever ergm takes them from", {
  greatest_degree <- function(...) max(vapply(draw(..., n = 20, seed = 1), function(net) max(rowSums(net[, ])), 0))
  hinted <- function(hints) fit_of(families ~ edges, control = control.ergm(MCMC.prop = hints))
  expect_equal(greatest_degree(hinted(~ sparse + bd(maxout = 6)), coef = 1), 6)
  bounded <- families
  bounded %ergmlhs% "constraints" <- ~ bd(maxout = 7)
  expect_equal(greatest_degree(bounded ~ edges, coef = 1), 7)
  expect_error(draw(bounded ~ edges, coef = 1, constraints = ~ . + bd(maxout = 6)), "two bd")
  expect_error(draw(bounded ~ edges, coef = 1, max_degree = 9), "its own bound")
  expect_error(draw(families ~ edges, 3, coef = 1, graphs = 2), "leave out `graphs`")
  expect_true("triangle" %in% colnames(attr(draw(families ~ edges, coef = 1, monitor = ~triangle), "stats")))
  is_first <- families %v% "class" == sort(families %v% "class")[1]
  blocked <- draw(hinted(~ sparse + blocks("class", levels2 = 1)), coef = 1, seed = 1)[[1]]
  expect_equal(blocked[is_first, is_first], families[is_first, is_first])
  expect_length(draw(hinted(~ sparse + strat("class")), seed = 1), 1)
  partly <- fit_of(families ~ edges, obs.constraints = ~ Dyads(fix = ~ nodematch("class")))
  expect_error(draw(partly), "obs.constraints")
})

test_that("a network goes in, and null networks come out", {
  drawn <- draw(samplike, 200, constraints = ~ odegrees + idegrees, monitor = ~mutual, seed = 1)
  expect_equal(colSums(drawn[[200]][, ]), colSums(samplike[, ]))
  expect_equal(drawn[[1]] %v% "group", samplike %v% "group")
  expect_gt(attr(drawn, "answer")$statistics$z[2], 4)
  expect_output(print(drawn), "mutual +28")
  expect_output(print(burnin(families, constraints = ~degrees, seed = 1)), "steps for each edge")
})

test_that("missing pairs are drawn given the rest, in a network of any size", {
  partly <- network.initialize(3000, directed = FALSE)
  partly[cbind(c(1, 2), c(2, 3))] <- 1
  partly[1, 3] <- NA
  drawn <- draw(partly ~ edges + triangle, 400, coef = c(-1, 2), constraints = ~observed, seed = 1)
  expect_lt(abs(mean(attr(drawn, "stats")[, "triangle"]) - plogis(1)), 4 * 0.0222)
})

test_that("hamming keeps its constant in every answer", {
  fit <- fit_of(families ~ edges + hamming(flobusiness))
  observed <- unname(summary(fit$formula))
  expect_lt(worst_gap(fit), 4)
  rows <- goodness_of_fit(fit, seed = 1)$rows
  rows <- rows[rows$distribution == "model", ]
  expect_equal(rows$observed, observed)
  expect_true(all(rows$lo < rows$q25 & rows$q25 <= observed & observed <= rows$q75 & rows$q75 < rows$hi))
  expect_equal(unique(burnin(fit, seed = 1)$statistics$observed), observed)
})

test_that("the infinite coefficients that ergm fits are taken", {
  expect_lt(worst_gap(fit_of(samplike ~ edges + isolates)), 4)
  gapped <- fit_of(families ~ edges + degree(5))
  expect_true(all(attr(draw(gapped, 50, seed = 1), "stats")[, "degree5"] == 0))
  expect_equal(burnin(gapped, seed = 1)$verdict, "unknown")
  ring <- network(diag(8)[, c(2:8, 1)], directed = FALSE)
  expect_true(all(attr(draw(ring ~ edges + concurrent, 20, coef = c(-1, Inf), seed = 1), "stats")[, 2] == 8))
})

test_that("what cannot be carried over stops with its name", {
  expect_error(fit(families ~ edges + gwesp()), "curved term gwesp")
  expect_error(burnin(families ~ triangle, coef = 0.1, constraints = ~degreedist), "the constraint degreedist")
  expect_error(burnin(families ~ edges + cycle(4), coef = c(-1, 0.1)), "the term cycle\\(4\\).*not supported")
  expect_error(burnin(families ~ edges, coef = c(triangle = 1)), "names of `coef`")
  expect_error(draw(families ~ edges + triangle, coef = c(-4, 0.8), max_steps = 1e5, seed = 1), "two phases")
})

test_that("a missing program gets the line that installs it", {
  before <- Sys.getenv("FLIPMIX", "flipmix")
  on.exit(Sys.setenv(FLIPMIX = before))
  Sys.setenv(FLIPMIX = "no-such-program")
  expect_error(burnin(families ~ edges, coef = -1), "cargo install")
})

test_that("each answer prints and plots, with ergm's names", {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  fit <- fit_of(families ~ edges + edgecov(flobusiness))
  found <- burnin(fit, seed = 1)
  expect_output(print(plot(found)), paste("MCMC.burnin =", found$burnin))
  expect_output(print(plot(draw(fit, 5, seed = 1))), "edgecov.flobusiness")
  checked <- goodness_of_fit(fit, seed = 1)
  expect_output(print(plot(checked)), "edgecov.flobusiness")
  expect_equal(checked$rows$observed[1:4], unname(summary(families ~ degree(0:3))))
})
