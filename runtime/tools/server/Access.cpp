#include "runtime/tools/server/Access.h"

#include "runtime/support/Language.h"

#include <openssl/sha.h>

#include <algorithm>
#include <fstream>

namespace heddle::server {
namespace {

std::string digestOf(std::string_view key) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char *>(key.data()), key.size(),
         reinterpret_cast<unsigned char *>(digest.data()));
  return digest;
}

/// A Host header without its port, and without the brackets of an IPv6 address.
std::string nameOfHost(std::string_view host) {
  if (const std::size_t last = host.find_last_not_of("0123456789");
      last != std::string_view::npos && host[last] == ':')
    host = host.substr(0, last);
  if (host.starts_with('[') && host.ends_with(']'))
    host = host.substr(1, host.size() - 2);
  return std::string(host);
}

std::string trimKey(std::string line) {
  if (line.starts_with("\ufeff"))
    line.erase(0, std::string_view("\ufeff").size());
  line.erase(line.find_last_not_of(" \t\r\n") + 1);
  return line.erase(0, line.find_first_not_of(" \t"));
}

[[noreturn]] void refuseUnknownKey() { throw Refusal(Status::Forbidden, "Invalid API key"); }

} // namespace

Access::Access(const ServerOptions &options) : options(options) {
  if (!options.key.empty())
    addKey(trimKey(options.key), "HEDDLE_API_KEY");
  if (options.keyFile.empty())
    return;
  std::ifstream file(options.keyFile);
  if (!file)
    throw Error("cannot read {}", options.keyFile.string());
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    if (const std::string key = trimKey(line); !key.empty() && !key.starts_with('#'))
      addKey(key, fmt::format("{}, line {}", options.keyFile.string(), number));
  }
  if (keyDigests.empty())
    throw Error("{} has no key", options.keyFile.string());
}

void Access::addKey(const std::string &key, std::string_view place) {
  // cpp-httplib takes a percent sign in a header for an escape.
  const auto fitsHeader = [](unsigned char byte) { return std::isgraph(byte) != 0 && byte != '%'; };
  if (key.empty() || !std::ranges::all_of(key, fitsHeader))
    throw Error("{}: a key must be ASCII, without spaces or percent signs", place);
  keyDigests.insert(digestOf(key));
}

bool Access::allowsHost(std::string_view host) const {
  if (host.empty() || (!isLoopback(options.host) && options.allowedHosts.empty()))
    return true;
  const std::string name = nameOfHost(host);
  return runtime::sameName(name, "localhost") || isLoopback(name) || name == options.host ||
         std::ranges::any_of(options.allowedHosts, [&](const std::string &allowed) {
           return runtime::sameName(name, nameOfHost(allowed));
         });
}

bool Access::allowsOrigin(std::string_view origin, std::string_view host) const {
  const auto is = [&](std::string_view allowed) {
    return allowed == "*" || runtime::sameName(origin, allowed);
  };
  // A browser's extensions were installed by its user, and no web page can have their origins.
  const std::string_view scheme = origin.substr(0, origin.find("://"));
  return origin.empty() || is(fmt::format("http://{}", host)) ||
         is(fmt::format("https://{}", host)) || scheme == "chrome-extension" ||
         scheme == "moz-extension" || scheme == "safari-web-extension" ||
         std::ranges::any_of(options.allowedOrigins, is);
}

void Access::checkCaller(const Request &request) const {
  const std::string host = request.header("Host"), origin = request.header("Origin");
  if (!allowsHost(host))
    throw Refusal(Status::Forbidden, "This server is not {:.100}; see --allow-host", host);
  if (!allowsOrigin(origin, host))
    throw Refusal(Status::Forbidden,
                  "Pages of {:.100} may not call this server; see --allow-origin", origin);
}

bool Access::knows(const std::string &key) const { return keyDigests.contains(digestOf(key)); }

bool Access::hasKey(const Fields &fields) const {
  const std::string libreKey = fields.get("api_key"), deepLKey = fields.get("auth_key");
  if (libreKey.empty() && deepLKey.empty())
    return false;
  if (!knows(libreKey) && !knows(deepLKey))
    refuseUnknownKey();
  return true;
}

bool Access::hasKeyInHead(const Request &request) const {
  const std::string authorization = request.header("Authorization");
  const std::size_t space = authorization.rfind(' ');
  if (knows(authorization.substr(space + 1)) || hasKey(request.readQuery()))
    return true;
  // Any other scheme, such as Basic, is meant for a proxy.
  const std::string scheme = authorization.substr(0, authorization.find(' '));
  if (space != std::string::npos &&
      (runtime::sameName(scheme, "Bearer") || runtime::sameName(scheme, "DeepL-Auth-Key")))
    refuseUnknownKey();
  return false;
}

Fields Access::readWithKey(Request &request) const {
  if (!needsKey() || hasKeyInHead(request)) {
    request.admit();
    return request.readFields();
  }
  Fields fields = request.readFields();
  if (!hasKey(fields))
    throw Refusal(Status::Forbidden, "Please contact the server operator to get an API key");
  request.admit();
  return fields;
}

} // namespace heddle::server
