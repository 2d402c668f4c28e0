local_prefix <- function(envir = parent.frame()) {
  file.path(withr::local_tempdir(.local_envir = envir), "out")
}

test_that("a matrix is stored as GCTA stores it, and reads back", {
  grm <- quiet_grm(local_fileset(tiny))
  prefix <- local_prefix()
  write_grm(grm, prefix, counts = 3L)
  stored <- readBin(paste0(prefix, ".grm.bin"), "double", n = 99, size = 4)
  expect_equal(stored, c(14, 8, 8, -4, -4, 8, -18, -12, 0, 30) / 9, tolerance = 1e-7)
  expect_equal(read_grm(prefix), grm, tolerance = 1e-7)
  expect_identical(unname(read_grm(prefix, "counts")), matrix(3, 4, 4))

  write_grm(grm, prefix, counts = outer(1:4, 1:4))
  expect_identical(unname(read_grm(paste0(prefix, ".grm.bin"), "counts")), outer(1:4, 1:4))
})

test_that("FIDs come from a fileset, an ID file or a table", {
  path <- local_fileset(tiny, fid = 1:4, iid = c("a", "a", "b", "c"))
  grm <- quiet_grm(path, samples = 4:2)
  prefix <- local_prefix()
  id_file <- paste0(prefix, ".grm.id")
  expected <- c("4\tc", "3\tb", "2\ta")

  write_grm(grm, prefix, ids = path)
  expect_identical(readLines(id_file), expected)
  write_grm(read_grm(prefix)[2:1, 2:1], prefix, ids = id_file)
  expect_identical(readLines(id_file), expected[2:1])
  write_grm(read_grm(prefix), prefix, ids = path)
  expect_identical(readLines(id_file), expected[2:1])
  write_grm(grm, prefix, ids = bed_stats(path, by = "sample"))
  expect_identical(readLines(id_file), expected)
  write_grm(diag(2), prefix, ids = data.frame(0, c(1e5, 123456789012)))
  expect_identical(readLines(id_file), c("0\t100000", "0\t123456789012"))
})

test_that("editing a stored matrix loses neither its FIDs nor its counts", {
  path <- local_fileset(tiny)
  prefix <- local_prefix()
  write_grm(quiet_grm(path), prefix, ids = path, counts = 3)
  edited <- read_grm(prefix)[4:1, 4:1] + diag(0.01, 4)
  expect_error(write_grm(edited, prefix), "out.grm.N.bin exists")
  expect_error(write_grm(edited, prefix, counts = read_grm(prefix, "counts")), "different row")
  write_grm(edited, prefix, counts = FALSE)
  expect_identical(readLines(paste0(prefix, ".grm.id")), paste0("F\tS", 4:1))
  expect_identical(list.files(dirname(prefix)), c("out.grm.bin", "out.grm.id"))
})

test_that("what cannot be stored or read is an error", {
  grm <- quiet_grm(local_fileset(tiny))
  prefix <- local_prefix()
  expect_error(write_grm(grm[, 1:3], prefix), "square")
  expect_error(write_grm(grm[, 4:1], prefix), "names of `grm` differ")
  expect_error(write_grm(unname(grm), prefix), "row names")
  expect_error(write_grm(grm * lower.tri(grm), prefix), "not symmetric")
  expect_error(write_grm(grm, prefix, counts = 1:4), "one row and one column")
  expect_error(write_grm(grm, prefix, ids = local_fileset(tiny, iid = 1:4)), "named \"S1\"")
  expect_error(write_grm(grm, file.path(prefix, "x")), "folder does not exist")
  expect_error(read_grm(prefix), "Cannot open .*out.grm.bin")
  expect_length(list.files(dirname(prefix)), 0)
})

test_that("a matrix that bedgram made keeps its FIDs, and so do its parts", {
  path <- local_fileset(tiny, fid = 11:14, iid = paste0("own", 1:4), chromosome = 1:3)
  written <- function(grm) {
    prefix <- local_prefix()
    suppressMessages(write_grm(grm, prefix))
    readLines(paste0(prefix, ".grm.id"))
  }
  expected <- paste0(11:14, "\town", 1:4)
  grm <- quiet_grm(path)
  expect_named(attributes(grm), c("dim", "dimnames"))
  expect_identical(written(grm), expected)
  expect_identical(written(0.95 * grm[3:2, 3:2] + diag(0.05, 2)), expected[3:2])
  expect_identical(written(suppressMessages(bed_loco(path))[[2]]), expected)
  expect_identical(written(suppressMessages(bed_sparse_grm(path))), expected)

  other <- quiet_grm(local_fileset(tiny, fid = "other", iid = paste0("own", 1:4)))
  expect_identical(written(grm), expected)
  expect_identical(written(other), paste0("other\town", 1:4))
  expect_error(written(grm[1:2, 1:2]), "Give `ids`", class = "bedgram_error")
  prefix <- local_prefix()
  write_grm(grm, prefix)
  expect_error(write_grm(other[1:2, 1:2], prefix), "Give `ids`", class = "bedgram_error")

  lazy <- bed_scale(local_fileset(tiny, iid = paste0("lazy", 1:4)))
  expect_identical(written(tcrossprod(lazy)), paste0("F\tlazy", 1:4))
  unknown <- matrix(1, dimnames = list("stranger", "stranger"))
  expect_message(write_grm(unknown, local_prefix()), "FIDs are the row names")

  prefix <- local_prefix()
  write_grm(diag(2), prefix, ids = data.frame(c("f", "g"), c("read1", "read2")))
  expect_identical(written(read_grm(prefix)), c("f\tread1", "g\tread2"))
})

test_that("NA stays NA, or is refused", {
  grm <- quiet_grm(local_fileset(tiny))
  grm[1, 2] <- grm[2, 1] <- NA
  for (format in c("grm-bin", "rel", "rel-bin", "gemma", "triplets")) {
    prefix <- local_prefix()
    write_grm(grm, prefix, format = format)
    expect_identical(is.na(read_grm(prefix)), is.na(grm))
  }
  expect_error(write_grm(grm, local_prefix(), cutoff = 0.05), "holds NA", class = "bedgram_error")
})
