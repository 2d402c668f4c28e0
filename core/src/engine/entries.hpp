#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "engine/blocks.hpp"

namespace bedgram {

// Turns sums into entries. Pairs that share less than the plan is accurate for get direct ones.
class EntryMaker {
 public:
  EntryMaker(const Model& model, Team& team)
      : model_(model), team_(team), unshared_(model.sample_count()) {}

  // In place: the main sum becomes the entries, and the shared one their counts.
  void finish(const MatrixPlan& matrix, const Planes& planes);

  // The same bits for some pairs, from their whole sums.
  std::vector<double> finish(const MatrixPlan& matrix, std::span<const Pair> pairs,
                             std::span<Tally> tallies);

  // For each sample with some call: how many other such samples share no called variant with it.
  [[nodiscard]] const std::vector<std::size_t>& unshared() const { return unshared_; }

 private:
  bool finish_row(const MatrixPlan& matrix, const Planes& planes, std::size_t row) const;
  void mend(const MatrixPlan& matrix, const Planes& planes, const Area& tile);
  std::vector<double> direct_entries(const MatrixPlan& matrix, std::span<const Pair> pairs) const;
  void record_unshared(const MatrixPlan& matrix, std::span<const Pair> pairs);

  const Model& model_;
  Team& team_;
  std::mutex unshared_mutex_;
  std::vector<std::size_t> unshared_;
};

}  // namespace bedgram
