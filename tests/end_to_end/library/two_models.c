/* Prints the logits of two models that are open at once, a line each. It is C and C++. */
#include "ende.h"
#include "tiny.h"

#include "check.h"

static heddle_session *sessions[2];

/* As a C++ application's global variable would, before the libraries' constructors of no priority.
 */
__attribute__((constructor)) static void open_both(void) {
  CHECK(heddle_open(ende_model(), NULL, &sessions[0]) == HEDDLE_OK);
  CHECK(heddle_open(tiny_model(), NULL, &sessions[1]) == HEDDLE_OK);
}

int main(void) {
  const int32_t source_ids[] = {5, 17, 64, 1}, target_ids[] = {9, 77}, bad_ids[] = {-1};
  const heddle_tokens source = {source_ids, 4}, target = {target_ids, 2}, bad = {bad_ids, 1};
  for (int i = 0; i < 2; i++) {
    heddle_result *result;
    /* Each throws and catches inside itself. */
    CHECK(heddle_logits(sessions[i], &bad, &target, &result) == HEDDLE_INVALID_ARGUMENT);
    CHECK(heddle_logits(sessions[i], &source, &target, &result) == HEDDLE_OK);
    const heddle_output *logits = heddle_result_output(result, 0);
    for (size_t n = 0; n < logits->value_count; n++)
      printf("%.9g ", logits->values[n]);
    putchar('\n');
    heddle_result_free(result);
  }
  return heddle_close(sessions[0]) || heddle_close(sessions[1]);
}
