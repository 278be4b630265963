/* After a fork the child works or gets HEDDLE_FORKED, and the parent goes on. */
#include "ende.h"

#include "check.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static heddle_session *session;
static heddle_options options;
static double expected;

/* Returns what opening a session gave in the child. */
static heddle_status fork_and_open(void) {
  pid_t child = fork();
  CHECK(child >= 0);
  if (child > 0) {
    int status;
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
  }

  alarm(120); /* Turns a hang into a failure. */
  double score;
  CHECK(translate(session, &options, &score) == HEDDLE_FORKED);
  CHECK(strstr(heddle_error(session), "fork"));
  CHECK(heddle_cancel(session) == HEDDLE_FORKED);
  CHECK(heddle_close(session) == HEDDLE_OK);
  heddle_status status = open_small(ende_model(), &session);
  if (status == HEDDLE_OK)
    CHECK(translate(session, &options, &score) == HEDDLE_OK && score == expected);
  CHECK(heddle_close(session) == HEDDLE_OK);
  exit(status);
}

static int fork_during_call(void *status, size_t index, const char *part, size_t size) {
  (void)index, (void)part, (void)size;
  *(heddle_status *)status = fork_and_open();
  return 0;
}

static void *keep_busy(void *stop) {
  for (double score; !__atomic_load_n((int *)stop, __ATOMIC_RELAXED); usleep(500))
    CHECK(translate(session, &options, &score) == HEDDLE_OK && score == expected);
  return NULL;
}

int main(void) {
  double score;
  options = brief(6);
  CHECK(open_small(ende_model(), &session) == HEDDLE_OK);
  CHECK(translate(session, &options, &expected) == HEDDLE_OK);
  CHECK(fork_and_open() == HEDDLE_OK);

  heddle_status status = HEDDLE_OK;
  heddle_options forking = options;
  forking.on_text = fork_during_call;
  forking.user = &status;
  CHECK(translate(session, &forking, &score) == HEDDLE_OK && score == expected);
  CHECK(status == HEDDLE_FORKED);

  int stop = 0;
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, keep_busy, &stop) == 0);
  for (int i = 0; i < 40; i++) {
    status = fork_and_open();
    CHECK(status == HEDDLE_OK || status == HEDDLE_FORKED);
  }
  __atomic_store_n(&stop, 1, __ATOMIC_RELAXED);
  pthread_join(thread, NULL);
  return heddle_close(session);
}
