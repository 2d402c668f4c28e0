#include "engine/screen.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <tuple>

#include "model/direct.hpp"
#include "plan/tables.hpp"

namespace bedgram {
namespace {

// A pair costs about this many times as much alone as in a dense block.
constexpr double kCostOfALonePair = 200;

// For a weighted product, with E the screen's error and M the mass: the entry can reach the cutoff
// only if sum + E_i + E_j >= cutoff * unit * (M_i + M_j - M), as two samples share at least that.
std::vector<double> allowances(const Model& model, const Plan& plan, double cutoff, Range samples,
                               const std::vector<double>& offsets) {
  const MatrixPlan& matrix = plan.matrices.front();
  std::vector<double> allowed;
  for (std::size_t sample = samples.begin; sample < samples.end; ++sample) {
    const double mass = model.counts_pairs() ? matrix.own[sample][kMass] : matrix.mass;
    const double needed = cutoff * matrix.unit * (mass - matrix.mass / 2);
    allowed.push_back(offsets[sample] + (model.estimator->product != nullptr
                                             ? plan.screen->errors[sample] - needed
                                             : 0));
  }
  return allowed;
}

std::optional<std::vector<Pair>> find_survivors(const Model& model, const Plan& plan, double cutoff,
                                                const Block& block, Team& team) {
  const Area& area = block.area;
  const std::vector<double> of_row =
      allowances(model, plan, cutoff, area.rows, plan.screen->offsets.of_row);
  const std::vector<double> of_column =
      allowances(model, plan, cutoff, area.columns, plan.screen->offsets.of_column);
  const Counting* const counting = model.estimator->counting;
  const std::vector<Tally>& own = plan.matrices.front().own;
  const std::size_t most =
      2 * area.rows.size() + static_cast<std::size_t>(area.lower_entries() / kCostOfALonePair);

  std::vector<std::vector<Pair>> by_row(area.rows.size());
  std::atomic<std::size_t> found = 0;
  team.for_each(by_row.size(), [&](std::size_t place, std::size_t) {
    if (found > most) return;
    const std::size_t row = area.rows.begin + place;
    const double* const sums = block.values + place * block.stride;
    for (std::size_t at = 0, count = area.lower_columns(row).size(); at < count; ++at) {
      const std::size_t column = area.columns.begin + at;
      const double sum = sums[at] + (of_row[place] + of_column[at]);
      const bool is_below = counting != nullptr
                                ? counting->upper_bound(sum, own[row], own[column]) < cutoff
                                : sum < 0;
      if (is_below && column != row) continue;
      by_row[place].push_back({static_cast<Index>(row), static_cast<Index>(column)});
    }
    found += by_row[place].size();
  });
  if (found > most) return std::nullopt;
  std::vector<Pair> survivors;
  for (const std::vector<Pair>& pairs : by_row)
    survivors.insert(survivors.end(), pairs.begin(), pairs.end());
  return survivors;
}

std::vector<Tally> count_survivors(const Model& model, const Plan& plan,
                                   std::span<const Pair> pairs, Team& team) {
  std::vector<Pair> apart;
  std::ranges::copy_if(pairs, std::back_inserter(apart),
                       [](Pair one) { return one.row != one.column; });
  const std::vector<Tally> counted =
      count_pairs(model.view(), *model.estimator->counting, apart, team.parallel_for());
  std::vector<Tally> tallies;
  auto next = counted.begin();
  for (const Pair& pair : pairs) {
    tallies.push_back(pair.row == pair.column ? plan.matrices.front().own[pair.row] : *next++);
  }
  return tallies;
}

// With the bits that a dense block would have.
std::vector<Tally> sum_survivors(const Model& model, const Plan& plan, std::span<const Pair> pairs,
                                 Team& team) {
  std::vector<Tally> tallies(pairs.size());
  for (std::size_t sum = 0; sum < model.sum_count(); ++sum) {
    const ProgramNumber program = plan.of_segment.front()[sum];
    const std::vector<double> sums =
        program ? sum_runs_at(model.view(), plan.programs[*program], pairs, team)
                : std::vector<double>(pairs.size());
    for (std::size_t at = 0; at < pairs.size(); ++at) {
      tallies[at][sum] =
          sums[at] + plan.matrices.front().offsets[sum].at(pairs[at].row, pairs[at].column);
    }
  }
  return tallies;
}

}  // namespace

bool finish_screened(const Model& model, const Plan& plan, double cutoff, const Block& block,
                     const SelfCheck& check, EntryMaker& entries, Team& team) {
  std::optional<std::vector<Pair>> survivors = find_survivors(model, plan, cutoff, block, team);
  if (!survivors) return false;
  std::vector<Pair>& pairs = *survivors;
  pairs.insert(pairs.end(), check.probes().begin(), check.probes().end());
  const auto key = [](const Pair& pair) { return std::tuple(pair.row, pair.column); };
  std::ranges::sort(pairs, {}, key);
  const auto are_same = [&](const Pair& one, const Pair& other) { return key(one) == key(other); };
  pairs.erase(std::unique(pairs.begin(), pairs.end(), are_same), pairs.end());

  std::vector<Tally> tallies = model.estimator->counting != nullptr
                                   ? count_survivors(model, plan, pairs, team)
                                   : sum_survivors(model, plan, pairs, team);
  const std::vector<double> values = entries.finish(plan.matrices.front(), pairs, tallies);

  const Screen& screen = *plan.screen;
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    const auto [row, column] = pairs[at];
    check.check_sum(pairs[at],
                    block.values[block.offset(row, column)] + screen.offsets.at(row, column),
                    tallies[at][kMain], screen.errors[row] + screen.errors[column]);
  }
  team.for_each(block.area.rows.size(), [&](std::size_t row, std::size_t) {
    std::fill_n(block.values + row * block.stride, block.area.columns.size(), -HUGE_VAL);
  });
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    block.values[block.offset(pairs[at].row, pairs[at].column)] = values[at];
  }
  check.check(plan.matrices.front(), block, {});
  return true;
}

}  // namespace bedgram
