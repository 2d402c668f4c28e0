#include "batch/work_files.hpp"

#include "formats/checksum.hpp"

namespace bedgram {

WorkFiles::WorkFiles(const Setup& setup, Journal& journal, const ParallelFor& parallel_for)
    : journal_(journal),
      rows_(setup.rows),
      checksums_last_band_(setup.checksums_last_band),
      state_{setup.rows.begin, std::vector<Journal::File>(setup.paths.size())} {
  std::vector<Journal::Band> bands = journal.claim(setup.job);
  const std::string work_suffix = "." + setup.job + Journal::kWorkSuffix;
  std::vector<std::string> names;
  for (const std::string& path : setup.paths) names.push_back(follow_links(path) + work_suffix);
  // The journal names the files before they exist, so that a later run can find every leftover.
  journal.begin(names, bands);
  for (const std::string& path : setup.paths)
    files.emplace_back(path, work_suffix).keep(!bands.empty());

  std::size_t whole = 0;
  while (whole < bands.size() && goes_on_to(bands[whole], parallel_for)) state_ = bands[whole++];
  bands.resize(whole);
  journal.begin(names, bands);

  std::vector<const OutputFile*> places;
  for (OutputFile& file : files) {
    file.keep(!bands.empty());
    places.push_back(&file);
  }
  const std::size_t step = setup.format.counts_suffix.empty() ? 1 : 2;
  for (std::size_t at = 0; at < places.size(); at += step) {
    const Body body{places[at], step > 1 ? places[at + 1] : nullptr, state_.files[at].bytes,
                    state_.files[at].entries};
    writers_.emplace_back(setup.format, body, state_.end_row, setup.settings);
  }
}

std::uint32_t WorkFiles::checksum_to(const OutputFile& file, std::size_t number, std::size_t bytes,
                                     const ParallelFor& parallel_for) const {
  const Journal::File& before = state_.files[number];
  return checksum_of(
      [&](Range piece, char* target) { file.read_at(piece.begin, target, piece.size()); },
      {before.bytes, bytes}, before.checksum, parallel_for);
}

// A machine that fails may lose bytes that were written before the journal's line.
bool WorkFiles::goes_on_to(const Journal::Band& band, const ParallelFor& parallel_for) const {
  if (band.files.size() != files.size() || band.end_row <= state_.end_row ||
      band.end_row > rows_.end) {
    return false;
  }
  std::size_t number = 0;
  for (const OutputFile& file : files) {
    const Journal::File& own = band.files[number];
    if (own.bytes < state_.files[number].bytes || own.bytes > file.size() ||
        checksum_to(file, number, own.bytes, parallel_for) != own.checksum) {
      return false;
    }
    ++number;
  }
  return true;
}

void WorkFiles::write(const GrmBlock& block, const ParallelFor& parallel_for) {
  writers_[block.matrix].write(block, parallel_for);
}

void WorkFiles::end_band(Range rows, const ParallelFor& parallel_for) {
  for (RowWriter& writer : writers_) writer.end_band(rows, parallel_for);
  const bool is_recorded = rows.end < rows_.end || checksums_last_band_;
  std::size_t number = 0;
  for (const OutputFile& file : files) {
    const Body& body = writers_[number * writers_.size() / files.size()].body();
    state_.files[number] = {body.bytes, body.entries,
                            is_recorded ? checksum_to(file, number, body.bytes, parallel_for) : 0};
    ++number;
  }
  state_.end_row = rows.end;
  if (!is_recorded) return;
  journal_.add(state_);
  for (OutputFile& file : files) file.keep(true);
}

}  // namespace bedgram
