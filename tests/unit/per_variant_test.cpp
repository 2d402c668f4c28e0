// Frequencies, weights and other cohorts, matched by ID and alleles.
#include <cmath>

#include "geno/alignment.hpp"
#include "support/fixtures.hpp"

namespace bedgram::test {
namespace {

using testing::ElementsAre;
using testing::IsNan;

class Matching : public WithFiles {
 protected:
  Matching() { write(kT); }

  PerVariant read(const std::string& text, bool weights = false) {
    write_file(path("list"), text);
    return (weights ? read_weights : read_frequencies)(Fileset({prefix}), path("list"));
  }

  Result against(const std::string& bim, const Genotypes& genotypes, GrmOptions options = {}) {
    const Scratch other;
    other.write(genotypes);
    write_file(other.prefix + ".bim", bim);
    const Fileset old_files({prefix});
    const Fileset new_files({other.prefix});
    const Selection reference(old_files);
    options.against = &reference;
    return grm_of(Selection(new_files), options);
  }
};

TEST_F(Matching, EveryLayoutGivesTheFrequencyOfAllele1) {
  for (const char* text : {
           "#CHROM\tID\tREF\tALT\tALT_FREQS\tOBS_CT\n1\tv1\tC\tA\t0.125\t8\n1\tv3\tA\tC\t0.25\t8\n",
           "#CHROM\tID\tREF\tALT\tPROVISIONAL_REF?\tALT_FREQS\tOBS_CT\r\n1\tv3\tA\tC\tY\t0."
           "25\t8\r\n"
           "#CHROM\tID\tREF\tALT\tPROVISIONAL_REF?\tALT_FREQS\tOBS_CT\r\n1\tv2\tC\tA,T\tY\t0.1,0."
           "2\t8\r\n1\tv1\tC\tA\tY\t0.125\t8",
           " CHR  SNP   A1   A2    MAF  NCHROBS\n   1   v1    A    C  0.125   8\n   1   v2    0    "
           "0     NA   0\n"
           "   1   v3    C    A   0.25   8\n",
           "CHR\tSNP\tPOS\tA1\tA2\tAF\tNCHROBS\n1\tv1\t1\tA\tC\t0.125\t8\n1\tv3\t3\tC\tA\t0."
           "25\t8\n",
           "\xEF\xBB\xBFv1 a 0.125\n\n# a remark\nv3 C 0.25\nv9 A 0.5\nv2 T 0.5\n",
           "\"id\",\"allele1\",\"freq\"\n\"v1\",\"A\",0.125\n\"v3\",\"A\",7.5e-1\n",
       }) {
    EXPECT_THAT(read(text).values, ElementsAre(0.125, IsNan(), 0.75)) << text;
  }
  EXPECT_THAT(read("v1 A 0.1\nv2 T 0.5\n").notes.at(0),
              mentions({"matches 1 of the 3", "1 absent", "1 with other alleles"}));
}

TEST_F(Matching, VariantsThatLackAFrequencyGiveAWarningByAnyConvention) {
  for (const char* like : {"plink2", "gcta"}) {
    const Fileset fileset({prefix});
    GrmOptions options{.like = like};
    options.frequencies = read("v1 A 0.1\n");
    EXPECT_THAT(grm_of(Selection(fileset), options).warnings(),
                testing::AnyOf(mentions({"matches 1 of the 3", "left out"}),
                               mentions({"No frequency is given for 2"})));
  }
}

TEST_F(Matching, WeightsGoByIdAlone) {
  for (const char* text : {"v3 2\nv1 0.5\n", "Predictor Weight Other\nv1 0.5 x\nv3 2 y\n",
                           "SNP,w\nv1,0.5\nv3,2\nv2,NA"}) {
    EXPECT_THAT(read(text, true).values, ElementsAre(0.5, IsNan(), 2)) << text;
  }
}

TEST_F(Matching, AListThatCannotBeRightNamesItsLine) {
  const auto problem = [&](const std::string& text, bool weights = false) {
    return refusal(Fault::input, [&] { read(text, weights); });
  };
  EXPECT_THAT(problem("v1 A 0.1\nv2 A 12\n"), mentions({"list, line 2", "from 0 to 1"}));
  EXPECT_THAT(problem("v1 A 1e-12\n"), mentions({"line 1", "at least 1e-9"}));
  EXPECT_THAT(problem("v1 A 0,1\n"), mentions({"line 1", "not a number"}));
  EXPECT_THAT(problem("v1 0.1\n"), mentions({"line 1", "an allele"}));
  EXPECT_THAT(problem("#CHROM ID REF ALT ALT_CTS OBS_CT\n1 v1 C A 3 8\n"),
              mentions({"line 1", "lacks a column"}));
  EXPECT_THAT(problem("SNP A1 A2 MAF\nv1 A C 0.1\n"), mentions({"lacks a column"}));
  EXPECT_THAT(problem("rs1 A 0.1\n"), mentions({"matches 0 of the 3"}));
  EXPECT_THAT(problem("v1 -1\n", true), mentions({"line 1", "not negative"}));
}

TEST_F(Matching, AnIdThatRepeatsIsToldApartOrLeftOut) {
  write_file(prefix + ".bim", "1 . 0 1 A C\n1 . 0 2 A C\n1 . 0 3 G T\n");
  EXPECT_THAT(read(". A 0.5\n. A 0.25\n. T 0.25\n").values, ElementsAre(0.5, 0.25, 0.75));
  const PerVariant shuffled = read(". T 0.25\n. A 0.5\n");
  EXPECT_THAT(shuffled.values, ElementsAre(IsNan(), IsNan(), 0.75));
  EXPECT_THAT(shuffled.notes.at(0), mentions({"2 with an ID that repeats"}));
  EXPECT_THAT(
      against("chr1 . 0 3 G T\nchr1 . 0 2 A C\nchr1 . 0 1 A C\n", {kT[2], kT[1], kT[0]}).values,
      is_standardized_t());
}

TEST_F(Matching, AnotherCohortsAllelesAreAligned) {
  const Result result = against("1 v3 0 3 C A\n1 extra 0 9 A C\n1 v1 0 1 A C\n1 v2 0 2 a c\n",
                                {{2, 2, 2, 0}, {0, 1, 2, 0}, kT[0], kT[1]});
  EXPECT_THAT(result.values, is_standardized_t());
  EXPECT_THAT(result.summary(),
              mentions({"matches 3 of the 3", "1 of them with the alleles swapped"}));

  // plink writes 0 for an allele that a small batch does not have.
  EXPECT_THAT(against("1 v1 0 1 0 C\n1 v2 0 2 0 A\n1 v3 0 3 0 C\n", {{0}, {0}, {0}}).values,
              is_fractions({14, 8, -4, -18}, 9));
}

TEST(Strands, AreAlignedUnlessTheAllelesCannotTell) {
  using Kind = Alignment::Kind;
  const auto kinds = [](const std::vector<std::string_view>& alleles) {
    const auto variants = [](const std::vector<std::string_view>& pairs) {
      std::vector<Variant> list;
      list.reserve(pairs.size());
      for (const std::string_view pair : pairs)
        list.push_back({"1", "v", "1", pair.substr(0, 1), pair.substr(1)});
      return list;
    };
    std::vector<Kind> found;
    for (const auto match :
         Alignment(variants({"AC", "AG", "AT", "GC"}), variants(alleles)).matches)
      found.push_back(match.kind);
    return found;
  };
  EXPECT_THAT(kinds({"CA", "AG", "TA", "GC"}),
              testing::ElementsAre(Kind::swapped, Kind::same, Kind::swapped, Kind::same));
  EXPECT_THAT(
      kinds({"tg", "CT", "TA", "GC"}),
      testing::ElementsAre(Kind::same, Kind::swapped, Kind::unknown_strand, Kind::unknown_strand));
  EXPECT_THAT(kinds({"T0", "TGG", "AT", "GA"}),
              testing::ElementsAre(Kind::other_alleles, Kind::other_alleles, Kind::same,
                                   Kind::other_alleles));
}

TEST_F(Matching, AVariantWithNoMatchIsMissingInTheNewSamples) {
  const std::string bim = "1 v1 0 1 A G\n1 v2 0 2 A C\n1 v3 0 3 A C\n";
  const Result result = against(bim, only_samples(kT, {0}));
  EXPECT_THAT(result.values, is_fractions({4, 4, -2, -6}, 3));
  EXPECT_THAT(result.summary(), mentions({"1 with other alleles"}));
  EXPECT_THAT(result.warnings(), mentions({"matches 2 of the 3", "shrinks"}));
  EXPECT_THAT(against(bim, only_samples(kT, {0}), {.method = "vanraden"}).values,
              is_fractions({10, 10, -6, -14}, 11));
  EXPECT_THAT(refusal(Fault::input, [&] { against("1 rs1 0 1 A C\n", {kT[0]}); }),
              mentions({"matches 0"}));
}

}  // namespace
}  // namespace bedgram::test
