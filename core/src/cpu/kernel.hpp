#pragma once

#include <cstddef>
#include <cstdint>

// Kernel files are compiled for their own instruction set, so what they share must have internal
// linkage. Of an inline function or a template, the linker could pick their copy for every caller.
namespace bedgram::cpu {

// A strip is 64 samples: 16 bytes of codes for each variant, one variant after another.
constexpr std::size_t kStrip = 64;
constexpr std::size_t kStripBytes = 16;

// An entry is what one pattern of codes in a row's sample adds to a panel of columns: 64, 32 or 16
// of them, as its integers have 16, 32 or 64 bits.
constexpr std::size_t kEntryBytes = 128;
constexpr std::size_t kMostEntries = 256;

// The groups that are looked up at once. Their most used entries should stay in L1.
constexpr std::size_t kStepGroups = 8;

// Padded, so that the first and most used entries of the groups fall into different cache sets.
constexpr std::size_t kGroupBytes = (kMostEntries + 4) * kEntryBytes;

// The entries of a step, and after them the leaves of one group.
constexpr std::size_t kScratchBytes = (kStepGroups + 1) * kGroupBytes;

// An entry's place is its offset in the scratch, in the largest unit that x86 scales an index by.
constexpr std::size_t kPlaceUnit = 8;
static_assert(kStepGroups * kGroupBytes / kPlaceUnit <= 65536);

// Entry 0 of a group is zero. Each later one is an earlier entry plus one leaf.
struct Node {
  std::uint8_t parent;
  std::uint8_t leaf;
};

// A few variants, the patterns of codes that the rows have there, and each row's pattern.
struct Group {
  const std::uint16_t* leaves;  // each is 4 * a variant of the run + a row's code
  const Node* nodes;
  const std::uint8_t* picks;  // for each row, its entry
  std::uint32_t leaf_count;
  std::uint32_t node_count;
};

// One run's sums for some rows and one panel of columns.
struct PanelSums {
  const std::uint8_t* codes;  // the panel's part of a strip
  const void* tables;         // 4 x 4 integers for each variant
  const Group* groups;
  std::size_t steps;
  const std::uint16_t* places;  // for each step and row, where its kStepGroups entries are
  std::size_t step_stride;      // in places
  std::size_t rows;
  void* scratch;  // kScratchBytes, aligned to 64
  void* totals;   // kEntryBytes for each row, aligned to 64

  double scale;
  bool is_unsigned;
  bool overwrites;  // or else adds
  double* sums;
  std::size_t stride;
};

// Thin products take 32 variants at a time, as eight planes: each has a byte for every sample, with
// its codes at four variants.
constexpr std::size_t kPlanes = 8;
constexpr std::size_t kPlaneVariants = 4;
constexpr std::size_t kSlab = kPlanes * kPlaneVariants;
constexpr std::size_t kWidest = 8;  // columns at a time
constexpr std::size_t kThinScratch = kPlanes * (256 + 8) * kWidest;

// Rows of both arrays have as many numbers as the product is wide, and are aligned to that.
struct Slab {
  const std::uint8_t* planes;
  std::size_t plane_stride;
  std::size_t samples;
  double* by_sample;
  double* by_code;  // four rows for each variant
  double* scratch;  // kThinScratch numbers, aligned to 64
};

struct ThinKernels {
  // Adds to each sample's row the rows of its codes.
  void (*gather)(const Slab& slab);

  // Sets each code's row to the sum of the rows of its samples.
  void (*scatter)(const Slab& slab);
};

// Every kernel gives the same bits: all are one source, and add in the same order.
struct Kernel {
  const char* name;
  const char* instructions;

  // For integers of 16, 32 and 64 bits.
  void (*sum_pairs[3])(const PanelSums& panel);

  // Turns four rows of codes, one after the other, into a plane. `words` is even.
  void (*make_plane)(const std::uint64_t* rows, std::size_t words, std::uint8_t* plane);

  // For 1, 2, 4 and 8 columns.
  ThinKernels thin[4];
};

}  // namespace bedgram::cpu
