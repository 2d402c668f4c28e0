#pragma once

#include <span>
#include <string>
#include <vector>

#include "bedgram/fileset.hpp"

// Numbers that a user brings for the variants of a fileset.
namespace bedgram {

struct PerVariant {
  std::vector<double> values;  // for each variant of the fileset, and NaN where there is none
  std::vector<std::string> notes;
  std::vector<std::string> warnings;  // for when a variant with none is left out

  [[nodiscard]] bool given() const { return !values.empty(); }
};

// Frequencies of allele 1 of the `listed` variants, which are matched by ID and alleles. Their
// allele 2, chromosome and position may be empty. `source` names them in messages.
PerVariant align_frequencies(const Fileset& fileset, std::span<const Variant> listed,
                             std::span<const double> frequencies, const std::string& source);

// From plink2's .afreq, plink's .frq, or GCTA's "ID allele frequency".
PerVariant read_frequencies(const Fileset& fileset, const std::string& path);

// Weights of variants that are named by ID alone.
PerVariant align_weights(const Fileset& fileset, std::span<const Variant> listed,
                         std::span<const double> weights, const std::string& source);

// From lines of an ID and a weight.
PerVariant read_weights(const Fileset& fileset, const std::string& path);

}  // namespace bedgram
