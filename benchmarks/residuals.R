# Rscript residuals.R FILESET EIGENVEC..., for benchmarks/compare. For each file it prints the
# largest |G v - lambda v| / lambda among the components.
library(bedgram, warn.conflicts = FALSE)
arguments <- commandArgs(TRUE)
z <- bed_scale(arguments[[1]])
for (file in arguments[-1]) {
  vectors <- as.matrix(utils::read.delim(file)[-(1:2)])
  images <- z %*% crossprod(z, vectors)
  values <- colSums(images * vectors) / colSums(vectors^2)
  residuals <- sqrt(colSums((images - sweep(vectors, 2, values, "*"))^2)) / values
  cat(sprintf("\nLargest relative residual in %s: %.1e\n", file, max(residuals)))
}
