#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>

#include "bedgram/devices.hpp"
#include "bedgram/error.hpp"
#include "bedgram/stats.hpp"
#include "bedgram/text.hpp"
#include "commands.hpp"

namespace bedgram::cli {
namespace {

void print(const std::string& label, const std::string& value) {
  std::cout << std::left << std::setw(15) << label << value << "\n";
}

std::string percent(double share) { return short_number(std::round(share * 1e4) / 100) + "%"; }

std::string describe_chromosomes(const Selection& selection) {
  const Fileset& fileset = selection.fileset();
  std::vector<std::size_t> sizes(fileset.chromosomes().size());
  for (const Index variant : selection.variants()) ++sizes[fileset.chromosome_of()[variant]];
  std::vector<std::string> items;
  for (std::size_t at = 0; at < sizes.size(); ++at) {
    if (sizes[at] == 0) continue;
    items.push_back(fileset.chromosomes()[at] + " (" + with_commas(sizes[at]) + ")");
  }
  return first_few(items, 40);
}

std::string describe_frequencies(const std::vector<Counts>& variants) {
  const auto count_between = [&](double lowest, double below) {
    return with_commas(
        static_cast<std::size_t>(std::ranges::count_if(variants, [&](const Counts& counts) {
          return counts.maf() > 0 && counts.maf() >= lowest && counts.maf() < below;
        })));
  };
  const auto constant =
      std::ranges::count_if(variants, [](const Counts& counts) { return !(counts.maf() > 0); });
  return with_commas(static_cast<std::size_t>(constant)) + " monomorphic or uncalled; " +
         count_between(0, 0.01) + " below 0.01; " + count_between(0.01, 0.05) + " below 0.05; " +
         count_between(0.05, 1) + " above";
}

std::string describe_missing_calls(const std::vector<Counts>& variants,
                                   const std::vector<Counts>& samples) {
  double rate = 0;
  for (const Counts& sample : samples) rate += sample.missing_rate();
  if (rate == 0) return "none";
  const auto worst = [](const std::vector<Counts>& all) {
    return percent(std::ranges::max(all, {}, &Counts::missing).missing_rate());
  };
  return percent(rate / static_cast<double>(samples.size())) + "; at most " + worst(samples) +
         " of a sample and " + worst(variants) + " of a variant";
}

void print_devices() {
  for (const DeviceInfo& device : list_devices()) {
    const std::string memory = ", " + byte_size(static_cast<double>(device.memory)) + " free";
    print(device.device, device.name + (device.usable ? memory + ", " : ". ") + device.detail);
  }
}

}  // namespace

void InfoCommand::run() const {
  if (devices) print_devices();
  if (devices && !input.given()) return;

  const Fileset fileset(input.paths(), input.access());
  const Selection selection = input.select(fileset);
  const std::vector<Sample> samples = selection.sample_records();
  const std::vector<Counts> variants = count_by_variant(selection.view(), context);
  const std::vector<Counts> by_sample = count_by_sample(selection.view(), context);
  const auto founders = std::ranges::count(samples, true, &Sample::founder);
  const auto side = static_cast<double>(samples.size());

  print("Fileset", fileset.name());
  print("Samples", with_commas(samples.size()) + " (" +
                       counted(static_cast<std::size_t>(founders), "founder") + ")");
  print("Variants", with_commas(variants.size()));
  print("Chromosomes", describe_chromosomes(selection));
  print("MAF", describe_frequencies(variants));
  print("Missing calls", describe_missing_calls(variants, by_sample));
  print("Size of a GRM", byte_size(side * (side + 1) * sizeof(float)) + " on disk; " +
                             byte_size(side * side * sizeof(double)) + " in R");
  for (const std::string& note : selection.notes()) std::cout << note << "\n";

  std::vector<std::string> warnings = selection.warnings();
  try {
    require_unique_ids(samples, fileset.fam_path());
  } catch (const Error& error) {
    warnings.emplace_back(error.what());
  }
  for (const std::string& warning : warnings) std::cerr << "Warning: " << warning << "\n";
}

}  // namespace bedgram::cli
