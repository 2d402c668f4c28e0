#pragma once

#include <deque>
#include <list>
#include <string>
#include <vector>

#include "batch/journal.hpp"
#include "formats/row_writer.hpp"

namespace bedgram {

// The bodies of a job's matrices while it runs. Once the journal lists a band, they outlive a
// failure.
class WorkFiles final : public GrmSink {
 public:
  struct Setup {
    const Format& format;            // of the bodies
    std::vector<std::string> paths;  // that they will have: each matrix's values, then any counts
    std::string job;                 // tells it from every other
    Range rows;
    bool checksums_last_band;
    RowWriter::Settings settings;
  };

  // Keeps the bands of an earlier run whose checksums are right.
  WorkFiles(const Setup& setup, Journal& journal, const ParallelFor& parallel_for);

  // The first that is not written.
  [[nodiscard]] std::size_t next_row() const { return state_.end_row; }

  [[nodiscard]] const std::vector<Journal::File>& states() const { return state_.files; }

  void write(const GrmBlock& block, const ParallelFor& parallel_for) override;
  void end_band(Range rows, const ParallelFor& parallel_for) override;

  std::list<OutputFile> files;  // in the order of the paths

 private:
  [[nodiscard]] bool goes_on_to(const Journal::Band& band, const ParallelFor& parallel_for) const;
  [[nodiscard]] std::uint32_t checksum_to(const OutputFile& file, std::size_t number,
                                          std::size_t bytes, const ParallelFor& parallel_for) const;

  Journal& journal_;
  Range rows_;
  bool checksums_last_band_;
  Journal::Band state_;
  std::deque<RowWriter> writers_;  // for each matrix
};

}  // namespace bedgram
