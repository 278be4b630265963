#include "runtime/api/Startup.h"

#include "runtime/api/Fork.h"

#include <sentencepiece_processor.h>

#include <new>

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

const bool started = watchForks() && initialiseProtobuf();

} // namespace

void checkStarted() {
  if (!started)
    throw std::bad_alloc();
}

} // namespace heddle::api
