// What is done with a finished GRM: files, its inverse, and the counts for its picture.
#include <cmath>

#include "bedgram/fileset.hpp"
#include "bedgram/grm_io.hpp"
#include "bedgram/inverse.hpp"
#include "input.h"

using namespace bedgram;

namespace {

std::optional<std::string> format_from(SEXP format) {
  return format == R_NilValue ? std::nullopt : std::optional(Rcpp::as<std::string>(format));
}

Rcpp::RObject names_or_null(const std::vector<Sample>& samples) {
  return samples.empty() ? R_NilValue : Rcpp::wrap(sample_names(samples));
}

std::vector<SparseEntry> entries_from(const Rcpp::List& list) {
  const Indices rows = from_one_based(list["row"]);
  const Indices columns = from_one_based(list["column"]);
  const std::span<const double> values = values_of(list["value"]);
  std::vector<SparseEntry> entries;
  for (std::size_t at = 0; at < values.size(); ++at)
    entries.push_back({rows[at], columns[at], values[at]});
  return entries;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_ids(const std::string& path) {
  return with_r_errors([&] {
    const bool is_list = path.ends_with(".id") || path.ends_with(".sampleIDs.txt");
    const std::vector<Sample> samples = is_list ? read_grm_ids(path) : Fileset({path}).samples();
    return id_columns(samples, names_or_null(samples));
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_grm_files(const std::string& path, SEXP format, bool is_sparse) {
  return with_r_errors([&] {
    const GrmFiles files(path, format_from(format), usual_format(is_sparse));
    return Rcpp::List::create(Rcpp::Named("ids") = files.ids_path(),
                              Rcpp::Named("counts") = files.counts_path(),
                              Rcpp::Named("is_sparse") = files.is_sparse(),
                              Rcpp::Named("is_inverse") = files.is_inverse());
  });
}

// Whether they are one object in memory, and not just equal.
// [[Rcpp::export(rng = false)]]
bool core_is_same_object(SEXP one, SEXP other) { return one == other; }

// [[Rcpp::export(rng = false)]]
std::string core_stored_ids_path(const std::string& path, SEXP format) {
  return with_r_errors([&] { return GrmFiles::existing(path, format_from(format)).ids_path(); });
}

// A matrix, or for a sparse format a list of its entries.
// [[Rcpp::export(rng = false)]]
SEXP core_read_grm(const std::string& path, SEXP format, bool counts) {
  return with_r_errors([&]() -> SEXP {
    const GrmFiles files = GrmFiles::existing(path, format_from(format));
    const GrmReader reader(files, counts ? GrmReader::Content::counts : GrmReader::Content::values);
    const GrmShape& shape = reader.shape();
    const Rcpp::List dimnames =
        Rcpp::List::create(names_or_null(reader.rows()), names_or_null(reader.columns()));
    if (files.is_sparse()) return entry_columns(reader.read_entries(), shape, dimnames);

    const Context context = options_from(Rcpp::List());
    require_r_memory([&] { MatrixSink::require_room(shape, 1, context); });
    const Rcpp::Shield<SEXP> matrix(new_matrix(
        REALSXP, shape.rows, shape.columns, reader.rows().empty() ? R_NilValue : SEXP(dimnames)));
    reader.read(REAL(matrix), context);
    return matrix;
  });
}

// `grm` is a matrix, or a list of the lower triangle's entries in order.
// [[Rcpp::export(rng = false)]]
void core_write_grm(SEXP grm, const std::string& path, SEXP format, bool is_sparse,
                    const std::vector<std::string>& fids, const std::vector<std::string>& iids,
                    SEXP counts, SEXP cutoff) {
  with_r_errors([&] {
    std::vector<Sample> samples;
    for (std::size_t at = 0; at < iids.size(); ++at)
      samples.push_back({fids[at], iids[at], true, at + 1});
    const bool is_list = TYPEOF(grm) == VECSXP;
    const std::vector<SparseEntry> entries =
        is_list ? entries_from(grm) : std::vector<SparseEntry>{};
    OutputSet outputs;
    write_grm({path, format_from(format), usual_format(is_sparse)},
              {samples, values_of(is_list ? R_NilValue : grm), entries, values_of(counts),
               cutoff == R_NilValue ? std::nullopt : std::optional(Rcpp::as<double>(cutoff))},
              options_from(Rcpp::List()), outputs);
    outputs.commit();
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_blend(SEXP grm, const Rcpp::List& settings, bool inverts) {
  return with_r_errors([&]() -> SEXP {
    const double blend = options_from(settings).blend;
    const auto side = static_cast<std::size_t>(Rf_nrows(grm));
    const std::span<const double> values = values_of(grm);
    require_symmetric(values, side, "The matrix");
    require_r_memory([&] { MatrixSink::require_room({side, side}, 1, {}); });
    const Rcpp::Shield<SEXP> matrix(
        new_matrix(REALSXP, side, side, Rf_getAttrib(grm, R_DimNamesSymbol)));
    const Columns<double> result{REAL(matrix), side, side};
    for (std::size_t column = 0; column < side; ++column) {
      for (std::size_t row = 0; row < side; ++row) {
        result.column(column)[row] = blended(values[column * side + row], row == column, blend);
      }
    }
    if (inverts) invert(result, blend);
    return matrix;
  });
}

// Of the finite entries below the diagonal: their range, and their counts in equal bins over it.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_histogram(SEXP grm, int bins) {
  const auto side = static_cast<std::size_t>(Rf_nrows(grm));
  const auto for_each_entry = [side, values = values_of(grm)](const auto& visit) {
    for (std::size_t column = 0; column < side; ++column) {
      for (const double value : values.subspan(column * side, side).subspan(column + 1)) {
        if (std::isfinite(value)) visit(value);
      }
    }
  };
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for_each_entry([&](double value) {
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  });
  if (!(lowest < highest)) highest = (lowest = std::isfinite(lowest) ? lowest : 0) + 1;
  std::vector<std::size_t> counts(static_cast<std::size_t>(bins));
  const double per_bin = bins / (highest - lowest);
  for_each_entry([&](double value) {
    ++counts[static_cast<unsigned>(std::min(bins - 1.0, (value - lowest) * per_bin))];
  });
  return Rcpp::List::create(
      Rcpp::Named("range") = Rcpp::NumericVector{lowest, highest},
      Rcpp::Named("counts") = Rcpp::NumericVector(counts.begin(), counts.end()));
}
