// What a shared library's own copy of the unwinder needs, to throw on any glibc from 2.34 and with
// no memory left. A static library uses the application's unwinder, and so leaves this out.
#include <dlfcn.h>
#include <link.h>

#include <span>

// NOLINTBEGIN(readability-identifier-naming): the linker and glibc chose these names.
extern "C" {

[[gnu::visibility("hidden")]] extern const ElfW(Ehdr) __ehdr_start;

/// Finds the unwinding tables for `address`, as glibc does from 2.35. No exception leaves the
/// library, so only its own are needed, and they can be found without the loader's lock.
int _dl_find_object(void *address, dl_find_object *result) noexcept {
  auto *base = const_cast<char *>(reinterpret_cast<const char *>(&__ehdr_start));
  const std::span segments(reinterpret_cast<const ElfW(Phdr) *>(base + __ehdr_start.e_phoff),
                           __ehdr_start.e_phnum);
  *result = {};
  bool ours = false;
  for (const auto &segment : segments) {
    char *start = base + segment.p_vaddr;
    if (segment.p_type == PT_GNU_EH_FRAME)
      result->dlfo_eh_frame = start;
    ours |= segment.p_type == PT_LOAD && address >= start && address < start + segment.p_memsz;
  }
  return ours ? 0 : -1;
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)

/// Never called. After dlopen, glibc allocates a library's thread-local variables when a thread
/// first uses one, as a throw does, and ends the process if it cannot. One reference through a TLS
/// descriptor makes it place them all ahead of time instead, while it has room to spare.
[[gnu::used, gnu::retain]] static char *preferStaticTls() {
  static thread_local char variable;
  return &variable;
}
