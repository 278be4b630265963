/* Lets allocations fail at each point of a session's life in turn. The library is opened with
 * dlopen, where even its thread-local variables may need memory. */
#include "ende.h"

#include "check.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

void *__libc_malloc(size_t);
void *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);

/* Allocations are counted from 0, and those in this range fail. */
static long counted, first_failure = LONG_MAX, last_failure;

static int fails(void) {
  long n = __atomic_fetch_add(&counted, 1, __ATOMIC_SEQ_CST);
  if (n < __atomic_load_n(&first_failure, __ATOMIC_SEQ_CST) || n > last_failure)
    return 0;
  errno = ENOMEM;
  return 1;
}

void *malloc(size_t size) { return fails() ? NULL : __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return fails() ? NULL : __libc_calloc(count, size); }
void *realloc(void *old, size_t size) { return fails() ? NULL : __libc_realloc(old, size); }
void *aligned_alloc(size_t to, size_t size) { return fails() ? NULL : __libc_memalign(to, size); }

static const heddle_model *model;
static heddle_options options;
static double expected;
static struct rlimit unlimited;

static void relent(void) {
  __atomic_store_n(&first_failure, LONG_MAX, __ATOMIC_SEQ_CST);
  CHECK(setrlimit(RLIMIT_AS, &unlimited) == 0);
}

/* A session's life. Returns whether it went without a failure. */
static int live(void) {
  heddle_session *session;
  double score = 0;
  heddle_status status = open_small(model, &session);
  CHECK((status == HEDDLE_OK) == (session != NULL));
  if (session && (status = translate(session, &options, &score)) != HEDDLE_OK) {
    CHECK(*heddle_error(session));
    relent();
    CHECK(translate(session, &options, &score) == HEDDLE_OK);
  }
  CHECK(status == HEDDLE_OK || status == HEDDLE_OUT_OF_MEMORY);
  CHECK(!session || expected == 0 || score == expected);
  CHECK(heddle_close(session) == HEDDLE_OK);
  relent();
  return status == HEDDLE_OK;
}

/* Fails `run` allocations in a row, from each point. Returns how many lives that ended. */
static long sweep(long run) {
  long failures = 0;
  for (long n = 0;; n++) {
    counted = 0;
    last_failure = n + run - 1;
    first_failure = n;
    if (!live())
      failures++;
    else if (counted <= n)
      return failures;
  }
}

/* Some things are initialised once, early in the first life, so each try needs a process. */
static void sweep_first_life(void) {
  for (long n = 0; n < 100; n++) {
    if (fork() == 0) {
      alarm(120);
      counted = 0;
      first_failure = last_failure = n;
      live();
      _exit(!live());
    }
    int status;
    CHECK(wait(&status) > 0 && status == 0);
  }
}

int main(int argc, char **argv) {
  CHECK(argc == 2 && getrlimit(RLIMIT_AS, &unlimited) == 0);
  void *library = dlopen(argv[1], RTLD_NOW);
  CHECK(library);
  const heddle_model *(*get_model)(void);
  *(void **)&get_model = dlsym(library, "ende_model");
  model = get_model();

  options = brief(3);
  sweep_first_life();

  /* The library's first exception has no memory either. */
  last_failure = LONG_MAX;
  first_failure = 0;
  CHECK(!live());

  heddle_session *session;
  CHECK(open_small(model, &session) == HEDDLE_OK);
  CHECK(translate(session, &options, &expected) == HEDDLE_OK);
  CHECK(heddle_close(session) == HEDDLE_OK);
  CHECK(sweep(1) > 100);
  CHECK(sweep(INT_MAX) > 100);

  /* Buffers and stacks are mapped, not allocated. */
  long megabytes = 0;
  do {
    struct rlimit limit = unlimited;
    limit.rlim_cur = (process_status("VmSize:") << 10) + ((megabytes += 2) << 20);
    CHECK(setrlimit(RLIMIT_AS, &limit) == 0);
  } while (!live());
  CHECK(megabytes > 2);
  return dlclose(library);
}
