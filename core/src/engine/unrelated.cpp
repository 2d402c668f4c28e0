#include <algorithm>
#include <set>
#include <utility>

#include "bedgram/related.hpp"

namespace bedgram {
namespace {

using Graph = std::vector<Indices>;

// Keeping a sample with at most one relative left is always best. When there is none, it either
// drops the one with the most relatives, or keeps the one with the fewest.
class GreedySearch {
 public:
  GreedySearch(const Graph& graph, bool drops_first) : graph_(graph), kept_(graph.size()) {
    for (Index sample = 0; sample < graph.size(); ++sample) {
      relatives_left_.push_back(graph[sample].size());
      open_.emplace(graph[sample].size(), sample);
    }
    while (!open_.empty()) {
      const auto [fewest, sample] = *open_.begin();
      if (fewest > 1 && drops_first) {
        close(open_.rbegin()->second);
        continue;
      }
      kept_[sample] = true;
      close(sample);
      for (const Index relative : graph[sample]) close(relative);
    }
    // One that was dropped early may have lost all its relatives since.
    for (Index sample = 0; sample < graph.size(); ++sample) {
      kept_[sample] = std::ranges::none_of(graph[sample], [&](Index one) { return kept_[one]; });
    }
  }

  [[nodiscard]] const std::vector<bool>& kept() const { return kept_; }

 private:
  void close(Index sample) {
    if (open_.erase({relatives_left_[sample], sample}) == 0) return;
    for (const Index relative : graph_[sample]) {
      if (open_.erase({relatives_left_[relative], relative}) > 0) {
        open_.emplace(--relatives_left_[relative], relative);
      }
    }
  }

  const Graph& graph_;
  std::vector<std::size_t> relatives_left_;
  std::set<std::pair<std::size_t, Index>> open_;
  std::vector<bool> kept_;
};

// A sample takes the place of its only kept relative, if that has fewer calls.
void prefer_better_called(const Graph& graph, std::span<const std::size_t> calls,
                          std::vector<bool>& kept) {
  Indices best_first = all_indices(graph.size());
  std::ranges::stable_sort(best_first, std::greater{}, [&](Index sample) { return calls[sample]; });
  const auto is_kept = [&](Index sample) -> bool { return kept[sample]; };
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (const Index sample : best_first) {
      if (kept[sample] || std::ranges::count_if(graph[sample], is_kept) > 1) continue;
      const auto rival = std::ranges::find_if(graph[sample], is_kept);
      if (rival != graph[sample].end()) {
        if (calls[*rival] >= calls[sample]) continue;
        kept[*rival] = false;
      }
      kept[sample] = has_changed = true;
    }
  }
}

}  // namespace

// Each family takes the better of the two searches.
std::vector<bool> find_unrelated(std::span<const std::size_t> calls,
                                 std::span<const RelatedPair> pairs) {
  const std::size_t sample_count = calls.size();
  Graph graph(sample_count);
  for (const RelatedPair& pair : pairs) {
    graph[pair.later].push_back(pair.earlier);
    graph[pair.earlier].push_back(pair.later);
  }
  std::vector<bool> kept = GreedySearch(graph, true).kept();
  const std::vector<bool> other = GreedySearch(graph, false).kept();

  std::vector<bool> seen(sample_count);
  for (Index first = 0; first < sample_count; ++first) {
    if (seen[first]) continue;
    seen[first] = true;
    Indices family{first};
    for (std::size_t at = 0; at < family.size(); ++at) {
      for (const Index relative : graph[family[at]]) {
        if (!seen[relative]) family.push_back(relative);
        seen[relative] = true;
      }
    }
    const auto size_in = [&](const std::vector<bool>& set) {
      return std::ranges::count_if(family, [&](Index sample) { return set[sample]; });
    };
    if (size_in(other) <= size_in(kept)) continue;
    for (const Index sample : family) kept[sample] = other[sample];
  }
  prefer_better_called(graph, calls, kept);
  return kept;
}

}  // namespace bedgram
