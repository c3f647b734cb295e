# What a fit answers, as one of ergm's does.

coef.flipmix_fit <- function(object, ...) {
  stats::setNames(object$coefficients$estimate, colnames(object$covariance))
}

vcov.flipmix_fit <- function(object, ...) {
  object$covariance
}

summary.flipmix_fit <- function(object, ...) {
  fields <- object$coefficients[c("estimate", "se", "mc_se", "z", "p")]
  table <- vapply(fields, as.double, double(nrow(fields)))
  columns <- c("Estimate", "Std. Error", "MC Error", "z value", "Pr(>|z|)")
  object$coefficients <- matrix(table, ncol = 5, dimnames = list(colnames(object$covariance), columns))
  structure(object, class = "summary.flipmix_fit")
}

simulate.flipmix_fit <- function(object, nsim = 1, seed = NULL, ..., output = c("network", "stats")) {
  output <- match.arg(output)
  drawn <- draw(object, nsim, seed = seed, ...)
  if (output == "stats") attr(drawn, "stats") else if (nsim == 1) drawn[[1]] else drawn
}

gof.flipmix_fit <- function(object, ...) {
  goodness_of_fit(object, ...)
}

print.flipmix_fit <- function(x, ...) {
  cat(deparse1(x$formula), "\n\n", sep = "")
  print(stats::coef(x), digits = 4)
  print_standing(x)
}

print.summary.flipmix_fit <- function(x, ...) {
  cat(deparse1(x$formula), "\n\n", sep = "")
  stats::printCoefmat(x$coefficients, cs.ind = 1:2, tst.ind = 4, na.print = "", ...)
  print_standing(x)
}

print_standing <- function(fit) {
  standing <- if (fit$iterations == 0) {
    "The edges are independent, so the estimates are exact."
  } else if (is.null(fit$verdict)) {
    "Fresh chains confirm the estimates. No search has looked for other phases."
  } else if (fit$verdict == "mixed") {
    sprintf("Fresh chains confirm the estimates, and the fitted model mixes in %d %s steps.", fit$burnin, fit$kernel)
  } else {
    doubt_about(fit)
  }
  if (fit$iterations > 0 && fit$has_missing_pairs) {
    standing <- c(standing, "With missing ties the likelihood may have several maxima; this may not be the highest.")
  }
  cat("", strwrap(standing), sep = "\n")
  invisible(fit)
}

# Why a fit cannot be trusted; or NULL, if its check has passed or was left out.
doubt_about <- function(fit) {
  if (!fit$converged) {
    in_r(paste0("This is no sound fit, as the fitted model has another phase: ", fit$evidence, "."))
  } else if (!is.null(fit$verdict) && fit$verdict != "mixed") {
    in_r(paste0("The fitted model was not shown to mix, so these estimates may be wrong: ", fit$evidence, "."))
  }
}

plot.flipmix_fit <- function(x, ...) {
  statistics <- x$statistics
  quantiles <- (do.call(rbind, statistics$quantiles) - statistics$target) / statistics$sd
  plot_boxes(
    quantiles, statistics$name,
    main = "The fitted model against its targets", xlab = "draws: middle half, and 95%; dots: means",
    ylab = "from the target, in standard deviations", ...
  )
  graphics::abline(h = 0, col = orange, lty = 2)
  graphics::points((statistics$mean - statistics$target) / statistics$sd, pch = 19)
  invisible(x)
}
