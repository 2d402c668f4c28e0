test_that("the recipes of the manual run", {
  page <- readLines("../../docs/recipes.md")
  withr::local_dir(withr::local_tempdir())
  withr::local_path(build)
  withr::local_pdf(NULL)
  fences <- matrix(grep("^```", page), 2)
  session <- new.env(parent = globalenv())
  for (block in seq_len(ncol(fences))) {
    code <- paste(page[(fences[1, block] + 1):(fences[2, block] - 1)], collapse = "\n")
    if (page[[fences[1, block]]] == "```sh") {
      run("bash", "-ec", code)
    } else {
      suppressMessages(eval(str2expression(code), session))
    }
  }

  expect_equal(bedgram::read_grm("new"), session$block, tolerance = 1e-5, check.attributes = FALSE)
  inverse <- bedgram::grm_inverse(session$grm, blend = 0.05)
  expect_equal(bedgram::read_grm("herd"), inverse, tolerance = 1e-7)
  expect_equal(read_table("cohort.king.cutoff.in.id")$IID, session$related$keep)
  projected <- as.matrix(read_table("cohort.projected.eigenvec")[-(1:2)])
  expect_equal(projected, session$covariates, tolerance = 1e-5, check.attributes = FALSE)
  expect_identical(bytes_of("joined.grm.bin"), bytes_of(paste0(
    bedgram_grm("cohort", "--chr", "1-3"), ".grm.bin"
  )))
})

test_that("the defaults that R's help shows are the command line's", {
  cohort <- system.file("extdata", "cohort.bed", package = "bedgram")
  expect_logged <- function(arguments, ...) {
    log <- readLines(paste0(output_of("bedgram", arguments, cohort), ".log"))
    expect_match(log, paste0(...), fixed = TRUE, all = FALSE)
  }
  sparse <- c("grm", "--format", "grm-sp")
  expect_logged(sparse, "cutoff ", formals(bedgram::bed_sparse_grm)$cutoff, ".")
  expect_logged("related", "cutoff ", formals(bedgram::bed_related)$cutoff, ".")
  expect_logged("pca", "Found ", formals(bedgram::bed_pca)$k, " components")
  expect_logged("pca", "tolerance of ", formals(bedgram::bed_pca)$tolerance, ".")
})
