#pragma once

#include <cstddef>
#include <span>
#include <variant>
#include <vector>

#include "bedgram/backend.hpp"
#include "bedgram/context.hpp"
#include "bedgram/stats.hpp"

// Genotypes as a matrix of numbers, samples by variants, and its products.
namespace bedgram {

// Each variant's count of allele 1 stands for (count - center) / scale.
struct Scaling {
  std::vector<double> centers;
  std::vector<double> scales;

  // 2p and sqrt(2p(1 - p)). A variant with one allele or no calls gets a scale of 1, and so zeros.
  static Scaling standard(std::span<const Counts> variants);
};

struct CodedMatrix {
  View view;
  std::span<const double> centers;  // both are empty for the plain counts
  std::span<const double> scales;
  double missing = 0;  // what a missing call stands for

  [[nodiscard]] CodeValues values_of(std::size_t variant) const {
    if (centers.empty()) return {2, missing, 1, 0};
    const double center = centers[variant];
    const double scale = scales[variant];
    return {(2 - center) / scale, missing, (1 - center) / scale, (0 - center) / scale};
  }
};

// Writes the matrix out, column by column. As integers, a missing call is `missing`.
void expand(const CodedMatrix& matrix, Columns<double> target, const Context& context);
void expand(const View& view, int missing, Columns<int> target, const Context& context);

struct Margin {
  double sum = 0;
  double count = 0;  // of the cells in it
};

// With `skips_nan`, cells that are NaN are left out.
std::vector<Margin> sum_rows(const CodedMatrix& matrix, bool skips_nan, const Context& context);
std::vector<Margin> sum_columns(const CodedMatrix& matrix, bool skips_nan, const Context& context);

// Whole numbers, of which the lowest int stands for `missing`.
struct IntegerColumns : Columns<const int> {
  double missing = 0;
};

// One side of a product.
struct Factor {
  std::variant<CodedMatrix, Columns<const double>, IntegerColumns> matrix;
  std::size_t rows = 0;  // of a dense matrix, before it is transposed
  bool transposed = false;

  [[nodiscard]] std::size_t row_count() const;
  [[nodiscard]] std::size_t column_count() const;
};

// result = left * right, of which at least one is coded. Dense factors are read in place, a few
// columns at a time. Sums are in float64, and NaN and infinity spread as in any matrix product.
// Only a product of samples by samples, over the same variants and scaling, is computed like a GRM.
void multiply(const Factor& left, const Factor& right, Columns<double> result,
              const Context& context);

struct LdOptions {
  bool correlation = true;  // or else covariance
  bool pairwise = true;     // over the samples called at both variants, or else mean-imputed
  double undefined = 0;     // for too few samples, or a correlation with a constant variant
};

// Variant by variant, of the counts of allele 1.
void compute_ld(const View& view, const LdOptions& options, Columns<double> result,
                const Context& context);

}  // namespace bedgram
