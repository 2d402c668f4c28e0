#include <algorithm>
#include <cstring>

#include "algebra/lapack.hpp"
#include "batch/loco_files.hpp"
#include "batch/manifest.hpp"
#include "batch/trial.hpp"
#include "batch/work_files.hpp"
#include "bedgram/grm_io.hpp"
#include "bedgram/inverse.hpp"
#include "formats/checksum.hpp"
#include "formats/ids.hpp"
#include "model/model.hpp"
#include "util/buffer.hpp"
#include "util/resources.hpp"
#include "util/stopwatch.hpp"
#include "util/strings.hpp"

namespace bedgram {
namespace {

// Sets what the format decides, and refuses what it cannot hold.
const Format& settle_format(GrmOptions& options, const GrmOutput& output) {
  const Format& format = find_format(
      output.format.value_or(usual_format(options.cutoff.has_value(), options.against == nullptr)));
  const auto require = [&](bool holds, const char* problem) {
    if (!holds)
      throw Error(Fault::usage, "The format " + std::string(format.name) + " " + problem + ".");
  };
  if (format.layout == RowLayout::sparse) options.cutoff = options.cutoff.value_or(kUsualCutoff);
  require(format.layout == RowLayout::sparse || !options.cutoff, "is dense, and takes no cutoff");
  require(format.holds_rectangles || options.against == nullptr,
          "holds symmetric matrices only, so it cannot hold samples against a reference");
  require(!format.is_inverse || (!output.part && !options.loco),
          "takes one whole matrix, so no parts and no LOCO");
  options.precision = output.precision.value_or(format.precision);
  return format;
}

std::string hex(std::uint32_t number) {
  std::string text;
  put(text, ' ', number, 16);
  return std::string(9 - text.size(), '0') + text.substr(0, text.size() - 1);
}

class FileJob {
 public:
  FileJob(const Selection& selection, GrmOptions options, const GrmOutput& output, Context context)
      : selection_(selection),
        options_(std::move(options)),
        output_(output),
        context_(std::move(context)),
        format_(settle_format(options_, output)),
        shape_(GrmJob::shape_of(selection, options_)),
        rows_(output.part.value_or(Part{}).rows(shape_)),
        prefix_(output.prefix + (output.part ? output.part->infix() : "")),
        samples_(selection.sample_records()),
        outputs_(output.inputs) {
    if (context_.temporary_folder.empty()) context_.temporary_folder = folder_of(prefix_ + ".log");
    if (options_.against != nullptr) columns_ = options_.against->sample_records();
  }

  Outcome run() {
    if (format_.is_inverse) lapack(usable_threads(context_));
    if (output_.dry_run) return rehearse();
    Journal journal(prefix_);
    const OutputFile& log = outputs_.add_log(prefix_ + ".log");
    if (format_.is_inverse) {
      journal.claim("");
      write_inverse();
      finish(log);
    } else {
      write_rows(journal, log);
    }
    return outcome_;
  }

 private:
  // A writer's index of a band, its longest row, and what it may use beyond them.
  [[nodiscard]] std::size_t sink_bytes() const {
    if (format_.is_inverse) return MatrixSink::require_room(shape_, 1, context_);
    const bool is_light =
        body_format(format_, shape_).is_binary && !needs_finishing(format_, shape_);
    const std::size_t matrices = most_matrices(selection_, options_);
    return is_light ? 0
                    : writer_memory(context_) +
                          (32 * matrices + 3 * format_.entry_bytes) * shape_.columns;
  }

  void start_job() {
    job_.emplace(selection_, options_, context_, GrmJob::Setup{sink_bytes(), output_.dry_run});
    infixes_ = matrix_infixes(job_->left_out(), options_.loco);
    // Before the work, and for a part before the merge, which knows no inputs.
    for (const std::string& infix : infixes_) {
      for (const std::string_view suffix :
           {format_.suffix, format_.counts_suffix, format_.ids_suffix}) {
        if (!suffix.empty())
          outputs_.require_no_input(output_.prefix + infix + std::string(suffix));
      }
    }
  }

  // Of one matrix. Text waits in a temporary file for the end of its band, which is not counted.
  [[nodiscard]] std::size_t disk_bytes() const {
    const std::size_t body = usual_bytes(body_format(format_, shape_), shape_, rows_, true);
    const bool finishes = needs_finishing(format_, shape_) && !output_.part;
    return (format_.counts_suffix.empty() ? 1 : 2) * body +
           (finishes ? usual_bytes(format_, shape_, rows_) : 0);
  }

  void take_report() {
    GrmReport report = job_->report();
    outcome_.summary.insert(outcome_.summary.begin(), report.summary.begin(), report.summary.end());
    outcome_.warnings = std::move(report.warnings);
    if (const auto warning = warning_of_spaces(samples_)) outcome_.warnings.push_back(*warning);
    outcome_.times = std::move(report.times);
    outcome_.device_times = std::move(report.device_times);
    outcome_.parallel_seconds = report.parallel_seconds;
    if (!output_.part) return;
    outcome_.summary.push_back("Part " + with_commas(output_.part->number) + " of " +
                               with_commas(output_.part->count) + " has " +
                               (rows_.size() == 0 ? "no rows"
                                                  : "the rows " + with_commas(rows_.begin + 1) +
                                                        " to " + with_commas(rows_.end)) +
                               ".");
  }

  Outcome rehearse() {
    start_job();
    const GrmReport report = job_->report();
    const std::size_t memory = job_->memory_bytes();
    const std::size_t temporary = job_->temporary_bytes();
    const std::size_t disk = infixes_.size() * disk_bytes();
    take_report();
    std::erase_if(outcome_.summary,
                  [](const std::string& line) { return line.starts_with("Ran on"); });
    job_.reset();
    const double planning = stopwatch_.seconds();
    Context trial = context_;
    trial.device = report.device.starts_with("CPU") ? Device::cpu : Device::cuda;
    trial.on_warning = nullptr;
    const double seconds =
        planning + estimate_seconds(selection_, options_, trial, report.variants_used,
                                    shape_.entries_in(rows_));

    const auto size = [](std::size_t bytes) { return byte_size(static_cast<double>(bytes)); };
    outcome_.summary.insert(
        outcome_.summary.end(),
        {"Memory: " + size(memory) + ", and the mapped .bed as the page cache allows.",
         "Disk: " +
             std::string(format_.layout == RowLayout::sparse ? "at least "
                         : format_.is_binary                 ? ""
                                                             : "about ") +
             size(disk) +
             (temporary > 0 ? ", and " + size(temporary) + " in " + context_.temporary_folder
                            : "") +
             ".",
         "Time: about " + duration_text(seconds) + " on " + report.device +
             ", without the writing."});
    require_disk_space(prefix_ + std::string(format_.suffix), disk);
    outcome_.summary.emplace_back("This was a dry run, and nothing was written.");
    return outcome_;
  }

  void write_inverse() {
    require_disk_space(prefix_ + std::string(format_.suffix), disk_bytes());
    start_job();
    Buffer<double> matrix;
    matrix.reserve(shape_.rows * shape_.rows);
    MatrixSink sink({matrix.data()});
    job_->run(sink, rows_);
    take_report();
    job_.reset();
    invert({matrix.data(), shape_.rows, shape_.rows}, options_.blend);
    write_grm({prefix_ + std::string(format_.suffix), std::string(format_.name)},
              {.samples = samples_, .matrix = {matrix.data(), shape_.rows * shape_.rows}}, context_,
              outputs_);
  }

  [[nodiscard]] JobIdentity identify(const GrmIdentity& own) const {
    const std::string ids = ids_text(IdStyle::plain, samples_, {0, samples_.size()}, true) +
                            ids_text(IdStyle::plain, columns_, {0, columns_.size()}, true);
    const View genotypes = job_->genotypes();
    const auto read_numbers = [&](Range bytes, char* target) {
      std::vector<double> numbers(bytes.size() / sizeof(double));
      own.read_numbers(bytes.begin / sizeof(double), numbers);
      std::memcpy(target, numbers.data(), bytes.size());
    };
    const std::uint32_t of_numbers =
        checksum_of(read_numbers, {0, own.number_count * sizeof(double)}, 0, job_->parallel_for());
    return {{std::string(format_.name), own.settings,
             counted(samples_.size(), "sample") + " (" + hex(checksum_of(ids)) + ")",
             counted(genotypes.variants.size(), "variant") + " (" + hex(of_numbers) + ")",
             hex(checksum_of(genotypes, job_->parallel_for()))}};
  }

  // All that the bytes depend on, as two checksums.
  [[nodiscard]] std::string name_of_job(const std::string& arithmetic) const {
    const auto& fields = manifest_.identity.fields;
    std::string text =
        arithmetic + " " + std::to_string(rows_.begin) + " " + std::to_string(rows_.end);
    for (const std::string& field : fields) text += "\t" + field;
    for (const std::string& infix : infixes_) text += infix;
    return hex(checksum_of(text)) + fields[JobIdentity::kGenotypes];
  }

  [[nodiscard]] bool part_is_whole() const {
    try {
      const Manifest earlier = Manifest::read(prefix_ + Manifest::kSuffix);
      return earlier.identity == manifest_.identity &&
             earlier.part.number == manifest_.part.number &&
             earlier.part.count == manifest_.part.count &&
             std::ranges::all_of(earlier.files, [&](const Manifest::File& file) {
               return problem_of(file, prefix_, job_->parallel_for()).empty();
             });
    } catch (const Error&) {
      return false;
    }
  }

  // Bodies come first among the manifest's files.
  std::vector<std::string> list_bodies() {
    std::vector<std::string> paths;
    for (const std::string& infix : infixes_) {
      for (const std::string_view suffix : {format_.suffix, format_.counts_suffix}) {
        if (suffix.empty()) continue;
        manifest_.files.push_back(
            {infix + std::string(suffix), needs_finishing(format_, shape_), 0, 0, 0});
        paths.push_back(manifest_.files.back().path_in(prefix_));
        if (format_.is_binary)
          require_within_file_size_limit(paths.back(), usual_bytes(format_, shape_, rows_));
      }
    }
    outcome_.summary = retire_other_loco_files(prefix_, format_, manifest_.suffixes(),
                                               selection_.fileset().chromosomes(), outputs_);
    return paths;
  }

  void write_rows(Journal& journal, const OutputFile& log) {
    // An earlier run's work files may hold most of what is needed.
    if (!journal.lists_work())
      require_disk_space(prefix_ + std::string(format_.suffix), disk_bytes());
    start_job();
    const GrmIdentity own = job_->identity();
    manifest_ = {output_.part.value_or(Part{}), shape_, identify(own), {}};
    const std::string job = name_of_job(own.arithmetic);
    if (output_.part && part_is_whole()) {
      journal.claim("");
      outcome_.summary = {prefix_ + " is whole already, from the same inputs and options."};
      return;
    }

    const std::vector<std::string> paths = list_bodies();
    WorkFiles work({body_format(format_, shape_),
                    paths,
                    job,
                    rows_,
                    output_.part || needs_finishing(format_, shape_),
                    {options_.cutoff, writer_memory(context_), context_.temporary_folder}},
                   journal, job_->parallel_for());
    std::size_t needed = infixes_.size() * disk_bytes();
    for (const OutputFile& file : work.files) needed -= std::min(needed, file.stored_bytes());
    require_disk_space(paths.front(), needed);
    add_small_files();
    if (work.next_row() > rows_.begin) {
      outcome_.summary.push_back("Went on from row " + with_commas(work.next_row() + 1) +
                                 ", where an earlier run stopped.");
    }

    job_->run(work, {work.next_row(), rows_.end});
    add_bodies(work);
    take_report();
    if (output_.part) outputs_.add_text(prefix_ + Manifest::kSuffix, manifest_.text());
    finish(log);
    journal.clear();
    for (OutputFile& file : work.files) file.keep(false);
  }

  void add_text(const std::string& suffix, const std::string& text) {
    outputs_.add_text(prefix_ + suffix, text);
    manifest_.files.push_back({suffix, false, text.size(), 0, checksum_of(text)});
  }

  void add_small_files() {
    const bool is_first = manifest_.part.number == 1;
    const std::string ids = ids_text(format_.ids, samples_, rows_, is_first);
    for (const std::string& infix : infixes_) {
      if (!output_.part) require_ids_free(prefix_ + infix, format_, ids);
      add_text(infix + std::string(format_.ids_suffix), ids);
    }
    if (shape_.symmetric) return retire_rectangle_files(prefix_, format_, outputs_);
    add_text(column_ids_suffix(format_),
             ids_text(IdStyle::header, columns_, {0, is_first ? columns_.size() : 0}, is_first));
    const std::vector<double> diagonal = job_->diagonal();
    std::string text = is_first ? "#FID\tIID\tDIAGONAL\n" : "";
    for (std::size_t row = rows_.begin; row < rows_.end; ++row) {
      text += samples_[row].fid + "\t" + samples_[row].iid + "\t";
      put(text, '\n', diagonal[row], std::chars_format::general, 12);
    }
    add_text(diagonal_suffix(format_), text);
  }

  void add_bodies(WorkFiles& work) {
    std::size_t number = 0;
    for (OutputFile& file : work.files) {
      const Journal::File& state = work.states()[number];
      Manifest::File& listed = manifest_.files[number++];
      listed = {listed.suffix, listed.is_body, state.bytes, state.entries, state.checksum};
      file.resize(state.bytes);
      if (listed.is_body && !output_.part) {
        finish_body(format_, shape_, {&file, nullptr, state.bytes, state.entries},
                    outputs_.add(prefix_ + listed.suffix, 0), writer_memory(context_),
                    job_->parallel_for());
      } else {
        outputs_.include(file);
      }
    }
  }

  void finish(const OutputFile& log) {
    const std::string text =
        outcome_.close(outputs_.paths(), stopwatch_.seconds(), output_.command_line);
    log.write_at(0, text.data(), text.size());
    outputs_.commit();
  }

  const Selection& selection_;
  GrmOptions options_;
  const GrmOutput& output_;
  Context context_;
  const Format& format_;
  GrmShape shape_;
  Range rows_;
  std::string prefix_;
  std::vector<Sample> samples_;
  std::vector<Sample> columns_;  // of a rectangle

  Stopwatch stopwatch_;
  std::optional<GrmJob> job_;
  std::vector<std::string> infixes_;
  Manifest manifest_;
  OutputSet outputs_;
  Outcome outcome_;
};

}  // namespace

Outcome write_grm_files(const Selection& selection, GrmOptions options, const GrmOutput& output,
                        Context context) {
  return FileJob(selection, std::move(options), output, std::move(context)).run();
}

}  // namespace bedgram
