#include "plan/missing_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace bedgram {
namespace {

using Row = std::array<double, 4>;

// 255 digits of 23 bits fit in an int32. Wider ones, of which fewer fit, beat another layer.
constexpr int kUsualBits = 23;
constexpr int kMostBits = 26;

// With u the filled dosage less its mean, and d the mean less the fill, c = u + d * missing. Then
// c_i c_j - u_i u_j = d * (missing_i * h_j + missing_j * h_i), where h = u + d * missing / 2.
Row missing_row(const VariantModel& variant, double weight) {
  const double shift = variant.mean - variant.filled_dosages()[kMissing];
  Row row = variant.centered();
  row[kMissing] = -shift / 2;
  for (double& value : row) value *= weight * shift;
  return row;
}

double largest_in(const Row& row) {
  const auto [lowest, highest] = std::ranges::minmax(row);
  return std::max(-lowest, highest);
}

// The fewest layers, and then the narrowest digits, whose last scale is at most `coarsest`.
std::vector<double> layer_scales(double largest, double coarsest) {
  for (int layers = 1;; ++layers) {
    for (int bits = kUsualBits; bits <= kMostBits; ++bits) {
      // What rounding leaves is at most half a scale, so each later layer gains one more bit.
      std::vector<double> scales{std::ldexp(largest, -bits)};
      for (int layer = 1; layer < layers; ++layer) {
        scales.push_back(std::ldexp(scales.back(), -bits - 1));
      }
      if (scales.back() <= coarsest) return scales;
    }
  }
}

void add_digits(Row rest, std::vector<RowLayer>& layers) {
  for (RowLayer& layer : layers) {
    RowTable& table = layer.tables.emplace_back();
    for (std::size_t code = 0; code < rest.size(); ++code) {
      const double digit = std::rint(rest[code] / layer.scale);
      table[code] = static_cast<std::int32_t>(digit);
      rest[code] = std::fma(-digit, layer.scale, rest[code]);
    }
  }
}

}  // namespace

MissingRows plan_missing_rows(const Model& model, Range variants, std::span<const double> residuals,
                              double step) {
  const auto row_of = [&](std::size_t at) {
    return missing_row(model.variants[at],
                       model.variants[at].weight - residuals[at - variants.begin]);
  };
  MissingRows rows;
  double largest = 0;
  std::size_t missing_calls = 0;
  for (std::size_t at = variants.begin; at < variants.end; ++at) {
    if (model.variants[at].missing_calls == 0 || largest_in(row_of(at)) == 0) continue;
    rows.variants.push_back(static_cast<Index>(at));
    largest = std::max(largest, largest_in(row_of(at)));
    missing_calls += model.variants[at].missing_calls;
  }
  if (rows.variants.empty()) return rows;

  rows.rate = share(missing_calls, rows.variants.size() * model.sample_count());
  for (const double scale : layer_scales(largest, step)) rows.layers.push_back({scale, {}});
  for (const Index at : rows.variants) add_digits(row_of(at), rows.layers);
  return rows;
}

}  // namespace bedgram
