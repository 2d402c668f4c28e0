left_out <- list(HLC = "23", mouse_hs1940 = NULL, EUR_subset = NULL)

oracle_folder <- withr::local_tempdir()
parallel::mclapply(names(left_out), mc.preschedule = FALSE, function(name) {
  paths <- file.path(c(data_folder, oracle_folder), name)
  run(file.path(build, "bedgram-oracle"), paths, left_out[[name]])
})

for (name in names(left_out)) {
  test_that(paste(name, "meets the accuracy table in R and on the command line"), {
    fileset <- file.path(data_folder, name)
    stored <- file.path(oracle_folder, name)
    numbers <- readBin(stored, "double", n = file.size(stored))
    side <- sqrt(length(numbers) / 2)
    exact <- matrix(numbers[seq_len(side^2)], side)

    in_r <- function(...) suppressMessages(bedgram::bed_tcrossprod(fileset, ...))
    grm <- in_r(threads = 1)
    out <- bedgram_grm(fileset, "--threads", 1)
    errors <- c(
      double = scaled_error(grm, exact),
      single = scaled_error(in_r(precision = "single"), exact),
      file = scaled_error(read_triangle(paste0(out, ".grm.bin")), exact)
    )
    cat("\n", name, " against the oracle: ", toString(sprintf("%s %.1e", names(errors), errors)),
      sep = ""
    )
    expect_true(all(errors < c(1e-10, 1e-6, 1e-6)))
    expect_true(all(read_triangle(paste0(out, ".grm.N.bin")) == numbers[-seq_len(side^2)]))

    expect_true(identical(in_r(threads = 5), grm))
    again <- bedgram_grm(fileset, "--threads", 16)
    expect_true(identical(bytes_of(paste0(again, ".grm.bin")), bytes_of(paste0(out, ".grm.bin"))))
  })
}
