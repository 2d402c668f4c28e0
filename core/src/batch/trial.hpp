#pragma once

#include "bedgram/grm.hpp"

namespace bedgram {

// The seconds that this many entries of each matrix would take, without writing them, going by one
// block of the job's own samples at a few stretches of its variants.
double estimate_seconds(const Selection& selection, const GrmOptions& options,
                        const Context& context, std::size_t variants_used, std::size_t entries);

}  // namespace bedgram
