#pragma once

#include "runtime/session/Method.h"
#include "runtime/text/Memory.h"

#include <memory>

namespace heddle::runtime {

/// Takes a line's translation from a memory if that has one, and else leaves it to another method.
class MemoryMethod final : public Method {
public:
  MemoryMethod(const Memory &memory, std::unique_ptr<Method> otherwise)
      : memory(memory), otherwise(std::move(otherwise)) {}

  [[nodiscard]] Plan plan(const Segment &segment) const override {
    if (auto entry = memory.find(segment.text, {}, /*takesDrafts=*/false)) {
      // A line break would shift every later line.
      std::ranges::replace_if(entry->target, [](char c) { return c == '\n' || c == '\r'; }, ' ');
      return {{Passage::copy(std::move(entry->target))}};
    }
    return otherwise->plan(segment);
  }

private:
  const Memory &memory;
  std::unique_ptr<Method> otherwise;
};

} // namespace heddle::runtime
