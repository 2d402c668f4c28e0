#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bedgram/grm_options.hpp"
#include "bedgram/products.hpp"

namespace bedgram {

struct PcaOptions {
  std::size_t components = 10;

  // Every component has |G u - lambda u| <= tolerance * lambda.
  double tolerance = 1e-6;
};

// With Z = (counts - centers) / scales, and 0 for a missing call, the GRM is Z Z' / divisor.
struct Components {
  Scaling scaling;
  double divisor = 0;
  std::vector<double> eigenvalues;  // of the GRM, from the largest
  std::vector<double> loadings;     // variants by components; each column has length 1
};

struct Pca {
  Components components;
  Indices variants;            // in the fileset
  std::vector<double> scores;  // samples by components; each column has length 1
  double trace = 0;            // of the GRM: the sum of all its eigenvalues
  std::vector<std::string> summary;
  std::vector<std::string> warnings;
};

// Of the mean-imputed GRM, which is never formed. There are fewer components than asked for if its
// rank is lower.
Pca compute_pca(const Selection& selection, GrmOptions grm, const PcaOptions& options,
                const Context& context);

struct Projection {
  std::vector<double> scores;  // samples by components, on the scale of the Pca's
  std::vector<std::string> summary;
  std::vector<std::string> warnings;
};

// `variants` are those of the components. One with no match counts as a missing call.
Projection project(const Selection& selection, const Components& components,
                   std::span<const Variant> variants, const Context& context);

}  // namespace bedgram
