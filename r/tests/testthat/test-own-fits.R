suppressMessages(library(ergm))
data(florentine, sampson, package = "ergm", envir = environment())

test_that("a dyad-independent fit is ergm's, with offsets, carried terms and missing ties", {
  partly <- flomarriage
  partly[1, 2:4] <- NA
  formula <- partly ~ edges + nodecov(~ log(wealth)) + hamming(flobusiness) + offset(absdiff("priorates", 0.5))
  ours <- fit(formula, offset.coef = -0.01)
  theirs <- suppressMessages(ergm(formula, offset.coef = -0.01))
  expect_equal(coef(ours), coef(theirs), tolerance = 1e-6)
  expect_equal(vcov(ours), vcov(theirs), tolerance = 1e-3)
  expect_length(draw(ours, 2, seed = 1), 2)
  expect_error(goodness_of_fit(ours), "missing ties")
  expect_output(print(fit(partly ~ edges + triangle, check = FALSE, seed = 1)), "With missing ties")
})

test_that("a fit answers as ergm's does, and goes on with its own search", {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  found <- unserialize(serialize(fit(flomarriage ~ edges + triangle, seed = 1), NULL))
  expect_equal(found$verdict, "mixed")
  expect_output(print(summary(plot(found))), "triangle +0.1.*mixes in")
  expect_equal(burnin(found)$burnin, found$burnin)
  drawn <- draw(found, nsim = 3, monitor = ~ nodecov("wealth"), seed = 1)
  expect_s3_class(drawn, "network.list")
  expect_equal(attr(drawn, "answer")$steps, 2 * found$burnin)
  expect_equal(attr(drawn, "stats")[3, 3], summary(drawn[[3]] ~ nodecov("wealth")))
  expect_output(summary(drawn), "List of +3 +Networks")
  expect_s3_class(simulate(found, seed = 1), "network")
  expect_equal(dim(simulate(found, 4, output = "stats")), c(4, 2))
  expect_setequal(gof(found, GOF = ~ dspartners - model, nsim = 20)$rows$distribution, "dsp")
  control <- control.ergm(init = coef(found), MCMLE.maxit = 1, seed = 1)
  seeded <- suppressWarnings(suppressMessages(ergm(found$formula, control = control, eval.loglik = FALSE)))
  expect_equal(coef(seeded), coef(found), tolerance = 0.2)
})

test_that("targets and hints are taken, and failures speak R", {
  empty <- network.initialize(30, directed = FALSE)
  expect_equal(coef(fit(empty ~ edges, ~sparse, target.stats = 87)), c(edges = qlogis(0.2)))
  expect_null(fit(empty ~ edges + concurrent, target.stats = c(concurrent = 8, edges = 15), check = FALSE)$verdict)
  expect_error(fit(empty ~ edges, target.stats = 1:2), "`target.stats` needs 1")
  expect_error(fit(flomarriage ~ edges + kstar(1)), "edges and kstar1 are collinear")
  expect_error(fit(flomarriage ~ edges, estimate = "MPLE"), "the argument estimate is not supported")
  expect_error(fit(samplike ~ edges + mutual + sender, ~odegrees), "edges is collinear with a constant")
  expect_error(fit(flomarriage ~ edges, control = control.ergm()), "no `control`")
  expect_error(draw(flomarriage ~ edges, coef = -1, seed = list(1)), "class list")
})

test_that("a burn-in is passed back in, and stands beside the fit's own", {
  set.seed(1)
  theirs <- suppressMessages(ergm(flomarriage ~ edges + triangle, eval.loglik = FALSE))
  found <- burnin(theirs, seed = 1)
  expect_output(print(found), paste0("The fit's own.* and ", theirs$control$MCMC.interval))
  expect_equal(attr(draw(theirs, burnin = found, seed = 1), "answer")$steps, 2 * found$burnin)
  expect_error(draw(theirs, coef = c(-1, 0), burnin = found), "another model")
  expect_equal(attr(draw(theirs, seed = 1), "answer")$kernel, "scan")
})

test_that("a curved model is taken at its decay", {
  curved <- draw(flomarriage ~ edges + gwesp(), 5, coef = c(-1.7, 0.2, 0.4), steps = 500, seed = 1)
  fixed <- draw(flomarriage ~ edges + gwesp(0.4, fixed = TRUE), 5, coef = c(-1.7, 0.2), steps = 500, seed = 1)
  expect_equal(attr(curved, "stats"), attr(fixed, "stats"))
})
