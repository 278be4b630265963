#include "frontend/hub/Download.h"

#include "runtime/formats/FileDescriptor.h"
#include "runtime/formats/MappedFile.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA1.h>
#include <llvm/Support/SHA256.h>

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <cstring>

namespace heddle {
namespace {

namespace fs = std::filesystem;

/// How often a transfer may break off without having got any further.
constexpr int maxFruitlessAttempts = 3;

Error cannotWrite(const fs::path &path) {
  return Error("cannot write {}: {}", path.string(), std::strerror(errno));
}

bool hasHash(const fs::path &path, const std::string &hash) {
  MappedFile file(path);
  auto digest = [&](auto hasher, const std::string &header) {
    hasher.update(header);
    hasher.update(llvm::StringRef(file.bytes()));
    return llvm::toHex(hasher.final(), /*LowerCase=*/true);
  };
  if (hash.size() == 64)
    return hash == digest(llvm::SHA256(), "");
  return hash == digest(llvm::SHA1(), fmt::format("blob {}", file.bytes().size()) + '\0');
}

/// Brings `partial` up to the size of `file`.
void complete(HubClient &client, const RemoteFile &file, const fs::path &partial,
              const DownloadProgress &progress) {
  FileDescriptor output(open(partial.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (!output)
    throw cannotWrite(partial);
  auto write = [&](uint64_t offset, std::string_view bytes) {
    if (offset + bytes.size() > file.size)
      throw Error("the server sent more than the {} bytes of {}", file.size, file.name);
    while (!bytes.empty()) {
      ssize_t written =
          pwrite(output.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (written < 0)
        throw cannotWrite(partial);
      offset += written;
      bytes.remove_prefix(written);
    }
    if (progress)
      progress(file.name, offset, file.size);
  };

  for (int fruitless = 0; file_size(partial) < file.size;) {
    uint64_t before = file_size(partial);
    std::string failure = "the server sent too little";
    try {
      if (long status = client.get(file.url, before, write).status; status != 200 && status != 206)
        throw Error("cannot download {}: HTTP status {}", file.url, status);
    } catch (const NetworkError &error) {
      failure = error.what();
    }
    if (file_size(partial) == before && ++fruitless == maxFruitlessAttempts)
      throw Error("the download of {} stopped after {} of {} bytes, and the same command will "
                  "resume it: {}",
                  file.name, before, file.size, failure);
  }
}

} // namespace

void download(HubClient &client, const RemoteFile &file, const fs::path &blob, const fs::path &lock,
              const DownloadProgress &progress) {
  FileDescriptor held(open(lock.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!held || flock(held.get(), LOCK_EX) != 0)
    throw cannotWrite(lock);
  if (exists(blob) && file_size(blob) == file.size)
    return;

  fs::path partial = blob.string() + ".incomplete";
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
