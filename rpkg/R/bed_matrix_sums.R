# Sums and products of lazy matrices. R reads this file after the one that defines the class.

# The names of arguments are base R's.
# nolint start: object_name_linter.

margin_method <- function(of_rows, divides, in_base) {
  function(x, na.rm = FALSE, dims = 1, ...) {
    if (!core_is_lazy(x) || !identical(as.numeric(dims), 1)) {
      return(in_base(expanded(x), na.rm, dims))
    }
    margins <- core_lazy_margins(x, of_rows, as_flag(na.rm, "na.rm"), usual_settings())
    values <- if (divides) margins$sum / margins$count else margins$sum
    stats::setNames(values, dimnames(x)[[if (of_rows) 1 else 2]])
  }
}

setMethod("colSums", "bed_matrix", margin_method(FALSE, FALSE, function(...) base::colSums(...)))
setMethod("colMeans", "bed_matrix", margin_method(FALSE, TRUE, function(...) base::colMeans(...)))
setMethod("rowSums", "bed_matrix", margin_method(TRUE, FALSE, function(...) base::rowSums(...)))
setMethod("rowMeans", "bed_matrix", margin_method(TRUE, TRUE, function(...) base::rowMeans(...)))

of_its_type <- function(values, x) {
  fits <- is.integer(x) && all(abs(values) <= .Machine$integer.max, na.rm = TRUE)
  if (fits) as.integer(values) else values
}

# A short vector with the same sum, or with the same set of values.
stand_in <- function(x, generic, na.rm) {
  if (!core_is_lazy(x) || generic == "prod") {
    return(expanded(x))
  }
  settings <- usual_settings()
  if (generic == "sum") {
    return(of_its_type(sum(core_lazy_margins(x, FALSE, isTRUE(na.rm), settings)$sum), x))
  }
  of_its_type(core_lazy_values(x, settings), x)
}

setMethod("Summary", "bed_matrix", function(x, ..., na.rm = FALSE) {
  generic <- .Generic # nolint: object_usage_linter.
  shorten <- function(one) if (inherits(one, "bed_matrix")) stand_in(one, generic, na.rm) else one
  do.call(generic, c(lapply(list(x, ...), shorten), na.rm = na.rm))
})

setMethod("anyNA", "bed_matrix", function(x, recursive = FALSE) anyNA(stand_in(x, "anyNA", FALSE)))

#' @export
mean.bed_matrix <- function(x, trim = 0, na.rm = FALSE, ...) {
  if (!core_is_lazy(x) || trim != 0) {
    return(mean(expanded(x), trim, na.rm, ...))
  }
  margins <- core_lazy_margins(x, FALSE, isTRUE(na.rm), usual_settings())
  sum(margins$sum) / sum(margins$count)
}

# nolint end

as_operand <- function(x) {
  if (isS4(x) && !inherits(x, "bed_matrix")) x <- as.matrix(x)
  if (is.factor(x) || !typeof(x) %in% c("logical", "integer", "double", "complex")) {
    stop("requires numeric/complex matrix/vector arguments", call. = FALSE)
  }
  x
}

# Its rows and columns as stored, and whether it is transposed. `inner` says which of the two the
# product sums over, after that. A vector runs along that side if it has the other factor's length.
shape_of <- function(x, transposed, inner, other_length) {
  if (is.matrix(x)) {
    return(c(dim(x), transposed))
  }
  along_rows <- (length(x) == other_length) == (inner == 1)
  c(if (along_rows) c(length(x), 1) else c(1, length(x)), FALSE)
}

side_of <- function(shape, side) shape[[if (shape[[3]] == 1) 3 - side else side]]

names_along <- function(x, side) {
  if (is.matrix(x) && !is.null(dimnames(x))) dimnames(x)[side] else list(NULL)
}

# Only one of the two is complex, as the other is lazy.
complex_product <- function(x, y, ...) {
  of_part <- function(part) {
    if (is.complex(x)) product(part(x), y, ...) else product(x, part(y), ...)
  }
  of_part(Re) + 1i * of_part(Im)
}

product <- function(x, y, turns_x, turns_y) {
  x <- as_operand(x)
  y <- as_operand(y)
  if (!core_is_lazy(x) && !core_is_lazy(y)) {
    in_base <- if (turns_x) base::crossprod else if (turns_y) base::tcrossprod else `%*%`
    return(in_base(expanded(x), expanded(y)))
  }
  if (is.complex(x) || is.complex(y)) {
    return(complex_product(x, y, turns_x, turns_y))
  }
  x_shape <- shape_of(x, turns_x, 2, dim(y)[[1 + turns_y]])
  y_shape <- shape_of(y, turns_y, 1, dim(x)[[2 - turns_x]])
  if (side_of(x_shape, 2) != side_of(y_shape, 1)) stop("non-conformable arguments", call. = FALSE)
  names <- c(names_along(x, 1 + turns_x), names_along(y, 2 - turns_y))
  core_multiply(x, x_shape, y, y_shape, dimnames_or_null(names), usual_settings())
}

local({
  for (signature in list(c("bed_matrix", "ANY"), c("ANY", "bed_matrix"), rep("bed_matrix", 2))) {
    setMethod("%*%", signature, function(x, y) product(x, y, FALSE, FALSE))
    setMethod("crossprod", signature, function(x, y = NULL, ...) {
      product(x, if (is.null(y)) x else y, TRUE, FALSE)
    })
    setMethod("tcrossprod", signature, function(x, y = NULL, ...) {
      product(x, if (is.null(y)) x else y, FALSE, TRUE)
    })
  }
})
