#include "runtime/api/SessionHandle.h"

#include "runtime/exec/Isa.h"

#include <sentencepiece_processor.h>

namespace heddle::api {
namespace {

/// The tokenizer's protobuf builds each message's defaults on first use. If it runs out of memory
/// then, it prints and fails at every later use. So here is a first use of both of its messages.
bool initialiseProtobuf() noexcept try {
  sentencepiece::SentencePieceProcessor().LoadFromSerializedProto("\xff").IgnoreError();
  sentencepiece::ImmutableSentencePieceText().mutable_proto();
  return true;
} catch (...) {
  return false;
}

/// False if there was no memory for this as the library was loaded.
const bool started = runtime::watchForks() && initialiseProtobuf();

} // namespace

heddle_status SessionHandle::open(const heddle_program &program,
                                  const heddle_session_options *options,
                                  heddle_session **opened) noexcept {
  if (opened != nullptr)
    *opened = nullptr;
  const runtime::Activity activity;
  std::span<char> message;
  try {
    // First, as it is also told what is wrong with the other options.
    if (options != nullptr && options->size >= sizeof *options && options->error != nullptr)
      message = {options->error, options->error_capacity};
    copyMessage("", message);
    const heddle_session_options read = readOptions(options);
    checkNotNull(static_cast<void *>(opened), "session");
    if (!started)
      throw std::bad_alloc();
    if (const char *when = runtime::harmfulFork())
      throw Failure(HEDDLE_FORKED, "the process forked {}; fork earlier, or exec", when);
    if (runtime::isGpuIsa(runtime::chooseVariant(program).isa))
      runtime::noteDriver();
    *opened = new SessionHandle(program, {.threads = read.threads, .batchSize = read.batch_size});
    return HEDDLE_OK;
  } catch (...) {
    return reportException(message);
  }
}

heddle_status SessionHandle::close(SessionHandle *handle) noexcept {
  // An orphan would wait for its threads for ever, so its memory is left to the process's end.
  if (handle->isOrphaned())
    return HEDDLE_OK;
  if (const std::scoped_lock lock(handle->mutex); handle->callsInProgress > 0)
    return HEDDLE_BUSY;
  const runtime::Activity activity;
  delete handle;
  return HEDDLE_OK;
}

heddle_status SessionHandle::cancel() noexcept {
  if (isOrphaned())
    return HEDDLE_FORKED;
  session.cancel();
  return HEDDLE_OK;
}

void SessionHandle::beginCall() noexcept {
  const std::scoped_lock lock(mutex);
  ++callsInProgress;
}

void SessionHandle::endCall(const Message &message) noexcept {
  const std::scoped_lock lock(mutex);
  --callsInProgress;
  latest = message;
  if (message.front() == '\0')
    messages.erase(std::this_thread::get_id());
  else
    keepForThread(message, /*isOwn=*/true);
}

const char *SessionHandle::keepForThread(const Message &message, bool isOwn) const noexcept try {
  return (messages[std::this_thread::get_id()] = {.text = message, .isOwn = isOwn}).text.data();
} catch (const std::bad_alloc &) {
  return "out of memory";
}

const char *SessionHandle::error() const noexcept {
  if (isOrphaned())
    return "the session was opened before a fork; open another in the child";
  const std::scoped_lock lock(mutex);
  const auto kept = messages.find(std::this_thread::get_id());
  if (kept != messages.end() && kept->second.isOwn)
    return kept->second.text.data();
  return latest.front() == '\0' ? "" : keepForThread(latest, /*isOwn=*/false);
}

} // namespace heddle::api
