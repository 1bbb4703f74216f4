# Run in this folder, with the path of fgsea's R/fgsea.R as the argument; then run make.py.
library(limma)
source(commandArgs(trailingOnly = TRUE))
set.seed(4)
save <- function(table, name) write.table(table, name, sep = "\t", quote = FALSE, row.names = FALSE)
cluster <- rep(1:3, c(9, 7, 5))
genes <- sprintf("G%03d", 1:120)
means <- matrix(rnorm(3 * 120, sd = 0.5), 3)
means[1, 1:12] <- means[1, 1:12] + 1.5
means[2, 13:30] <- means[2, 13:30] - 1
x <- round(means[cluster, ] + sweep(matrix(rnorm(21 * 120), 21), 2, runif(120, 0.4, 1.5), "*"), 2)
x[sample(length(x), 30)] <- NA
colnames(x) <- genes
sets <- c(list(genes[1:12], genes[10:30]), lapply(c(5, 7, 10, 14, 20, 33, 45, 60), sample, x = genes))
names(sets) <- sprintf("set%02d", seq_along(sets))
tests <- lapply(1:3, function(own) {
  top <- topTable(eBayes(lmFit(t(x), cbind(1, cluster == own))), 2, Inf, sort.by = "none")
  data.frame(cluster = own, feature = genes, difference = top$logFC, t = top$t, p_value = top$P.Value,
             fdr = top$adj.P.Val)
})
scores <- lapply(tests, function(own) {
  t <- sort(setNames(own$t, genes), decreasing = TRUE)
  found <- lapply(sets, function(set) calcGseaStat(t, match(set, names(t)), returnLeadingEdge = TRUE))
  data.frame(cluster = own$cluster[1], gene_set = names(sets), es = sapply(found, `[[`, "res"),
             leading_edge = sapply(found, function(one) paste(names(t)[one$leadingEdge], collapse = ";")))
})
tests <- do.call(rbind, tests)
tests[-(1:2)] <- signif(tests[-(1:2)], 10)
save(data.frame(cluster, x), "values.tsv")
save(tests, "limma.tsv")
save(do.call(rbind, scores), "fgsea.tsv")
writeLines(paste(names(sets), "", sapply(sets, paste, collapse = "\t"), sep = "\t"), "sets.gmt")
