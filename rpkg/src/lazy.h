#pragma once

#include <Rcpp/Lightest>
#include <optional>

#include "bedgram/products.hpp"
#include "linked_files.h"

// What a lazy matrix stands for. R's copies share one, so it never changes.
struct Lazy {
  std::shared_ptr<LinkedFiles> files;
  bedgram::Indices samples;
  bedgram::Indices variants;
  std::optional<bedgram::Scaling> scaling;  // none: integer counts

  // Valid until the files are opened again. Throws if they are lost.
  [[nodiscard]] bedgram::CodedMatrix coded() const;

  // Some rows and columns, counted from 1. NULL stands for all.
  [[nodiscard]] Lazy part(SEXP rows, SEXP columns) const;

  // Into an integer or a double vector, as the matrix is.
  void expand(SEXP target, const bedgram::Context& context) const;

  [[nodiscard]] SEXPTYPE type() const { return scaling ? REALSXP : INTSXP; }

  [[nodiscard]] std::size_t size() const { return samples.size() * variants.size(); }

  [[nodiscard]] double bytes() const { return static_cast<double>(size()) * (scaling ? 8 : 4); }

  // The list that saveRDS() stores. docs/formats.md describes it.
  [[nodiscard]] SEXP state() const;
  static Lazy from_state(SEXP state);
};

// An ALTREP vector with no attributes.
SEXP new_lazy_vector(Lazy lazy);

// Null unless `x` is a lazy matrix, or R's wrapper around one, and still holds its file's values.
const Lazy* lazy_of(SEXP x);

// Throws unless the whole matrix may be expanded into `bytes`.
void require_expandable(const Lazy& lazy, double bytes);
