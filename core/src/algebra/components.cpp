#include "algebra/components.hpp"

#include <cmath>

#include "bedgram/text.hpp"

namespace bedgram {

void divide_by_singular_values(const Components& components, std::vector<double>& columns) {
  const std::size_t height = columns.size() / components.eigenvalues.size();
  for (std::size_t at = 0; at < columns.size(); ++at) {
    columns[at] /= std::sqrt(components.divisor * components.eigenvalues[at / height]);
  }
}

void warn_of_gaps(const Selection& selection, const View& view, const Context& context,
                  std::vector<std::string>& warnings) {
  const std::vector<Counts> counts = count_by_sample(view, context);
  std::vector<std::string> names = selection.names();
  std::vector<std::string> gappy;
  for (std::size_t at = 0; at < counts.size(); ++at) {
    if (counts[at].missing_rate() > 0.1) gappy.push_back(std::move(names[at]));
  }
  if (gappy.empty()) return;
  warnings.push_back("More than 10% of the calls are missing in " +
                     counted(gappy.size(), "sample") +
                     ", whose scores shrink toward 0: " + first_few(gappy) + ".");
}

}  // namespace bedgram
