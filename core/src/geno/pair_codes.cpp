#include "geno/pair_codes.hpp"

#include <algorithm>

namespace bedgram {
namespace {

Indices distinct_samples(const View& view, std::span<const Pair> pairs, Index Pair::*member) {
  Indices samples;
  for (const Pair& pair : pairs) samples.push_back(view.samples[pair.*member]);
  std::ranges::sort(samples);
  samples.erase(std::unique(samples.begin(), samples.end()), samples.end());
  return samples;
}

// Of 32 x 32 codes, by swapping ever smaller squares across the diagonal.
void transpose(std::array<std::uint64_t, kCodesPerWord>& words) {
  std::uint64_t mask = 0xFFFFFFFF;
  for (std::size_t half = kCodesPerWord / 2; half > 0; half /= 2, mask ^= mask << (2 * half)) {
    for (std::size_t first = 0; first < kCodesPerWord; first += 2 * half) {
      for (std::size_t at = first; at < first + half; ++at) {
        const std::uint64_t difference = (words[at] >> (2 * half) ^ words[at + half]) & mask;
        words[at + half] ^= difference;
        words[at] ^= difference << (2 * half);
      }
    }
  }
}

}  // namespace

PairCodes::PairCodes(const View& view, std::span<const Pair> pairs)
    : source_(view.source), rows_(view, pairs, &Pair::row), columns_(view, pairs, &Pair::column) {}

PairCodes::Side::Side(const View& view, std::span<const Pair> pairs, Index Pair::*member)
    : samples(distinct_samples(view, pairs, member)),
      reader({view.source, samples, view.variants}),
      rows(kCodesPerWord * reader.word_count()),
      codes(round_up(samples.size(), kCodesPerWord)) {
  for (const Pair& pair : pairs) {
    const auto place = std::ranges::lower_bound(samples, view.samples[pair.*member]);
    places.push_back(static_cast<Index>(place - samples.begin()));
  }
}

void PairCodes::Side::read(std::size_t count) {
  const std::size_t pitch = reader.word_count();
  for (std::size_t word = 0; word < kWords; ++word) {
    const std::size_t own = Range{0, count}.piece(word, kCodesPerWord).size();
    for (std::size_t at = 0; at < own; ++at) reader.next(&rows[at * pitch]);
    for (std::size_t group = 0; group < codes.size() / kCodesPerWord; ++group) {
      std::array<std::uint64_t, kCodesPerWord> square;
      for (std::size_t at = 0; at < kCodesPerWord; ++at) {
        square[at] = at < own ? rows[at * pitch + group] : kLowBitOfEachCode * kMissing;
      }
      transpose(square);
      for (std::size_t at = 0; at < kCodesPerWord; ++at) {
        codes[group * kCodesPerWord + at][word] = square[at];
      }
    }
  }
}

}  // namespace bedgram
