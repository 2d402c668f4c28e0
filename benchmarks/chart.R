# Rscript benchmarks/chart.R draws docs/speed.png from the tables of docs/benchmarks.md.
page <- grep("× |", readLines("docs/benchmarks.md"), fixed = TRUE, value = TRUE, useBytes = TRUE)
labels <- c(
  "array", "array, in R", "array, VanRaden", "human mosaic", "mouse mosaic", "log-uniform",
  "related pairs", "10 components"
)
rows <- vapply(paste("|", labels, "|"), function(start) page[startsWith(page, start)][[1]], "")
seconds <- sapply(strsplit(rev(rows), "|", fixed = TRUE), function(cells) as.numeric(cells[4:3]))

png("docs/speed.png", 1400, 760, res = 160)
par(mar = c(4, 9, 2.5, 1), mgp = c(2.4, 0.7, 0))
colours <- c("#0072B2", "#BBBBBB")
places <- barplot(seconds,
  beside = TRUE, horiz = TRUE, names.arg = rev(labels), las = 1, col = colours, border = NA,
  xlab = "Seconds", xlim = c(0, 1.05 * max(seconds))
)
title("8,000 samples and 50,000 variants, on two Zen 5 cores", font.main = 1, cex.main = 1)
text(seconds[1, ], places[1, ], sprintf("%.1f×", seconds[2, ] / seconds[1, ]),
  pos = 4, cex = 0.8, col = colours[[1]]
)
legend("bottomright", c("plink2 2.00a3.5", "bedgram"), fill = rev(colours), border = NA, bty = "n")
invisible(dev.off())
