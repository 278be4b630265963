#pragma once

#include "frontend/hub/HubClient.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace heddle {

/// Told how many bytes of a file have arrived. The total is 0 if it is not known.
using DownloadProgress = std::function<void(std::string_view file, uint64_t done, uint64_t total)>;

/// A file as the Hub describes it.
struct RemoteFile {
  std::string name, url;
  /// In hexadecimal: the SHA-256 of a large file, or Git's SHA-1 of a small one.
  std::string hash;
  /// The Hub does not state that of a small file.
  std::optional<uint64_t> size{};
};

/// Makes `blob` a copy of `file`, unless it is one. It appears only once its hash is right; an
/// unfinished download stays beside it and is resumed. Writers take turns by holding `lock`.
void download(HubClient &client, const RemoteFile &file, const std::filesystem::path &blob,
              const std::filesystem::path &lock, const DownloadProgress &progress);

/// What `download` has yet to fetch of `file`, as far as its size is known.
uint64_t bytesToFetch(const RemoteFile &file, const std::filesystem::path &blob);

} // namespace heddle
