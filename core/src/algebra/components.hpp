#pragma once

#include "bedgram/pca.hpp"

// What finding components and projecting on them share.
namespace bedgram {

// Between unit-length scores and loadings, either way.
void divide_by_singular_values(const Components& components, std::vector<double>& columns);

// Adds a warning if mean imputation shrinks some samples' scores. The view has the selection's.
void warn_of_gaps(const Selection& selection, const View& view, const Context& context,
                  std::vector<std::string>& warnings);

}  // namespace bedgram
