# Rscript tables.R STEM...: from STEM.counts.tsv and STEM.sheet.tsv, the table of each tool.
suppressMessages({library(DESeq2); library(edgeR)})
paths <- commandArgs(trailingOnly = TRUE)
for (stem in paths) {
  counts <- round(as.matrix(read.delim(paste0(stem, ".counts.tsv"), row.names = 1, check.names = FALSE)))
  sheet <- read.delim(paste0(stem, ".sheet.tsv"), row.names = 1, colClasses = "character")
  sheet$group <- factor(sheet$group, c("control", "case"))
  formula <- if (is.null(sheet$block)) ~group else ~ factor(block) + group
  design <- model.matrix(formula, sheet)
  save <- function(table, tool) write.csv(table, paste0(stem, ".", tool, ".csv"))

  colnames(design) <- make.names(colnames(design))
  save(results(DESeq(DESeqDataSetFromMatrix(counts, sheet, design), quiet = TRUE)), "DESeq2")
  kept <- DGEList(counts)
  kept <- calcNormFactors(kept[filterByExpr(kept, design), , keep.lib.sizes = FALSE])
  fit <- glmQLFit(estimateDisp(kept, design), design)
  save(topTags(glmQLFTest(fit), Inf), "edgeR")
  save(topTable(eBayes(lmFit(voom(kept, design), design)), ncol(design), Inf), "voom")
}
