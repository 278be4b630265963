#pragma once

#include <chrono>
#include <filesystem>
#include <string>

namespace heddle {

/// How to reach the Hugging Face Hub, and where to keep what it sends.
struct HubSettings {
  /// Without a trailing slash.
  std::string endpoint;
  std::string token;
  std::filesystem::path cache;
  /// Use the cache only.
  bool offline = false;
  /// The certificate authorities to trust, if not the system's.
  std::string caBundle;
  /// The wait before the first retry of a request, which doubles for later ones.
  std::chrono::milliseconds backoff{1000};

  /// Reads the variables that huggingface_hub does, so that both share one cache and one login.
  static HubSettings fromEnvironment();
};

/// $XDG_CACHE_HOME, or else ~/.cache.
std::filesystem::path userCacheFolder();
/// $XDG_STATE_HOME, or else ~/.local/state.
std::filesystem::path userStateFolder();

} // namespace heddle
