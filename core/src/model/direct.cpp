#include "model/direct.hpp"

#include <algorithm>
#include <bit>
#include <mutex>

#include "util/sums.hpp"

namespace bedgram {
namespace {

using Codes = PairCodes::Codes;

struct DirectValues {
  CodeValues plain;
  CodeValues weighted;
  double mass;
};

template <bool HasMasses>
Tally weigh(const Codes& row, const Codes& column, std::span<const DirectValues> values) {
  Tally tally{};
  for (std::size_t word = 0; word < row.size(); ++word) {
    std::uint64_t shared =
        kLowBitOfEachCode & ~(bits_of(kMissing, row[word]) | bits_of(kMissing, column[word]));
    tally[kShared] += std::popcount(shared);
    double sum = 0;
    for (; shared != 0; shared &= shared - 1) {
      const auto bit = static_cast<std::size_t>(std::countr_zero(shared));
      const DirectValues& own = values[word * kCodesPerWord + bit / 2];
      sum += own.weighted[row[word] >> bit & 3] * own.plain[column[word] >> bit & 3];
      if (HasMasses) tally[kMass] += own.mass;
    }
    tally[kMain] += sum;
  }
  if (!HasMasses) tally[kMass] = tally[kShared];
  return tally;
}

Tally count(const Codes& row, const Codes& column, const PairTable<Tally>& table) {
  Tally tally{};
  for (const unsigned one : {kTwoCopies, kOneCopy, kNoCopy}) {
    for (const unsigned other : {kTwoCopies, kOneCopy, kNoCopy}) {
      int both = 0;
      for (std::size_t word = 0; word < row.size(); ++word) {
        both += std::popcount(bits_of(one, row[word]) & bits_of(other, column[word]));
      }
      for (std::size_t sum = 0; sum < tally.size(); ++sum)
        tally[sum] += both * table[one][other][sum];
    }
  }
  return tally;
}

// `prepare` gets each batch, and `of_pair` then each pair's codes there.
template <typename Prepare, typename OfPair>
std::vector<Tally> tally_batches(const View& view, std::span<const Pair> pairs, Range variants,
                                 const Prepare& prepare, const OfPair& of_pair) {
  std::vector<Tally> tallies(pairs.size());
  if (pairs.empty()) return tallies;
  PairCodes codes(view, pairs);
  for (std::size_t number = 0; number < variants.piece_count(PairCodes::kBatch); ++number) {
    const Range batch = variants.piece(number, PairCodes::kBatch);
    codes.read(batch);
    prepare(batch);
    for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
      tallies[pair] += of_pair(codes.row(pair), codes.column(pair));
    }
  }
  return tallies;
}

std::vector<Tally> count_batches(const View& view, const Counting& counting,
                                 std::span<const Pair> pairs, Range variants) {
  const PairTable<Tally> table = counts_by_code(counting);
  return tally_batches(
      view, pairs, variants, [](Range) {},
      [&](const Codes& row, const Codes& column) { return count(row, column, table); });
}

}  // namespace

// Counts are whole numbers, so the order in which the pieces end changes no bit.
std::vector<Tally> count_pairs(const View& view, const Counting& counting,
                               std::span<const Pair> pairs, const ParallelFor& parallel_for) {
  constexpr std::size_t kPairs = 8192;
  constexpr std::size_t kVariants = 8 * PairCodes::kBatch;
  const Range all{0, pairs.size()};
  const Range variants{0, view.variants.size()};
  const std::size_t across = variants.piece_count(kVariants);
  std::vector<Tally> tallies(pairs.size());
  std::mutex mutex;
  parallel_for(all.piece_count(kPairs) * across, [&](std::size_t item) {
    const Range own = all.piece(item / across, kPairs);
    const std::vector<Tally> piece =
        count_batches(view, counting, pairs.subspan(own.begin, own.size()),
                      variants.piece(item % across, kVariants));
    const std::lock_guard lock(mutex);
    for (std::size_t at = 0; at < piece.size(); ++at) tallies[own.begin + at] += piece[at];
  });
  return tallies;
}

std::vector<Tally> direct_tallies(const Model& model, std::span<const Pair> pairs, Range variants) {
  if (const Counting* counting = model.estimator->counting) {
    return count_batches(model.view(), *counting, pairs, variants);
  }
  std::vector<DirectValues> values(PairCodes::kBatch);
  const auto prepare = [&](Range batch) {
    for (std::size_t at = 0; at < batch.size(); ++at) {
      const VariantModel& variant = model.variants[batch.begin + at];
      values[at] = {model.values_of(variant), model.values_of(variant), variant.mass};
      for (double& value : values[at].weighted) value *= variant.weight;
    }
  };
  return tally_batches(model.view(), pairs, variants, prepare,
                       [&](const Codes& row, const Codes& column) {
                         return model.has_masses ? weigh<true>(row, column, values)
                                                 : weigh<false>(row, column, values);
                       });
}

std::vector<Tally> direct_tallies(const Model& model, std::span<const Pair> pairs, Range variants,
                                  Team& team) {
  const std::size_t length =
      round_up(std::max(2 * PairCodes::kBatch, variants.size() / 256), PairCodes::kBatch);
  std::vector<std::vector<Tally>> pieces(variants.piece_count(length));
  team.for_each(pieces.size(), [&](std::size_t piece, std::size_t) {
    pieces[piece] = direct_tallies(model, pairs, variants.piece(piece, length));
  });
  std::vector<Tally> tallies(pairs.size());
  for (const std::vector<Tally>& piece : pieces) {
    for (std::size_t pair = 0; pair < pairs.size(); ++pair) tallies[pair] += piece[pair];
  }
  return tallies;
}

}  // namespace bedgram
