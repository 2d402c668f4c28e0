// The only file that includes CLI11, which is slow to compile.
#include <CLI/CLI.hpp>

#include "bedgram/error.hpp"
#include "bedgram/grm_io.hpp"
#include "commands.hpp"

namespace bedgram::cli {
namespace {

// An option whose text one of the core's parsers turns into a value.
template <typename Target, typename Parse>
CLI::Option* add_parsed(CLI::App& app, const std::string& name, Target& target, Parse parse,
                        const std::string& help) {
  return app.add_option_function<std::string>(
      name,
      [&target, parse, name](const std::string& text) {
        try {
          target = parse(text);
        } catch (const Error& error) {
          throw CLI::ValidationError(name, error.what());
        }
      },
      help);
}

// An unset shell variable must not pass for "no list" or for zero.
CLI::Validator not_empty() {
  return {[](const std::string& text) { return text.empty() ? "the value is empty" : ""; }, ""};
}

// CLI11 alone would read "010" as octal and "-1" as a huge number.
CLI::Validator whole_number() {
  return {[](std::string& text) {
            if (text.empty() || text.size() > 18 ||
                text.find_first_not_of("0123456789") != std::string::npos) {
              return "\"" + text + "\" is not a whole number of at most 18 digits";
            }
            text = std::to_string(std::stoull(text));
            return std::string();
          },
          ""};
}

template <typename Target>
CLI::Option* add_count(CLI::App& app, const std::string& name, Target& target,
                       const std::string& help) {
  return app.add_option(name, target, help)->type_name("N")->transform(whole_number());
}

template <typename Target>
CLI::Option* add_share(CLI::App& app, const std::string& name, Target& target,
                       const std::string& help) {
  return app.add_option(name, target, help)->type_name("X")->check(not_empty());
}

void add_file(CLI::App& app, const std::string& name, std::optional<std::string>& target,
              const std::string& help) {
  app.add_option(name, target, help)->type_name("FILE")->check(not_empty());
}

// One argument, so that a fileset after it is not taken for an item.
void add_list(CLI::App& app, const std::string& name, std::vector<std::string>& target,
              const std::string& help) {
  app.add_option(name, target, help)
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(not_empty());
}

void add_input(CLI::App& app, Input& input) {
  app.option_defaults()->group("Input");
  app.add_option("fileset", input.filesets,
                 "A .bed file or its prefix; several if they have the\n"
                 "same samples")
      ->type_name("");
  app.add_option("--bfile", input.bfiles, "The same, as in plink")
      ->type_name("PREFIX")
      ->allow_extra_args(false);
  add_file(app, "--mbfile", input.mbfile, "A list of filesets, one a line, as in GCTA");
  app.add_flag("--no-mmap", input.ordinary_reads,
               "Use ordinary reads, where mapping a file is slow");

  app.option_defaults()->group("Selection");
  add_file(app, "--keep", input.keep, "Only these samples: FID and IID, or an IID, a line");
  add_file(app, "--remove", input.remove, "Not these samples");
  add_file(app, "--extract", input.extract, "Only the variants with these IDs");
  add_file(app, "--exclude", input.exclude, "Not the variants with these IDs");
  add_list(app, "--chr", input.chromosomes, "Only these chromosomes, such as 1-5,8,X");
  add_list(app, "--not-chr", input.not_chromosomes, "Not these chromosomes");
}

void add_threads(CLI::App& app, Context& context) {
  app.option_defaults()->group("Running");
  add_count(app, "--threads", context.threads, "Default: every core that the job may use");
}

void add_out(CLI::App& app, std::string& out, const std::string& help) {
  const auto names_a_file = [](const std::string& prefix) {
    return prefix.empty() || prefix.ends_with('/') ? "give a prefix for file names, not a folder"
                                                   : "";
  };
  app.option_defaults()->group("Output");
  app.add_option("--out", out, help)->type_name("PREFIX")->required()->check(names_a_file);
}

void add_quiet(CLI::App& app, bool& quiet) {
  app.add_flag("--quiet", quiet, "Print only warnings and errors");
}

void add_filesets(CLI::App& app, const std::string& name, std::vector<std::string>& target,
                  const std::string& help) {
  app.add_option(name, target, help)->type_name("FILESET")->check(not_empty());
}

// The input, and which of its variants count.
void add_analysis(CLI::App& app, Analysis& command) {
  GrmOptions& options = command.options;
  add_input(app, command.input);
  add_count(app, "--autosomes", options.autosomes,
            "Leave out chromosome codes above N. Default: leave out\n"
            "the sex chromosomes and MT, named or numbered");
  add_share(app, "--maf", options.min_maf, "Only variants with a MAF of at least X");
  add_share(app, "--max-maf", options.max_maf, "Only variants with a MAF of at most X");
  add_share(app, "--geno", options.max_missing_rate, "Only variants with a missing rate up to X");
  app.add_option("--like", options.like, like_names() + ": follow all of that tool's\nconventions")
      ->type_name("TOOL");
  app.add_flag("--nonfounders", options.nonfounders,
               "With --like plink2: frequencies from all samples");
}

void add_scaling(CLI::App& app, Analysis& command, const std::string& methods) {
  app.add_option("--method", command.options.method, methods)->type_name("NAME");
  add_file(app, "--read-freq", command.frequency_file,
           "plink's frequencies or counts, or lines of an ID, an\nallele and its frequency");
  add_file(app, "--weights", command.weight_file, "Lines of a variant's ID and its weight");
}

void add_resources(CLI::App& app, Analysis& command) {
  Context& context = command.context;
  add_threads(app, context);
  add_parsed(app, "--memory", context.memory, parse_memory,
             "A cap such as 4G, not counting the mapped .bed")
      ->type_name("SIZE");
  add_parsed(app, "--device", context.device, parse_device, "auto (default), cpu or cuda")
      ->type_name("NAME");
  app.add_option("--temp-dir", context.temporary_folder,
                 "For temporary files. Default: the output's folder")
      ->type_name("FOLDER")
      ->check(CLI::Validator(CLI::ExistingDirectory).description(""));
  add_quiet(app, command.quiet);
}

// Breaks a list of names after a comma, to fit the help's second column.
std::string wrapped(std::string text) {
  constexpr std::size_t kWidth = 54;
  for (std::size_t start = 0; text.size() - start > kWidth;) {
    start = text.rfind(' ', start + kWidth);
    text[start++] = '\n';
  }
  return text;
}

void add_grm(CLI::App& app, GrmCommand& command) {
  GrmOptions& options = command.options;
  GrmOutput& output = command.output;

  add_out(app, command.out,
          "Write PREFIX.log and the format's files; by default\n.grm.bin, .grm.N.bin and .grm.id");
  app.add_option("--format", output.format, wrapped(format_names()))->type_name("NAME");
  add_share(app, "--cutoff", options.cutoff,
            "For grm-sp and mtx: keep the diagonal, and entries of\nat least X. Default: 0.05");
  add_analysis(app, command);

  app.option_defaults()->group("The matrix");
  add_scaling(app, command, wrapped(method_names() + ". Default: the first"));
  add_parsed(app, "--missing", options.missing, parse_missing_rule,
             "pairwise: divide by the variants called in both samples\n"
             "(default for standardized); mean: divide by all")
      ->type_name("RULE");
  add_parsed(app, "--precision", output.precision, parse_precision,
             "single (error up to 1e-6) or double (1e-10). Default:\nwhat the format can hold")
      ->type_name("NAME");
  add_share(app, "--blend", options.blend, "Give the identity matrix this share, such as 0.05");
  app.add_flag("--loco", options.loco, "One matrix without each chromosome: PREFIX.loco_CHR.*");
  add_filesets(app, "--against", command.against,
               "The samples against a reference, with its variants and\nfrequencies. The variant "
               "filters apply to it");
  app.add_option("--against-keep", command.against_keep, "Only these samples of the reference")
      ->type_name("FILE")
      ->check(not_empty())
      ->needs("--against");

  add_resources(app, command);
  add_parsed(app, "--part", output.part, parse_part,
             "Only part K of P, for `bedgram merge`. slurm takes both\nfrom the job array or srun; "
             "slurm/P only K")
      ->type_name("K/P");
  app.add_flag("--dry-run", output.dry_run, "Print the memory, disk and time that it would take");
  app.footer(
      "A job that was stopped goes on when the same command is run again.\n\n"
      "Examples:\n"
      "  bedgram grm cohort.bed --out cohort\n"
      "  bedgram grm chr*.bed --keep unrelated.txt --maf 0.01 --like gcta --out common\n"
      "  bedgram grm biobank.bed --format grm-sp --cutoff 0.05 --part slurm --out sparse\n"
      "  bedgram grm herd.bed --method vanraden --blend 0.05 --format inverse --out herd");
}

void add_merge(CLI::App& app, MergeCommand& command) {
  MergeOptions& options = command.options;
  app.add_option("prefix", options.prefix, "The --out of the parts")
      ->type_name("")
      ->required()
      ->check(not_empty());
  app.add_option("--out", options.out, "Default: the same prefix")
      ->type_name("PREFIX")
      ->check(not_empty());
  add_count(app, "--parts", options.parts, "Their number, if there are parts of several splits");
  app.add_flag("--delete-parts", options.deletes_parts, "Once the joined files are on the disk");
  add_threads(app, command.context);
  add_quiet(app, command.quiet);
}

void add_related(CLI::App& app, RelatedCommand& command) {
  add_out(app, command.out, "Write PREFIX.kin0, .king.cutoff.in.id,\n.king.cutoff.out.id and .log");
  add_share(app, "--cutoff", command.options.cutoff,
            "The lowest KING kinship. Default: 0.0442, for the third\ndegree; 0.0884 is the "
            "second, 0.177 the first");
  add_analysis(app, command);
  add_resources(app, command);
  app.footer("Example:\n  bedgram related cohort.bed --cutoff 0.0884 --out cohort");
}

void add_pca(CLI::App& app, PcaCommand& command) {
  add_out(app, command.out, "Write PREFIX.eigenvec, .eigenval and .log");
  app.add_flag("--loadings", command.writes_loadings, "And PREFIX.loadings");
  add_filesets(app, "--project", command.projected,
               "And the scores of its samples, as\nPREFIX.projected.eigenvec");
  add_parsed(app, "--projection", command.projection, parse_projection_rule,
             "corrected (default): for shrinkage and missing calls;\nsimple: the product with the "
             "loadings")
      ->type_name("RULE")
      ->needs("--project");
  add_analysis(app, command);

  app.option_defaults()->group("The components");
  add_count(app, "-k,--components", command.pca.components, "Default: 10");
  add_share(app, "--tolerance", command.pca.tolerance,
            "Of each component's relative residual. Default: 1e-6");
  add_scaling(app, command, wrapped(additive_method_names() + ". Default: the first"));
  add_parsed(app, "--missing", command.options.missing, parse_missing_rule,
             "mean (default), or pairwise, which holds the GRM and is\nthe default of --like "
             "plink2 and gcta")
      ->type_name("RULE");
  add_resources(app, command);
  app.footer(
      "Example:\n  bedgram pca cohort.bed --keep unrelated.txt --project cohort.bed --out cohort");
}

void add_info(CLI::App& app, InfoCommand& command) {
  add_input(app, command.input);
  add_threads(app, command.context);
  app.add_flag("--devices", command.devices, "List the CPU and the GPUs that a job could use");
  app.footer("Examples:\n  bedgram info cohort.bed\n  bedgram info --devices");
}

void add_simulate(CLI::App& app, SimulateCommand& command) {
  Cohort& cohort = command.cohort;
  add_out(app, command.out, "Write PREFIX.bed, .bim and .fam");
  app.add_flag("--force", command.force, "Replace them if they exist");

  app.option_defaults()->group("The cohort")->always_capture_default();
  add_count(app, "--samples", cohort.samples, "Family members included");
  add_count(app, "--variants", cohort.variants, "Spread evenly over the chromosomes");
  add_count(app, "--chromosomes", cohort.chromosomes, "Numbered from 1");
  add_share(app, "--maf", cohort.min_maf, "Frequencies are log-uniform from this ...");
  add_share(app, "--max-maf", cohort.max_maf, "... to this");
  app.add_flag("--uniform", cohort.is_uniform, "Make them uniform instead, as on a SNP array");
  add_share(app, "--missing-rate", cohort.missing_rate, "The chance that a call is missing");
  add_count(app, "--families", cohort.families, "Two parents and their children each");
  add_count(app, "--children", cohort.children, "In each family");
  add_count(app, "--populations", cohort.populations, "Their number is the .fam's phenotype");
  add_share(app, "--fst", cohort.fst, "How far the populations have drifted");
  add_count(app, "--seed", cohort.seed, "The same seed gives the same files");
  app.option_defaults()->always_capture_default(false);

  add_threads(app, command.context);
  add_quiet(app, command.quiet);
  app.footer(
      "Example:\n"
      "  bedgram simulate --samples 2000 --families 100 --missing-rate 0.01 --out simulated");
}

// Only the one that is named gets its options, as setting up all would slow a small job.
template <typename Command>
void add_subcommand(CLI::App& parent, const std::string& name, const std::string& help,
                    void (*add_options)(CLI::App&, Command&), Command& command) {
  CLI::App& app = *parent.add_subcommand(name, help);
  app.preparse_callback([&app, add_options, &command](std::size_t) { add_options(app, command); });
  app.callback([&command] { command.run(); });
}

// Quoted so that it can be pasted into a shell.
std::string command_line(int argc, char** argv) {
  std::string line = "bedgram";
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    const bool plain = word.find_first_of(" \t\n'\"\\$`*?[]{}()<>|&;#~!") == std::string::npos;
    std::string escaped;
    for (const char letter : word) escaped += letter == '\'' ? "'\\''" : std::string(1, letter);
    line += plain ? " " + word : " '" + escaped + "'";
  }
  return line;
}

}  // namespace

int parse_and_run(int argc, char** argv) {
  CLI::App app("Genomic relationship matrices straight from PLINK .bed files.", "bedgram");
  app.set_version_flag("--version", std::string("bedgram ") + version());
  app.require_subcommand(0, 1);
  app.footer("Run `bedgram SUBCOMMAND --help` for its options.");
  app.get_formatter()->column_width(26);

  GrmCommand grm;
  MergeCommand merge;
  RelatedCommand related;
  PcaCommand pca;
  InfoCommand info;
  SimulateCommand simulation;
  for (Run* run : std::initializer_list<Run*>{&grm, &merge, &related, &pca}) {
    run->command_line = command_line(argc, argv);
  }
  add_subcommand(app, "grm", "Compute a genomic relationship matrix", add_grm, grm);
  add_subcommand(app, "merge", "Check the parts of a split job, and join them", add_merge, merge);
  add_subcommand(app, "related", "Find related pairs, and a set with none", add_related, related);
  add_subcommand(app, "pca", "Compute principal components", add_pca, pca);
  add_subcommand(app, "info", "Check a fileset and describe it, or list the devices", add_info,
                 info);
  add_subcommand(app, "simulate", "Write a random cohort of unlinked variants", add_simulate,
                 simulation);

  constexpr int kBadArguments = 2;
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadArguments;
  }
  if (!app.get_subcommands().empty()) return 0;
  std::cerr << app.help();
  return kBadArguments;
}

}  // namespace bedgram::cli
