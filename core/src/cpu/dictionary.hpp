#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cpu/kernel.hpp"
#include "util/buffer.hpp"

namespace bedgram::cpu {

// Cuts variants into groups at which the rows have few different patterns of codes. Rare variants
// and those in LD make long groups, and a row then costs one look-up for all of a group.
class Dictionary {
 public:
  // A group gets at most `most_entries` entries: from 16 to kMostEntries.
  void start(std::size_t rows, std::size_t variants, std::size_t most_entries);

  // `words` has the rows' codes. Bit c of `active` says whether the code c adds anything.
  void add(std::size_t variant, std::span<const std::uint64_t> words, unsigned active);

  void finish();

  // Valid until the next start().
  [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }

  // The most memory that it takes for each variant.
  static std::size_t bytes_per_variant(std::size_t rows, std::size_t most_entries);

 private:
  bool try_to_add(std::size_t variant, std::span<const std::uint64_t> words, unsigned active);
  void open_group();
  void close_group();

  std::size_t rows_ = 0;  // with their padding
  std::size_t most_entries_ = 0;
  Buffer<std::uint8_t> picks_;
  Buffer<Node> nodes_;
  Buffer<std::uint16_t> leaves_;
  std::vector<std::uint8_t> picks_before_;
  std::vector<Group> groups_;

  // Of the open group.
  std::uint8_t* own_picks_ = nullptr;
  Node* own_nodes_ = nullptr;
  std::uint16_t* own_leaves_ = nullptr;
  std::uint32_t node_count_ = 0;
  std::uint32_t leaf_count_ = 0;
};

}  // namespace bedgram::cpu
