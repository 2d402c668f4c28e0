#pragma once

#include <string>
#include <vector>

#include "bedgram/fileset.hpp"
#include "bedgram/view.hpp"

namespace bedgram {

// The samples and variants of a fileset that a job starts from, and how they were chosen.
class Selection {
 public:
  // Everything. The fileset must outlive the selection.
  explicit Selection(const Fileset& fileset);

  // Exactly these, in this order. A position or name that is unknown or repeats is an error.
  void pick_samples(const Indices& positions);
  void pick_variants(const Indices& positions);
  void pick_samples(const std::vector<std::string>& names);
  void pick_variants(const std::vector<std::string>& ids);

  // Narrow the selection by a list file, as plink's options of the same names do.
  void keep(const std::string& path);
  void remove(const std::string& path);
  void extract(const std::string& path);
  void exclude(const std::string& path);

  // Each item is a chromosome name or a range of codes, such as "1-5".
  void only_chromosomes(const std::vector<std::string>& items);
  void drop_chromosomes(const std::vector<std::string>& items);

  [[nodiscard]] const Fileset& fileset() const { return *fileset_; }

  [[nodiscard]] const Indices& samples() const { return samples_; }

  [[nodiscard]] const Indices& variants() const { return variants_; }

  [[nodiscard]] View view() const { return {fileset_, samples_, variants_}; }

  [[nodiscard]] std::vector<Sample> sample_records() const;

  // The names that the selected samples have in the whole fileset.
  [[nodiscard]] std::vector<std::string> names() const;

  // True once the user has said which chromosomes count.
  [[nodiscard]] bool chromosomes_named() const { return chromosomes_named_; }

  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void filter_samples(const std::string& path, bool keep_listed);
  void filter_variants(const std::string& path, bool keep_listed);
  void filter_chromosomes(const std::vector<std::string>& items, bool keep_listed);
  void narrow(Indices& chosen, const std::vector<bool>& listed, bool keep_listed,
              const std::string& noun, const std::string& source);

  const Fileset* fileset_;
  Indices samples_;
  Indices variants_;
  bool chromosomes_named_ = false;
  std::vector<std::string> notes_;
  std::vector<std::string> warnings_;
};

}  // namespace bedgram
