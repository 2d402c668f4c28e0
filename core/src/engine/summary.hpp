#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "plan/matrices.hpp"

namespace bedgram {

// What was used, and what was left out and why.
std::vector<std::string> describe_input(const Model& model, const Selection& selection,
                                        const GrmOptions& options);

// One line, which names every option that changes the numbers but not the variants used.
std::string describe_method(const GrmOptions& options);

// `why_not` is the reason that no GPU was used, if one could have been.
void describe_device(const std::string& device, const std::string& why_not,
                     std::vector<std::string>& lines);

std::vector<std::string> input_warnings(const Model& model, const Selection& selection,
                                        const GrmOptions& options);

// `unshared` is EntryMaker's.
std::vector<std::string> sample_warnings(const Model& model, const Selection& selection,
                                         const GrmOptions& options,
                                         const std::vector<MatrixPlan>& matrices,
                                         const std::vector<std::size_t>& unshared);

}  // namespace bedgram
