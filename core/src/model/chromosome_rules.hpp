#pragma once

#include <string>
#include <vector>

#include "bedgram/selection.hpp"
#include "model/conventions.hpp"

namespace bedgram {

struct ChromosomeVerdict {
  std::vector<bool> counts;  // for each of the fileset's chromosomes
  std::string reason;        // why the others do not
  std::string note;          // if any count that a reader might expect not to
};

ChromosomeVerdict judge_chromosomes(const Selection& selection, ChromosomeRule rule,
                                    std::optional<int> autosomes);

}  // namespace bedgram
