#include "runtime/api/SessionHandle.h"

#include "runtime/api/Startup.h"
#include "runtime/exec/Isa.h"

namespace heddle::api {

heddle_status SessionHandle::open(const heddle_program &program,
                                  const heddle_session_options *options,
                                  heddle_session **opened) noexcept {
  if (opened != nullptr)
    *opened = nullptr;
  const Activity activity;
  std::span<char> message;
  try {
    // First, as it is also told what is wrong with the other options.
    if (options != nullptr && options->size >= sizeof *options && options->error != nullptr)
      message = {options->error, options->error_capacity};
    copyMessage("", message);
    const heddle_session_options read = readOptions(options);
    checkNotNull(static_cast<void *>(opened), "session");
    checkStarted();
    checkCanOpen();
    if (runtime::isGpuIsa(runtime::chooseVariant(program).isa))
      noteDriver();
    *opened = new SessionHandle(program, {.threads = read.threads, .batchSize = read.batch_size});
    return HEDDLE_OK;
  } catch (...) {
    return reportException(message);
  }
}

heddle_status SessionHandle::close(SessionHandle *handle) noexcept {
  // An orphan would wait for its threads for ever, so its memory is left to the process's end.
  if (handle->orphaned())
    return HEDDLE_OK;
  if (handle->busy.exchange(true))
    return HEDDLE_BUSY;
  const Activity activity;
  delete handle;
  return HEDDLE_OK;
}

heddle_status SessionHandle::cancel() noexcept {
  if (orphaned())
    return HEDDLE_FORKED;
  session.cancel();
  return HEDDLE_OK;
}

const char *SessionHandle::error() const noexcept {
  return orphaned() ? "the session was opened before a fork; open another in the child"
                    : message.data();
}

} // namespace heddle::api
