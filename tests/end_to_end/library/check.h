/* What the programs in this folder share. They print nothing unless they fail or are asked to. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                           \
  ((condition) ? (void)0                                                                           \
               : (fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition), _Exit(1)))

static const char sentence[] = "The weather is nice.";

/* The number after `name` in /proc/self/status. */
static inline long process_status(const char *name) {
  FILE *file = fopen("/proc/self/status", "r");
  char line[256];
  long value = -1;
  while (fgets(line, sizeof line, file))
    if (strncmp(line, name, strlen(name)) == 0)
      value = atol(line + strlen(name));
  fclose(file);
  CHECK(value >= 0);
  return value;
}

static inline heddle_status open_small(const heddle_model *model, heddle_session **session) {
  heddle_session_options options = heddle_default_session_options();
  options.threads = 2;
  options.batch_size = 8;
  return heddle_open(model, &options, session);
}

static inline heddle_options brief(int max_length) {
  heddle_options options = heddle_default_options();
  options.beam_size = 2;
  options.max_length = max_length;
  return options;
}

/* Translates `sentence`, and gives its score, which any change to the computation would change. */
static inline heddle_status translate(heddle_session *session, const heddle_options *options,
                                      double *score) {
  heddle_result *result;
  heddle_status status = heddle_translate(session, sentence, HEDDLE_TO_NUL, options, &result);
  CHECK((status == HEDDLE_OK) == (result != NULL));
  *score = result ? heddle_result_output(result, 0)->score : 0;
  heddle_result_free(result);
  return status;
}
