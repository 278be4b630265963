/* Translates its arguments, and shows each sentence as soon as it is ready.
 *
 *   heddle build google-t5/t5-small --pair en-de --emit library -o libende.so
 *   cc translate.c $(pkg-config --cflags --libs ./ende.pc) -Wl,-rpath,'$ORIGIN' -o translate
 *   ./translate "The weather is nice today. Shall we go out?"
 */
#include "ende.h"

#include <stdio.h>
#include <stdlib.h>

/* A failed write cancels the translation. */
static int print(void *file, size_t index, const char *part, size_t size) {
  (void)index;
  return fwrite(part, 1, size, file) != size || fflush(file) != 0;
}

static heddle_status translate(heddle_session *session, const char *text) {
  heddle_options options = heddle_default_options();
  options.on_text = print;
  options.user = stdout;

  heddle_result *result;
  heddle_status status = heddle_translate(session, text, HEDDLE_TO_NUL, &options, &result);
  if (status != HEDDLE_OK) {
    fprintf(stderr, "error: %s\n", heddle_error(session));
    return status;
  }
  putchar('\n');

  const heddle_notice *notice;
  for (size_t n = 0; (notice = heddle_result_notice(result, 0, n)); n++)
    fprintf(stderr, "warning: line %lld: %s\n", (long long)notice->line, notice->message);
  heddle_result_free(result);
  return HEDDLE_OK;
}

int main(int argc, char **argv) {
  char error[256] = "";
  heddle_session_options options = heddle_default_session_options();
  options.error = error;
  options.error_capacity = sizeof error;

  heddle_session *session;
  heddle_status status = heddle_open(ende_model(), &options, &session);
  if (status != HEDDLE_OK)
    fprintf(stderr, "error: %s\n", error);
  for (int i = 1; i < argc && status == HEDDLE_OK; i++)
    status = translate(session, argv[i]);
  heddle_close(session);
  return status == HEDDLE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
