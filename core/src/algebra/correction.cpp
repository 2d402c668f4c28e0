// Only the part of a genome that the PCA has not seen is shrunk. A training sample has no such
// part, and its child has half. With a_j the share that comes from the training sample j, and u_j
// that one's score, the seen part is s = sum of a_j u_j, and the score is s + (plain - s) /
// shrinkage.
#include "algebra/correction.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <unordered_map>

#include "bedgram/text.hpp"

namespace bedgram {
namespace {

struct Kin {
  Index sample;  // of the training
  double relationship;
  double share = 0;
};

class Corrector {
 public:
  explicit Corrector(const Pca& pca)
      : pca_(pca),
        components_(pca.components.eigenvalues.size()),
        training_count_(pca.scores.size() / components_),
        fingerprints_(pca.fingerprints.of_samples) {
    for (Index at = 0; at < pca.names.size(); ++at) by_name_.emplace(pca.names[at], at);
    // The search takes long in a large cohort, whose leading components hardly shrink.
    if (training_count_ <= 20000 || std::ranges::min(pca.components.shrinkage) < 0.9) {
      screen_.emplace(fingerprints_);
    }
  }

  // Other cohorts may use the same names, so the calls or the plain scores have to agree too.
  [[nodiscard]] std::optional<Index> find_by_name(const Sample& sample,
                                                  const Fingerprints::Calls& calls,
                                                  std::span<const double> plain) const {
    for (const std::string& name :
         {sample.iid, sample.fid + "_" + sample.iid, sample.fid + ":" + sample.iid}) {
      const auto found = by_name_.find(name);
      if (found == by_name_.end()) continue;
      if (!fingerprints_.empty()) {
        const Likeness likeness(calls, fingerprints_[found->second]);
        if (likeness.differs_in_at_most(0.1)) return found->second;
        if (likeness.can_tell_identity()) continue;
      }
      if (has_scores_of(found->second, plain)) return found->second;
    }
    return std::nullopt;
  }

  // A duplicate comes alone, with a share of 1.
  [[nodiscard]] std::vector<Kin> find_kin(const Fingerprints::Calls& calls,
                                          std::span<const double> plain) const {
    constexpr std::size_t kMostKin = 16;
    std::vector<Kin> kin;
    for (const Index at : screen_ ? screen_->candidates(calls) : Indices{}) {
      const Likeness likeness(calls, fingerprints_[at]);
      if (likeness.differs_in_at_most(0.03) && has_scores_of(at, plain)) return {{at, 1, 1}};
      if (likeness.is_close()) kin.push_back({at, likeness.relationship()});
    }
    std::ranges::stable_sort(kin, std::greater{}, &Kin::relationship);
    kin.resize(std::min(kin.size(), kMostKin));
    find_shares(kin);
    return kin;
  }

  void correct(std::span<const Kin> kin, std::span<double> scores) const {
    const bool is_duplicate = kin.size() == 1 && kin[0].share == 1;
    for (std::size_t at = 0; at < components_; ++at) {
      double seen = 0;
      for (const Kin& one : kin) seen += one.share * score_of(one.sample, at);
      scores[at] = is_duplicate ? seen : seen + (scores[at] - seen) / pca_.components.shrinkage[at];
    }
  }

 private:
  [[nodiscard]] double score_of(Index sample, std::size_t component) const {
    return pca_.scores[component * training_count_ + sample];
  }

  [[nodiscard]] bool has_scores_of(Index sample, std::span<const double> plain) const {
    double distance = 0;
    double length = 0;
    for (std::size_t at = 0; at < components_; ++at) {
      distance += std::pow(plain[at] - score_of(sample, at), 2);
      length += std::pow(score_of(sample, at), 2);
    }
    return 16 * distance <= length;
  }

  // The regression of the new genome on its relatives', who may be related to each other. No share
  // is negative, which keeps it stable where they are duplicates.
  void find_shares(std::span<Kin> kin) const {
    std::vector<double> between(kin.size() * kin.size());
    for (std::size_t row = 0; row < kin.size(); ++row) {
      for (std::size_t column = 0; column < row; ++column) {
        between[row * kin.size() + column] = between[column * kin.size() + row] = std::max(
            0.0, Likeness(fingerprints_[kin[row].sample], fingerprints_[kin[column].sample])
                     .relationship());
      }
    }
    for (int round = 0; round < 50; ++round) {
      for (std::size_t row = 0; row < kin.size(); ++row) {
        double rest = kin[row].relationship;
        for (std::size_t column = 0; column < kin.size(); ++column) {
          rest -= between[row * kin.size() + column] * kin[column].share;
        }
        kin[row].share = std::max(0.0, rest);
      }
    }
  }

  const Pca& pca_;
  std::size_t components_;
  std::size_t training_count_;
  std::span<const Fingerprints::Calls> fingerprints_;
  std::unordered_map<std::string_view, Index> by_name_;
  std::optional<KinScreen> screen_;
};

}  // namespace

std::string correct_shrinkage(const Selection& selection, const Pca& pca,
                              std::span<const Marker> markers, std::span<double> scores,
                              Team& team) {
  const Fileset& fileset = selection.fileset();
  const std::vector<Fingerprints::Calls> calls =
      read_fingerprints(fileset, selection.samples(), markers, team);
  const Corrector corrector(pca);
  std::atomic<std::size_t> duplicates = 0;
  std::atomic<std::size_t> relatives = 0;
  team.for_each(calls.size(), [&](std::size_t sample, std::size_t) {
    std::vector<double> own;
    for (std::size_t at = sample; at < scores.size(); at += calls.size()) own.push_back(scores[at]);
    const std::optional<Index> same =
        corrector.find_by_name(fileset.samples()[selection.samples()[sample]], calls[sample], own);
    if (!same && std::isnan(own[0])) return;
    const std::vector<Kin> kin =
        same ? std::vector<Kin>{{*same, 1, 1}} : corrector.find_kin(calls[sample], own);
    if (!kin.empty()) ++(kin.size() == 1 && kin[0].share == 1 ? duplicates : relatives);
    corrector.correct(kin, own);
    for (std::size_t at = 0; at < own.size(); ++at) scores[at * calls.size() + sample] = own[at];
  });

  std::vector<std::string> factors;
  for (const double factor : pca.components.shrinkage)
    factors.push_back(short_number(std::round(factor * 100) / 100));
  return "Projected " + counted(calls.size(), "sample") + ", with " + with_commas(duplicates) +
         " of the PCA's own and " + counted(relatives, "close relative") +
         " of them. Corrected for a shrinkage to " + first_few(factors, 10) + ".";
}

}  // namespace bedgram
