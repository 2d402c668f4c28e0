// Formats that are floating-point numbers, row by row, with no header.
#include <algorithm>
#include <bit>
#include <cstring>

#include "bedgram/error.hpp"
#include "bedgram/text.hpp"
#include "formats/format.hpp"
#include "io/input_file.hpp"

namespace bedgram {
namespace {

static_assert(std::endian::native == std::endian::little, "PLINK's and GCTA's files are");

template <typename Number>
void encode_binary(const RowPiece& piece, std::string& bytes) {
  const std::size_t count = piece.columns.size();
  bytes.resize(bytes.size() + count * sizeof(Number));
  char* const target = bytes.data() + bytes.size() - count * sizeof(Number);
  const double* const values = piece.values;
  for (std::size_t at = 0; at < count; ++at) {
    const auto number = static_cast<Number>(values[at]);
    std::memcpy(target + at * sizeof number, &number, sizeof number);
  }
}

// Reads the file if its size fits these numbers in this layout.
template <typename Number>
bool read_if_it_fits(const InputFile& file, const Reading& reading, bool is_triangle) {
  const GrmShape stored{reading.shape.rows, reading.shape.columns, is_triangle};
  if (file.size() != stored.entries_before(stored.rows) * sizeof(Number)) return false;
  std::vector<Number> numbers(stored.columns);
  std::vector<double> values(stored.columns);
  for (std::size_t row = 0; row < stored.rows; ++row) {
    const std::size_t length = reading.shape.row_length(row);
    file.read_at(stored.entries_before(row) * sizeof(Number), numbers.data(),
                 length * sizeof(Number));
    std::copy_n(numbers.begin(), length, values.begin());
    reading.take(row, {0, length}, values.data());
  }
  return true;
}

[[noreturn]] void fail_for_size(const InputFile& file, const Reading& reading, std::size_t needed) {
  throw Error(Fault::input,
              file.path() + " has " + counted(file.size(), "byte") + ", but the " +
                  counted(reading.shape.rows, "sample") + " of " + reading.ids_path + " need " +
                  with_commas(needed) +
                  ". It may be truncated, one part of a split job, or from another run.");
}

void read_grm_bin(const Reading& reading) {
  const InputFile file(reading.path);
  if (read_if_it_fits<float>(file, reading, true)) return;
  fail_for_size(file, reading, reading.shape.entries_before(reading.shape.rows) * sizeof(float));
}

// plink can write float32 and triangles under this name too, but a truncated square looks the same.
void read_rel_bin(const Reading& reading) {
  const InputFile file(reading.path);
  if (read_if_it_fits<double>(file, reading, false)) return;
  fail_for_size(file, reading, reading.shape.rows * reading.shape.columns * sizeof(double));
}

}  // namespace

extern const Format kGrmBin{.name = "grm-bin",
                            .suffix = ".grm.bin",
                            .ids_suffix = ".grm.id",
                            .counts_suffix = ".grm.N.bin",
                            .precision = Precision::single,
                            .entry_bytes = sizeof(float),
                            .is_binary = true,
                            .holds_counts = true,
                            .encode = encode_binary<float>,
                            .read = read_grm_bin};

extern const Format kRelBin{.name = "rel-bin",
                            .suffix = ".rel.bin",
                            .ids_suffix = ".rel.id",
                            .ids = IdStyle::header,
                            .layout = RowLayout::square,
                            .entry_bytes = sizeof(double),
                            .is_binary = true,
                            .holds_rectangles = true,
                            .encode = encode_binary<double>,
                            .read = read_rel_bin};

}  // namespace bedgram
