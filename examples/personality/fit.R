# Writes couplings.csv: an Ising network of 25 personality items, with 0/1 spins. Run it in this folder.
# Each item is regressed on the others, and the two estimates of each coupling are averaged.
answers <- 1 * (stats::na.omit(psych::bfi[1:25]) >= 4)
couplings <- sapply(seq_len(ncol(answers)), function(item) {
  estimates <- stats::coef(stats::glm(answers[, item] ~ answers[, -item], family = stats::binomial()))
  append(estimates[-1], estimates[1], after = item - 1)
})
dimnames(couplings) <- list(colnames(answers), colnames(answers))
utils::write.csv(round((couplings + t(couplings)) / 2, 3), "couplings.csv")
