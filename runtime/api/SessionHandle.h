#pragma once

#include "runtime/api/Arguments.h"
#include "runtime/api/Result.h"
#include "runtime/api/Status.h"
#include "runtime/exec/Fork.h"

#include <array>
#include <map>
#include <mutex>
#include <thread>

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
    if (isOrphaned())
      return HEDDLE_FORKED;

    const runtime::Activity activity;
    beginCall();
    heddle_status status = HEDDLE_OK;
    Message message{};
    try {
      checkNotNull(static_cast<void *>(out), "result");
      auto result = std::make_unique<Result>();
      work(session, *result);
      *out = result.release();
    } catch (...) {
      status = reportException(message);
    }
    endCall(message);
    return status;
  }

  heddle_status cancel() noexcept;
  [[nodiscard]] const char *error() const noexcept;

private:
  using Message = std::array<char, 2048>; // It has room for the names of 200 languages.
  struct ThreadMessage {
    Message text;
    /// If not, it is the copy of `latest` that this thread was last given.
    bool isOwn;
  };

  SessionHandle(const heddle_program &program, const runtime::SessionOptions &options)
      : heddle_session{&table}, session(program, options) {}

  /// Whether a fork has left the session's threads in another process.
  [[nodiscard]] bool isOrphaned() const { return generation != runtime::forkGeneration(); }
  void beginCall() noexcept;
  void endCall(const Message &message) noexcept;
  const char *keepForThread(const Message &message, bool isOwn) const noexcept;

  runtime::Session session;
  int generation = runtime::forkGeneration();

  mutable std::mutex mutex;
  int callsInProgress = 0;
  /// Why each thread's last call failed, if it did. Only that thread changes its message.
  mutable std::map<std::thread::id, ThreadMessage> messages;
  /// That of the call that ended last, for a caller that moves between threads, as a goroutine
  /// does.
  Message latest{};
};

} // namespace heddle::api
