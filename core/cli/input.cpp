#include "bedgram/error.hpp"
#include "commands.hpp"

namespace bedgram::cli {

std::vector<std::string> Input::paths() const {
  std::vector<std::string> all = filesets;
  all.insert(all.end(), bfiles.begin(), bfiles.end());
  if (mbfile) {
    const std::vector<std::string> listed = read_fileset_list(*mbfile);
    all.insert(all.end(), listed.begin(), listed.end());
  }
  if (all.empty()) {
    throw Error(Fault::usage, "Name a .bed file, or give --bfile PREFIX or --mbfile LIST.");
  }
  return all;
}

Selection Input::select(const Fileset& fileset) const {
  Selection selection(fileset);
  select_samples(selection);
  select_variants(selection);
  return selection;
}

void Input::select_samples(Selection& selection) const {
  if (keep) selection.keep(*keep);
  if (remove) selection.remove(*remove);
}

void Input::select_variants(Selection& selection) const {
  if (extract) selection.extract(*extract);
  if (exclude) selection.exclude(*exclude);
  if (!chromosomes.empty()) selection.only_chromosomes(chromosomes);
  if (!not_chromosomes.empty()) selection.drop_chromosomes(not_chromosomes);
}

}  // namespace bedgram::cli
