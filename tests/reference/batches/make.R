# Run in this folder. Unequal plates, two sites and an age; the last five features have gaps.
library(limma)
set.seed(5)
plate <- sample(rep(c("A", "B", "C", "D"), c(16, 11, 8, 5)))
site <- sample(rep(1:2, c(25, 15)))
age <- round(runif(40, 30, 80), 1)
x <- matrix(rnorm(4 * 10, 8, 2), 4)[factor(plate), ] + outer(site, rnorm(10)) + outer(age, rnorm(10, 0, 0.05))
x <- round(x + rnorm(400), 2)
x[, 6:10][sample(200, 20)] <- NA
dimnames(x) <- list(paste0("s", 1:40), paste0("f", 1:10))
save <- function(table, name) {
  write.table(data.frame(id = rownames(x), table), name, sep = "\t", quote = FALSE, row.names = FALSE)
}
save(x, "values.tsv")
save(data.frame(plate, site, age), "factors.tsv")
save(round(t(removeBatchEffect(t(x), plate)), 9), "limma_plate.tsv")
# The age is centred, so that the features keep their levels.
save(round(t(removeBatchEffect(t(x), plate, site, age - mean(age))), 9), "limma_plate_site_age.tsv")
