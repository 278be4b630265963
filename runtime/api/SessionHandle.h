#pragma once

#include "runtime/api/Arguments.h"
#include "runtime/api/Fork.h"
#include "runtime/api/Result.h"
#include "runtime/api/Status.h"

#include <array>
#include <atomic>

namespace heddle::api {

/// What a heddle_session is: a Session, made safe against callers that C cannot rule out.
class SessionHandle : public heddle_session {
public:
  static heddle_status open(const heddle_program &program, const heddle_session_options *options,
                            heddle_session **opened) noexcept;
  static heddle_status close(SessionHandle *handle) noexcept;

  /// Runs `work(session, result)`, and hands the result over unless it throws.
  template <class Work>
  heddle_status call(heddle_result **out, const Work &work) noexcept {
    if (out != nullptr)
      *out = nullptr;
    if (orphaned())
      return HEDDLE_FORKED;
    if (busy.exchange(true))
      return HEDDLE_BUSY;

    const Activity activity;
    heddle_status status = HEDDLE_OK;
    message.front() = '\0';
    try {
      checkNotNull(static_cast<void *>(out), "result");
      auto result = std::make_unique<Result>();
      work(session, *result);
      *out = result.release();
    } catch (...) {
      status = reportException(message);
    }
    busy = false;
    return status;
  }

  heddle_status cancel() noexcept;
  [[nodiscard]] const char *error() const noexcept;

private:
  SessionHandle(const heddle_program &program, const runtime::SessionOptions &options)
      : heddle_session{&table}, session(program, options) {}

  /// Whether a fork has left the session's threads in another process.
  [[nodiscard]] bool orphaned() const { return born != generation(); }

  runtime::Session session;
  int born = generation();
  std::atomic<bool> busy = false;
  std::array<char, 1024> message{};
};

} // namespace heddle::api
