#include <algorithm>
#include <cstdlib>
#include <new>

/// The library's own, which the application never sees. It zeroes the memory for the sake of the
/// tokenizer's protobuf, whose lists count an element before they allocate it. If that fails, the
/// list's destructor deletes whatever the slot holds.
void *operator new(std::size_t size) {
  if (void *memory = std::calloc(1, std::max<std::size_t>(size, 1)))
    return memory;
  throw std::bad_alloc();
}
