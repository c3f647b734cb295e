# How the answers print and plot.

print.flipmix_burnin <- function(x, ...) {
  warn_if_degenerate(x)
  cat(sprintf("Under the %s kernel, the verdict is: %s.\n", x$kernel, x$verdict))
  if (is.null(x$burnin)) {
    cat(strwrap(in_r(paste0("Evidence: ", x$evidence, "."))), sep = "\n")
  } else {
    cat(sprintf("After %d steps, the distance to stationarity is below %.2g.\n", x$burnin, x$distance))
    cat(if (x$is_proved) {
      "That is proved for every start, with 95% confidence.\n"
    } else {
      "That is not proved, but the starts and probes gave no evidence against it.\n"
    })
    interval <- if (is.null(x$thinning)) "" else sprintf(", MCMC.interval = %d", x$thinning)
    cat(if (is.null(x$burnin_per_edge)) {
      sprintf("MCMC.burnin = %d%s\n", x$burnin, interval)
    } else {
      sprintf("That is %.3g steps for each edge, holds included, where ten are usual.\n", x$burnin_per_edge)
    })
  }
  if (length(unlist(x$own)) == 2) {
    cat(sprintf("The fit's own, which simulate() takes, are %.0f and %.0f.\n", x$own$MCMC.burnin, x$own$MCMC.interval))
  }
  invisible(x)
}

print.flipmix_draws <- function(x, ...) {
  answer <- attr(x, "answer")
  warn_if_degenerate(answer)
  cat(sprintf("%d independent networks, each after %d %s steps\n", length(x), answer$steps, answer$kernel))
  statistics <- attr(x, "stats")
  spread <- cbind(mean = colMeans(statistics), sd = apply(statistics, 2, stats::sd))
  tests <- vapply(answer$statistics[c("z", "p")], as.double, double(ncol(statistics)))
  tests <- matrix(tests, ncol = 2, dimnames = list(NULL, c("z", "p")))
  print(cbind(observed = attr(x, "observed"), spread, tests), digits = 4)
  invisible(x)
}

print.flipmix_gof <- function(x, ...) {
  warn_if_degenerate(x)
  cat(sprintf("The observed network against %d independent draws\n", x$chains))
  columns <- c("value", "observed", "mean", "lo", "hi", "p")
  for (name in unique(x$rows$distribution)) {
    cat("\n", name, "\n", sep = "")
    print(x$rows[x$rows$distribution == name, columns], digits = 4, row.names = FALSE)
  }
  invisible(x)
}

warn_if_degenerate <- function(answer) {
  if (isTRUE(answer$is_degenerate)) {
    cat("The model is degenerate: the observed network lies far outside what it gives.\n")
  }
}

# Okabe and Ito's colours, as in flipmix's own figures.
blue <- "#0072b2"
orange <- "#d55e00"
green <- "#009e73"

plot.flipmix_burnin <- function(x, ...) {
  curves <- vapply(x$curve[c("tv_statistics", "tv_lo", "tv_hi")], as.double, double(nrow(x$curve)))
  labels <- c("estimate from the statistics", "lower bound", if (x$is_proved) "upper bound" else "estimate from pairs")
  # Without mixing, pairs say nothing about the stationary law.
  shown <- colSums(!is.na(curves)) > 0 & c(TRUE, TRUE, !is.null(x$burnin))
  colours <- c(green, blue, orange)[shown]
  graphics::matplot(
    x$curve$t, curves[, shown],
    type = "l", lty = 1, col = colours, ylim = 0:1, xlab = "steps", ylab = "total-variation distance",
    main = if (is.null(x$burnin)) "No burn-in: what the starts reach" else "Distance to stationarity", ...
  )
  graphics::abline(h = x$eps, v = x$burnin, lty = 3)
  graphics::legend("topright", labels[shown], col = colours, lty = 1, bty = "n")
  invisible(x)
}

plot.flipmix_draws <- function(x, ...) {
  statistics <- attr(x, "stats")
  in_panels(colnames(statistics), function(name) {
    observed <- attr(x, "observed")[[name]]
    bins <- graphics::hist(statistics[, name], plot = FALSE)
    plot(bins, xlim = range(bins$breaks, observed, na.rm = TRUE), main = name, xlab = "value (dashed: observed)", ...)
    graphics::abline(v = observed, col = orange, lty = 2, lwd = 2)
  })
  invisible(x)
}

plot.flipmix_gof <- function(x, ...) {
  in_panels(unique(x$rows$distribution), function(name) {
    rows <- x$rows[x$rows$distribution == name, ]
    counts <- as.matrix(rows[c("q025", "q25", "median", "q75", "q975", "observed")])
    # The model's statistics have no common scale.
    if (name == "model") counts <- (counts - rows$median) / ifelse(rows$q975 > rows$q025, rows$q975 - rows$q025, 1)
    plot_boxes(
      counts, rows$value,
      main = name, xlab = "draws: middle half, and 95%; dots: observed",
      ylab = if (name == "model") "from the median, in 95% ranges" else "count", ...
    )
    graphics::points(counts[, "observed"], pch = 19, col = ifelse(rows$p < 0.05, orange, "black"))
  })
  invisible(x)
}

# A box for each row, whose first five columns are at 2.5%, 25%, 50%, 75% and 97.5%. The plot has room for any others.
plot_boxes <- function(values, labels, ...) {
  places <- seq_along(labels)
  plot(range(places) + c(-0.5, 0.5), range(values), type = "n", xaxt = "n", ...)
  graphics::axis(1, places, labels)
  graphics::segments(places, values[, 1], places, values[, 5], col = "grey60")
  graphics::rect(places - 0.35, values[, 2], places + 0.35, values[, 4], col = "grey80", border = NA)
  graphics::segments(places - 0.35, values[, 3], places + 0.35, col = "grey30")
}

# Up to four panels a page.
in_panels <- function(names, draw_panel) {
  before <- graphics::par(mfrow = c(1 + (length(names) > 2), min(2, length(names))))
  on.exit(graphics::par(before))
  for (name in names) draw_panel(name)
}
