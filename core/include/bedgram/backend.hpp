#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bedgram/range.hpp"
#include "bedgram/view.hpp"

// The one interface that a device implements. It knows codes and tables, and no genetics.
namespace bedgram {

// What a variant adds for the samples i (a row) and j (a column): table[code of i][code of j].
template <typename Value>
using PairTable = std::array<std::array<Value, 4>, 4>;

// Variants whose integer tables are summed exactly, then scaled and added to the float64 result.
struct Run {
  static constexpr std::size_t kLongest = 8192;

  double scale;
  int bits;          // 16, 32 or 64: every pair's sum fits in an integer of this width
  bool is_unsigned;  // never with 64 bits
  Indices variants;  // in the view

  // No entry of a table is larger in magnitude. Small ones allow narrower integers on the way.
  double largest_entry = HUGE_VAL;
};

// The table left[code of i] * right[code of j], for a device that multiplies int8 matrices.
struct Term {
  Index variant;  // in the view
  std::array<std::int8_t, 4> left;
  std::array<std::int8_t, 4> right;
};

// Terms that are summed exactly in int32, then scaled and added to the float64 result.
struct Panel {
  double scale;
  Range terms;
};

using RowTable = std::array<std::int32_t, 4>;

// One digit of the missing rows' tables, in fixed point.
struct RowLayer {
  double scale;
  std::vector<RowTable> tables;
};

// At these variants a missing call of i adds scale * table[code of j] to (i, j) and to (j, i).
struct MissingRows {
  Indices variants;
  std::vector<RowLayer> layers;
  double rate = 0;  // of missing calls, at these variants
};

// For a device that multiplies float64 matrices: values[code of i] * values[code of j].
struct RealTerms {
  Indices variants;
  std::vector<std::array<double, 4>> values;
};

// One sum over variants, for every pair of samples.
struct Program {
  // Every back end takes runs. Any thread may ask for a variant's table, given its run's scale.
  // At least one row of each table is zero.
  std::vector<Run> runs;
  std::function<PairTable<std::int64_t>(Index variant, double scale)> table_of;

  // The rest is only for those whose Arithmetic asks for it.
  std::vector<Term> terms;
  std::vector<Panel> panels;
  MissingRows missing_rows;
  RealTerms real_terms;

  [[nodiscard]] bool empty() const {
    return runs.empty() && terms.empty() && missing_rows.variants.empty() &&
           real_terms.variants.empty();
  }
};

// How a back end does best at a weighted product of dosages.
enum class Arithmetic { tables, int8_terms, real_terms };

// The most terms of magnitude 127 * 127 whose sum fits in an int32, as a round number.
constexpr std::size_t kLongestPanel = 131072;

struct StageTime {
  std::string stage;
  double seconds = 0;
};

void add_time(std::vector<StageTime>& times, std::string_view stage, double seconds);

// Blocks start at multiples of this, and their storage is padded to it in both directions.
constexpr std::size_t kBlockAlignment = 64;

// An area below the diagonal or a square on it, row by row. Entries above it mean nothing.
struct Block {
  Area area;
  double* values = nullptr;
  std::size_t stride = 0;

  [[nodiscard]] std::size_t offset(std::size_t row, std::size_t column) const {
    return (row - area.rows.begin) * stride + (column - area.columns.begin);
  }
};

class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual std::string describe() const = 0;
  [[nodiscard]] virtual Arithmetic arithmetic() const = 0;

  // The block side beyond which nothing is gained, and the host memory that a side needs besides
  // the blocks themselves.
  [[nodiscard]] virtual std::size_t best_side() const = 0;
  [[nodiscard]] virtual std::size_t working_bytes(std::size_t side,
                                                  std::span<const Program> programs) const = 0;

  // Gets ready for blocks up to `side`. The view and the programs must outlive their computation.
  virtual void load(const View& view, std::span<const Program> programs, std::size_t side) = 0;

  // After load(): the side of the squares that it cuts a block into. The self-check looks into
  // each.
  [[nodiscard]] virtual std::size_t tile_side() const = 0;

  // Overwrites the block with the sums of a program that is not empty. An entry's bits do not
  // depend on the block that it is computed in. `on_progress` gets the share that is done.
  virtual void compute(std::size_t program, const Block& block,
                       const std::function<void(double)>& on_progress) = 0;

  // Time on the devices themselves, which overlaps the host's.
  [[nodiscard]] virtual std::vector<StageTime> device_times() const { return {}; }
};

// Float64 numbers that the caller owns, column by column.
template <typename Value>
struct Columns {
  Value* data = nullptr;
  std::size_t count = 0;
  std::size_t stride = 0;  // from one column to the next

  [[nodiscard]] Value* column(std::size_t number) const { return data + number * stride; }

  [[nodiscard]] Columns only(Range columns) const {
    return {column(columns.begin), columns.size(), stride};
  }
};

// The number that each code of one variant stands for.
using CodeValues = std::array<double, 4>;

// Products of Z, a view whose codes stand for numbers, with dense columns. They are float64 sums,
// and NaN and infinity spread as in any matrix product. `on_progress` gets the share that is done.
class Multiplier {
 public:
  using Progress = std::function<void(double)>;

  virtual ~Multiplier() = default;

  [[nodiscard]] virtual std::string describe() const = 0;

  // result = Z * operand. The operand has a row for each variant, the result one for each sample.
  virtual void times(Columns<const double> operand, Columns<double> result,
                     const Progress& on_progress) = 0;

  // result = Z' * operand, for some of the variants. The result's first row is the first of them.
  virtual void transposed_times(Columns<const double> operand, Range variants,
                                Columns<double> result, const Progress& on_progress) = 0;
};

}  // namespace bedgram
