#include "frontend/hub/HubSettings.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <cstdlib>
#include <fstream>
#include <optional>

namespace heddle {
namespace {

namespace fs = std::filesystem;
using Names = std::initializer_list<const char *>;

/// The first of these variables that is set and not empty.
std::optional<std::string> variable(Names names) {
  for (const char *name : names)
    if (const char *value = std::getenv(name); value && *value)
      return value;
  return std::nullopt;
}

bool isSwitchedOn(Names names) {
  return llvm::is_contained({"1", "ON", "YES", "TRUE"},
                            llvm::StringRef(variable(names).value_or("")).upper());
}

/// Replaces $NAME and ${NAME}. As in Python, a variable that is not set stays as it is.
std::string expandVariables(llvm::StringRef text) {
  std::string expanded;
  while (!text.empty()) {
    llvm::StringRef rest = text;
    if (rest.consume_front("$")) {
      bool braced = rest.consume_front("{");
      std::string name = rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; }).str();
      rest = rest.drop_front(name.size());
      const char *value = std::getenv(name.c_str());
      if (value && (!braced || rest.consume_front("}"))) {
        expanded += value;
        text = rest;
        continue;
      }
    }
    expanded += text.front();
    text = text.drop_front();
  }
  return expanded;
}

fs::path pathVariable(Names names, const fs::path &fallback) {
  llvm::SmallString<128> path;
  llvm::sys::fs::expand_tilde(expandVariables(variable(names).value_or(fallback.string())), path);
  return path.str().str();
}

/// Where this distribution keeps its certificates, or nothing. A libcurl that came in heddle's
/// wheel knows only Debian's place.
std::string systemCaBundle() {
  for (const char *path : {"/etc/ssl/certs/ca-certificates.crt", // Debian, Ubuntu and Arch
                           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", // Fedora and RHEL
                           "/etc/pki/tls/certs/ca-bundle.crt", // The same, in older releases
                           "/etc/ssl/ca-bundle.pem",           // SUSE
                           "/etc/ssl/cert.pem"})
    if (llvm::sys::fs::exists(path))
      return path;
  return "";
}

} // namespace

fs::path userCacheFolder() { return pathVariable({"XDG_CACHE_HOME"}, "~/.cache"); }

fs::path userStateFolder() { return pathVariable({"XDG_STATE_HOME"}, "~/.local/state"); }

HubSettings HubSettings::fromEnvironment() {
  HubSettings settings;
  fs::path home = pathVariable({"HF_HOME"}, userCacheFolder() / "huggingface");
  settings.cache = pathVariable({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"}, home / "hub");

  std::string endpoint = variable({"HF_ENDPOINT"}).value_or("https://huggingface.co");
  settings.endpoint = llvm::StringRef(endpoint).rtrim('/').str();

  if (auto token = variable({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}))
    settings.token = llvm::StringRef(*token).trim().str();
  else
    std::ifstream(pathVariable({"HF_TOKEN_PATH"}, home / "token")) >> settings.token;
  if (isSwitchedOn({"HF_HUB_DISABLE_IMPLICIT_TOKEN"}))
    settings.token.clear();

  settings.offline = isSwitchedOn({"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"});

  settings.caBundle = variable({"CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"})
                          .value_or(systemCaBundle());
  return settings;
}

} // namespace heddle
