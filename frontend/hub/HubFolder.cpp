// A model's part of the cache, models--OWNER--NAME, holds
//   refs/REVISION             the commit that a branch or a tag was last seen at
//   blobs/HASH                the contents of a file
//   snapshots/COMMIT/FILE     a link to a blob
//   .no_exist/COMMIT/FILE     marks a file that the commit lacks
#include "frontend/hub/HubFolder.h"

#include "frontend/checkpoint/Checkpoint.h"
#include "frontend/checkpoint/Config.h"
#include "runtime/support/DiskSpace.h"

#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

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

/// A revision becomes a path below refs/, and may have slashes, as in refs/pr/1.
bool isRevision(llvm::StringRef text) {
  return llvm::none_of(llvm::split(text, '/'),
                       [](llvm::StringRef part) { return part.empty() || part.starts_with('.'); });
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

HubFolder::HubFolder(const std::string &id, const HubSettings &settings, HubRequest request)
    : ModelFolder(id, request.reads), client(settings, request.note), request(std::move(request)),
      endpoint(settings.endpoint),
      root(settings.cache / ("models--" + llvm::join(llvm::split(id, '/'), "--"))) {
  const std::string &revision = this->request.revision;
  if (!isHubId(id))
    throw Error("'{}' is not a Hub id, such as google-t5/t5-small", id);
  if (!isRevision(revision))
    throw Error("--revision '{}' is not the name of a branch, a tag or a commit", revision);

  // The cached commit stands until the Hub names another.
  pinned = isHex(revision, 40) ? revision : readWord(root / "refs" / revision);
  if (!isHex(pinned, 40) || !exists(root / "snapshots" / pinned))
    pinned.clear();
  try {
    if (settings.offline)
      offlineReason = "offline mode is on (HF_HUB_OFFLINE)";
    else if (pinned != revision) // A commit never changes.
      pinFromHub();
  } catch (const NetworkError &error) {
    useCache(error.what());
  }
  if (pinned.empty())
    throw Error("'{}'{} is neither a folder here nor in the cache at {}, and {}", id,
                revision == "main" ? "" : " at revision " + revision, settings.cache.string(),
                offlineReason);
}

void HubFolder::pinFromHub() {
  // A Hub that is busy or down is waited for only if the cache cannot take its place.
  const auto ask = [&](const char *file) {
    const std::string url = urlOf(request.revision, file);
    return hasCachedWeights() ? client.head(url) : client.headWithRetries(url);
  };
  Response response = ask("config.json");
  if (response.status == 404 && response.header("x-error-code") != "RevisionNotFound")
    response = ask("adapter_config.json");
  const std::string code = response.header("x-error-code");
  if (code == "RevisionNotFound")
    throw Error("{} has no branch, tag or commit '{}'", name(), request.revision);
  if (code == "EntryNotFound")
    throw Error("{} has no config.json or adapter_config.json, so it is not a model that heddle "
                "can read",
                name());
  if (response.status >= 400) {
    if (pinned.empty())
      throw refusal(response);
    return useCache(fmt::format("{} refuses it (HTTP status {}{})", endpoint, response.status,
                                code.empty() ? "" : ", " + code));
  }

  const std::string commit = response.header("x-repo-commit");
  if (!isHex(commit, 40)) // As when a hotel's login page answers instead.
    throw NetworkError("{} does not answer like the Hub: it names no valid commit", endpoint);
  if (commit != pinned && commit != request.revision)
    writeText(root / "refs" / request.revision, commit);
  pinned = commit;
}

void HubFolder::useCache(const std::string &reason) {
  offlineReason = reason;
  if (!pinned.empty())
    request.note(fmt::format("using the cached copy of {}, as {}", name(), reason));
}

/// The weights are fetched last, so a snapshot that has them has the rest.
bool HubFolder::hasCachedWeights() const {
  const auto isCached = [&](const nlohmann::json &file) {
    return file.is_string() && exists(inSnapshot(file));
  };
  const auto isWhole = [&](const std::string &weights) {
    const fs::path index = inSnapshot(weights + ".index.json");
    return isCached(weights) ||
           (exists(index) && llvm::all_of(readJsonObject(index)["weight_map"], isCached));
  };
  return !pinned.empty() &&
         llvm::any_of(std::array{Checkpoint::modelFiles, Checkpoint::adapterFiles},
                      [&](const Checkpoint::FileNames &files) {
                        return isWhole(files.safetensors) || isWhole(files.torch);
                      });
}

Error HubFolder::refusal(const Response &response) const {
  const char *withheld = client.withholdsToken()
                             ? "; the token was not sent, as HF_ENDPOINT is not an https:// address"
                             : "";
  if (response.header("x-error-code") == "GatedRepo")
    return Error("{0} is gated: accept its terms at {1}/{0}, and set HF_TOKEN{2}", name(), endpoint,
                 withheld);
  // The Hub does not let strangers tell a private model from one that does not exist.
  if (response.status == 401 || response.status == 403 || response.status == 404)
    return Error("'{}'{} is neither a folder here nor a model at {} (HTTP status {}); check its "
                 "spelling, or HF_TOKEN if it is private{}",
                 name(), request.revision == "main" ? "" : " at revision " + request.revision,
                 endpoint, response.status, withheld);
  return Error("{} answered a request for {} with HTTP status {}", endpoint, name(),
               response.status);
}

std::optional<RemoteFile> HubFolder::describe(const std::string &file) {
  fs::path absent = root / ".no_exist" / pinned / file;
  if (!offlineReason.empty() || exists(absent))
    return std::nullopt;

  RemoteFile remote{file, urlOf(pinned, file), {}};
  Response response;
  try {
    response = client.headWithRetries(remote.url);
    if (response.status >= 400 && response.status != 404)
      throw Error("cannot download {}: HTTP status {}", remote.url, response.status);
  } catch (const Error &error) {
    if (!hasCachedWeights())
      throw;
    useCache(error.what());
    return std::nullopt;
  }
  if (response.status == 404) {
    // Every reader of the cache trusts the mark for good, and a mirror's bare 404 may not last.
    if (response.header("x-error-code") == "EntryNotFound")
      writeText(absent, "");
    return std::nullopt;
  }

  bool linked = response.headers.contains("x-linked-etag");
  std::string tag = response.header(linked ? "x-linked-etag" : "etag");
  remote.hash = llvm::StringRef(tag).ltrim("W/").trim('"').str();
  if (!isHex(remote.hash, 40) && !isHex(remote.hash, 64))
    throw Error("the server gives no valid hash for {}", remote.url);
  // The Content-Length of a redirect is that of its own body.
  std::string size = response.header("x-linked-size");
  if (size.empty() && !response.isRedirect())
    size = response.header("content-length");
  if (uint64_t bytes = 0; llvm::to_integer(size, bytes, 10))
    remote.size = bytes;
  return remote;
}

std::optional<fs::path> HubFolder::find(const std::string &file) {
  fs::path link = inSnapshot(file);
  if (exists(link))
    return found(link);
  std::optional<RemoteFile> remote = describe(file);
  if (!remote)
    return std::nullopt;

  runtime::requireRoom(root, bytesToFetch(*remote, root / "blobs" / remote->hash),
                       fmt::format("{} of {}", file, name()));
  fs::path locks = root.parent_path() / ".locks" / root.filename();
  download(client, *remote, withParents(root / "blobs" / remote->hash),
           withParents(locks / (remote->hash + ".lock")), request.progress);
  publish(link, [&](const fs::path &temporary) {
    std::error_code noLinksHere;
    fs::create_symlink("../../blobs/" + remote->hash, temporary, noLinksHere);
    if (noLinksHere)
      copy_file(root / "blobs" / remote->hash, temporary);
  });
  return found(link);
}

bool HubFolder::has(const std::string &file) { return exists(inSnapshot(file)) || describe(file); }

void HubFolder::checkRoomFor(const std::vector<std::string> &files) {
  uint64_t bytes = 0;
  for (const std::string &file : files)
    if (const auto remote = exists(inSnapshot(file)) ? std::nullopt : describe(file))
      bytes += bytesToFetch(*remote, root / "blobs" / remote->hash);
  runtime::requireRoom(root, bytes, fmt::format("the weights of {}", name()));
}

Error HubFolder::lacks(std::string_view file) const {
  if (offlineReason.empty())
    return ModelFolder::lacks(file);
  return Error("the cached copy of {} has no {}, and {}", name(), file, offlineReason);
}

std::string HubFolder::urlOf(const std::string &revision, const std::string &file) const {
  return fmt::format("{}/{}/resolve/{}/{}", endpoint, name(), percentEncoded(revision),
                     percentEncoded(file));
}

fs::path HubFolder::inSnapshot(const std::string &file) const {
  return root / "snapshots" / pinned / file;
}

} // namespace heddle
