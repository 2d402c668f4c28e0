#pragma once

#include <span>
#include <string>
#include <vector>

#include "bedgram/fileset.hpp"

namespace bedgram {

// Where each of some variants is in another list, found by ID and alleles.
struct Alignment {
  enum class Kind : std::uint8_t {
    same,
    swapped,
    absent,
    other_alleles,
    ambiguous,
    unknown_strand
  };

  struct Match {
    Index place = 0;
    Kind kind = Kind::absent;
    bool on_other_strand = false;

    [[nodiscard]] bool found() const { return kind == Kind::same || kind == Kind::swapped; }
  };

  // An allele that is empty, "0" or "." fits any other. Where an ID repeats, the chromosome and
  // the position decide, if both lists have them, and then the alleles. Where the strands are seen
  // to differ, an A/T or C/G variant has no match.
  Alignment(std::span<const Variant> wanted, std::span<const Variant> offered);

  [[nodiscard]] std::size_t found_count() const;

  // "`source` matches 8 of the 10 variants of `owner` (2 with the alleles swapped); 1 is absent..."
  [[nodiscard]] std::string describe(const std::string& source, const std::string& owner) const;

  // Throws that text if nothing is found.
  void require_some(const std::string& source, const std::string& owner) const;

  // That text and the `consequence`, if a tenth has no match or any match is in doubt.
  [[nodiscard]] std::vector<std::string> warnings(const std::string& source,
                                                  const std::string& owner,
                                                  const std::string& consequence) const;

  std::vector<Match> matches;  // for each wanted variant
};

}  // namespace bedgram
