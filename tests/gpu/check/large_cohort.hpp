#pragma once

#include <vector>

#include "parts.hpp"
#include "support/jobs.hpp"

namespace bedgram::test {

// Writes unlinked variants with a MAF that is log-uniform from 0.01 to 0.5, many times faster than
// simulate() does. Nearly a quarter of the samples are children of others; it returns those pairs.
std::vector<Pair> write_large_cohort(const Scratch& scratch, Size size, double missing_rate);

}  // namespace bedgram::test
