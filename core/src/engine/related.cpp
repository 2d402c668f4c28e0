#include "bedgram/related.hpp"

#include <algorithm>
#include <cstdlib>

#include "bedgram/text.hpp"
#include "model/direct.hpp"

namespace bedgram {
namespace {

enum PairCount : std::size_t { kBothHeterozygous = kMain, kOpposite = 2 };

constexpr Counting kPairCounts{
    .sum_count = 3, .count = [](int row, int column) {
      return Tally{row == 1 && column == 1 ? 1.0 : 0, 1, std::abs(row - column) == 2 ? 1.0 : 0, 0};
    }};

std::vector<RelatedPair> count_genotypes(const GrmJob& job,
                                         std::span<const PairSink::Entry> entries) {
  constexpr std::size_t kAtOnce = 32768;
  const Range all{0, entries.size()};
  std::vector<RelatedPair> related;
  related.reserve(all.size());
  for (std::size_t number = 0; number < all.piece_count(kAtOnce); ++number) {
    const auto piece = entries.subspan(number * kAtOnce, all.piece(number, kAtOnce).size());
    std::vector<Pair> pairs;
    for (const PairSink::Entry& entry : piece) pairs.push_back({entry.row, entry.column});
    const std::vector<Tally> tallies =
        count_pairs(job.genotypes(), kPairCounts, pairs, job.parallel_for());
    for (std::size_t at = 0; at < pairs.size(); ++at) {
      const auto count = [&](std::size_t sum) {
        return static_cast<std::uint32_t>(tallies[at][sum]);
      };
      related.push_back({pairs[at].row, pairs[at].column, count(kShared), count(kBothHeterozygous),
                         count(kOpposite), piece[at].value});
    }
  }
  return related;
}

}  // namespace

std::optional<int> RelatedPair::degree() const {
  const auto* const found =
      std::ranges::find_if(kDegreeCutoffs, [&](double one) { return kinship >= one; });
  return found == kDegreeCutoffs.end()
             ? std::nullopt
             : std::optional(static_cast<int>(found - kDegreeCutoffs.begin()));
}

Relatives find_relatives(const Selection& selection, GrmOptions options, const Context& context) {
  options.method = "king";
  const double cutoff = *(options.cutoff = options.cutoff.value_or(kDegreeCutoffs.back()));
  // A third of the memory is for the pairs, which are in the end held in four forms.
  const std::size_t room = usable_memory(context) / 3;
  GrmJob job(selection, options, context, {.sink_bytes = room});
  PairSink sink(cutoff, room / 6);
  job.run(sink, {0, selection.samples().size()});
  std::erase_if(sink.entries, [](const PairSink::Entry& one) { return one.row == one.column; });

  Relatives relatives{count_genotypes(job, sink.entries), {}, job.report()};
  std::erase_if(relatives.pairs, [](const RelatedPair& pair) { return pair.shared == 0; });

  relatives.unrelated = find_unrelated(selection.samples().size(), relatives.pairs);
  const auto kept = static_cast<std::size_t>(std::ranges::count(relatives.unrelated, true));
  relatives.report.summary.push_back("Found " + counted(relatives.pairs.size(), "related pair") +
                                     ", and an unrelated set of " + counted(kept, "sample") + ".");
  return relatives;
}

}  // namespace bedgram
