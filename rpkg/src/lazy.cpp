#include "lazy.h"

#include "bedgram/error.hpp"
#include "bedgram/text.hpp"
#include "convert.h"

using namespace bedgram;

namespace {

constexpr int kStateVersion = 1;

template <typename Value>
std::vector<Value> picked(const std::vector<Value>& all, SEXP positions) {
  if (positions == R_NilValue) return all;
  std::vector<Value> some;
  for (const Index position : from_one_based(positions)) some.push_back(all.at(position));
  return some;
}

// NULL for all of them, in order.
Rcpp::RObject saved_positions(const Indices& positions, std::size_t count) {
  if (positions.size() == count && positions == all_indices(count)) return R_NilValue;
  return to_one_based(positions);
}

template <typename Numbers>
Rcpp::NumericVector as_doubles(const Numbers& numbers) {
  return {numbers.begin(), numbers.end()};
}

}  // namespace

CodedMatrix Lazy::coded() const {
  const View view{files->open().get(), samples, variants};
  return scaling ? CodedMatrix{view, scaling->centers, scaling->scales, 0}
                 : CodedMatrix{view, {}, {}, NA_REAL};
}

Lazy Lazy::part(SEXP rows, SEXP columns) const {
  Lazy some{files, picked(samples, rows), picked(variants, columns), std::nullopt};
  if (scaling) some.scaling = {picked(scaling->centers, columns), picked(scaling->scales, columns)};
  return some;
}

void Lazy::expand(SEXP target, const Context& context) const {
  if (scaling)
    return bedgram::expand(coded(), {REAL(target), variants.size(), samples.size()}, context);
  bedgram::expand(coded().view, NA_INTEGER, {INTEGER(target), variants.size(), samples.size()},
                  context);
}

SEXP Lazy::state() const {
  const FileRecord& record = files->record();
  const Scaling none;
  Rcpp::List list;
  list["version"] = kStateVersion;
  list["paths"] = record.paths;
  list["modified"] = record.modified;
  list["size"] = as_doubles(std::array{record.samples, record.variants});
  list["skips_fam"] = record.known.samples.has_value();
  list["given_variants"] = as_doubles(record.known.variants);
  list["checksum"] = static_cast<double>(record.checksum);
  list["names_checksum"] = static_cast<double>(record.names_checksum);
  list["rows"] = saved_positions(samples, record.samples);
  list["columns"] = saved_positions(variants, record.variants);
  list["is_scaled"] = scaling.has_value();
  list["center"] = (scaling ? *scaling : none).centers;
  list["scale"] = (scaling ? *scaling : none).scales;
  return list;
}

Lazy Lazy::from_state(SEXP state) {
  const Rcpp::List list(state);
  if (Rcpp::as<int>(list["version"]) != kStateVersion) {
    throw Error(Fault::input,
                "This matrix was saved by a later version of bedgram. Update the package.");
  }
  const auto size = Rcpp::as<std::vector<std::size_t>>(list["size"]);
  FileRecord record{Rcpp::as<Strings>(list["paths"]),
                    Rcpp::as<std::vector<double>>(list["modified"]),
                    {std::nullopt, Rcpp::as<std::vector<std::size_t>>(list["given_variants"])},
                    size.at(0),
                    size.at(1),
                    static_cast<std::uint32_t>(Rcpp::as<double>(list["checksum"])),
                    static_cast<std::uint32_t>(Rcpp::as<double>(list["names_checksum"]))};
  if (Rcpp::as<bool>(list["skips_fam"])) record.known.samples = record.samples;
  Lazy lazy = Lazy{std::make_shared<LinkedFiles>(record), all_indices(record.samples),
                   all_indices(record.variants), std::nullopt}
                  .part(list["rows"], list["columns"]);
  if (!Rcpp::as<bool>(list["is_scaled"])) return lazy;
  const Scaling& scaling = lazy.scaling.emplace(Scaling{
      Rcpp::as<std::vector<double>>(list["center"]), Rcpp::as<std::vector<double>>(list["scale"])});
  if (scaling.centers.size() == lazy.variants.size() &&
      scaling.scales.size() == lazy.variants.size())
    return lazy;
  throw Error(Fault::input, "The saved matrix is damaged.");
}

void require_expandable(const Lazy& lazy, double bytes) {
  constexpr double kUsualLimit = 4.0 * (1 << 30);
  SEXP option = Rf_GetOption1(Rf_install("bedgram.max_expansion"));
  const double limit =
      Rf_isNumeric(option) && Rf_length(option) == 1 ? Rf_asReal(option) : kUsualLimit;
  const std::string what = "Expanding the whole " + with_commas(lazy.samples.size()) + " x " +
                           with_commas(lazy.variants.size()) + " matrix";
  const std::string advice =
      "Take a part with x[i, j], or stay lazy with bed_view(), bed_scale(), %*% and crossprod().";
  if (bytes > limit) {
    throw Error(Fault::memory, what + " needs " + byte_size(bytes) + ". " + advice +
                                   " To allow it, raise options(bedgram.max_expansion), which is " +
                                   byte_size(limit) + ".");
  }
  // R turns its collector off while it asks for a vector's data.
  require_r_memory([&] { require_memory(bytes, {}, what, advice + " gc() may free enough."); });
}
