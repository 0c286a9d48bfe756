# Writes limma.tsv: made-up values, and limma's statistics for four designs. Run it in this folder.
set.seed(1)
values <- round(matrix(rnorm(120 * 12, sd = sqrt(4 / rchisq(120, 4))), 120) + 8, 3)
dimnames(values) <- list(paste0("G", 0:119), paste0("s", 0:11))
gappy <- replace(values, seq(7, length(values), 37), NA)
group <- rep(1:0, each = 6)
age <- c(31, 45, 52, 38, 60, 27, 44, 58, 35, 49, 63, 40)
site <- factor(rep(c("x", "y", "z"), 4))
pair <- factor(rep(1:6, 2))
fits <- list(
  plain = limma::lmFit(values, model.matrix(~group)),
  covariates = limma::lmFit(values, model.matrix(~ age + site + group)),
  blocks = limma::lmFit(values, model.matrix(~ pair + group)),
  missing = limma::lmFit(gappy, model.matrix(~ age + site + group))
)
table <- data.frame(values)
for (name in names(fits)) {
  fit <- fits[[name]]
  table[paste(name, "t")] <- signif(fit$coefficients[, "group"] / fit$stdev.unscaled[, "group"] / fit$sigma, 10)
  table[paste(name, "moderated_t")] <- signif(limma::eBayes(fit)$t[, "group"], 10)
}
write.table(table, "limma.tsv", sep = "\t", quote = FALSE, col.names = NA)
