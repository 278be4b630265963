#pragma once

#include "runtime/tools/server/Access.h"
#include "runtime/tools/server/Downloads.h"
#include "runtime/tools/server/Metrics.h"
#include "runtime/tools/server/Translators.h"
#include "runtime/tools/server/http/Connection.h"

#include <nlohmann/json.hpp>

namespace heddle::server {

using Json = nlohmann::json;
class Service;

/// A request that has passed the checks of access, as a route sees it.
struct Call {
  Service &service;
  Request &request;
  Fields fields;
};

struct Route {
  enum Methods : std::uint8_t { Get = 1, Post = 2, GetOrPost = Get | Post };
  enum class Audience : std::uint8_t { Anyone, KeyHolders };

  /// If it ends in *, it stands for all paths that begin so.
  std::string_view path;
  Methods methods;
  Audience audience;
  Response (*answer)(Call &call);
};

std::span<const Route> libreTranslateRoutes();
std::span<const Route> deepLRoutes();
std::span<const Route> pageRoutes();

/// Takes each request to its route, and holds what the routes share.
class Service final : public Handler {
public:
  /// Throws Error.
  explicit Service(const ServerOptions &options);

  Response answer(Request &request) override;
  Response refuse(const std::string &client, const Refusal &refusal) override;
  void tidy() override { downloads.dropExpired(); }

  /// Translates, if the queue has room. Throws Refusal.
  std::vector<Delivery> translate(Request &request, Order order);

  Site site;
  const Access access;
  const Translators translators;
  Downloads downloads;
  Metrics metrics;
  /// The requests that are being translated, or wait for that.
  Quota queue;

private:
  Response follow(const Route *route, Request &request);
};

Response jsonResponse(const Json &body);
/// Adds the member "warnings" to `object`, unless there are none. Each has an "index" if `isList`.
void addWarnings(Json &object, std::span<const Delivery> deliveries, bool isList = false);
std::size_t countCharacters(std::string_view text);

} // namespace heddle::server
