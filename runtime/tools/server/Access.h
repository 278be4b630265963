#pragma once

#include "runtime/tools/server/flags/ServerOptions.h"
#include "runtime/tools/server/http/Fields.h"

#include <set>

namespace heddle::server {

/// Who may use the server. Each check throws Refusal.
class Access {
public:
  /// Reads the keys. Throws Error.
  explicit Access(const ServerOptions &options);

  [[nodiscard]] bool needsKey() const { return !keyDigests.empty(); }
  /// Any web page can make its visitor's browser call a server on that visitor's machine, either
  /// outright or by pointing its own name at the server. The first shows in Origin, and the second
  /// in Host.
  void checkCaller(const Request &request) const;
  /// Admits a request that has a known key, and gives its parameters. The key may be wherever
  /// LibreTranslate's, DeepL's or Prometheus's clients put it, but the body is searched for one
  /// only if the head offers none.
  [[nodiscard]] Fields readWithKey(Request &request) const;

private:
  void addKey(const std::string &key, std::string_view place);
  [[nodiscard]] bool knows(const std::string &key) const;
  /// Whether `fields` have a known key. It is false only if they have none at all.
  [[nodiscard]] bool hasKey(const Fields &fields) const;
  [[nodiscard]] bool hasKeyInHead(const Request &request) const;
  [[nodiscard]] bool allowsHost(std::string_view host) const;
  [[nodiscard]] bool allowsOrigin(std::string_view origin, std::string_view host) const;

  const ServerOptions &options;
  /// Digests are compared, so that the time which that takes says nothing of a key.
  std::set<std::string> keyDigests;
};

} // namespace heddle::server
