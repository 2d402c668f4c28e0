#include "algebra/fingerprints.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "geno/pair_codes.hpp"

namespace bedgram {

// The first that will do is taken, as the commonest of all are those that tell populations apart.
// Nearly all calls are heterozygous only where an assay fails.
Indices choose_markers(std::span<const Counts> variants) {
  const auto worth = [](const Counts& counts) {
    const double minor_share = counts.maf() * (1 - counts.missing_rate());
    return counts.heterozygosity() <= 0.75 ? std::min(minor_share, 0.25) : 0;
  };
  const std::size_t count = std::min(variants.size(), Fingerprints::kMostMarkers);
  Indices markers;
  for (std::size_t quarter = 0; quarter < 4; ++quarter) {
    for (std::size_t stretch = quarter; stretch < count; stretch += 4) {
      const std::size_t first = stretch * variants.size() / count;
      const auto own = variants.subspan(first, (stretch + 1) * variants.size() / count - first);
      markers.push_back(
          static_cast<Index>(std::ranges::max_element(own, {}, worth) - variants.begin()));
    }
  }
  return markers;
}

std::vector<Fingerprints::Calls> read_fingerprints(const Source& source,
                                                   std::span<const Index> samples,
                                                   std::span<const Marker> markers, Team& team) {
  // Each has the low bit of a marker's code.
  Fingerprints::Calls is_present{};
  Fingerprints::Calls is_turned{};
  Indices variants(Fingerprints::kMostMarkers);
  for (std::size_t at = 0; at < markers.size(); ++at) {
    const std::uint64_t bit = std::uint64_t{1} << (at % kCodesPerWord * 2);
    variants[at] = markers[at].variant.value_or(0);
    is_present[at / kCodesPerWord] |= markers[at].variant ? bit : 0;
    is_turned[at / kCodesPerWord] |= markers[at].allele1_is_minor ? 0 : bit;
  }
  constexpr std::size_t kSamplesAtOnce = 1024;
  const Range all{0, samples.size()};
  std::vector<Fingerprints::Calls> fingerprints(all.size());
  team.for_each(all.piece_count(kSamplesAtOnce), [&](std::size_t number, std::size_t) {
    const Range piece = all.piece(number, kSamplesAtOnce);
    std::vector<Pair> pairs;
    for (Index at = 0; at < piece.size(); ++at) pairs.push_back({at, 0});
    PairCodes codes(View{&source, samples, variants}.only_samples(piece), pairs);
    for (std::size_t first = 0; first < is_present.size(); first += PairCodes::kWords) {
      codes.read(Range{first * kCodesPerWord, (first + PairCodes::kWords) * kCodesPerWord});
      for (std::size_t at = 0; at < piece.size(); ++at) {
        for (std::size_t word = first; word < first + PairCodes::kWords; ++word) {
          const std::uint64_t read = codes.row(at)[word - first];
          const std::uint64_t turned = read ^ (~(read ^ read >> 1) & is_turned[word]) * 3;
          fingerprints[piece.begin + at][word] =
              (turned & is_present[word] * 3) | (~is_present[word] & kLowBitOfEachCode) * kMissing;
        }
      }
    }
  });
  source.require_unchanged();
  return fingerprints;
}

Likeness::Likeness(const Fingerprints::Calls& one, const Fingerprints::Calls& other) {
  for (std::size_t word = 0; word < one.size(); word += 2) {
    const BitPlanes mine(one[word], one[word + 1]);
    const BitPlanes theirs(other[word], other[word + 1]);
    const std::uint64_t shared = ~(mine.low & ~mine.high) & ~(theirs.low & ~theirs.high);
    const std::uint64_t my_hets = mine.high & ~mine.low & shared;
    const std::uint64_t their_hets = theirs.high & ~theirs.low & shared;
    const std::uint64_t differ = ((mine.low ^ theirs.low) | (mine.high ^ theirs.high)) & shared;
    telling += std::popcount(shared & ~(mine.low & theirs.low));
    differing += std::popcount(differ);
    heterozygous += std::popcount(my_hets) + std::popcount(their_hets);
    both_heterozygous += std::popcount(my_hets & their_hets);
    opposite_homozygotes += std::popcount(differ & ~my_hets & ~their_hets);
  }
}

double Likeness::relationship() const {
  return (2.0 * both_heterozygous - 4.0 * opposite_homozygotes) / std::max(heterozygous, 1);
}

// Between unrelated samples with H heterozygous calls each, its standard error is about 1 /
// sqrt(H).
bool Likeness::is_close() const {
  return relationship() >= std::max(0.177, 5 / std::sqrt(heterozygous / 2.0));
}

KinScreen::Sketch::Sketch(const Fingerprints::Calls& calls) {
  for (std::size_t word = 0; word < kWords; ++word) {
    const BitPlanes planes(calls[2 * word], calls[2 * word + 1]);
    heterozygous[word] = planes.high & ~planes.low;
    homozygous[word] = ~(planes.high ^ planes.low);
    major[word] = planes.low;
    heterozygous_count += std::popcount(heterozygous[word]);
  }
}

KinScreen::KinScreen(std::span<const Fingerprints::Calls> training)
    : training_(training.begin(), training.end()) {}

// A relationship of an eighth passes. So does a duplicate with few heterozygous calls and an error.
Indices KinScreen::candidates(const Fingerprints::Calls& calls) const {
  const Sketch own(calls);
  Indices found;
  for (Index at = 0; at < training_.size(); ++at) {
    const Sketch& other = training_[at];
    int both_heterozygous = 0;
    int opposite = 0;
    for (std::size_t word = 0; word < Sketch::kWords; ++word) {
      both_heterozygous += std::popcount(own.heterozygous[word] & other.heterozygous[word]);
      opposite += std::popcount(own.homozygous[word] & other.homozygous[word] &
                                (own.major[word] ^ other.major[word]));
    }
    const int heterozygous = 2 * std::min(own.heterozygous_count, other.heterozygous_count);
    if (8 * (2 * both_heterozygous - 4 * opposite + 8) >= heterozygous) found.push_back(at);
  }
  return found;
}

}  // namespace bedgram
