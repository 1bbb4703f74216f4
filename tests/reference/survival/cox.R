# Run in this folder. Simulates the cohorts too.
library(survival)
set.seed(1)
cohort <- function(case, n, clusters, grain) {
  d <- data.frame(case, id = paste0("p", 1:n), cluster = sample(clusters, n, TRUE),
                  age = round(rnorm(n, 60, 12)), stage = sample(c("I", "II", "III"), n, TRUE))
  risk <- exp(0.3 * d$cluster + 0.02 * (d$age - 60) + 0.5 * nchar(d$stage))
  shape <- ifelse(case == "crossing" & d$cluster == 2, 3, 1)
  time <- 100 * (rexp(n) / risk)^(1 / shape)
  seen <- runif(n, 0, 90)
  cbind(d, time = round(ceiling(pmin(time, seen) / grain) * grain, 3), event = as.integer(time <= seen))
}
d <- rbind(cohort("untied", 80, 2, 0.001), cohort("tied", 240, 4, 6), cohort("crossing", 120, 2, 1),
           cohort("gaps", 100, 3, 1), cohort("no_events", 90, 3, 1))
d$age[d$case == "gaps"][1:12] <- NA
d$stage[d$case == "gaps"][10:20] <- NA
d$event[d$case == "no_events" & d$cluster == 3] <- 0
save <- function(x, name) write.table(x, name, sep = "\t", quote = FALSE, row.names = FALSE)
save(d, "cox_samples.tsv")

exact <- coxph.control(eps = 1e-11, iter.max = 100)
terms <- models <- pairs <- NULL
for (own in split(d, d$case)) {
  case <- own$case[1]
  own$cluster <- factor(own$cluster)
  whole <- na.omit(own)
  fits <- list(clusters = coxph(Surv(time, event) ~ cluster, own, control = exact),
               adjusted = coxph(Surv(time, event) ~ cluster + age + stage, whole, control = exact))
  rest <- coxph(Surv(time, event) ~ age + stage, whole, control = exact)
  for (model in names(fits)) {
    f <- fits[[model]]
    s <- summary(f)
    terms <- rbind(terms, data.frame(case, model, term = names(coef(f)), hazard_ratio = s$conf.int[, 1],
                                     lower = s$conf.int[, 3], upper = s$conf.int[, 4], p_value = coef(s)[, 5]))
    statistic <- 2 * (f$loglik[2] - if (model == "adjusted") rest$loglik[2] else f$loglik[1])
    zph <- if (case == "no_events") c(NA, NA) else cox.zph(f)$table[c("cluster", "GLOBAL"), "p"]
    models <- rbind(models, data.frame(
      case, model, samples = f$n, events = f$nevent, statistic,
      p_value = pchisq(statistic, nlevels(own$cluster) - 1, lower.tail = FALSE),
      concordance = s$concordance[1], proportional_p_value = zph[1], global_proportional_p_value = zph[2]))
  }
  for (pair in combn(levels(own$cluster), 2, simplify = FALSE)) {
    test <- survdiff(Surv(time, event) ~ cluster, own[own$cluster %in% pair, ])
    pairs <- rbind(pairs, data.frame(case, first = pair[1], second = pair[2], statistic = test$chisq,
                                     asymptotic_p_value = test$pvalue))
  }
}
pairs$adjusted_p_value <- ave(pairs$asymptotic_p_value, pairs$case, FUN = function(p) p.adjust(p, "BH"))
save(terms, "cox_terms.tsv")
save(models, "cox_models.tsv")
save(pairs, "pairs.tsv")
