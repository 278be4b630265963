#include "frontend/hub/Download.h"

#include "frontend/hub/Digest.h"
#include "runtime/support/FileDescriptor.h"
#include "runtime/support/MappedFile.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <cstring>

namespace heddle {
namespace {

namespace fs = std::filesystem;

Error cannotWrite(const fs::path &path) {
  return Error("cannot write {}: {}", path.string(), std::strerror(errno));
}

fs::path partialOf(const fs::path &blob) { return blob.string() + ".incomplete"; }

bool hasHash(const fs::path &path, const std::string &hash) {
  MappedFile file(path);
  return hash == (hash.size() == 64 ? sha256(file.bytes()) : gitBlobHash(file.bytes()));
}

/// Fetches what `partial` lacks of `file`. Only a file of known size is resumed, as there is no
/// telling otherwise whether any of it is left.
void complete(HubClient &client, const RemoteFile &file, const fs::path &partial,
              const DownloadProgress &progress) {
  FileDescriptor output(
      open(partial.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (file.size ? 0 : O_TRUNC), 0666));
  if (!output)
    throw cannotWrite(partial);
  auto write = [&](uint64_t offset, std::string_view bytes) {
    if (file.size && offset + bytes.size() > *file.size)
      throw Error("the server sent more than the {} bytes of {}", *file.size, file.name);
    if (!output.writeAllAt(static_cast<int64_t>(offset), bytes))
      throw cannotWrite(partial);
    if (progress)
      progress(file.name, offset + bytes.size(), file.size.value_or(0));
  };

  for (int failures = 0; !file.size || file_size(partial) < *file.size;) {
    const uint64_t before = file_size(partial);
    try {
      const long status = client.get(file.url, file.size ? before : 0, write).status;
      if (status != 200 && status != 206)
        throw Error("cannot download {}: HTTP status {}", file.url, status);
      if (!file.size || file_size(partial) == *file.size)
        return;
      throw NetworkError("the server sent too little of {}", file.name);
    } catch (const NetworkError &error) {
      // A transfer that got further before it broke off starts the count again.
      const uint64_t after = file_size(partial);
      failures = after > before ? 1 : failures + 1;
      if (!client.backOff(error, failures))
        throw Error("the download of {} stopped after {}{} bytes, and the same command will "
                    "resume it: {}",
                    file.name, after, file.size ? fmt::format(" of {}", *file.size) : "",
                    error.what());
    }
  }
}

} // namespace

uint64_t bytesToFetch(const RemoteFile &file, const fs::path &blob) {
  const fs::path fetched = exists(blob) ? blob : partialOf(blob);
  const uint64_t size = file.size.value_or(0);
  return size - std::min<uint64_t>(exists(fetched) ? file_size(fetched) : 0, size);
}

void download(HubClient &client, const RemoteFile &file, const fs::path &blob, const fs::path &lock,
              const DownloadProgress &progress) {
  FileDescriptor held(open(lock.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!held || flock(held.get(), LOCK_EX) != 0)
    throw cannotWrite(lock);
  if (exists(blob) && (!file.size || file_size(blob) == *file.size))
    return;

  const fs::path partial = partialOf(blob);
  auto attempt = [&] {
    complete(client, file, partial, progress);
    if (!hasHash(partial, file.hash)) {
      remove(partial);
      return false;
    }
    rename(partial, blob);
    return true;
  };
  // When a resumed download is wrong, the part from before may be to blame.
  bool resumed = exists(partial);
  if (!attempt() && !(resumed && attempt()))
    throw Error("the download of {} is corrupt: it does not have the hash {}", file.url, file.hash);
}

} // namespace heddle
