/* Loads ende.dll, uses it from threads of its own, and unloads it; and then all that again. It
 * prints a translation with the glossary that its folder holds. */
#include "ende.h"

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#define CHECK(condition)                                                                           \
  ((condition) ? (void)0                                                                           \
               : (fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition), _Exit(1)))

enum { callers = 4, rounds = 3 };

static heddle_session *session;

static heddle_status translate(const char *glossary, char *text, size_t capacity) {
  heddle_options options = heddle_default_options();
  options.glossary = glossary;
  heddle_result *result;
  heddle_status status =
      heddle_translate(session, "The door is open.", HEDDLE_TO_NUL, &options, &result);
  snprintf(text, capacity, "%s", heddle_result_text(result));
  heddle_result_free(result);
  return status;
}

/* Each failure is an exception inside the DLL, and each thread has a message of its own. */
static DWORD WINAPI call(void *text) {
  char missing[64];
  snprintf(missing, sizeof missing, "missing-%lu.tsv", GetCurrentThreadId());
  CHECK(translate(missing, text, 256) != HEDDLE_OK);
  CHECK(strstr(heddle_error(session), missing));
  CHECK(translate("\xdc.tsv", text, 256) == HEDDLE_INVALID_ARGUMENT);
  CHECK(strstr(heddle_error(session), "not UTF-8"));
  CHECK(translate("Wörter 用語.tsv", text, 256) == HEDDLE_OK);
  return 0;
}

int main(void) {
  char texts[callers][256];
  for (int round = 0; round < rounds; round++) {
    HMODULE library = LoadLibraryA("ende.dll");
    CHECK(library);
    const heddle_model *(*model)(void) =
        (const heddle_model *(*)(void))(void (*)(void))GetProcAddress(library, "ende_model");
    CHECK(model && heddle_open(model(), NULL, &session) == HEDDLE_OK);

    HANDLE threads[callers];
    for (int i = 0; i < callers; i++)
      CHECK((threads[i] = CreateThread(NULL, 0, call, texts[i], 0, NULL)));
    CHECK(WaitForMultipleObjects(callers, threads, TRUE, INFINITE) == WAIT_OBJECT_0);
    for (int i = 0; i < callers; i++)
      CHECK(CloseHandle(threads[i]) && strcmp(texts[i], texts[0]) == 0);
    call(texts[0]); /* This thread outlives the DLL. */

    CHECK(heddle_close(session) == HEDDLE_OK);
    CHECK(FreeLibrary(library) && !GetModuleHandleA("ende.dll"));
  }
  puts(texts[0]);
  return 0;
}
