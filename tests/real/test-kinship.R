# Where the peers write text, its six digits set the limits.
for (name in c("HLC", "mouse_hs1940", "EUR_subset")) {
  fileset <- file.path(data_folder, name)
  in_r <- function(...) suppressMessages(bedgram::bed_tcrossprod(fileset, like = "plink2", ...))
  plink2 <- function(...) output_of("plink2", "--bfile", fileset, "--bad-freqs", ...)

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
    ours <- bedgram_grm(fileset, "--like", "plink2", "--format", "rel")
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
    theirs <- plink2("--pca", 5, "meanimpute")
    ours <- output_of("bedgram", "pca", fileset, "--like", "plink2", "-k", 5, "--tolerance", 1e-8)
    values <- function(prefix) read_numbers(prefix, ".eigenval")
    expect_close(paste(name, "eigenvalues"), values(ours), values(theirs), 1.1e-5)
    ours <- read_table(ours, ".eigenvec")
    theirs <- read_table(theirs, ".eigenvec")
    expect_identical(ours[1:2], theirs[1:2])
    signs <- rep(sign(colSums(ours[3:7] * theirs[3:7])), each = nrow(ours))
    expect_close(
      paste(name, "eigenvectors"), as.matrix(ours[3:7]) * signs, as.matrix(theirs[3:7]), 2e-6
    )
  })
}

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
  for (peer in list(c("plink2", ".afreq"), c("plink1.9", ".frq"))) {
    counted <- output_of(peer[[1]], "--bfile", fileset, "--keep", half, "--freq")
    expect_like_plink2(fileset, c("--read-freq", paste0(counted, peer[[2]]), "--maf", 0.01))
  }
})
