#pragma once

#include "frontend/checkpoint/ModelFolder.h"
#include "frontend/hub/Download.h"

namespace heddle {

/// Whether `text` has the form of a model's name on the Hub, such as "google-t5/t5-small".
bool isHubId(std::string_view text);

/// The latest commit of a model on the Hub, downloaded file by file into the cache that
/// huggingface_hub uses. If the Hub is out of reach, it is the commit that was last seen.
class HubFolder : public ModelFolder {
public:
  /// Throws Error if neither the Hub nor the cache can supply the model.
  HubFolder(const std::string &id, const HubSettings &settings, DownloadProgress progress = {});

  std::optional<std::filesystem::path> find(const std::string &file) override;
  bool has(const std::string &file) override;
  Error lacks(std::string_view file) const override;

  const std::string &commit() const { return pinned; }
  /// Why only the cache is in use; empty if the Hub is.
  const std::string &whyOffline() const { return offlineReason; }

private:
  void pinLatest();
  void pinCached();
  std::optional<RemoteFile> describe(const std::string &file);
  std::string urlOf(const std::string &revision, const std::string &file) const;
  std::filesystem::path inSnapshot(const std::string &file) const;

  HubClient client;
  DownloadProgress progress;
  std::string endpoint, pinned, offlineReason;
  /// This model's part of the cache.
  std::filesystem::path root;
};

} // namespace heddle
