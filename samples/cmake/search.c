/* Prints the three best targets, and their scores, for the token ids in its arguments. */
#include "tiny.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  heddle_info info;
  heddle_describe(tiny_model(), &info);
  int32_t ids[argc];
  for (int i = 1; i < argc; i++)
    ids[i - 1] = atoi(argv[i]);
  ids[argc - 1] = info.end_token;
  heddle_tokens source = {ids, argc};

  heddle_options options = heddle_default_options();
  options.n_best = 3;
  options.max_length = 8;

  heddle_session *session;
  heddle_result *result = NULL;
  heddle_status status = heddle_open(tiny_model(), NULL, &session);
  if (status != HEDDLE_OK)
    fprintf(stderr, "error: %s\n", heddle_status_text(status));
  else if ((status = heddle_translate_tokens(session, &source, 1, &options, &result)))
    fprintf(stderr, "error: %s\n", heddle_error(session));

  const heddle_output *candidate;
  for (size_t n = 0; (candidate = heddle_result_candidate(result, 0, n)); n++) {
    printf("%.3f:", candidate->score);
    for (size_t i = 0; i < candidate->token_count; i++)
      printf(" %d", candidate->tokens[i]);
    putchar('\n');
  }
  heddle_result_free(result);
  heddle_close(session);
  return status == HEDDLE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
