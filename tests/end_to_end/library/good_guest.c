/* The library leaves signals to the application, and needs little of its threads' stacks. */
#include "ende.h"

#include "check.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static heddle_session *session;

static void *work(void *finished) {
  heddle_options options = brief(20);
  double score;
  /* It takes effect at the next point that allows it, which must not be inside a call. */
  pthread_cancel(pthread_self());
  CHECK(open_small(ende_model(), &session) == HEDDLE_OK);
  CHECK(translate(session, &options, &score) == HEDDLE_OK);
  *(int *)finished = 1;
  pthread_testcancel();
  return NULL;
}

int main(void) {
  pthread_attr_t small;
  pthread_attr_init(&small);
  CHECK(pthread_attr_setstacksize(&small, 128 << 10) == 0);
  pthread_t thread;
  int finished = 0;
  void *outcome;
  CHECK(pthread_create(&thread, &small, work, &finished) == 0);
  CHECK(pthread_join(thread, &outcome) == 0 && finished && outcome == PTHREAD_CANCELED);

  /* If one of the session's threads took this signal, it would end the process. */
  sigset_t signals;
  int taken;
  sigemptyset(&signals);
  sigaddset(&signals, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &signals, NULL);
  CHECK(process_status("Threads:") > 1);
  kill(getpid(), SIGUSR1);
  usleep(50000);
  CHECK(sigwait(&signals, &taken) == 0);
  return heddle_close(session);
}
