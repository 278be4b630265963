/* 100,000 requests and 200 sessions leave the process as large as they found it. */
#include "ende.h"

#include "check.h"

#include <malloc.h>

typedef struct {
  long heap_kb, resident_kb, mapped_kb, threads;
} footprint;

static footprint measure(void) {
  struct mallinfo2 heap = mallinfo2();
  return (footprint){(heap.uordblks + heap.hblkhd) / 1024, process_status("VmRSS:"),
                     process_status("VmSize:"), process_status("Threads:")};
}

static void check_level(const char *what, footprint before) {
  footprint after = measure();
  printf("%s: heap %ld to %ld kB, resident %ld to %ld kB, mapped %ld to %ld kB\n", what,
         before.heap_kb, after.heap_kb, before.resident_kb, after.resident_kb, before.mapped_kb,
         after.mapped_kb);
  fflush(stdout);
  CHECK(after.heap_kb - before.heap_kb < 64);
  CHECK(after.resident_kb - before.resident_kb < 8192);
  CHECK(after.mapped_kb - before.mapped_kb < 8192);
  /* The kernel may still count a thread that has just been joined. */
  CHECK(after.threads - before.threads < 4);
}

/* Some fail, and some go through the whole text pipeline. */
static void request(heddle_session *session, int count) {
  for (int i = 0; i < count; i++) {
    heddle_options options = brief(1);
    options.raw = i % 50 != 0;
    options.fail_on = i % 100 == 1 ? -1 : HEDDLE_FAIL_ON_ERROR;
    double score;
    CHECK(translate(session, &options, &score) ==
          (i % 100 == 1 ? HEDDLE_INVALID_ARGUMENT : HEDDLE_OK));
  }
}

static void cycle(int count) {
  for (int i = 0; i < count; i++) {
    heddle_session *session;
    CHECK(open_small(ende_model(), &session) == HEDDLE_OK);
    request(session, 3);
    CHECK(heddle_close(session) == HEDDLE_OK);
  }
}

int main(void) {
  /* Or each thread may reserve 64 MB, at a moment that depends on timing. */
  mallopt(M_ARENA_MAX, 1);

  cycle(5);
  footprint before = measure();
  cycle(200);
  check_level("200 sessions", before);

  heddle_session *session;
  CHECK(open_small(ende_model(), &session) == HEDDLE_OK);
  request(session, 1000);
  before = measure();
  request(session, 100000);
  check_level("100,000 requests", before);
  return heddle_close(session);
}
