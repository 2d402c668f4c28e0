# Where write_grm() finds each row's FID and IID.

# A sample may be named by its IID, if that is unique, or by both its IDs. NA where none or several
# have the name.
find_samples <- function(names, known) {
  rows <- rep(NA_integer_, length(names))
  for (separator in c("", "_", ":", "\t")) {
    keys <- if (separator == "") known$iid else paste(known$fid, known$iid, sep = separator)
    keys[keys %in% keys[duplicated(keys)]] <- NA
    rows[is.na(rows)] <- match(names[is.na(rows)], keys, incomparables = NA)
  }
  rows
}

row_names <- function(grm) {
  if (is.null(rownames(grm))) fail("`grm` needs row names, or `ids` must be a data frame.")
  rownames(grm)
}

# A GRM is a plain matrix, named by IID. So that it can be written with its FIDs, even after
# arithmetic or indexing, the IDs of those that were made or read, and of lazy matrices, are kept
# here, the newest first.
remembered <- new.env(parent = emptyenv())

remember_ids <- function(names, ids) {
  most_names <- 2e6
  table <- list(names = names, ids = ids[c("fid", "iid")], size = length(ids$iid))
  tables <- c(list(table), remembered$tables)
  sizes <- vapply(tables, `[[`, 1L, "size")
  remembered$tables <- utils::head(tables[cumsum(sizes) - sizes < most_names], 1000)
}

# A variable of the caller would keep a reference, and R would copy the matrix at its first change.
with_remembered_ids <- function(grm, ids) {
  remember_ids(rownames(if (is.list(grm)) grm[[1]] else grm), ids)
  grm
}

# NULL unless all are known.
ids_named <- function(names, known) {
  rows <- find_samples(names, known)
  if (!anyNA(rows)) lapply(known[c("fid", "iid")], `[`, rows)
}

default_ids <- function(grm, id_file) {
  names <- row_names(grm)
  own <- Find(function(table) core_is_same_object(table$names, names), remembered$tables)
  found <- if (!is.null(own)) ids_named(names, own$ids)
  if (is.null(found)) ids_by_names_alone(names, id_file) else found
}

ids_by_names_alone <- function(names, id_file) {
  in_file <- tryCatch(ids_named(names, core_ids(id_file)), bedgram_error = function(error) NULL)
  tables <- unique(lapply(remembered$tables, `[[`, "ids"))
  found <- Filter(Negate(is.null), lapply(tables, ids_named, names = names))
  # Reading, editing and writing back is unambiguous, whatever came before.
  if (length(found) > 0 && identical(found[[1]], in_file)) {
    return(in_file)
  }
  found <- unique(c(if (!is.null(in_file)) list(in_file), found))
  # Where the row names once stood in for the FIDs, real ones go first.
  stand_ins <- list(fid = names, iid = names)
  found <- Filter(function(ids) !identical(ids, stand_ins), found)
  if (length(found) > 1) {
    fail("These row names have had several FIDs, here or in ", id_file, ". Give `ids`.")
  }
  ids <- c(found, list(stand_ins))[[1]]
  if (!identical(ids, in_file)) {
    source <- if (length(found) == 0) "the row names" else "those of earlier samples of these names"
    message("The FIDs are ", source, ". Give `ids` for others.")
  }
  ids
}

given_ids <- function(grm, ids) {
  known <- if (is.data.frame(ids)) ids_from_table(ids) else core_ids(as_path(ids, "ids"))
  if (is.data.frame(ids) && is.null(rownames(grm))) {
    if (nrow(ids) != nrow(grm)) fail("`ids` needs one row for each row of `grm`.")
    return(known)
  }
  rows <- find_samples(row_names(grm), known)
  if (anyNA(rows)) {
    fail("`ids` has no single sample named \"", rownames(grm)[is.na(rows)][[1]], "\".")
  }
  lapply(known, `[`, rows)
}

ids_from_table <- function(ids) {
  if (ncol(ids) < 2) fail("`ids` needs FID and IID columns.")
  columns <- match(c("fid", "iid"), tolower(names(ids)))
  if (anyNA(columns)) columns <- 1:2
  list(fid = as_text(ids[[columns[[1]]]]), iid = as_text(ids[[columns[[2]]]]))
}
