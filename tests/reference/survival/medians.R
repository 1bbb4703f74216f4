# Run in this folder.
library(survival)
samples <- read.delim("samples.tsv")
medians <- do.call(rbind, lapply(split(samples, samples[c("cluster", "case")], drop = TRUE), function(own) {
  half <- quantile(survfit(Surv(time, event) ~ 1, own), 0.5)
  reverse <- quantile(survfit(Surv(time, 1 - event) ~ 1, own), 0.5)
  data.frame(case = own$case[1], cluster = own$cluster[1], median = half$quantile, lower = half$lower,
             upper = half$upper, follow_up = reverse$quantile)
}))
write.table(medians, "medians.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
