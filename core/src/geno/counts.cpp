#include "geno/counts.hpp"

#include <algorithm>
#include <bit>

namespace bedgram {

Counts count_row(std::span<const std::uint64_t> words, std::size_t sample_count) {
  std::uint32_t low = 0;
  std::uint32_t high = 0;
  std::uint32_t both = 0;
  for (std::size_t at = 0; at < words.size(); at += 2) {
    const auto [low_bits, high_bits] = BitPlanes(words[at], words[at + 1]);
    low += static_cast<std::uint32_t>(std::popcount(low_bits));
    high += static_cast<std::uint32_t>(std::popcount(high_bits));
    both += static_cast<std::uint32_t>(std::popcount(low_bits & high_bits));
  }
  return {.two_copies = static_cast<std::uint32_t>(sample_count) - (low + high - both),
          .one_copy = high - both,
          .no_copy = both,
          .missing = low - both};
}

double Counts::frequency() const { return share(allele1(), 2 * called()); }

double Counts::maf() const { return share(std::min(allele1(), allele2()), 2 * called()); }

double Counts::heterozygosity() const { return share(one_copy, called()); }

double Counts::missing_rate() const { return share(missing, called() + missing); }

std::vector<Counts> count_by_variant(const View& view, Team& team) {
  constexpr std::size_t kBatch = 1024;
  const Range all{0, view.variants.size()};
  std::vector<Counts> counts(all.size());
  if (view.samples.empty()) return counts;
  team.for_each(all.piece_count(kBatch), [&](std::size_t item, std::size_t) {
    view.source->require_unchanged();
    RowReader reader(view);
    const Range batch = all.piece(item, kBatch);
    reader.start(batch);
    for (std::size_t variant = batch.begin; variant < batch.end; ++variant) {
      counts[variant] = count_row(reader.next(), view.samples.size());
    }
  });
  view.source->require_unchanged();
  return counts;
}

std::vector<Counts> count_by_variant(const View& view, const Context& context) {
  Team team(context);
  return count_by_variant(view, team);
}

}  // namespace bedgram
