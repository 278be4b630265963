// A model's part of the cache, models--OWNER--NAME, holds
//   refs/main                 the commit last seen
//   blobs/HASH                the contents of a file
//   snapshots/COMMIT/FILE     a link to a blob
//   .no_exist/COMMIT/FILE     marks a file that the commit lacks
#include "frontend/hub/HubFolder.h"

#include <llvm/ADT/StringExtras.h>

#include <unistd.h>

#include <fstream>

namespace heddle {
namespace {

namespace fs = std::filesystem;

/// Commits and hashes become paths, so a server's word for them is not enough.
bool isHex(llvm::StringRef text, size_t digits) {
  return text.size() == digits && text.ltrim("0123456789abcdef").empty();
}

fs::path withParents(const fs::path &path) {
  std::error_code error;
  create_directories(path.parent_path(), error);
  if (error)
    throw Error("cannot make the cache folder {}: {}; HF_HOME chooses another place",
                path.parent_path().string(), error.message());
  return path;
}

/// Has `create` make a file under a private name, and then gives it the name `path`.
template <class Create>
void publish(const fs::path &path, Create create) {
  fs::path temporary = withParents(fmt::format("{}.{}.incomplete", path.string(), gettid()));
  remove(temporary);
  create(temporary);
  rename(temporary, path);
}

void writeText(const fs::path &path, const std::string &text) {
  publish(path, [&](const fs::path &temporary) {
    if (!(std::ofstream(temporary) << text << std::flush))
      throw Error("cannot write {}", path.string());
  });
}

std::string readWord(const fs::path &path) {
  std::string word;
  std::ifstream(path) >> word;
  return word;
}

std::string percentEncoded(std::string_view text) {
  std::string encoded;
  for (char c : text)
    encoded += llvm::isAlnum(c) || llvm::StringRef("-._~").contains(c)
                   ? std::string(1, c)
                   : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  return encoded;
}

Error refusal(const std::string &id, const std::string &endpoint, const Response &response) {
  std::string code = response.header("x-error-code");
  if (code == "GatedRepo")
    return Error("{0} is gated: accept its terms at {1}/{0}, and set HF_TOKEN", id, endpoint);
  if (code == "EntryNotFound")
    return Error("{} has no config.json, so it is not a model that heddle can read", id);
  // The Hub does not let strangers tell a private model from one that does not exist.
  if (response.status == 401 || response.status == 403 || response.status == 404)
    return Error("'{}' is neither a folder here nor a model at {} (HTTP status {}); check its "
                 "spelling, or HF_TOKEN if it is private",
                 id, endpoint, response.status);
  return Error("{} answered a request for {} with HTTP status {}", endpoint, id, response.status);
}

} // namespace

bool isHubId(std::string_view text) {
  auto isName = [](llvm::StringRef name) {
    auto isWord = [](char c) { return llvm::isAlnum(c) || c == '_'; };
    return !name.empty() && isWord(name.front()) && isWord(name.back()) && !name.contains("--") &&
           !name.contains("..") &&
           llvm::all_of(name, [&](char c) { return isWord(c) || c == '-' || c == '.'; });
  };
  llvm::StringRef id = text;
  return id.count('/') <= 1 && llvm::all_of(llvm::split(id, '/'), isName);
}

HubFolder::HubFolder(const std::string &id, const HubSettings &settings, DownloadProgress progress)
    : ModelFolder(id), client(settings), progress(std::move(progress)), endpoint(settings.endpoint),
      root(settings.cache / ("models--" + llvm::join(llvm::split(id, '/'), "--"))) {
  if (!isHubId(id))
    throw Error("'{}' is not a Hub id, such as google-t5/t5-small", id);
  try {
    if (settings.offline)
      offlineReason = "offline mode is on (HF_HUB_OFFLINE)";
    else
      pinLatest();
  } catch (const NetworkError &error) {
    offlineReason = error.what();
  }
  if (!offlineReason.empty())
    pinCached();
}

void HubFolder::pinLatest() {
  Response response = client.head(urlOf("main", "config.json"));
  if (response.status >= 400)
    throw refusal(name(), endpoint, response);
  pinned = response.header("x-repo-commit");
  if (!isHex(pinned, 40)) // As when a hotel's login page answers instead.
    throw NetworkError("{} does not answer like the Hub: it names no valid commit", endpoint);
  if (readWord(root / "refs/main") != pinned)
    writeText(root / "refs/main", pinned);
}

void HubFolder::pinCached() {
  pinned = readWord(root / "refs/main");
  if (!isHex(pinned, 40))
    throw Error("'{}' is neither a folder here nor in the cache at {}, and {}", name(),
                root.parent_path().string(), offlineReason);
}

std::optional<RemoteFile> HubFolder::describe(const std::string &file) {
  fs::path absent = root / ".no_exist" / pinned / file;
  if (!offlineReason.empty() || exists(absent))
    return std::nullopt;

  RemoteFile remote{file, urlOf(pinned, file), {}};
  Response response = client.head(remote.url);
  if (response.status == 404) {
    // Every reader of the cache trusts the mark for good, and a mirror's bare 404 may not last.
    if (response.header("x-error-code") == "EntryNotFound")
      writeText(absent, "");
    return std::nullopt;
  }
  if (response.status >= 400)
    throw Error("cannot download {}: HTTP status {}", remote.url, response.status);

  bool linked = response.headers.contains("x-linked-etag");
  std::string tag = response.header(linked ? "x-linked-etag" : "etag");
  remote.hash = llvm::StringRef(tag).ltrim("W/").trim('"').str();
  if (!isHex(remote.hash, 40) && !isHex(remote.hash, 64))
    throw Error("the server gives no valid hash for {}", remote.url);
  bool sized = response.headers.contains("x-linked-size");
  if (!llvm::to_integer(response.header(sized ? "x-linked-size" : "content-length"), remote.size,
                        10))
    throw Error("the server gives no size for {}", remote.url);
  return remote;
}

std::optional<fs::path> HubFolder::find(const std::string &file) {
  fs::path link = inSnapshot(file);
  if (exists(link))
    return link;
  std::optional<RemoteFile> remote = describe(file);
  if (!remote)
    return std::nullopt;

  fs::path locks = root.parent_path() / ".locks" / root.filename();
  download(client, *remote, withParents(root / "blobs" / remote->hash),
           withParents(locks / (remote->hash + ".lock")), progress);
  publish(link, [&](const fs::path &temporary) {
    std::error_code noLinksHere;
    fs::create_symlink("../../blobs/" + remote->hash, temporary, noLinksHere);
    if (noLinksHere)
      copy_file(root / "blobs" / remote->hash, temporary);
  });
  return link;
}

bool HubFolder::has(const std::string &file) { return exists(inSnapshot(file)) || describe(file); }

Error HubFolder::lacks(std::string_view file) const {
  if (offlineReason.empty())
    return ModelFolder::lacks(file);
  return Error("the cached copy of {} has no {}, and {}", name(), file, offlineReason);
}

std::string HubFolder::urlOf(const std::string &revision, const std::string &file) const {
  return fmt::format("{}/{}/resolve/{}/{}", endpoint, name(), revision, percentEncoded(file));
}

fs::path HubFolder::inSnapshot(const std::string &file) const {
  return root / "snapshots" / pinned / file;
}

} // namespace heddle
