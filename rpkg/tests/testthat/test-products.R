counts <- as_counts(random_genotypes(37, 21, 0.01, seed = 2))
x <- bed_matrix(local_fileset(counts))
z <- bed_scale(x)

expect_like_base <- function(operation, left, right) {
  whole <- function(one) {
    if (inherits(one, "bed_matrix")) one[seq_len(nrow(one)), , drop = FALSE] else one
  }
  expected <- tryCatch(get(operation, baseenv())(whole(left), whole(right)), error = identity)
  withr::local_options(bedgram.max_expansion = 0)
  if (inherits(expected, "error")) {
    # Which vectors conform has changed between R's versions.
    if (is.matrix(left) && is.matrix(right)) {
      testthat::expect_error(get(operation)(left, right), "conformable")
    }
    return()
  }
  found <- get(operation)(left, right)
  testthat::expect_identical(attributes(found), attributes(expected))
  testthat::expect_identical(is.na(found), is.na(expected))
  testthat::expect_equal(found[!is.na(found)], expected[!is.na(expected)], tolerance = 1e-12)
}

expect_all_products <- function(one, other) {
  for (operation in c("%*%", "crossprod", "tcrossprod")) {
    expect_like_base(operation, one, other)
    expect_like_base(operation, other, one)
  }
}

dense <- function(rows, columns, kind) {
  values <- switch(kind,
    stats::rnorm(rows * columns),
    sample(c(-9:9, NA), rows * columns, TRUE, c(rep(1, 19), 0.1)),
    sample(c(TRUE, FALSE), rows * columns, TRUE),
    replace(stats::rnorm(rows * columns), sample(rows * columns, 3, TRUE), c(Inf, NA, -Inf)),
    complex(real = stats::rnorm(rows * columns), imaginary = 1)
  )
  matrix(values, rows, dimnames = if (kind == 1) list(a = seq_len(rows), b = seq_len(columns)))
}

test_that("products with dense operands are base R's, NA and Inf included", {
  withr::local_seed(3)
  for (lazy in list(x, z, bed_view(z, variants = 4), bed_view(z, 9))) {
    for (kind in if (is.double(lazy)) 1:5 else 1:4) {
      operands <- list(
        dense(21, 11, kind), dense(37, 3, kind), dense(2, 21, kind), dense(9, 37, kind),
        c(dense(21, 1, kind)), c(dense(37, 1, kind)), matrix(0, 21, 0)
      )
      lapply(operands, expect_all_products, lazy)
    }
  }
  expect_error(z %*% 1:5, "non-conformable")
  expect_error(z %*% letters[1:21], "requires numeric")
  expect_equal(as.vector(z %*% Matrix::Diagonal(21)), as.vector(z[, ]))
})

test_that("products of lazy matrices with each other are base R's", {
  odd <- bed_scale(x, center = 3, scale = c(0, 1:20))
  lazies <- list(x, z, odd, bed_view(z, 21:1), bed_view(x, c(4, 4, 2)), bed_view(z, integer(0)))
  for (operation in c("%*%", "crossprod", "tcrossprod")) {
    for (left in lazies) for (right in lazies) expect_like_base(operation, left, right)
  }
  expect_identical(crossprod(z), crossprod(z, z))
  expect_true(isSymmetric(crossprod(z), tol = 0) && isSymmetric(tcrossprod(z), tol = 0))
})

test_that("many samples by many samples are computed like a GRM, and whole numbers exactly", {
  complete <- bed_matrix(local_fileset(random_genotypes(300, 90, 0)))
  expect_identical(tcrossprod(complete), tcrossprod(complete[, ]))
  gappy <- bed_matrix(local_fileset(random_genotypes(300, 90, 0.002)))
  scaled <- list(bed_scale(gappy), bed_scale(gappy, 0.3, 50), bed_scale(gappy, FALSE, FALSE))
  for (lazy in c(list(gappy), scaled)) {
    expect_like_base("tcrossprod", lazy, lazy)
    expect_like_base("tcrossprod", bed_view(lazy, 1:130), bed_view(lazy, c(300:140, 7, 7)))
  }
})

test_that("an operand is not copied", {
  skip_if_not(capabilities("profmem"))
  operand <- matrix(1, 21, 30000)
  turned <- t(operand)
  log <- withr::local_tempfile()
  utils::Rprofmem(log, threshold = 4e6)
  results <- list(z %*% operand, tcrossprod(z, turned), tcrossprod(turned, z))
  utils::Rprofmem(NULL)
  expect_length(grep("^[0-9]+ :", readLines(log)), length(results))
})

test_that("bed_crossprod() is cor() and cov()", {
  genotypes <- as_counts(cbind(random_genotypes(50, 300, 0.2), 1, c(1, rep(NA, 49)), NA))
  path <- local_fileset(genotypes)
  pairwise <- function(statistic) suppressWarnings(statistic(genotypes, use = "pairwise"))
  expect_equal(bed_crossprod(path), pairwise(stats::cor), tolerance = 1e-12)
  expect_equal(bed_crossprod(path, method = "covariance"), pairwise(stats::cov), tolerance = 1e-12)

  some <- genotypes[-1, 9:2]
  some[is.na(some)] <- colMeans(some, na.rm = TRUE)[col(some)][is.na(some)]
  found <- bed_crossprod(
    bed_matrix(path), method = "covariance", missing = "mean", samples = -1, variants = 9:2
  )
  expect_equal(found, stats::cov(some), tolerance = 1e-12)
  expect_equal(unname(bed_crossprod(local_fileset(tiny))), stats::cor(tiny), tolerance = 1e-14)
})
