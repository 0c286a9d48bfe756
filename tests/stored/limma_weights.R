# Makes limma_weights.tsv: Rscript limma_weights.R
library(limma)
set.seed(1)
class <- factor(rep(c("a", "b", "c"), 4))
block <- factor(rep(1:2, each = 6))
values <- round(matrix(rnorm(1440, 8), 120) + outer(rnorm(120), as.integer(class)), 3)
values[cbind(1:30, rep(1:10, 3))] <- NA
weights <- c(0.1, 1, 1, 1, 0.5, rep(1, 7))
fit <- eBayes(lmFit(values, model.matrix(~ class + block), weights = weights))
table <- data.frame(values, t = fit$t[, 2], F = topTable(fit, 2:3, Inf, sort.by = "none")$F)
write.table(signif(table, 9), "limma_weights.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
