#pragma once

#include <memory>

#include "bedgram/backend.hpp"
#include "cpu/kernel.hpp"
#include "util/stopwatch.hpp"
#include "util/team.hpp"

namespace bedgram::cpu {

std::string describe(const Kernel& kernel, const Team& team);

std::unique_ptr<Backend> make_backend(const Kernel& kernel, Team& team, Stopwatch& stopwatch);

// The view and the values must outlive it.
std::unique_ptr<Multiplier> make_multiplier(const Kernel& kernel, const View& view,
                                            std::span<const CodeValues> values, Team& team);

}  // namespace bedgram::cpu
