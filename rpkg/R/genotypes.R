# The core takes its input as a list of an open fileset, and of its samples and variants.

close_on_exit <- function(fileset, envir) {
  do.call(on.exit, list(as.call(list(core_close, fileset)), add = TRUE), envir = envir)
  fileset
}

# Any kind of index of a lazy matrix, as positions in it.
lazy_selection <- function(x, side, index, name) {
  index <- as_selection(index, name, dim(x)[[side]])
  if (!is.character(index)) {
    return(index)
  }
  names <- dimnames(x)[[side]]
  repeated <- intersect(index, names[duplicated(names)])
  if (length(repeated) > 0) {
    fail("\"", repeated[[1]], "\" is ambiguous. Select by position instead.")
  }
  view_positions(x, side, index, name)
}

# `x` is a lazy matrix or paths. The files stay open until the calling function returns.
local_genotypes <- function(x, samples = NULL, variants = NULL, name = "x",
                            envir = parent.frame()) {
  if (!is.matrix(x) || is.character(x)) {
    fileset <- close_on_exit(core_open(as_paths(x, name)), envir)
    size <- core_dim(fileset)
    return(list(
      fileset = fileset, samples = as_selection(samples, "samples", size[[1]]),
      variants = as_selection(variants, "variants", size[[2]])
    ))
  }
  fileset <- close_on_exit(core_lazy_fileset(x), envir)
  columns <- lazy_selection(x, 2, variants, "variants")
  view <- bed_view(x, lazy_selection(x, 1, samples, "samples"), columns)
  state <- core_lazy_state(view)
  list(
    fileset = fileset, samples = state$rows, variants = state$columns, names = rownames(view),
    lazy = list(x = x, columns = columns, state = state)
  )
}

value_for_none <- function(name) if (name == "weights") 0 else NA_real_

# Numbers that follow the selected variants, for every variant of the fileset.
for_whole_fileset <- function(values, name, genotypes) {
  all <- rep(value_for_none(name), core_dim(genotypes$fileset)[[2]])
  all[core_variant_positions(genotypes)] <- values
  all
}

per_variant_table <- function(table, name) {
  names(table) <- tolower(names(table))
  is_freq <- name == "freq"
  needed <- if (is_freq) c("id", "allele1", "freq") else c("id", "weight")
  if (!all(needed %in% names(table))) fail("`", name, "` needs the columns ", toString(needed), ".")
  value <- table[[needed[[length(needed)]]]]
  if (!is.numeric(value)) fail("The last of the columns ", toString(needed), " must hold numbers.")
  columns <- c("id", "chromosome", "position", if (is_freq) c("allele1", "allele2"))
  texts <- table[intersect(columns, names(table))]
  # read.table() takes a column of T alleles for TRUE.
  texts[] <- lapply(texts, function(one) if (is.logical(one)) ifelse(one, "T", "F") else one)
  c(lapply(texts, as_text), list(value = as.double(value)))
}

# As the core takes it: a path, a table, or a number for each variant of the fileset.
as_per_variant <- function(value, name, genotypes) {
  if (is.character(value)) {
    return(as_path(value, name))
  }
  if (is.data.frame(value)) {
    return(per_variant_table(value, name))
  }
  if (!is.numeric(value)) fail("`", name, "` must be numbers, a data frame or a path.")
  value <- drop(value) # A matrix of one column, such as a product, then has names.
  (if (is.null(names(value))) by_position else by_name)(value, name, genotypes)
}

# A lazy matrix's own column names go before the IDs of its file.
by_name <- function(values, name, genotypes) {
  lazy <- genotypes$lazy
  own <- colnames(lazy$x)
  if (!identical(names(values), own)) {
    if (!any(own %in% names(values)) || anyDuplicated(own) || anyDuplicated(names(values))) {
      return(list(id = as_ids(names(values)), value = as.double(values)))
    }
    places <- match(own, names(values))
    values <- replace(values[places], is.na(places), value_for_none(name))
    if (name == "weights" && anyNA(pick(places, lazy$columns))) {
      warning("`weights` names only some of the variants. The rest are left out.", call. = FALSE)
    }
  }
  for_whole_fileset(pick(as.double(values), lazy$columns), name, genotypes)
}

# There is a number for each variant of `x`, for each selected one, or one for all.
by_position <- function(values, name, genotypes) {
  lazy <- genotypes$lazy
  count <- if (is.null(lazy)) core_dim(genotypes$fileset)[[2]] else ncol(lazy$x)
  columns <- if (is.null(lazy)) core_variant_positions(genotypes) else lazy$columns
  if (length(values) == count) {
    if (length(columns) == count && is.unsorted(columns)) {
      fail("`", name, "` needs names, as `variants` puts all of them in another order.")
    }
    values <- pick(values, columns)
  } else if (!length(values) %in% c(1, if (!is.null(columns)) length(columns))) {
    fail("`", name, "` needs names, or one number for each variant.")
  }
  for_whole_fileset(as.double(values), name, genotypes)
}

# A scaled matrix brings its frequencies. Any other scaling is no method's.
frequencies_of_scaled <- function(genotypes) {
  state <- genotypes$lazy$state
  if (!isTRUE(state$is_scaled)) {
    return(NULL)
  }
  variance <- state$center * (1 - state$center / 2)
  is_standard <- variance >= 0 & (variance == 0 | abs(state$scale^2 / variance - 1) < 1e-6)
  if (!isTRUE(all(is_standard))) {
    fail(
      "The matrix is not scaled by its frequencies, which is all that a method can take over. ",
      "Give the matrix of counts, or use tcrossprod()."
    )
  }
  for_whole_fileset(state$center / 2, "freq", genotypes)
}

# How a job runs and reports. Its progress bar lasts until the calling function returns.
job_settings <- function(title, device, threads, memory, envir = parent.frame()) {
  bar <- cli::cli_progress_bar(title, total = 1000, auto_terminate = FALSE, .envir = envir)
  warned <- character()
  warn <- function(texts, ...) {
    for (text in setdiff(texts, warned)) warning(text, call. = FALSE, ...)
    warned <<- c(warned, texts)
  }
  list(
    device = if (is.null(device)) usual_settings()$device else as_string(device, "device"),
    threads = if (is.null(threads)) usual_settings()$threads else as_count(threads, "threads"),
    memory = optional(as_memory, memory, "memory"),
    on_progress = function(done) cli::cli_progress_update(set = floor(1000 * done), id = bar),
    on_warning = function(text) warn(text, immediate. = TRUE),
    on_report = function(summary, warnings) {
      cli::cli_progress_done(id = bar)
      message(paste(summary, collapse = "\n"))
      warn(warnings)
    }
  )
}

# What decides the numbers. `freq` and `weights` are for the variants of `genotypes`.
model_settings <- function(genotypes, method = NULL, missing = NULL, like = NULL, freq = NULL,
                           weights = NULL, maf = NULL, autosomes = NULL, precision = NULL,
                           nonfounders = FALSE) {
  list(
    method = optional(as_string, method, "method"),
    missing = optional(as_string, missing, "missing"),
    like = optional(as_string, like, "like"),
    freq = if (is.null(freq)) {
      frequencies_of_scaled(genotypes)
    } else {
      as_per_variant(freq, "freq", genotypes)
    },
    weights = if (!is.null(weights)) as_per_variant(weights, "weights", genotypes),
    maf = optional(as_number, maf, "maf"),
    autosomes = optional(as_count, autosomes, "autosomes"),
    precision = optional(as_string, precision, "precision"),
    nonfounders = as_flag(nonfounders, "nonfounders")
  )
}
