# Where the peers write text, its six digits set the limits.
for (name in c("HLC", "mouse_hs1940", "EUR_subset")) {
  fileset <- file.path(data_folder, name)
  in_r <- function(...) suppressMessages(bedgram::bed_tcrossprod(fileset, like = "plink2", ...))
  plink2 <- function(...) output_of("plink2", "--bfile", fileset, "--nonfounders", ...)

  test_that(paste("KING and its table are plink2's on", name), {
    cutoff <- if (name == "mouse_hs1940") 0.177 else 0.01
    theirs <- plink2(
      "--make-king", "square", "bin", "--make-king-table", "--king-table-filter", cutoff
    )
    king <- in_r(method = "king")
    expect_close(
      paste(name, "KING"), king, readBin(paste0(theirs, ".king.bin"), "double", length(king)),
      1e-14
    )

    ours <- output_of("bedgram", "related", fileset, "--like", "plink2", "--cutoff", cutoff)
    table <- read_table(theirs, ".kin0")
    expect_gt(nrow(table), 0)
    found <- read_table(ours, ".kin0")[names(table)]
    expect_identical(found[1:5], table[1:5])
    expect_close(paste(name, ".kin0"), as.matrix(found[6:8]), as.matrix(table[6:8]), 1.1e-6)

    kept <- as.character(read_table(ours, ".king.cutoff.in.id")$IID)
    expect_lt(max(king[kept, kept][lower.tri(diag(length(kept)))]), cutoff)
    pruned <- plink2("--king-cutoff", cutoff)
    expect_gte(length(kept), nrow(read_table(pruned, ".king.cutoff.in.id")))
  })

  test_that(paste(".rel is plink2's, and IBS plink 1.9's, on", name), {
    theirs <- plink2("--make-rel")
    ours <- bedgram_grm(fileset, "--like", "plink2", "--nonfounders", "--format", "rel")
    expect_close(
      paste(name, ".rel"), read_numbers(ours, ".rel"), read_numbers(theirs, ".rel"), 1.1e-5
    )
    expect_identical(bytes_of(paste0(ours, ".rel.id")), bytes_of(paste0(theirs, ".rel.id")))

    # plink 1.9 weights missing calls by their frequencies unless it is told not to.
    theirs <- output_of(
      "plink1.9", "--bfile", fileset, "--distance", "square", "bin", "ibs", "flat-missing"
    )
    ibs <- in_r(method = "ibs")
    expect_close(
      paste(name, "IBS"), ibs, readBin(paste0(theirs, ".mibs.bin"), "double", length(ibs)), 1e-14
    )
  })

  test_that(paste("the PCA is plink2's, up to sign, on", name), {
    pca <- c("pca", fileset, "--like", "plink2", "--nonfounders", "-k", 5, "--tolerance", 1e-8)
    expect_same_pca(name, output_of("bedgram", pca), plink2("--pca", 5))
    expect_same_pca(
      name, output_of("bedgram", pca, "--missing", "mean"), plink2("--pca", 5, "meanimpute")
    )
  })
}

test_that("held-out samples of EUR_subset get the spread of the training samples", {
  fileset <- file.path(data_folder, "EUR_subset")
  training <- 1:379 %% 3 != 0
  pca <- suppressMessages(bedgram::bed_pca(fileset, samples = training))
  spread <- function(...) {
    scores <- suppressMessages(predict(pca, fileset, ...))
    sqrt(colMeans(scores[!training, ]^2) / colMeans(scores[training, ]^2))
  }
  cat("\nSpread, simple:", round(spread(projection = "simple"), 2))
  cat("\nSpread, corrected:", round(spread(), 2))
  expect_lt(max(spread(projection = "simple")), 0.7)
  expect_lt(max(abs(spread() - 1)), 0.25)
})

test_that(".grm.gz is plink 1.9's", {
  for (fileset in file.path(data_folder, c("HLC", "EUR_subset"))) {
    theirs <- output_of("plink1.9", "--bfile", fileset, "--make-grm-gz")
    ours <- bedgram_grm(fileset, "--like", "plink2", "--format", "grm-gz")
    lines <- function(prefix) as.matrix(utils::read.table(paste0(prefix, ".grm.gz")))
    expect_identical(lines(ours)[, 1:3], lines(theirs)[, 1:3])
    expect_close(paste(basename(fileset), ".grm.gz"), lines(ours)[, 4], lines(theirs)[, 4], 2e-6)
  }
})

test_that("frequencies from plink's files give plink2's matrix", {
  fileset <- file.path(data_folder, "EUR_subset")
  half <- withr::local_tempfile(lines = readLines(paste0(fileset, ".fam"), 200))
  reports <- list(
    c("plink2", ".afreq", "--freq"), c("plink2", ".acount.zst", "--freq", "counts", "zs"),
    c("plink2", ".afreq", "--freq", "cols=pos,ref,alt1,reffreq"),
    c("plink2", ".gcount", "--geno-counts"),
    c("plink2", ".gcount", "--geno-counts", "cols=ref,alt,numeq"),
    c("plink1.9", ".frq.gz", "--freq", "gz"), c("plink1.9", ".frq.counts", "--freq", "counts"),
    c("plink1.9", ".frqx", "--freqx")
  )
  for (report in reports) {
    counted <- output_of(report[[1]], "--bfile", fileset, "--keep", half, report[-(1:2)])
    expect_like_plink2(fileset, c("--read-freq", paste0(counted, report[[2]]), "--maf", 0.01))
  }
})
