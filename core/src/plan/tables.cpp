#include "plan/tables.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

#include "cpu/dispatch.hpp"
#include "cpu/sample_sums.hpp"

namespace bedgram {
namespace {

// Runs are made of whole batches.
constexpr std::size_t kBatch = 512;

// Ever more room for a sum: integers of 16, 32 and 64 bits, and then 64 bits at coarser scales.
struct Rung {
  int number;

  [[nodiscard]] int bits() const { return 16 << std::min(number, 2); }

  [[nodiscard]] double scale(double step) const {
    return number <= 2 ? step : std::ldexp(step, 6 * (number - 2));
  }

  // The largest magnitude of a sum, in units of the scale.
  [[nodiscard]] double room(bool has_negative) const {
    if (number >= 2) return 0x1p62;
    return (number == 0 ? 0x1p16 : 0x1p32) / (has_negative ? 2 : 1) - 1;
  }

  // The first from this one on that has room for `largest` and for the rounding of `count` tables.
  [[nodiscard]] Rung holding(double largest, std::size_t count, bool has_negative,
                             double step) const {
    Rung rung = *this;
    while (largest / rung.scale(step) + static_cast<double>(count) > rung.room(has_negative)) {
      ++rung.number;
    }
    return rung;
  }
};

// What the offsets leave of a table. Codes that no sample has get zeros too.
PairTable<double> deviations(const PairTable<double>& table, const VariantModel& variant) {
  const unsigned base = variant.base();
  const unsigned codes = variant.codes & ~(1U << base);
  PairTable<double> rest;
  for (unsigned row = 0; row < 4; ++row) {
    for (unsigned column = 0; column < 4; ++column) {
      const double value =
          (table[row][column] - table[row][base]) - (table[base][column] - table[base][base]);
      rest[row][column] = (codes >> row & codes >> column & 1) != 0 ? value : 0;
    }
  }
  return rest;
}

// A number g for each code, such that no entry's magnitude is above the mean of its two g. A pair's
// sum is then at most the larger of the two samples' sums of g.
CodeValues magnitudes(const PairTable<double>& table, unsigned base) {
  const std::array rarer_later{kOneCopy, kNoCopy + kTwoCopies - base, kMissing};
  CodeValues bound{};
  for (std::size_t later = 0; later < rarer_later.size(); ++later) {
    const unsigned code = rarer_later[later];
    bound[code] = std::abs(table[code][code]);
    for (const unsigned other : std::span(rarer_later).first(later)) {
      const double entry = std::max(std::abs(table[code][other]), std::abs(table[other][code]));
      bound[code] = std::max(bound[code], 2 * entry - bound[other]);
    }
  }
  return bound;
}

std::int64_t nearest(double value) {
  return static_cast<std::int64_t>(value + std::copysign(0.5, value));
}

struct Placing {
  static constexpr std::int16_t kNowhere = -1;  // the offsets hold all of its table

  std::int16_t rung;
  bool has_negative;
  float largest;  // of its table's magnitudes
};

struct Batch {
  std::span<const Index> variants;
  double largest;  // of any pair's sum
  bool has_negative;
};

class TablePlanner {
 public:
  TablePlanner(const Model& model, Range variants, const TableOf& table_of, Rounding rounding,
               Team& team)
      : model_(model),
        variants_(variants),
        table_of_(table_of),
        step_(rounding.step),
        coarsest_(rounding.coarsest),
        team_(team) {}

  PlannedSum plan() && {
    sum_.offsets = Offsets(model_.sample_count());
    place_variants();
    std::map<int, Indices> by_rung;
    for (std::size_t at = 0; at < placings_.size(); ++at) {
      by_rung[placings_[at].rung].push_back(static_cast<Index>(variants_.begin + at));
    }
    std::map<int, std::vector<Batch>> batches;
    for (const auto& [number, variants] : by_rung) {
      for (const Batch& batch : survey(variants)) {
        if (number == Placing::kNowhere) break;
        batches[Rung{number}.holding(batch.largest, kBatch, batch.has_negative, step_).number]
            .push_back(batch);
      }
    }
    for (const auto& [number, own] : batches) add_runs(Rung{number}, own);

    const auto coarse_scales = std::make_shared<const std::map<Index, double>>(add_remainders());
    sum_.has_remainders = !coarse_scales->empty();

    sum_.program.table_of = [&model = model_, table_of = table_of_, coarse_scales](Index at,
                                                                                   double scale) {
      const PairTable<double> rest = deviations(table_of(model.variants[at]), model.variants[at]);
      const auto coarse = coarse_scales->find(at);
      const double first_scale = coarse != coarse_scales->end() ? coarse->second : scale;
      const double inverse = 1 / first_scale;
      PairTable<std::int64_t> table;
      for (std::size_t entry = 0; entry < 16; ++entry) {
        const double value = rest[entry / 4][entry % 4] * inverse;
        const std::int64_t whole = nearest(value);
        table[entry / 4][entry % 4] =
            scale == first_scale
                ? whole
                : nearest((value - static_cast<double>(whole)) * (first_scale / scale));
      }
      return table;
    };
    return std::move(sum_);
  }

 private:
  // One variant may fill this share of its integers; more would leave the runs too short.
  static constexpr double kLargestShare = 1.0 / 16;

  void place_variants() {
    placings_.resize(variants_.size());
    team_.for_each(variants_.piece_count(kBatch), [&](std::size_t piece, std::size_t) {
      const Range own = variants_.piece(piece, kBatch);
      for (std::size_t at = own.begin; at < own.end; ++at) {
        double lowest = 0;
        double highest = 0;
        for (const auto& row : deviations(table_of_(model_.variants[at]), model_.variants[at])) {
          lowest = std::min({lowest, row[0], row[1], row[2], row[3]});
          highest = std::max({highest, row[0], row[1], row[2], row[3]});
        }
        const double largest = std::max(-lowest, highest);
        const bool has_negative = lowest < -step_ / 4;
        const Rung rung = Rung{0}.holding(largest / kLargestShare, 0, has_negative, step_);
        placings_[at - variants_.begin] = {
            largest == 0 ? Placing::kNowhere : static_cast<std::int16_t>(rung.number), has_negative,
            static_cast<float>(largest)};
      }
    });
  }

  // One pass over the genotypes adds to the offsets and bounds each batch's sums.
  std::vector<Batch> survey(const Indices& variants) {
    enum Lane : std::size_t { kAsRow, kAsColumn, kMagnitude, kLanes = 4 };

    const auto fill = [&](std::size_t at, double* by_code) {
      const VariantModel& variant = model_.variants[variants[at]];
      const PairTable<double> table = table_of_(variant);
      const unsigned base = variant.base();
      const CodeValues bound = magnitudes(deviations(table, variant), base);
      for (unsigned code = 0; code < 4; ++code, by_code += kLanes) {
        by_code[kAsRow] = table[code][base] - table[base][base] / 2;
        by_code[kAsColumn] = table[base][code] - table[base][base] / 2;
        by_code[kMagnitude] = bound[code];
      }
    };
    const Range all{0, variants.size()};
    const std::size_t pieces = ceil_div(model_.sample_count(), BatchSums::kSamples);
    std::vector<double> largest(all.piece_count(kBatch) * pieces);
    const auto take = [&](std::size_t batch, Range samples, const double* sums) {
      double own = 0;
      for (std::size_t sample = samples.begin; sample < samples.end; ++sample, sums += kLanes) {
        sum_.offsets.of_row[sample] += sums[kAsRow];
        sum_.offsets.of_column[sample] += sums[kAsColumn];
        own = std::max(own, sums[kMagnitude]);
      }
      largest[batch * pieces + samples.begin / BatchSums::kSamples] = own;
    };
    Indices in_source;
    for (const Index variant : variants) in_source.push_back(model_.genotypes.variants[variant]);
    sum_batches(cpu::chosen_kernel(),
                {model_.genotypes.source, model_.genotypes.samples, in_source},
                {kLanes, kBatch, fill, take}, team_);

    std::vector<Batch> batches;
    for (std::size_t number = 0; number < all.piece_count(kBatch); ++number) {
      const Range range = all.piece(number, kBatch);
      const std::span own = std::span(variants).subspan(range.begin, range.size());
      batches.push_back(
          {own, std::ranges::max(std::span(largest).subspan(number * pieces, pieces)) * (1 + 1e-9),
           std::ranges::any_of(own, [&](Index variant) {
             return placings_[variant - variants_.begin].has_negative;
           })});
    }
    return batches;
  }

  void add_runs(Rung rung, const std::vector<Batch>& batches) {
    std::vector<Run>& runs = sum_.program.runs;
    const std::size_t first = runs.size();
    double largest = 0;
    bool has_negative = false;
    for (const Batch& batch : batches) {
      largest += batch.largest;
      has_negative = has_negative || batch.has_negative;
      const std::size_t length =
          runs.size() == first ? 0 : runs.back().variants.size() + batch.variants.size();
      if (length == 0 || length > Run::kLongest ||
          rung.holding(largest, length, has_negative, step_).number != rung.number) {
        runs.push_back({rung.scale(step_), rung.bits(), false, {}, 0});
        largest = batch.largest;
        has_negative = batch.has_negative;
      }
      Run& run = runs.back();
      run.is_unsigned = !has_negative && run.bits < 64;
      run.variants.insert(run.variants.end(), batch.variants.begin(), batch.variants.end());
      for (const Index variant : batch.variants) {
        run.largest_entry = std::max(run.largest_entry,
                                     placings_[variant - variants_.begin].largest / run.scale + 1);
      }
    }
  }

  // A table with one huge entry, as of a homozygote that its frequency all but rules out, needs a
  // scale that is too coarse for its other entries. A second run adds what the rounding took off.
  // Returns the first scale of each such variant.
  std::map<Index, double> add_remainders() {
    std::vector<Run>& runs = sum_.program.runs;
    std::map<Index, double> coarse_scales;
    for (std::size_t number = 0, count = runs.size(); number < count; ++number) {
      const double scale = runs[number].scale;
      if (scale <= coarsest_) continue;
      for (const Index variant : runs[number].variants) coarse_scales[variant] = scale;
      runs.push_back({std::max(step_, scale * 0x1p-48), 64, false, runs[number].variants});
    }
    return coarse_scales;
  }

  const Model& model_;
  Range variants_;
  const TableOf& table_of_;
  double step_;
  double coarsest_;
  Team& team_;
  std::vector<Placing> placings_;
  PlannedSum sum_;
};

// Unsigned, as a sum may wrap around on its way.
void add_batch_at(const Program& program, double scale, std::span<const Index> variants,
                  PairCodes& codes, std::vector<std::uint64_t>& totals) {
  std::vector<PairTable<std::int64_t>> tables(PairCodes::kBatch);
  for (std::size_t at = 0; at < variants.size(); ++at) {
    tables[at] = program.table_of(variants[at], scale);
  }
  codes.read(variants);
  for (std::size_t pair = 0; pair < totals.size(); ++pair) {
    std::uint64_t total = 0;
    for (std::size_t word = 0; word < ceil_div(variants.size(), kCodesPerWord); ++word) {
      const std::uint64_t row = codes.row(pair)[word];
      const std::uint64_t column = codes.column(pair)[word];
#pragma GCC unroll 32
      for (std::size_t at = 0; at < kCodesPerWord; ++at) {
        total += static_cast<std::uint64_t>(
            tables[word * kCodesPerWord + at][row >> (2 * at) & 3][column >> (2 * at) & 3]);
      }
    }
    totals[pair] += total;
  }
}

}  // namespace

PlannedSum plan_tables(const Model& model, Range variants, const TableOf& table_of,
                       Rounding rounding, Team& team) {
  return TablePlanner(model, variants, table_of, rounding, team).plan();
}

std::vector<double> sum_runs_at(const View& view, const Program& program,
                                std::span<const Pair> pairs, Team& team) {
  std::vector<double> sums(pairs.size());
  std::vector<std::optional<PairCodes>> codes(team.size());
  for (const Run& run : program.runs) {
    const Range all{0, run.variants.size()};
    std::vector<std::vector<std::uint64_t>> totals(team.size());
    team.for_each(all.piece_count(PairCodes::kBatch), [&](std::size_t piece, std::size_t worker) {
      const Range batch = all.piece(piece, PairCodes::kBatch);
      totals[worker].resize(pairs.size());
      add_batch_at(program, run.scale, std::span(run.variants).subspan(batch.begin, batch.size()),
                   codes[worker] ? *codes[worker] : codes[worker].emplace(view, pairs),
                   totals[worker]);
    });
    std::erase(totals, std::vector<std::uint64_t>{});
    for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
      std::uint64_t total = 0;
      for (const std::vector<std::uint64_t>& own : totals) total += own[pair];
      sums[pair] += run.scale * static_cast<double>(static_cast<std::int64_t>(total));
    }
  }
  return sums;
}

}  // namespace bedgram
