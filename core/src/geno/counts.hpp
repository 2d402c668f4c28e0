#pragma once

#include <vector>

#include "bedgram/stats.hpp"
#include "bedgram/view.hpp"
#include "util/team.hpp"

namespace bedgram {

std::vector<Counts> count_by_variant(const View& view, Team& team);

}  // namespace bedgram
