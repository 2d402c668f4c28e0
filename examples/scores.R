# Prints the mean standardized genotype of the first five samples, through dotCall64:
# Rscript scores.R /usr/local/lib/libbedgram.so cohort.bed
library(dotCall64)
arguments <- commandArgs(TRUE)
dyn.load(arguments[[1]])

# Each function's last argument is its status. NAOK spares R a pass over the operands.
bedgram <- function(name, signature, intent, ...) {
  result <- .C64(paste0("bedgram64_", name),
    SIGNATURE = c(signature, "integer"), INTENT = c(intent, "w"), NAOK = TRUE, ...,
    status = integer_dc(1)
  )
  if (result$status == 0) {
    return(result)
  }
  error <- .C64("bedgram64_error",
    SIGNATURE = c("integer", "int64"), INTENT = c("w", "rw"), text = integer_dc(1000), length = 1000
  )
  stop(rawToChar(as.raw(error$text[seq_len(error$length)])))
}

path <- as.integer(charToRaw(arguments[[2]]))
all <- bedgram("open", c("integer", "int64", "int64"), c("r", "r", "w"),
  path, length(path),
  handle = numeric_dc(1)
)$handle
variants <- bedgram("size", rep("int64", 3), c("r", "w", "w"),
  all, numeric_dc(1),
  variants = numeric_dc(1)
)$variants
invisible(
  bedgram("scale", c("int64", "double", "int64", "double", "int64"), rep("r", 5), all, 0, 0, 0, 0)
)
five <- bedgram("select", rep("int64", 6), c(rep("r", 5), "w"),
  all, 1:5, 5, 0, -1,
  handle = numeric_dc(1)
)$handle

scores <- bedgram("multiply", c("int64", "integer", "double", "int64", "double"),
  c(rep("r", 4), "w"), five, 0L, rep(1 / variants, variants), 1,
  result = numeric_dc(5)
)$result
writeLines(sprintf("%.12f", scores))
for (handle in c(all, five)) bedgram("close", "int64", "r", handle)
