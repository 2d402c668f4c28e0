#include "model/fates.hpp"

#include "bedgram/text.hpp"

namespace bedgram {

std::string describe(Fate fate, const Rules& rules, const GrmOptions& options) {
  switch (fate) {
    case Fate::negative_position:
      return "with a negative position";
    case Fate::no_weight:
      return "with no weight, or a weight of 0";
    case Fate::in_earlier_fileset:
      return "that an earlier fileset has too";
    case Fate::unknown_strand:
      return "of A/T or C/G, as the given frequencies may be of the other strand";
    case Fate::no_frequency:
      return "with no given frequency";
    case Fate::often_missing:
      return "with a missing rate above " + short_number(rules.max_missing_rate);
    case Fate::rare:
      return "with MAF below " + short_number(rules.min_maf);
    case Fate::common:
      return "with MAF above " + short_number(options.max_maf);
    case Fate::uncalled:
      return "with no calls";
    case Fate::constant:
      return "with only one allele";
    case Fate::all_heterozygous:
      return "with only heterozygous calls";
    case Fate::constant_in_founders:
      return "with only one allele where the frequency comes from, but two in the other samples";
    case Fate::used:
      break;
  }
  return "";
}

}  // namespace bedgram
