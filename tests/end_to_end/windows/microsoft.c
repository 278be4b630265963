/* For a compiler and a linker that follow Microsoft's. It needs none of Microsoft's libraries, as
 * the test gives it a <string.h>. Its exit status is 0 if the DLL gives the expected text. */
#include "ende.h"

__declspec(dllimport) __declspec(noreturn) void __stdcall ExitProcess(unsigned status);

/* Microsoft's C library defines this for any code that uses floats. */
int _fltused;

void start(void) {
  heddle_session *session;
  heddle_result *result;
  heddle_options options = heddle_default_options();
  options.beam_size = 2;
  if (heddle_open(ende_model(), NULL, &session) ||
      heddle_translate(session, "The door is open.", HEDDLE_TO_NUL, &options, &result))
    ExitProcess(2);
  ExitProcess(strcmp(heddle_result_text(result), "Die Tür ist geöffnet.") != 0);
}
