#include "batch/loco_files.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "batch/manifest.hpp"
#include "formats/ids.hpp"
#include "util/strings.hpp"

namespace bedgram {
namespace {

constexpr std::string_view kLocoInfix = ".loco_";

// "2", or "NC_000002.12"; but not "2.pruned", which is a user's own prefix.
bool may_be_a_chromosome(std::string_view name) {
  const std::size_t dot = name.find('.');
  return dot == std::string_view::npos || parse_number<unsigned>(name.substr(dot + 1));
}

}  // namespace

std::vector<std::string> matrix_infixes(std::vector<std::string> chromosomes, bool loco) {
  std::set<std::string> seen;
  for (std::string& name : chromosomes) {
    const auto is_unsafe = [](char letter) {
      return letter == '/' || static_cast<unsigned char>(letter) <= ' ';
    };
    std::ranges::replace_if(name, is_unsafe, '_');
    if (!seen.insert(name).second) {
      throw Error(Fault::usage,
                  "Two chromosomes would both get the file name " + in_quotes(name) + ".");
    }
    if (loco) name.insert(0, kLocoInfix);
  }
  return chromosomes;
}

void retire_other_loco_files(const std::string& prefix, const Format& format,
                             std::span<const std::string> suffixes, OutputSet& outputs) {
  if (!suffixes.front().starts_with(kLocoInfix)) return;
  const std::string start =
      std::filesystem::path(prefix + std::string(kLocoInfix)).filename().string();
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator(folder_of(prefix + ".log"), ignored)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with(start)) continue;
    std::string_view rest = std::string_view(name).substr(start.size());
    if (rest.ends_with(Manifest::kBodySuffix)) rest = rest.substr(0, rest.rfind('.'));
    for (const std::string_view suffix : {format.suffix, format.counts_suffix, format.ids_suffix}) {
      if (suffix.empty() || !rest.ends_with(suffix)) continue;
      const std::string_view chromosome = rest.substr(0, rest.size() - suffix.size());
      const std::string infix = std::string(kLocoInfix).append(chromosome);
      const bool is_written = std::ranges::count(suffixes, infix + std::string(format.suffix)) > 0;
      const bool is_shared =
          suffix == format.ids_suffix && format_sharing_ids(prefix + infix, format) != nullptr;
      if (may_be_a_chromosome(chromosome) && !is_written && !is_shared) {
        outputs.retire(prefix + std::string(kLocoInfix) + name.substr(start.size()));
      }
    }
  }
}

}  // namespace bedgram
