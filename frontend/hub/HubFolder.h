#pragma once

#include "frontend/checkpoint/ModelFolder.h"
#include "frontend/hub/Download.h"

namespace heddle {

/// Whether `text` has the form of a model's name on the Hub, such as "google-t5/t5-small".
bool isHubId(std::string_view text);

/// Which commit of a model to fetch, and whom to tell how it goes.
struct HubRequest {
  /// A branch, a tag or a commit.
  std::string revision = "main";
  DownloadProgress progress{};
  Notes note = [](std::string_view) {};
  FileObserver reads{};
};

/// One commit of a model on the Hub, downloaded file by file into the cache that huggingface_hub
/// uses. If the Hub is out of reach or refuses the model, the cached copy takes its place.
class HubFolder : public ModelFolder {
public:
  /// Throws Error if neither the Hub nor the cache can supply the model.
  HubFolder(const std::string &id, const HubSettings &settings, HubRequest request = {});

  std::optional<std::filesystem::path> find(const std::string &file) override;
  bool has(const std::string &file) override;
  void checkRoomFor(const std::vector<std::string> &files) override;
  Error lacks(std::string_view file) const override;

  const std::string &commit() const { return pinned; }

private:
  void pinFromHub();
  /// Asks the Hub for nothing more. `reason` is a clause.
  void useCache(const std::string &reason);
  bool hasCachedWeights() const;
  Error refusal(const Response &response) const;
  std::optional<RemoteFile> describe(const std::string &file);
  std::string urlOf(const std::string &revision, const std::string &file) const;
  std::filesystem::path inSnapshot(const std::string &file) const;

  HubClient client;
  HubRequest request;
  std::string endpoint, pinned;
  /// Why only the cache is in use; empty if the Hub is.
  std::string offlineReason;
  /// This model's part of the cache.
  std::filesystem::path root;
};

} // namespace heddle
