#pragma once

#include "runtime/support/Error.h"

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace heddle {

/// Told of each file that is read to load a model.
using FileObserver = std::function<void(const std::filesystem::path &)>;

/// A model's files, in the Hugging Face layout. Readers ask for them one at a time, so a model
/// on the Hub that heddle cannot use is turned down before its weights are downloaded.
class ModelFolder {
public:
  explicit ModelFolder(std::string name, FileObserver observer = {})
      : label(std::move(name)), observer(std::move(observer)) {}
  virtual ~ModelFolder() = default;

  /// What the user calls it.
  const std::string &name() const { return label; }
  /// Where `file` can be read, if there is such a file.
  virtual std::optional<std::filesystem::path> find(const std::string &file) = 0;
  /// Whether there is such a file, which this does not fetch.
  virtual bool has(const std::string &file) { return find(file).has_value(); }
  /// Throws Error if there would be no room to fetch all of `files`.
  virtual void checkRoomFor(const std::vector<std::string> & /*files*/) {}
  /// The error for a file that is needed but was not found.
  virtual Error lacks(std::string_view file) const { return Error("{} has no {}", label, file); }

  std::filesystem::path require(const std::string &file) {
    if (auto path = find(file))
      return *path;
    throw lacks(file);
  }

protected:
  /// Each result of `find` passes through this.
  std::filesystem::path found(std::filesystem::path path) const {
    if (observer)
      observer(path);
    return path;
  }

private:
  std::string label;
  FileObserver observer;
};

/// A folder on this machine.
class LocalFolder : public ModelFolder {
public:
  explicit LocalFolder(const std::filesystem::path &path, FileObserver observer = {})
      : ModelFolder(path.string(), std::move(observer)) {}

  std::optional<std::filesystem::path> find(const std::string &file) override {
    // A dangling link or an unreadable file is found, so that reading it reports the real cause.
    std::filesystem::path path = std::filesystem::path(name()) / file;
    std::error_code ignored;
    if (symlink_status(path, ignored).type() == std::filesystem::file_type::not_found)
      return std::nullopt;
    return found(path);
  }
};

} // namespace heddle
