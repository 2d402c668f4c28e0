#include "convert.h"

using namespace bedgram;

namespace {

// Calls `use` with a list's entry, unless that is NULL or absent.
template <typename Value, typename Use>
void if_given(const Rcpp::List& list, const char* name, const Use& use) {
  if (!list.containsElementNamed(name)) return;
  SEXP value = list[name];
  if (value != R_NilValue) use(Rcpp::as<Value>(value));
}

// A path, a table with the column `value`, or one number for each variant of the fileset.
PerVariant per_variant_from(SEXP given, Quantity quantity, const Fileset& fileset,
                            const Context& context) {
  const std::string source = quantity == Quantity::weight ? "`weights`" : "`freq`";
  if (TYPEOF(given) == STRSXP) {
    return read_per_variant(quantity, fileset, Rcpp::as<std::string>(given), context);
  }
  if (TYPEOF(given) != VECSXP) return take_in_order(quantity, fileset, values_of(given), source);
  const Rcpp::List table(given);
  return align_listed(quantity, fileset, variants_from(table), values_of(table["value"]), source,
                      context);
}

template <typename Allocate>
SEXP allocated(const Allocate& allocate) {
  // R keeps a reference to what the lambda returns, and would copy it at its first change.
  SEXP result = R_NilValue;
  Rcpp::unwindProtect([&] {
    result = allocate();
    return R_NilValue;
  });
  return result;
}

}  // namespace

Indices from_one_based(SEXP positions) {
  const Rcpp::IntegerVector numbers(positions);
  Indices indices(numbers.begin(), numbers.end());
  for (Index& index : indices) --index;
  return indices;
}

Rcpp::IntegerVector to_one_based(const Indices& positions) {
  return column<Rcpp::IntegerVector>(positions,
                                     [](Index one) { return static_cast<int>(one + 1); });
}

Selection selection_from(SEXP genotypes) {
  const Rcpp::List list(genotypes);
  SEXP fileset = list["fileset"];
  SEXP samples = list["samples"];
  SEXP variants = list["variants"];
  Selection selection(**Handle(fileset));
  if (TYPEOF(samples) == STRSXP) selection.pick_samples(Rcpp::as<Strings>(samples));
  if (TYPEOF(samples) == INTSXP) selection.pick_samples(from_one_based(samples));
  if (TYPEOF(variants) == STRSXP) selection.pick_variants(Rcpp::as<Strings>(variants));
  if (TYPEOF(variants) == INTSXP) selection.pick_variants(from_one_based(variants));
  return selection;
}

GrmOptions options_from(const Rcpp::List& settings, const Selection& selection) {
  using Text = const std::string&;
  GrmOptions options;
  if_given<std::string>(settings, "method", [&](Text name) { options.method = name; });
  if_given<std::string>(settings, "missing",
                        [&](Text name) { options.missing = parse_missing_rule(name); });
  if_given<std::string>(settings, "like", [&](Text name) { options.like = name; });
  if_given<std::string>(settings, "precision",
                        [&](Text name) { options.precision = parse_precision(name); });
  if_given<double>(settings, "maf", [&](double maf) { options.min_maf = maf; });
  if_given<int>(settings, "autosomes", [&](int count) { options.autosomes = count; });
  if_given<bool>(settings, "nonfounders", [&](bool all) { options.nonfounders = all; });
  if_given<double>(settings, "cutoff", [&](double cutoff) { options.cutoff = cutoff; });
  if_given<SEXP>(settings, "freq", [&](SEXP given) {
    options.frequencies =
        per_variant_from(given, Quantity::frequency, selection.fileset(), context_from(settings));
  });
  if_given<SEXP>(settings, "weights", [&](SEXP given) {
    options.weights =
        per_variant_from(given, Quantity::weight, selection.fileset(), context_from(settings));
  });
  return options;
}

// The core calls back on this thread only, and joins its workers before an interrupt reaches R.
Context context_from(const Rcpp::List& settings) {
  using Text = const std::string&;
  Context context;
  context.on_progress = [](double) { Rcpp::checkUserInterrupt(); };
  if_given<Rcpp::Function>(settings, "on_progress", [&](const Rcpp::Function& show) {
    context.on_progress = [show](double done) {
      Rcpp::checkUserInterrupt();
      show(done);
    };
  });
  if_given<Rcpp::Function>(settings, "on_warning", [&](const Rcpp::Function& warn) {
    context.on_warning = [warn](Text warning) { warn(warning); };
  });
  if_given<std::size_t>(settings, "threads", [&](std::size_t count) { context.threads = count; });
  if_given<std::string>(settings, "memory",
                        [&](Text size) { context.memory = parse_memory(size); });
  if_given<std::string>(settings, "device",
                        [&](Text name) { context.device = parse_device(name); });
  return context;
}

Rcpp::RObject names_of(const Rcpp::List& genotypes, const Selection& selection) {
  if (genotypes.containsElementNamed("names")) return genotypes["names"];
  return Rcpp::wrap(selection.names());
}

std::vector<Variant> variants_from(const Rcpp::List& table) {
  SEXP ids = table["id"];
  std::vector<Variant> variants(static_cast<std::size_t>(XLENGTH(ids)));
  for (const auto& [name, member] : {std::pair("id", &Variant::id),
                                     {"allele1", &Variant::allele1},
                                     {"allele2", &Variant::allele2},
                                     {"chromosome", &Variant::chromosome},
                                     {"position", &Variant::position}}) {
    if_given<SEXP>(table, name, [&, field = member](SEXP texts) {
      if (TYPEOF(texts) != STRSXP || XLENGTH(texts) != XLENGTH(ids)) {
        throw Error(Fault::usage, "A table of variants needs columns of text, all of one length.");
      }
      for (R_xlen_t at = 0; at < XLENGTH(ids); ++at) {
        variants[static_cast<std::size_t>(at)].*field = CHAR(STRING_ELT(texts, at));
      }
    });
  }
  return variants;
}

Rcpp::List variant_columns(const std::vector<Variant>& variants) {
  const auto text = [&](std::string_view Variant::*field) {
    return column<Rcpp::CharacterVector>(
        variants, [&](const Variant& one) { return std::string(one.*field); });
  };
  return Rcpp::List::create(Rcpp::Named("chromosome") = text(&Variant::chromosome),
                            Rcpp::Named("id") = text(&Variant::id),
                            Rcpp::Named("position") = text(&Variant::position),
                            Rcpp::Named("allele1") = text(&Variant::allele1),
                            Rcpp::Named("allele2") = text(&Variant::allele2));
}

Rcpp::List id_columns(const std::vector<Sample>& samples, const Strings& names) {
  return Rcpp::List::create(
      Rcpp::Named("name") = names,
      Rcpp::Named("fid") = column<Rcpp::CharacterVector>(samples, &Sample::fid),
      Rcpp::Named("iid") = column<Rcpp::CharacterVector>(samples, &Sample::iid));
}

Rcpp::List entry_columns(const std::vector<PairSink::Entry>& entries, const GrmShape& shape,
                         const Rcpp::List& dimnames) {
  const auto positions = [&](Index PairSink::Entry::*side) {
    return column<Rcpp::IntegerVector>(
        entries, [&](const PairSink::Entry& one) { return static_cast<int>(one.*side + 1); });
  };
  return Rcpp::List::create(
      Rcpp::Named("row") = positions(&PairSink::Entry::row),
      Rcpp::Named("column") = positions(&PairSink::Entry::column),
      Rcpp::Named("value") = column<Rcpp::NumericVector>(entries, &PairSink::Entry::value),
      Rcpp::Named("dim") =
          Rcpp::IntegerVector{static_cast<int>(shape.rows), static_cast<int>(shape.columns)},
      Rcpp::Named("dimnames") = dimnames, Rcpp::Named("symmetric") = shape.symmetric);
}

void report(const Rcpp::List& settings, const Strings& summary, const Strings& warnings) {
  if_given<Rcpp::Function>(settings, "on_report",
                           [&](const Rcpp::Function& tell) { tell(summary, warnings); });
}

void require_r_memory(const std::function<void()>& check) {
  try {
    check();
  } catch (const Error&) {
    R_gc();
    check();
  }
}

SEXP new_vector(SEXPTYPE type, std::size_t size) {
  return allocated([&] { return Rf_allocVector(type, static_cast<R_xlen_t>(size)); });
}

SEXP new_matrix(SEXPTYPE type, std::size_t rows, std::size_t columns, SEXP dimnames) {
  return allocated([&] {
    SEXP matrix = PROTECT(Rf_allocMatrix(type, static_cast<int>(rows), static_cast<int>(columns)));
    Rf_setAttrib(matrix, R_DimNamesSymbol, dimnames);
    UNPROTECT(1);
    return matrix;
  });
}

std::span<const double> values_of(SEXP numbers) {
  if (Rf_xlength(numbers) == 0) return {};
  return {static_cast<const double*>(DATAPTR_RO(numbers)),
          static_cast<std::size_t>(XLENGTH(numbers))};
}

void fail_in_r(const char* message) {
  Rcpp::Function("fail", Rcpp::Environment::namespace_env("bedgram"))(message);
}
