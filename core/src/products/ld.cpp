#include <algorithm>
#include <cmath>
#include <deque>

#include "geno/counts.hpp"
#include "products/checked_multiplier.hpp"
#include "products/expand.hpp"
#include "products/panels.hpp"

namespace bedgram {
namespace {

// The counts to the powers 0, 1 and 2, and 0 for a missing call. Their sums are exact.
constexpr std::array<CodeValues, 3> kPowers{{{1, 0, 1, 1}, {2, 0, 1, 0}, {4, 0, 1, 0}}};

// Over the samples that are called at both variants: [a][b] is the sum of x^a * y^b, for a + b
// <= 2.
using Moments = std::array<std::array<double, 3>, 3>;

struct Spread {
  double count;
  double sum;
  double squares;

  explicit Spread(const Counts& counts)
      : count(static_cast<double>(counts.called())),
        sum(static_cast<double>(counts.allele1())),
        squares(4.0 * counts.two_copies + counts.one_copy) {}

  [[nodiscard]] double about_mean() const {
    return count > 0 ? (count * squares - sum * sum) / count : 0;
  }
};

double entry_from(double products, double squares_x, double squares_y, double samples,
                  const LdOptions& options) {
  if (samples < 2 || (options.correlation && squares_x * squares_y == 0)) return options.undefined;
  if (!options.correlation) return products / (samples - 1);
  return std::clamp(products / std::sqrt(squares_x * squares_y), -1.0, 1.0);
}

double pairwise_entry(const Moments& sums, const LdOptions& options) {
  const double count = sums[0][0];
  const auto about_means = [&](double both, double one, double other) {
    return (count * both - one * other) / count;
  };
  return entry_from(about_means(sums[1][1], sums[1][0], sums[0][1]),
                    about_means(sums[2][0], sums[1][0], sums[1][0]),
                    about_means(sums[0][2], sums[0][1], sums[0][1]), count, options);
}

class Ld {
 public:
  Ld(const View& view, const LdOptions& options, const Context& context)
      : view_(view), options_(options), team_(context), counts_(count_by_variant(view, team_)) {
    const bool pairwise =
        options.pairwise && std::ranges::max(counts_, {}, &Counts::missing).missing > 0;
    const MultiplierChoice choice = choose_multiplier(context.device, view, counts_.size() / 2);
    for (std::size_t power = 0; power < (pairwise ? kPowers.size() : 1); ++power) {
      std::vector<CodeValues> values(counts_.size(), kPowers[power]);
      for (std::size_t at = 0; !pairwise && at < values.size(); ++at) {
        const double mean = counts_[at].called() > 0 ? 2 * counts_[at].frequency() : 0;
        values[at] = {2 - mean, 0, 1 - mean, -mean};
      }
      multipliers_.emplace_back(view, std::move(values), choice, team_);
    }
    width_ = panel_width(view, pairwise ? 6 : 1, context);
  }

  void compute(Columns<double> result) {
    const Range all{0, counts_.size()};
    for (std::size_t number = 0; number < all.piece_count(width_); ++number) {
      const Range columns = all.piece(number, width_);
      const Range rows{columns.begin, all.end};
      multiply_panel(rows, columns);
      team_.for_each(columns.size(), [&](std::size_t at, std::size_t) {
        const std::size_t column = columns.begin + at;
        for (std::size_t row = column; row < all.end; ++row) {
          result.column(column)[row] = entry(row, column, at * rows.size() + (row - rows.begin));
        }
      });
      team_.report_progress(1 - std::pow(share(all.end - columns.end, all.end), 2));
    }
    mirror(Triangle::lower, result, team_);
  }

 private:
  void multiply_panel(Range rows, Range columns) {
    const std::size_t samples = view_.samples.size();
    panel_.resize(samples * columns.size());
    for (std::size_t right = 0; right < multipliers_.size(); ++right) {
      expand(view_.only_variants(columns), multipliers_[right].values().subspan(columns.begin),
             {panel_.data(), columns.size(), samples}, team_);
      for (std::size_t left = 0; left + right < multipliers_.size(); ++left) {
        std::vector<double>& sums = sums_[left][right];
        sums.resize(rows.size() * columns.size());
        multipliers_[left].transposed_times({panel_.data(), columns.size(), samples}, rows,
                                            {sums.data(), columns.size(), rows.size()},
                                            [](double) {});
      }
    }
  }

  [[nodiscard]] double entry(std::size_t row, std::size_t column, std::size_t place) const {
    if (multipliers_.size() == 1) {
      const double own = Spread(counts_[row]).about_mean();
      return entry_from(row == column ? own : sums_[0][0][place], own,
                        Spread(counts_[column]).about_mean(),
                        static_cast<double>(view_.samples.size()), options_);
    }
    Moments moments{};
    for (std::size_t left = 0; left < 3; ++left) {
      for (std::size_t right = 0; left + right < 3; ++right)
        moments[left][right] = sums_[left][right][place];
    }
    return pairwise_entry(moments, options_);
  }

  View view_;
  LdOptions options_;
  Team team_;
  std::vector<Counts> counts_;
  std::deque<CheckedMultiplier> multipliers_;  // of the centered counts, or of each power
  std::size_t width_ = 0;
  std::vector<double> panel_;
  std::array<std::array<std::vector<double>, 3>, 3> sums_;
};

}  // namespace

void compute_ld(const View& view, const LdOptions& options, Columns<double> result,
                const Context& context) {
  if (view.samples.empty() || view.variants.empty()) {
    throw Error(Fault::usage, "The selection has no samples or no variants.");
  }
  Ld(view, options, context).compute(result);
}

}  // namespace bedgram
