/* Prints each sample's mean standardized genotype, and its relationship with itself.
 *   cc scores.c $(pkg-config --cflags --libs bedgram) -o scores && ./scores cohort.bed */
#include <bedgram.h>
#include <stdio.h>
#include <stdlib.h>

static void check(int status) {
  if (status == BEDGRAM_OK) return;
  fprintf(stderr, "%s\n", bedgram_error());
  exit(1);
}

int main(int argc, char** argv) {
  bedgram_matrix* matrix = NULL;
  int64_t samples = 0;
  int64_t variants = 0;
  check(bedgram_open((const char* const*)argv + 1, argc - 1, &matrix));
  check(bedgram_size(matrix, &samples, &variants));

  double* effects = malloc(variants * sizeof(double));
  double* scores = malloc(samples * sizeof(double));
  double* grm = malloc(samples * samples * sizeof(double));
  for (int64_t at = 0; at < variants; ++at) effects[at] = 1.0 / (double)variants;
  check(bedgram_scale(matrix, NULL, NULL));
  check(bedgram_multiply(matrix, 0, effects, 1, variants, scores, samples));
  check(bedgram_set(matrix, "method", "vanraden"));
  check(bedgram_grm(matrix, grm));

  for (int64_t at = 0; at < samples; ++at) {
    char iid[100];
    check(bedgram_text(matrix, BEDGRAM_IID, at, iid, sizeof iid, NULL));
    printf("%s %.12f %.12f\n", iid, scores[at], grm[at * samples + at]);
  }
  free(effects);
  free(scores);
  free(grm);
  bedgram_close(matrix);
  return 0;
}
