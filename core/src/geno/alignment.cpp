#include "geno/alignment.hpp"

#include <algorithm>
#include <unordered_map>

#include "geno/chromosome.hpp"
#include "util/strings.hpp"

namespace bedgram {
namespace {

using Kind = Alignment::Kind;

bool is_unknown(std::string_view allele) {
  return allele.empty() || allele == "0" || allele == ".";
}

// 1 if both are known and equal, 0 if one is unknown, and far below 0 if they differ.
int agreement(std::string_view one, std::string_view other) {
  if (is_unknown(one) || is_unknown(other)) return 0;
  return one == other || lower_case(one) == lower_case(other) ? 1 : -10;
}

Kind orientation(const Variant& one, const Variant& other) {
  const int same = agreement(one.allele1, other.allele1) + agreement(one.allele2, other.allele2);
  const int swapped = agreement(one.allele1, other.allele2) + agreement(one.allele2, other.allele1);
  if (std::max(same, swapped) < 0) return Kind::other_alleles;
  return same >= swapped ? Kind::same : Kind::swapped;
}

// Of one base. Any other allele gets a text that fits none.
std::string_view complement(std::string_view allele) {
  const std::size_t place =
      allele.size() == 1 ? std::string_view("ACGTacgt").find(allele[0]) : std::string_view::npos;
  return place == std::string_view::npos ? "?" : std::string_view("TGCA").substr(place % 4, 1);
}

// A stray variant on the other strand says little about the rest.
void settle_strands(std::span<const Variant> wanted, std::span<const Variant> offered,
                    std::vector<Alignment::Match>& matches) {
  constexpr std::size_t kVariantsForAStray = 1000;
  std::size_t turned = 0;
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    if (matches[at].kind != Kind::other_alleles) continue;
    const Variant& other = offered[matches[at].place];
    const Variant complemented{.allele1 = complement(other.allele1),
                               .allele2 = complement(other.allele2)};
    matches[at].kind = orientation(wanted[at], complemented);
    matches[at].on_other_strand = matches[at].found();
    turned += matches[at].found() ? 1 : 0;
  }
  const auto found =
      static_cast<std::size_t>(std::ranges::count_if(matches, &Alignment::Match::found));
  if (turned * kVariantsForAStray <= found) return;
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    if (matches[at].found() && agreement(complement(wanted[at].allele1), wanted[at].allele2) > 0) {
      matches[at].kind = Kind::unknown_strand;
    }
  }
}

// Lists that were made from the same file need no search, and may repeat IDs freely.
bool are_in_step(std::span<const Variant> wanted, std::span<const Variant> offered) {
  return std::ranges::equal(wanted, offered, [](const Variant& one, const Variant& other) {
    return one.id == other.id && (other.position.empty() || one.position == other.position);
  });
}

class Finder {
 public:
  Finder(std::span<const Variant> wanted, std::span<const Variant> offered)
      : offered_(offered), has_positions_(!offered.empty() && !offered.front().position.empty()) {
    by_id_.reserve(wanted.size());
    for (const Variant& variant : wanted) ++by_id_[variant.id].wanted;
    for (Index at = 0; at < offered.size(); ++at) {
      const auto found = by_id_.find(offered[at].id);
      if (found == by_id_.end()) continue;
      ++found->second.offered;
      found->second.place = at;
    }
    for (Index at = 0; at < offered.size(); ++at) {
      if (repeats(offered[at])) by_key_[key_of(offered[at])].places.push_back(at);
    }
    for (const Variant& variant : wanted) {
      if (repeats(variant)) by_key_[key_of(variant)].rivals.push_back(&variant);
    }
  }

  [[nodiscard]] Alignment::Match find(const Variant& variant) const {
    const Uses& uses = by_id_.at(variant.id);
    if (uses.offered == 0) return {};
    if (!repeats(variant)) return {uses.place, orientation(variant, offered_[uses.place])};

    constexpr std::size_t kMostCandidates = 16;
    const Candidates& candidates = by_key_.at(key_of(variant));
    if (std::max(candidates.places.size(), candidates.rivals.size()) > kMostCandidates) {
      return {0, Kind::ambiguous};
    }
    if (candidates.places.empty()) return {};
    Alignment::Match match{candidates.places.front(), Kind::other_alleles};
    for (const Index place : candidates.places) {
      const auto fits = [&](const Variant* one) {
        return orientation(*one, offered_[place]) != Kind::other_alleles;
      };
      if (!fits(&variant)) continue;
      const bool is_contested =
          !has_positions_ && std::ranges::count_if(candidates.rivals, fits) > 1;
      if (match.found() || is_contested) return {0, Kind::ambiguous};
      match = {place, orientation(variant, offered_[place])};
    }
    return match;
  }

 private:
  struct Uses {
    Index wanted = 0;
    Index offered = 0;
    Index place = 0;
  };

  struct Candidates {
    Indices places;
    std::vector<const Variant*> rivals;
  };

  [[nodiscard]] bool repeats(const Variant& variant) const {
    const auto found = by_id_.find(variant.id);
    return found != by_id_.end() &&
           (found->second.wanted > 1 || found->second.offered > 1 || variant.id == ".");
  }

  [[nodiscard]] std::string key_of(const Variant& variant) const {
    std::string key(variant.id);
    if (!has_positions_) return key;
    return key.append("\t")
        .append(Chromosome(variant.chromosome).key)
        .append("\t")
        .append(variant.position);
  }

  std::span<const Variant> offered_;
  bool has_positions_;
  std::unordered_map<std::string_view, Uses> by_id_;
  std::unordered_map<std::string, Candidates> by_key_;  // where an ID repeats
};

}  // namespace

Alignment::Alignment(std::span<const Variant> wanted, std::span<const Variant> offered) {
  matches.reserve(wanted.size());
  if (are_in_step(wanted, offered)) {
    for (Index at = 0; at < wanted.size(); ++at) {
      matches.push_back({at, orientation(wanted[at], offered[at])});
    }
  } else {
    const Finder finder(wanted, offered);
    for (const Variant& variant : wanted) matches.push_back(finder.find(variant));
  }
  settle_strands(wanted, offered, matches);
}

std::size_t Alignment::found_count() const {
  return static_cast<std::size_t>(std::ranges::count_if(matches, &Match::found));
}

std::string Alignment::describe(const std::string& source, const std::string& owner) const {
  std::string text = source + " matches " + with_commas(found_count()) + " of the " +
                     counted(matches.size(), "variant") + " of " + owner;
  if (const auto turned = std::ranges::count_if(matches, &Match::on_other_strand); turned > 0) {
    text += ", " + with_commas(static_cast<std::size_t>(turned)) + " of them on the other strand";
  }
  for (const auto& [kind, words] :
       {std::pair(Kind::swapped, " of them with the alleles swapped"),
        {Kind::absent, " absent"},
        {Kind::other_alleles, " with other alleles"},
        {Kind::unknown_strand, " of A/T or C/G, whose strand cannot be told"},
        {Kind::ambiguous, " with an ID that repeats"}}) {
    const auto count = static_cast<std::size_t>(std::ranges::count(matches, kind, &Match::kind));
    if (count > 0) text += (kind == Kind::swapped ? ", " : "; ") + with_commas(count) + words;
  }
  return text + ".";
}

std::vector<std::string> Alignment::warnings(const std::string& source, const std::string& owner,
                                             const std::string& consequence) const {
  const auto is_in_doubt = [](Match one) {
    return one.kind == Kind::ambiguous || one.kind == Kind::unknown_strand;
  };
  if (10 * found_count() >= 9 * matches.size() && std::ranges::none_of(matches, is_in_doubt))
    return {};
  return {describe(source, owner) + " " + consequence};
}

void Alignment::require_some(const std::string& source, const std::string& owner) const {
  if (found_count() > 0) return;
  throw Error(Fault::input, describe(source, owner) + " Variants are matched by ID and alleles.");
}

}  // namespace bedgram
