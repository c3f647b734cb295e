\name{burnin}
\alias{burnin}
\alias{draw}
\alias{goodness_of_fit}
\title{Check and Simulate a Fitted ERGM with Independent Chains}
\description{
\code{burnin} finds how many steps the model's Markov chain needs, or that it does not mix.
\code{draw} gives independent networks from the model.
\code{goodness_of_fit} compares the observed network with such draws, as \code{\link[ergm]{gof}} does.
The last two stop if the chain does not mix. Each answer has \code{print} and \code{plot} methods.
}
\usage{
burnin(object, coef = NULL, constraints = NULL, ..., quiet = !interactive())
draw(object, n = nsim, coef = NULL, constraints = NULL, ..., nsim = 1,
     quiet = !interactive())
goodness_of_fit(object, coef = NULL, constraints = NULL, ..., GOF = NULL,
                nsim = NULL, quiet = !interactive())
}
\arguments{
\item{object}{A fit from \code{\link{fit}} or \code{\link[ergm]{ergm}}, a formula with a network on its left, or a network. A network
  stands for the uniform law under \code{constraints}.}
\item{n, nsim}{The number of networks. \code{goodness_of_fit} takes 1,000 by default.}
\item{GOF}{What to compare, such as \code{~degree + espartners}, as in \code{\link[ergm]{gof}}.}
\item{coef}{The coefficients, in the formula's order or by name; by default the fit's.}
\item{constraints}{A formula such as \code{~bd(maxout = 5)}; by default the fit's.}
\item{\dots}{Flags of the flipmix command, such as \code{seed}, \code{chains}, \code{kernel}, \code{eps},
  \code{max_steps} or \code{out}. Without \code{seed}, \code{\link{set.seed}} decides. \code{monitor} takes a formula of
  further terms to count, and \code{burnin} an answer of \code{burnin}, whose search is then used again.}
\item{quiet}{Whether to hide the program's notes and progress.}
}
\details{
The \code{flipmix} program must be on the path, or be named by the environment variable \code{FLIPMIX}.

Before any work, flipmix must count the same statistics in the observed network as ergm does.
A dyad-independent term that it lacks or counts otherwise goes over as a covariate matrix that ergm computes.
Any other such term is an error, as are \code{obs.constraints} and valued networks.
A curved term such as \code{gwesp} is taken at the decay that the coefficients give it.

The constraints are \code{edges}, \code{degrees} and its kin, \code{bd} with one \code{maxout} or \code{maxin}, and all that
hold pairs, such as \code{blocks}, \code{fixedas} and \code{observed}. Under \code{degrees} a rejected switch counts as a
step, so the draws have the model's law, which those of \code{simulate} have not. Constraints count wherever ergm
takes them from: the call, the network and \code{MCMC.prop}.

A coefficient may be infinite. Under one such as that of \code{degree(5)}, ergm's chain cannot carry a vertex past
the forbidden degree. \code{draw} then gives the whole law, which \code{simulate} does not reach, and \code{burnin}
has no number.

\code{burnin} measures the proposal that ergm picks for the model, and prints the settings of an ergm fit beside its
own. Where flipmix lacks that proposal, as under \code{bd}, it measures tie/no-tie and warns. For a fit from
\code{\link{fit}}, it gives that fit's search. Draws have the model's law under any kernel, so they take the cheapest.
}
\value{
\code{burnin} gives a list with \code{verdict}, \code{burnin}, \code{thinning}, \code{is_proved} and the other
fields of the command's JSON. Unless the chain mixed, its \code{burnin} is \code{NULL}.

\code{draw} gives a \code{\link[ergm]{network.list}}. Its attribute \code{"stats"} holds their statistics.

\code{goodness_of_fit} gives a list whose \code{rows} is a data frame. For each count it has the observed value,
the mean, least, greatest and quantiles over the draws, and the Monte Carlo p-value.
}
\examples{
if (nzchar(Sys.which(Sys.getenv("FLIPMIX", "flipmix")))) {
  data(florentine, package = "ergm")
  fit <- ergm::ergm(flomarriage ~ edges + nodecov("wealth"))
  print(burnin(fit, seed = 1))
  print(draw(fit, 100, seed = 1))
  plot(goodness_of_fit(fit, seed = 1))
}
}
