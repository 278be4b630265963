// Emscripten's C library leaves these calls to its JavaScript, which a module of heddle's lacks.
#include "runtime/support/LentFiles.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <wasi/api.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <span>

/// Fills memory from the engine's cryptographic generator.
__attribute__((import_module("heddle"), import_name("random"))) void
fillWithRandomBytes(void *bytes, std::size_t size);

namespace heddle::runtime {
namespace {

/// After those of the standard streams, which a module lacks.
constexpr int randomDescriptor = 3;

const LentFiles *lentFiles = nullptr;
/// What is left to read from each open file.
std::map<int, std::string_view> unreadBytes;

const LentFiles::File *findLentFile(const char *path) {
  return lentFiles != nullptr ? lentFiles->find(path) : nullptr;
}

timespec hashAsTime(std::string_view bytes) {
  // FNV-1a, as std::hash has only 32 bits here.
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes)
    hash = (hash ^ byte) * 0x100000001b3;
  constexpr long nanoseconds = 1'000'000'000;
  return {.tv_sec = static_cast<std::uint32_t>(hash / nanoseconds),
          .tv_nsec = static_cast<long>(hash % nanoseconds)};
}

} // namespace

LentFiles::LentFiles() { lentFiles = this; }

LentFiles::~LentFiles() {
  lentFiles = nullptr;
  unreadBytes.clear();
}

const char *LentFiles::add(std::string_view name, std::string_view bytes) {
  std::string path(name);
  for (int copy = 2; find(path) != nullptr; ++copy)
    path = fmt::format("({}) {}", copy, name);
  return files.emplace_back(File{std::move(path), bytes}).path.c_str();
}

const LentFiles::File *LentFiles::find(std::string_view path) const {
  const auto found = std::ranges::find(files, path, &File::path);
  return found != files.end() ? &*found : nullptr;
}

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): the C library's names.
extern "C" {

int __syscall_openat(int /*folder*/, const char *path, int flags, ...) {
  const LentFiles::File *file = findLentFile(path);
  if (file == nullptr)
    return std::string_view(path) == "/dev/urandom" ? randomDescriptor : -ENOENT;
  if ((flags & O_ACCMODE) != O_RDONLY)
    return -EROFS;
  const int descriptor = (unreadBytes.empty() ? randomDescriptor : unreadBytes.rbegin()->first) + 1;
  unreadBytes[descriptor] = file->bytes;
  return descriptor;
}

int __syscall_stat64(const char *path, struct stat *status) {
  const LentFiles::File *file = findLentFile(path);
  if (file == nullptr)
    return -ENOENT;
  *status = {};
  status->st_mode = S_IFREG | S_IRUSR;
  status->st_size = std::ssize(file->bytes);
  status->st_mtim = hashAsTime(file->bytes);
  return 0;
}

// Nothing calls these for a file that it only reads from start to end.
int __syscall_fstat64(int /*descriptor*/, struct stat * /*status*/) { return -ENOSYS; }
int __syscall_lstat64(const char * /*path*/, struct stat * /*status*/) { return -ENOSYS; }
int __syscall_newfstatat(int /*folder*/, const char * /*path*/, struct stat * /*status*/,
                         int /*flags*/) {
  return -ENOSYS;
}
int __syscall_fcntl64(int /*descriptor*/, int /*command*/, ...) { return -ENOSYS; }
int __syscall_ioctl(int /*descriptor*/, int /*request*/, ...) { return -ENOTTY; }

__wasi_errno_t __wasi_random_get(std::uint8_t *bytes, __wasi_size_t size) {
  fillWithRandomBytes(bytes, size);
  return __WASI_ERRNO_SUCCESS;
}

__wasi_errno_t __wasi_fd_read(__wasi_fd_t descriptor, const __wasi_iovec_t *parts,
                              std::size_t count, __wasi_size_t *total) {
  const auto file = unreadBytes.find(static_cast<int>(descriptor));
  if (file == unreadBytes.end() && descriptor != randomDescriptor)
    return __WASI_ERRNO_BADF;
  *total = 0;
  for (const __wasi_iovec_t &part : std::span(parts, count)) {
    std::size_t size = part.buf_len;
    if (descriptor == randomDescriptor) {
      fillWithRandomBytes(part.buf, size);
    } else {
      size = file->second.copy(reinterpret_cast<char *>(part.buf), size);
      file->second.remove_prefix(size);
    }
    *total += size;
  }
  return __WASI_ERRNO_SUCCESS;
}

__wasi_errno_t __wasi_fd_write(__wasi_fd_t /*descriptor*/, const __wasi_ciovec_t * /*parts*/,
                               std::size_t /*count*/, __wasi_size_t * /*total*/) {
  return __WASI_ERRNO_BADF;
}

__wasi_errno_t __wasi_fd_seek(__wasi_fd_t /*descriptor*/, __wasi_filedelta_t /*offset*/,
                              __wasi_whence_t /*whence*/, __wasi_filesize_t * /*position*/) {
  return __WASI_ERRNO_SPIPE;
}

__wasi_errno_t __wasi_fd_close(__wasi_fd_t descriptor) {
  unreadBytes.erase(static_cast<int>(descriptor));
  return __WASI_ERRNO_SUCCESS;
}
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

} // namespace heddle::runtime
