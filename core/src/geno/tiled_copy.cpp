#include "geno/tiled_copy.hpp"

#include <algorithm>
#include <cstring>

#include "io/runs.hpp"
#include "io/scratch_file.hpp"

namespace bedgram {
namespace {

class TiledCopy final : public Source {
 public:
  TiledCopy(const View& view, const std::string& folder, Team& team)
      : file_(folder), variants_(view.variants.size()), row_{0, ceil_div(view.samples.size(), 4)} {
    file_.require_room(variants_ * row_.size());
    // Only the calling thread reads, so that the disk sees one stream. The others write.
    const Range all{0, variants_};
    const std::size_t length = ceil_div(kBatchBytes, row_.size());
    RowReader reader(view);
    const std::size_t words = reader.word_count();
    std::vector<std::uint64_t> rows(std::min(length, variants_) * words);
    for (std::size_t number = 0; number < all.piece_count(length); ++number) {
      const Range batch = all.piece(number, length);
      reader.start(batch);
      for (std::size_t at = 0; at < batch.size(); ++at) reader.next(&rows[at * words]);
      team.for_each(row_.piece_count(kTileBytes), [&](std::size_t tile, std::size_t) {
        write_tile(row_.piece(tile, kTileBytes), batch, rows.data(), words);
      });
    }
    view.source->require_unchanged();
  }

  void copy_rows(std::span<const Index> variants, Range bytes,
                 std::uint8_t* target) const override {
    for (std::size_t number = bytes.begin / kTileBytes; number * kTileBytes < bytes.end; ++number) {
      const Range tile = row_.piece(number, kTileBytes);
      const Range own = tile.within(bytes);
      const auto read = [&](std::size_t offset, std::uint8_t* to, std::size_t count) {
        file_.read_at(tile.begin * variants_ + offset, to, count);
      };
      read_in_runs({read, tile.size(), {own.begin - tile.begin, own.end - tile.begin}}, variants,
                   target + (own.begin - bytes.begin), bytes.size());
    }
  }

  [[nodiscard]] bool reads_from_disk() const override { return true; }

  void require_unchanged() const override {}

 private:
  static constexpr std::size_t kTileBytes = 256;
  static constexpr std::size_t kBatchBytes = std::size_t{8} << 20;

  void write_tile(Range tile, Range batch, const std::uint64_t* rows, std::size_t words) const {
    std::vector<std::uint8_t> bytes(batch.size() * tile.size());
    for (std::size_t at = 0; at < batch.size(); ++at) {
      std::memcpy(&bytes[at * tile.size()],
                  reinterpret_cast<const std::uint8_t*>(rows + at * words) + tile.begin,
                  tile.size());
    }
    file_.write_at(tile.begin * variants_ + batch.begin * tile.size(), bytes.data(), bytes.size());
  }

  ScratchFile file_;
  std::size_t variants_;
  Range row_;  // its bytes
};

}  // namespace

OwnedView make_tiled_copy(const View& view, const std::string& folder, Team& team) {
  const auto copy = std::make_shared<const TiledCopy>(view, folder, team);
  return {copy.get(), all_indices(view.samples.size()), all_indices(view.variants.size()), copy};
}

}  // namespace bedgram
