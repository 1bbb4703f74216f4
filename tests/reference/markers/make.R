# Run in this folder. Four clusters, of which the last is extreme in the first ten features.
library(limma)
set.seed(3)
cluster <- factor(rep(1:4, c(12, 9, 7, 6)))
means <- matrix(rnorm(4 * 24, sd = 2), 4)
means[4, 1:10] <- 12
x <- round(means[cluster, ] + sweep(matrix(rnorm(34 * 24), 34), 2, runif(24, 0.4, 1.5), "*"), 2)
colnames(x) <- paste0("f", 1:24)
fit <- lmFit(t(scale(x)), model.matrix(~ 0 + cluster))
markers <- do.call(rbind, lapply(1:4, function(own) {
  others <- setdiff(1:4, own)
  pairs <- eBayes(contrasts.fit(fit, diag(4)[, own] - diag(4)[, others]))
  weakest <- max.col(-abs(pairs$t), "first")
  p <- ifelse(abs(rowSums(sign(pairs$t))) == 3, apply(pairs$p.value, 1, max), 1)
  data.frame(cluster = own, feature = colnames(x), against = others[weakest],
             t = pairs$t[cbind(1:24, weakest)], p_value = p, fdr = p.adjust(p, "BH"))
}))
write.table(data.frame(cluster, x), "values.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
write.table(markers[markers$fdr < 0.05, ], "limma.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
