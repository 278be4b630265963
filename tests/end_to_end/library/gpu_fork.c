/* A driver's threads outlive the session that loaded it, and a forked child would wait for them. */
#include "tiny.h"

#include "check.h"

#include <sys/wait.h>
#include <unistd.h>

int main(void) {
  heddle_session *session;
  CHECK(open_small(tiny_model(), &session) == HEDDLE_OK && heddle_close(session) == HEDDLE_OK);
  if (fork() == 0)
    _exit(open_small(tiny_model(), &session));
  int status;
  CHECK(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == HEDDLE_FORKED);
  return 0;
}
