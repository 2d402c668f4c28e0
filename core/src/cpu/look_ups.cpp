#include "cpu/look_ups.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace bedgram::cpu {
namespace {

// Larger entries would leave packed lists too short.
constexpr double kLargestEntryToPack = 10;

// The variants that one task finds patterns in. The last step of each piece is a short one.
constexpr std::size_t kShortestPiece = 128;
constexpr std::size_t kLongestPiece = 1024;

// Batches on their way to being a run.
struct OpenRun {
  Indices variants;
  double largest_sum = 0;
  bool has_negative = false;
};

// Variants in LD must be neighbours again, whichever batches they came from.
Run close_run(OpenRun open, Lanes lanes, const Program& program) {
  if (!std::ranges::is_sorted(open.variants)) std::ranges::sort(open.variants);
  return {std::move(open.variants),
          {lanes, !open.has_negative},
          [&program](const Run& run, std::size_t place) {
            return program.table_of(run.variants[place]);
          }};
}

}  // namespace

Lanes lanes_for(const Batch& batch) {
  const Lanes lanes = lanes_holding(batch.largest_sum, batch.has_negative);
  return lanes == Lanes::bits16 && batch.largest_entry <= kLargestEntryToPack ? Lanes::packed
                                                                              : lanes;
}

std::vector<Run> make_runs(const Program& program, std::span<const Indices> of_batch,
                           std::size_t longest) {
  Indices order = all_indices(of_batch.size());
  std::erase_if(order, [&](Index at) { return of_batch[at].empty(); });
  std::ranges::sort(order, {}, [&](Index at) { return of_batch[at].front(); });

  std::vector<Run> runs;
  std::map<Lanes, OpenRun> open_runs;
  for (const Index at : order) {
    const Batch& batch = program.batches[at];
    const Lanes lanes = lanes_for(batch);
    OpenRun& open = open_runs[lanes];
    const bool fits =
        open.variants.size() + of_batch[at].size() <= longest &&
        lanes_holding(open.largest_sum + batch.largest_sum,
                      open.has_negative || batch.has_negative) <= std::max(lanes, Lanes::bits16);
    if (!fits && !open.variants.empty()) {
      runs.push_back(close_run(std::exchange(open, {}), lanes, program));
    }
    open.variants.insert(open.variants.end(), of_batch[at].begin(), of_batch[at].end());
    open.largest_sum += batch.largest_sum;
    open.has_negative = open.has_negative || batch.has_negative;
  }
  for (auto& [lanes, open] : open_runs) runs.push_back(close_run(std::move(open), lanes, program));
  return runs;
}

std::vector<Run> make_runs(std::span<const Term> terms, std::int64_t scale, std::size_t longest) {
  static_assert(4 * Workshop::kLongestPass < 65536);
  std::vector<Run> runs;
  const Range all{0, terms.size()};
  for (std::size_t number = 0; number < all.piece_count(longest); ++number) {
    const std::span own = terms.subspan(number * longest, all.piece(number, longest).size());
    Run& run = runs.emplace_back(Run{{}, {Lanes::packed, true, scale}, {}});
    for (const Term& term : own) run.variants.push_back(term.variant);
    run.table_at = [own](const Run&, std::size_t place) { return own[place].table(); };
  }
  return runs;
}

std::size_t bytes_of_steps(std::size_t side, std::size_t height, std::size_t variants) {
  return ceil_div(variants, kShortestPiece) * side / height *
         Steps::bytes(height, std::min(variants, kShortestPiece));
}

void add_run(const Run& run, const Target& target, Workshop& workshop) {
  const LookUpBlocking& blocking = workshop.kernel.look_ups;
  StagedSteps staged(target, target.is_square, run.totals.lanes, workshop);
  const Range all{0, run.variants.size()};
  const std::size_t length =
      std::clamp(round_up(all.size() * staged.stripe_count() / (2 * workshop.crew.size()), 4),
                 kShortestPiece, kLongestPiece);
  const Range pieces{0, all.piece_count(length)};
  const std::size_t bytes = Steps::bytes(staged.stripe_height(), std::min(length, all.size()));
  workshop.staged_steps.reserve(staged.stripe_count() * pieces.size() * bytes, Use::in_places);
  staged.stage(
      run.variants, length,
      [&](std::size_t item, Range piece, Range rows, const auto& next, std::size_t worker) {
        Steps steps(workshop.staged_steps.data() + item * bytes, staged.stripe_height(),
                    piece.size());
        Dictionary& dictionary = workshop.dictionaries[worker];
        dictionary.start(blocking, rows.size(), run.totals.lanes, steps);
        for (std::size_t at = piece.begin; at < piece.end; ++at) {
          dictionary.add(at, next(), run.table_at(run, at));
        }
        dictionary.finish();
        return std::move(steps).list();
      });
  staged.add({&pieces, 1}, run.totals, Dictionary::entry_bytes(blocking));
}

}  // namespace bedgram::cpu
