#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bedgram/pca.hpp"
#include "util/team.hpp"

namespace bedgram {

// Common ones, from all over the genome. So are those of each quarter of the list.
Indices choose_markers(std::span<const Counts> variants);

struct Marker {
  std::optional<Index> variant;  // in the source; none if it lacks the marker
  bool allele1_is_minor;
};

std::vector<Fingerprints::Calls> read_fingerprints(const Source& source,
                                                   std::span<const Index> samples,
                                                   std::span<const Marker> markers, Team& team);

// Of two samples, at the markers that both have called.
struct Likeness {
  Likeness(const Fingerprints::Calls& one, const Fingerprints::Calls& other);

  [[nodiscard]] bool can_tell_identity() const { return telling >= 20; }

  [[nodiscard]] bool differs_in_at_most(double share) const {
    return can_tell_identity() && differing <= share * telling;
  }

  // The share of the genome that they have in common: twice KING's kinship.
  [[nodiscard]] double relationship() const;

  // Of the second degree or closer, beyond doubt.
  [[nodiscard]] bool is_close() const;

  int telling = 0;  // those at which either has a minor allele
  int differing = 0;
  int heterozygous = 0;  // calls, of the two together
  int both_heterozygous = 0;
  int opposite_homozygotes = 0;
};

// Finds the few training samples that a new one may be, or be close to.
class KinScreen {
 public:
  explicit KinScreen(std::span<const Fingerprints::Calls> training);

  [[nodiscard]] Indices candidates(const Fingerprints::Calls& calls) const;

  // The first quarter of a fingerprint, with a bit for each marker.
  struct Sketch {
    static constexpr std::size_t kWords = 8;

    explicit Sketch(const Fingerprints::Calls& calls);

    std::array<std::uint64_t, kWords> heterozygous;
    std::array<std::uint64_t, kWords> homozygous;
    std::array<std::uint64_t, kWords> major;
    int heterozygous_count = 0;
  };

 private:
  std::vector<Sketch> training_;
};

}  // namespace bedgram
