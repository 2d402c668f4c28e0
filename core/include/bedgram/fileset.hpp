#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "bedgram/range.hpp"
#include "bedgram/source.hpp"

namespace bedgram {

enum class Sex : std::uint8_t { unknown, male, female };

struct Sample {
  std::string fid;
  std::string iid;
  bool founder = true;     // neither parent is named
  std::size_t line = 0;    // in the file that lists it, for messages
  bool phenotyped = true;  // its phenotype is not -9 or NA
  Sex sex = Sex::unknown;
};

// One line of a .bim. The text belongs to the fileset.
struct Variant {
  std::string_view chromosome;
  std::string_view id;
  std::string_view position;
  std::string_view allele1;  // the counted allele
  std::string_view allele2;
};

enum class Access {
  mapped,  // falls back to reads where the file system refuses a mapping
  reads,
};

// Sizes that stand in for the text files, which are then not read. Samples are named by their
// numbers, and variants have no names.
struct KnownSizes {
  std::optional<std::size_t> samples;
  std::vector<std::size_t> variants;  // of each .bed
};

struct Karyotype;

// One or more .bed/.bim/.fam trios with the same samples, their variants joined in order.
class Fileset final : public Source {
 public:
  // A variant that an earlier one of the joined filesets has too.
  struct Copy {
    Index variant;
    Index original;
  };

  // Each path is a prefix, or the name of any of the three files.
  explicit Fileset(const std::vector<std::string>& paths, Access access = Access::mapped,
                   const KnownSizes& known = {});
  ~Fileset() override;

  [[nodiscard]] const std::vector<Sample>& samples() const { return samples_; }

  [[nodiscard]] std::size_t variant_count() const { return chromosome_of_.size(); }

  [[nodiscard]] Variant variant(std::size_t index) const;
  [[nodiscard]] std::vector<Variant> variants(std::span<const Index> positions) const;

  // The distinct chromosome names in order of appearance, and each variant's place among them.
  [[nodiscard]] const std::vector<std::string>& chromosomes() const { return chromosomes_; }

  [[nodiscard]] const Indices& chromosome_of() const { return chromosome_of_; }

  // Which chromosomes are no autosomes. It is decided on the first call.
  [[nodiscard]] const Karyotype& karyotype() const;

  // In order.
  [[nodiscard]] const std::vector<Copy>& copies() const { return copies_; }

  // For messages: the first .bed (and how many follow), and the first .fam.
  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] const std::string& fam_path() const { return fam_path_; }

  // Oddities that do not stop a job.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  // Memory that the fileset holds, not counting mapped files.
  [[nodiscard]] std::size_t bytes_held() const;

  // The size of its .bed files, and whether they are all mapped or held in memory.
  [[nodiscard]] std::size_t bed_bytes() const;
  [[nodiscard]] bool is_mapped() const;

  // Of each .bed, as it was given.
  [[nodiscard]] std::vector<std::string> bed_paths() const;

  // With each .bim and .fam.
  [[nodiscard]] std::vector<std::string> all_paths() const;

  std::size_t find_rows(std::span<const Index> variants, Range bytes,
                        const std::uint8_t** places) const override;
  void copy_rows(std::span<const Index> variants, Range bytes, std::uint8_t* target) const override;

  [[nodiscard]] bool reads_from_disk() const override { return !is_mapped(); }

  void require_unchanged() const override;

  // Only the .bed that has this variant.
  void require_unchanged(Index variant) const;

 private:
  struct Part;
  [[nodiscard]] const Part& part_of(std::size_t variant) const;
  using ChromosomePlaces = std::unordered_map<std::string, Index>;

  void add_part(const std::string& prefix, Access access, const KnownSizes& known,
                ChromosomePlaces& places);
  void add_variants(std::string_view chromosome, std::size_t count, ChromosomePlaces& places);
  void look_for_overlap();

  std::vector<Part> parts_;
  std::vector<Sample> samples_;
  std::vector<std::string> chromosomes_;
  Indices chromosome_of_;
  std::string name_;
  std::string fam_path_;
  std::vector<std::string> warnings_;
  std::vector<Copy> copies_;
  mutable std::mutex karyotype_mutex_;
  mutable std::unique_ptr<const Karyotype> karyotype_;
};

// The filesets named in a list file, one a line, as for GCTA's --mbfile.
std::vector<std::string> read_fileset_list(const std::string& path);

// Each sample's IID, or FID_IID if an IID repeats. Only equal FID and IID give equal names.
std::vector<std::string> sample_names(std::span<const Sample> samples);

// Throws if two samples have the same FID and IID. `path` is the file that lists them.
void require_unique_ids(std::span<const Sample> samples, const std::string& path);

}  // namespace bedgram
