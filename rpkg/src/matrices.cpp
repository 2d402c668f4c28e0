// What R's functions and methods ask of lazy matrices.
#include <cmath>

#include "bedgram/text.hpp"
#include "convert.h"
#include "lazy.h"

using namespace bedgram;

namespace {

const Lazy& required_lazy(SEXP x) {
  if (const Lazy* lazy = lazy_of(x)) return *lazy;
  throw Error(
      Fault::usage,
      "The matrix does not hold a file's genotypes: it is an ordinary matrix or a changed copy. "
      "Give a path, or a matrix from bed_matrix().");
}

// Attributes that R set would make a copy, or wrap it.
SEXP new_lazy_matrix(Lazy lazy, const Rcpp::List& attributes) {
  const Rcpp::IntegerVector size{static_cast<int>(lazy.samples.size()),
                                 static_cast<int>(lazy.variants.size())};
  const Rcpp::Shield<SEXP> matrix(new_lazy_vector(std::move(lazy)));
  Rf_setAttrib(matrix, R_DimSymbol, size);
  const Rcpp::CharacterVector names = attributes.names();
  for (R_xlen_t at = 0; at < attributes.size(); ++at) {
    Rf_setAttrib(matrix, Rf_installChar(names[at]), attributes[at]);
  }
  return Rf_asS4(matrix, TRUE, 0);
}

SEXP new_result(SEXPTYPE type, std::size_t rows, std::size_t columns, SEXP dimnames,
                const Context& context) {
  const double bytes = static_cast<double>(rows * columns) * (type == INTSXP ? 4 : 8);
  // Finding out what is free takes longer than a small result does.
  if (bytes > 1e8 || context.memory > 0) {
    require_r_memory([&] {
      require_memory(bytes, context,
                     "A result of " + with_commas(rows) + " x " + with_commas(columns));
    });
  }
  return new_matrix(type, rows, columns, dimnames);
}

// `shape` has the rows and columns that a vector is taken to have, and whether it is transposed.
Factor factor_from(SEXP x, const Rcpp::NumericVector& shape) {
  const auto rows = static_cast<std::size_t>(shape[0]);
  const auto columns = static_cast<std::size_t>(shape[1]);
  const bool transposed = shape[2] != 0;
  if (const Lazy* lazy = lazy_of(x)) return {lazy->coded(), 0, transposed};
  const void* data = nullptr;
  Rcpp::unwindProtect([&] {
    data = DATAPTR_RO(x);
    return R_NilValue;
  });
  if (TYPEOF(x) == REALSXP) {
    return {Columns<const double>{static_cast<const double*>(data), columns, rows}, rows,
            transposed};
  }
  return {IntegerColumns{{static_cast<const int*>(data), columns, rows}, NA_REAL}, rows,
          transposed};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
bool core_is_lazy(SEXP x) { return lazy_of(x) != nullptr; }

// A matrix with no attributes but its size.
// [[Rcpp::export(rng = false)]]
SEXP core_lazy_open(const std::vector<std::string>& paths, SEXP samples, SEXP variants) {
  return with_r_errors([&] {
    KnownSizes known;
    if (samples != R_NilValue) known.samples = Rcpp::as<std::size_t>(samples);
    if (variants != R_NilValue) known.variants = Rcpp::as<std::vector<std::size_t>>(variants);
    const auto files = std::make_shared<LinkedFiles>(paths, known);
    return new_lazy_matrix({files, all_indices(files->record().samples),
                            all_indices(files->record().variants), std::nullopt},
                           Rcpp::List::create(Rcpp::Named("dimnames") = R_NilValue));
  });
}

// With `scaling`, a list of centers and scales, the part is scaled anew.
// [[Rcpp::export(rng = false)]]
SEXP core_lazy_part(SEXP x, SEXP rows, SEXP columns, SEXP scaling, const Rcpp::List& attributes) {
  return with_r_errors([&] {
    Lazy part = required_lazy(x).part(rows, columns);
    if (scaling != R_NilValue) {
      const Rcpp::List both(scaling);
      part.scaling = {Rcpp::as<std::vector<double>>(both[0]),
                      Rcpp::as<std::vector<double>>(both[1])};
    }
    return new_lazy_matrix(std::move(part), attributes);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_lazy_relink(SEXP x, const std::vector<std::string>& paths, const Rcpp::List& attributes) {
  return with_r_errors([&] {
    Lazy lazy = required_lazy(x);
    lazy.files = lazy.files->moved_to(paths);
    return new_lazy_matrix(std::move(lazy), attributes);
  });
}

// It needs no file.
// [[Rcpp::export(rng = false)]]
SEXP core_lazy_state(SEXP x) {
  return with_r_errors([&] { return required_lazy(x).state(); });
}

// [[Rcpp::export(rng = false)]]
SEXP core_lazy_fileset(SEXP x) {
  return with_r_errors([&]() -> SEXP {
    return Handle(new std::shared_ptr<const Fileset>(required_lazy(x).files->open()));
  });
}

// Throws if the file is lost, or if `copies` of the whole matrix are too much.
// [[Rcpp::export(rng = false)]]
void core_lazy_check(SEXP x, double copies) {
  with_r_errors([&] {
    const Lazy& lazy = required_lazy(x);
    if (copies > 0) require_expandable(lazy, copies * lazy.bytes());
    lazy.files->open();
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_lazy_extract(SEXP x, SEXP rows, SEXP columns, SEXP dimnames, const Rcpp::List& settings) {
  return with_r_errors([&]() -> SEXP {
    const Lazy part = required_lazy(x).part(rows, columns);
    const Context context = context_from(settings);
    const Rcpp::Shield<SEXP> matrix(
        new_result(part.type(), part.samples.size(), part.variants.size(), dimnames, context));
    part.expand(matrix, context);
    return matrix;
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_lazy_margins(SEXP x, bool of_rows, bool skips_na, const Rcpp::List& settings) {
  return with_r_errors([&] {
    const std::vector<Margin> margins = (of_rows ? sum_rows : sum_columns)(
        required_lazy(x).coded(), skips_na, context_from(settings));
    return Rcpp::List::create(
        Rcpp::Named("sum") = column<Rcpp::NumericVector>(margins, &Margin::sum),
        Rcpp::Named("count") = column<Rcpp::NumericVector>(margins, &Margin::count));
  });
}

// Each value that some cell has, at least once.
// [[Rcpp::export(rng = false)]]
std::vector<double> core_lazy_values(SEXP x, const Rcpp::List& settings) {
  return with_r_errors([&] {
    const CodedMatrix matrix = required_lazy(x).coded();
    std::vector<double> values;
    for (std::size_t variant = 0;
         const Counts& counts : count_by_variant(matrix.view, context_from(settings))) {
      for (std::size_t code = 0; code < 4; ++code) {
        if (counts.by_code()[code] > 0) values.push_back(matrix.values_of(variant)[code]);
      }
      ++variant;
    }
    return values;
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_standard_scaling(SEXP x, const Rcpp::List& settings) {
  return with_r_errors([&] {
    const Scaling scaling =
        Scaling::standard(count_by_variant(required_lazy(x).coded().view, context_from(settings)));
    return Rcpp::List::create(Rcpp::Named("center") = scaling.centers,
                              Rcpp::Named("scale") = scaling.scales);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_multiply(SEXP x, const Rcpp::NumericVector& x_shape, SEXP y,
                   const Rcpp::NumericVector& y_shape, SEXP dimnames, const Rcpp::List& settings) {
  return with_r_errors([&]() -> SEXP {
    const Factor left = factor_from(x, x_shape);
    const Factor right = factor_from(y, y_shape);
    const Context context = context_from(settings);
    const Rcpp::Shield<SEXP> result(
        new_result(REALSXP, left.row_count(), right.column_count(), dimnames, context));
    multiply(left, right, {REAL(result), right.column_count(), left.row_count()}, context);
    return result;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_ld(SEXP x, bool correlation, bool pairwise, SEXP dimnames, const Rcpp::List& settings) {
  return with_r_errors([&]() -> SEXP {
    const View view = required_lazy(x).coded().view;
    const std::size_t side = view.variants.size();
    const Context context = context_from(settings);
    const Rcpp::Shield<SEXP> result(new_result(REALSXP, side, side, dimnames, context));
    compute_ld(view, {correlation, pairwise, NA_REAL}, {REAL(result), side, side}, context);
    return result;
  });
}
