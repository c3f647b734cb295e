\name{fit}
\alias{fit}
\title{Fit an ERGM, and Check That It Mixes}
\description{
Finds the maximum-likelihood estimate from independent chains, confirms it on fresh ones, and then searches the
fitted model for other phases. A dyad-independent model is solved exactly.
}
\usage{
fit(formula, constraints = NULL, offset.coef = NULL, target.stats = NULL,
    check = TRUE, ..., quiet = !interactive())
}
\arguments{
\item{formula}{A formula with a network on its left. Ties that are \code{NA} count as missing.}
\item{constraints}{A formula such as \code{~bd(maxout = 5)}; \code{\link{burnin}} lists those that flipmix takes.}
\item{offset.coef}{The coefficients of the terms in \code{offset()}.}
\item{target.stats}{The means to reach in place of the observed values, one for each statistic that is no offset.}
\item{check}{Whether to search for other phases.}
\item{\dots}{Flags of the flipmix command, such as \code{seed}, \code{threads}, \code{max_steps} or \code{out}.
  Without \code{seed}, \code{\link{set.seed}} decides.}
\item{quiet}{Whether to hide the program's progress, and the estimates that it gives before the check.}
}
\details{
A statistic at its extreme, collinear terms, an unreachable target and a degenerate model stop with an error that
names the term. As in ergm, a count that is 0 gets the coefficient \code{-Inf}. A fitted model that has another phase,
or was not shown to mix, gives a warning. A decay is not estimated, so curved terms need \code{fixed = TRUE}.
}
\value{
A list with \code{coefficients}, \code{covariance}, \code{converged}, \code{verdict} and the other fields of the
command's JSON. It answers \code{coef}, \code{vcov}, \code{summary}, \code{plot}, \code{simulate} and \code{gof}.
\code{\link{burnin}}, \code{\link{draw}} and \code{\link{goodness_of_fit}} take it, and use its search again.
}
\examples{
if (nzchar(Sys.which(Sys.getenv("FLIPMIX", "flipmix")))) {
  data(florentine, package = "ergm")
  found <- fit(flomarriage ~ edges + triangle + nodecov("wealth"), seed = 1)
  print(summary(found))
  print(draw(found, 100, seed = 1))
}
}
