#' Principal components
#'
#' The top eigenvectors of the mean-imputed GRM, by the block Lanczos method on products with the
#' genotypes. The GRM itself is never formed. `predict()` gives other samples' scores: variants are
#' matched by ID, their alleles are aligned, and one with no match counts as a missing call.
#'
#' @inheritParams bed_loco
#' @param k The number of components.
#' @param tolerance Every component's residual is at most this share of its eigenvalue.
#' @param method `"standardized"`, `"vanraden"` or `"centered"`.
#' @param like,freq,weights,maf,autosomes As in [bed_tcrossprod()].
#' @param object The result of `bed_pca()`.
#' @param newdata A path or a lazy matrix, like `x`. Without it, the scores of the PCA's own
#'   samples.
#' @return `bed_pca()` returns a list of the class `bed_pca`, which [plot()][plot.bed_pca] draws:
#'
#' * `values`: the GRM's eigenvalues; `explained`: their shares of the sum of all;
#' * `scores`: samples by components, each of length 1, as in plink2's `.eigenvec`;
#' * `loadings`: variants by components, each of length 1;
#' * `variants`: a data frame of those that were used, with their `center` and `scale`;
#' * `divisor`: what the GRM divides the products of the scaled genotypes by;
#' * `version`: of this list's layout.
#'
#' `predict()` returns a matrix of scores on the same scale.
#' @examples
#' path <- system.file("extdata", "cohort.bed", package = "bedgram")
#' pca <- bed_pca(path, k = 3, samples = bed_related(path, 0.177)$keep)
#' pca
#' head(predict(pca, path))
#' @export
bed_pca <- function(x, k = 10, ..., tolerance = 1e-6, method = NULL, like = NULL, samples = NULL,
                    variants = NULL, freq = NULL, weights = NULL, maf = NULL, autosomes = NULL,
                    device = "auto", threads = NULL, memory = NULL) {
  check_no_dots(...)
  genotypes <- local_genotypes(x, samples, variants)
  model <- model_settings(genotypes, method, NULL, like, freq, weights, maf, autosomes)
  job <- job_settings("Computing the components", device, threads, memory)
  found <- core_pca(genotypes, as_count(k, "k"), as_number(tolerance, "tolerance"), c(model, job))

  labels <- paste0("PC", seq_along(found$values))
  by_component <- function(values, names) {
    matrix(values, ncol = length(labels), dimnames = list(names, labels))
  }
  structure(class = "bed_pca", list(
    values = found$values,
    explained = found$values / found$trace,
    scores = by_component(found$scores, found$names),
    loadings = by_component(found$loadings, found$variants$id),
    variants = list2DF(c(found$variants, found[c("center", "scale")])),
    divisor = found$divisor,
    version = 1L
  ))
}

#' @rdname bed_pca
#' @export
#' @importFrom stats predict
predict.bed_pca <- function(object, newdata, ..., samples = NULL, device = "auto", threads = NULL,
                            memory = NULL) {
  check_no_dots(...)
  if (missing(newdata)) {
    return(object$scores)
  }
  if (!identical(dim(object$loadings), c(nrow(object$variants), length(object$values)))) {
    fail("`object` needs a loading for each of its variants and values.")
  }
  genotypes <- local_genotypes(newdata, samples, name = "newdata")
  job <- job_settings("Projecting", device, threads, memory)
  scores <- core_project(genotypes, object, job)
  colnames(scores) <- colnames(object$loadings)
  scores
}

#' @export
print.bed_pca <- function(x, ...) {
  cat(sprintf("Components of %d samples at %d variants\n", nrow(x$scores), nrow(x$loadings)))
  table <- rbind(eigenvalue = x$values, "% of variance" = 100 * x$explained)
  colnames(table) <- colnames(x$scores)
  print(signif(table, 4), ...)
  invisible(x)
}
