#include "large_cohort.hpp"

#include <cmath>
#include <cstring>

#include "bedgram/output.hpp"

namespace bedgram::test {
namespace {

// SplitMix64.
class Bits {
 public:
  explicit Bits(std::uint64_t seed) : state_(seed << 32) {}

  std::uint64_t next() {
    std::uint64_t bits = ++state_ * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

  double uniform() { return std::ldexp(static_cast<double>(next() >> 11), -53); }

  // Each is set with a chance of so many 4,096ths.
  std::uint64_t with_chance(unsigned chance) {
    std::uint64_t bits = 0;
    for (int digit = 0; digit < 12; ++digit) {
      const std::uint64_t is_one = 0 - std::uint64_t{chance >> digit & 1};
      const std::uint64_t more = next();
      bits = (bits & more) | (is_one & (bits | more));
    }
    return bits;
  }

 private:
  std::uint64_t state_;
};

// A word has 32 samples. Those of every second word in the later half each have a parent in the
// earlier half, and no two have the same.
std::vector<Pair> parent_words(std::size_t samples) {
  const std::size_t half = samples / kCodesPerWord / 2;
  Indices parents = all_indices(half);
  std::ranges::shuffle(parents, Random(1));
  std::vector<Pair> words;
  for (std::size_t at = 0; at < half; at += 2) words.push_back({Index(half + at), parents[at]});
  return words;
}

// A sample's two bits are its alleles at first.
void draw_row(std::size_t variant, std::span<const Pair> families, double missing_rate,
              std::span<std::uint64_t> words) {
  Bits bits(variant);
  const auto chance = static_cast<unsigned>(4096 * 0.01 * std::pow(50, bits.uniform()));
  for (std::uint64_t& word : words) word = bits.with_chance(chance);
  for (const auto [child, parent] : families) {
    words[child] = (words[child] & ~kLowBitOfEachCode) | (words[parent] & kLowBitOfEachCode);
  }
  const std::uint64_t swapped = variant % 2 * kLowBitOfEachCode;
  for (std::uint64_t& word : words) {
    const std::uint64_t low = ~(word | word >> 1) & kLowBitOfEachCode;
    const std::uint64_t high = ~(word & word >> 1) & kLowBitOfEachCode;
    word = with_alleles_swapped(low | high << 1, swapped);
  }
  if (missing_rate == 0) return;
  const auto gap = [&, scale = 1 / std::log1p(-missing_rate)] {
    return static_cast<std::size_t>(scale * std::log(1 - bits.uniform()));
  };
  for (std::size_t at = gap(); at < words.size() * kCodesPerWord; at += 1 + gap()) {
    const unsigned code = code_in(words, at);
    words[at / kCodesPerWord] ^= std::uint64_t{code ^ kMissing} << (at % kCodesPerWord * 2);
  }
}

}  // namespace

std::vector<Pair> write_large_cohort(const Scratch& scratch, Size size, double missing_rate) {
  scratch.write_lines(".fam", size.samples, [](std::size_t at) {
    return "F" + std::to_string(at) + " S" + std::to_string(at) + " 0 0 0 -9";
  });
  scratch.write_lines(".bim", size.variants, [](std::size_t at) {
    return "1 v" + std::to_string(at) + " 0 " + std::to_string(at + 1) + " A G";
  });
  std::filesystem::remove(scratch.prefix + ".bed");
  const std::size_t row_bytes = ceil_div(size.samples, 4);
  OutputSet outputs;
  const OutputFile& bed = outputs.add(scratch.prefix + ".bed", 3 + size.variants * row_bytes);
  bed.write_at(0, "\x6C\x1B\x01", 3);

  const std::vector<Pair> families = parent_words(size.samples);
  Team({}).for_each_piece({0, size.variants}, 64, [&](Range variants) {
    std::vector<std::uint64_t> words(ceil_div(size.samples, kCodesPerWord));
    std::string rows(variants.size() * row_bytes, '\0');
    for (std::size_t at = 0; at < variants.size(); ++at) {
      draw_row(variants.begin + at, families, missing_rate, words);
      words.back() &= ~std::uint64_t{0} >> (0 - 2 * size.samples) % 64;
      std::memcpy(&rows[at * row_bytes], words.data(), row_bytes);
    }
    bed.write_at(3 + variants.begin * row_bytes, rows.data(), rows.size());
  });
  outputs.commit();

  std::vector<Pair> pairs;
  for (const auto [child, parent] : families) {
    for (Index at = 0; at < kCodesPerWord; ++at)
      pairs.push_back({32 * child + at, 32 * parent + at});
  }
  return pairs;
}

}  // namespace bedgram::test
