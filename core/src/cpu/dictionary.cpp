#include "cpu/dictionary.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "bedgram/view.hpp"

namespace bedgram::cpu {
namespace {

// A variant at most quadruples the entries.
std::size_t fewest_variants_a_group(std::size_t most_entries) {
  return (std::bit_width(most_entries) - 1) / 2;
}

// The low bit of every code in the word that is in the set.
class CodeSet {
 public:
  explicit CodeSet(unsigned codes) {
    for (unsigned code = 0; code < 4; ++code) has_[code] = (codes >> code & 1) * kLowBitOfEachCode;
  }

  [[nodiscard]] std::uint64_t bits_in(std::uint64_t word) const {
    const std::uint64_t if_low = has_[0] ^ (word & (has_[0] ^ has_[1]));
    const std::uint64_t if_high = has_[2] ^ (word & (has_[2] ^ has_[3]));
    return if_low ^ (word >> 1 & (if_low ^ if_high));
  }

 private:
  std::array<std::uint64_t, 4> has_{};
};

}  // namespace

std::size_t Dictionary::bytes_per_variant(std::size_t rows, std::size_t most_entries) {
  return (round_up(rows, kStrip) + most_entries * sizeof(Node) + 2 * sizeof(Group)) /
             fewest_variants_a_group(most_entries) +
         4 * sizeof(std::uint16_t);
}

void Dictionary::start(std::size_t rows, std::size_t variants, std::size_t most_entries) {
  rows_ = round_up(rows, kStrip);
  most_entries_ = most_entries;
  const std::size_t most_groups = variants / fewest_variants_a_group(most_entries) + 1;
  picks_.reserve(most_groups * rows_);
  nodes_.reserve(most_groups * most_entries);
  leaves_.reserve(4 * variants);
  picks_before_.resize(rows_);
  groups_.clear();
  own_picks_ = picks_.data();
  own_nodes_ = nodes_.data();
  own_leaves_ = leaves_.data();
  open_group();
}

void Dictionary::open_group() {
  std::memset(own_picks_, 0, rows_);
  node_count_ = leaf_count_ = 0;
}

void Dictionary::close_group() {
  groups_.push_back({own_leaves_, own_nodes_, own_picks_, leaf_count_, node_count_});
  own_picks_ += rows_;
  own_nodes_ += node_count_;
  own_leaves_ += leaf_count_;
}

void Dictionary::finish() {
  if (node_count_ > 0) close_group();
}

void Dictionary::add(std::size_t variant, std::span<const std::uint64_t> words, unsigned active) {
  if (4 * (node_count_ + 1UL) > most_entries_) std::memcpy(picks_before_.data(), own_picks_, rows_);
  if (try_to_add(variant, words, active)) return;
  std::memcpy(own_picks_, picks_before_.data(), rows_);
  close_group();
  open_group();
  try_to_add(variant, words, active);
}

// A failure leaves only the picks changed.
bool Dictionary::try_to_add(std::size_t variant, std::span<const std::uint64_t> words,
                            unsigned active) {
  constexpr std::uint8_t kNoLeaf = 0xFF;
  std::uint8_t children[kMostEntries][4];
  std::memset(children, 0, (node_count_ + 1UL) * sizeof children[0]);
  std::array<std::uint8_t, 4> leaf_of{kNoLeaf, kNoLeaf, kNoLeaf, kNoLeaf};
  std::uint32_t nodes = node_count_;
  std::uint32_t leaves = leaf_count_;
  const CodeSet codes(active);

  std::uint8_t* picks = own_picks_;
  for (std::size_t word = 0; word < words.size(); word += 2, picks += kStrip) {
    // Two words at once, as the end of each loop over bits is mispredicted.
    const std::uint64_t* const two = &words[word];
    for (std::uint64_t bits = codes.bits_in(two[0]) | codes.bits_in(two[1]) << 1; bits != 0;
         bits &= bits - 1) {
      const auto bit = static_cast<std::size_t>(std::countr_zero(bits));
      const std::size_t code = two[bit % 2] >> (bit - bit % 2) & 3;
      std::uint8_t& pick = picks[bit / 2 + bit % 2 * kCodesPerWord];
      std::uint8_t& child = children[pick][code];
      if (child == 0) [[unlikely]] {
        if (nodes + 1 == most_entries_) return false;
        if (leaf_of[code] == kNoLeaf) {
          leaf_of[code] = static_cast<std::uint8_t>(leaves);
          own_leaves_[leaves++] = static_cast<std::uint16_t>(4 * variant + code);
        }
        own_nodes_[nodes++] = {pick, leaf_of[code]};
        child = static_cast<std::uint8_t>(nodes);
      }
      pick = child;
    }
  }
  node_count_ = nodes;
  leaf_count_ = leaves;
  return true;
}

}  // namespace bedgram::cpu
