#include "bedgram/related.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <tuple>

#include "bedgram/stats.hpp"
#include "bedgram/text.hpp"
#include "model/conventions.hpp"
#include "model/direct.hpp"

namespace bedgram {
namespace {

enum PairCount : std::size_t { kBothHeterozygous = kMain, kOpposite = 2, kOneHeterozygous = 3 };

constexpr Counting kPairCounts{.sum_count = 4, .count = [](int row, int column) {
                                 const int distance = std::abs(row - column);
                                 return Tally{row == 1 && column == 1 ? 1.0 : 0, 1,
                                              distance == 2 ? 1.0 : 0, distance == 1 ? 1.0 : 0};
                               }};

// Duplicates differ in at most this share of the calls that two random samples differ in.
constexpr double kMostDifferenceOfDuplicates = 0.1;

std::vector<RelatedPair> count_genotypes(const GrmJob& job,
                                         std::span<const PairSink::Entry> entries) {
  constexpr std::size_t kAtOnce = 32768;
  const Range all{0, entries.size()};
  std::vector<RelatedPair> related;
  related.reserve(all.size());
  for (std::size_t number = 0; number < all.piece_count(kAtOnce); ++number) {
    const auto piece = entries.subspan(number * kAtOnce, all.piece(number, kAtOnce).size());
    std::vector<Pair> pairs;
    for (const PairSink::Entry& entry : piece) pairs.push_back({entry.row, entry.column});
    const std::vector<Tally> tallies =
        count_pairs(job.genotypes(), kPairCounts, pairs, job.parallel_for());
    for (std::size_t at = 0; at < pairs.size(); ++at) {
      const auto count = [&](std::size_t sum) {
        return static_cast<std::uint32_t>(tallies[at][sum]);
      };
      related.push_back({pairs[at].row, pairs[at].column, count(kShared), count(kBothHeterozygous),
                         count(kOpposite), piece[at].value, count(kOneHeterozygous)});
    }
  }
  return related;
}

struct PairsFound {
  std::vector<RelatedPair> pairs;  // with the method's entry as their kinship
  Indices variants;                // that were used
  GrmReport report;
};

PairsFound find_pairs(const Selection& selection, const GrmOptions& options,
                      const Context& context) {
  // The pairs are in the end held in four forms.
  GrmJob job(selection, options, context, {.sink_share = 1.0 / 3});
  PairSink sink(options.cutoff.value_or(0),
                job.sink_bytes() / 6 + selection.samples().size() * sizeof(PairSink::Entry));
  job.run(sink, {0, selection.samples().size()});
  std::erase_if(sink.entries, [](const PairSink::Entry& one) { return one.row == one.column; });
  const std::span<const Index> variants = job.genotypes().variants;
  PairsFound found{
      count_genotypes(job, sink.entries), {variants.begin(), variants.end()}, job.report()};
  std::erase_if(found.pairs, [](const RelatedPair& pair) { return pair.shared == 0; });
  return found;
}

// Shares of the calls, in the cohort as a whole.
struct Diversity {
  Diversity(const View& view, const Context& context) {
    constexpr std::size_t kMostVariants = 20000;
    Indices spread;
    for (std::size_t at = 0; at < view.variants.size();
         at += ceil_div(view.variants.size(), kMostVariants)) {
      spread.push_back(view.variants[at]);
    }
    double variants = 0;
    for (const Counts& counts : count_by_variant({view.source, view.samples, spread}, context)) {
      const auto called = static_cast<double>(counts.called());
      if (called < 2) continue;
      const double two = counts.two_copies;
      const double one = counts.one_copy;
      differing += 2 * (two * one + (two + one) * counts.no_copy) / (called * (called - 1));
      heterozygous += 2 * counts.maf() * (1 - counts.maf());
      ++variants;
    }
    differing /= std::max(variants, 1.0);
    heterozygous /= std::max(variants, 1.0);
  }

  double differing = 0;     // between two random samples
  double heterozygous = 0;  // under random mating
};

// 0 for identical calls, and 1 for two random samples.
double relative_difference(const RelatedPair& pair, const Diversity& diversity) {
  return share(std::size_t{pair.one_heterozygous} + pair.opposite_homozygotes, pair.shared) /
         diversity.differing;
}

// KING divides by the heterozygous calls, which in inbred lines are few, and mostly errors.
std::vector<RelatedPair> find_inbred_duplicates(const Selection& used,
                                                std::span<const Counts> calls,
                                                const Diversity& diversity, const GrmOptions& king,
                                                const Context& context) {
  Indices inbred = all_indices(calls.size());
  std::erase_if(
      inbred, [&](Index at) { return !(2 * calls[at].heterozygosity() < diversity.heterozygous); });
  if (inbred.size() < 2) return {};
  Indices in_fileset;
  for (const Index at : inbred) in_fileset.push_back(used.samples()[at]);
  Selection lines = used;
  lines.pick_samples(in_fileset);

  // No pair has a lower IBS than its share of identical calls.
  const GrmOptions ibs{.method = "ibs",
                       .like = king.like,
                       .autosomes = king.autosomes,
                       .min_maf = 0,
                       .max_missing_rate = 1,
                       .cutoff = 1 - kMostDifferenceOfDuplicates * diversity.differing - 1e-9};
  std::vector<RelatedPair> pairs = find_pairs(lines, ibs, context).pairs;
  for (RelatedPair& pair : pairs) {
    pair.later = inbred[pair.later];
    pair.earlier = inbred[pair.earlier];
    pair.kinship = (1 - relative_difference(pair, diversity)) / 2;
  }
  std::erase_if(pairs, [&](const RelatedPair& pair) {
    return relative_difference(pair, diversity) > kMostDifferenceOfDuplicates ||
           pair.kinship < king.cutoff;
  });
  return pairs;
}

// Returns how many of the duplicates KING did not take for such.
std::size_t add_duplicates(std::span<const RelatedPair> duplicates,
                           std::vector<RelatedPair>& pairs) {
  const auto samples_of = [](const RelatedPair& pair) {
    return std::tuple(pair.later, pair.earlier);
  };
  const std::size_t known_count = pairs.size();
  std::size_t added = 0;
  for (const RelatedPair& duplicate : duplicates) {
    const std::span<RelatedPair> known = std::ranges::equal_range(
        std::span(pairs).first(known_count), samples_of(duplicate), {}, samples_of);
    if (!known.empty() && known[0].degree() == 0) continue;
    (known.empty() ? pairs.emplace_back() : known[0]) = duplicate;
    ++added;
  }
  if (added > 0) std::ranges::sort(pairs, {}, samples_of);
  return added;
}

// Between unrelated samples with H heterozygous calls each, kinship has a standard error of about
// 0.5 / sqrt(H). A pair that shares few calls has to stand five of them above 0.
bool can_be_judged(const RelatedPair& pair, std::size_t variants, const Diversity& diversity) {
  if (pair.shared >= std::clamp<std::size_t>(variants / 2, 100, 10000)) return true;
  const double telling = relative_difference(pair, diversity) <= kMostDifferenceOfDuplicates
                             ? diversity.differing * pair.shared
                             : pair.both_heterozygous + pair.one_heterozygous / 2.0;
  return pair.kinship * std::sqrt(telling) >= 5 * 0.5;
}

}  // namespace

std::optional<int> RelatedPair::degree() const {
  const auto* const found =
      std::ranges::find_if(kDegreeCutoffs, [&](double one) { return kinship >= one; });
  return found == kDegreeCutoffs.end()
             ? std::nullopt
             : std::optional(static_cast<int>(found - kDegreeCutoffs.begin()));
}

Relatives find_relatives(const Selection& selection, GrmOptions options, const Context& context) {
  options.method = "king";
  options.cutoff = options.cutoff.value_or(kDegreeCutoffs.back());
  PairsFound found = find_pairs(selection, options, context);
  Relatives relatives{std::move(found.pairs), {}, std::move(found.report)};
  Selection used = selection;
  used.pick_variants(found.variants);
  const std::vector<Counts> calls = count_by_sample(used.view(), context);

  if (!Rules(options).lists_pairs_by_king_alone) {
    const Diversity diversity(used.view(), context);
    Context rest = context;
    rest.held_bytes += relatives.pairs.size() * sizeof(RelatedPair);
    rest.on_warning = nullptr;
    const std::size_t added = add_duplicates(
        find_inbred_duplicates(used, calls, diversity, options, rest), relatives.pairs);
    if (added > 0) {
      relatives.report.summary.push_back(
          "The share of identical calls shows " + counted(added, "pair") +
          " of inbred samples to be duplicates, which KING does not.");
    }
    const std::size_t unjudged = std::erase_if(relatives.pairs, [&](const RelatedPair& pair) {
      return !can_be_judged(pair, found.variants.size(), diversity);
    });
    if (unjudged > 0) {
      relatives.report.warnings.push_back("Left out " + counted(unjudged, "pair") +
                                          " with too few shared calls to judge.");
    }
  }

  std::vector<std::size_t> called;
  called.reserve(calls.size());
  for (const Counts& own : calls) called.push_back(own.called());
  relatives.unrelated = find_unrelated(called, relatives.pairs);
  const auto kept = static_cast<std::size_t>(std::ranges::count(relatives.unrelated, true));
  relatives.report.summary.push_back("Found " + counted(relatives.pairs.size(), "related pair") +
                                     ", and an unrelated set of " + counted(kept, "sample") + ".");
  return relatives;
}

}  // namespace bedgram
