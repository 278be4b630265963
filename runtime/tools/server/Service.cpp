#include "runtime/tools/server/Service.h"

#include <fmt/chrono.h>

#include <algorithm>

namespace heddle::server {
namespace {

/// What the log and the metrics call a request that has no route.
constexpr std::string_view noRoute = "other";

Clock::duration inSeconds(double seconds) {
  return std::chrono::round<Clock::duration>(std::chrono::duration<double>(seconds));
}

HttpLimits limitsOf(const ServerOptions &options) {
  const auto bodyBytes = static_cast<std::size_t>(std::llround(options.maxBodyMegabytes * 1e6));
  // A full queue leaves connections for those who are to be told so, and for health checks.
  constexpr std::size_t spareConnections = 256;
  return {.bodyBytes = bodyBytes,
          .totalBytes = 4 * bodyBytes,
          .connections = options.maxRequests + spareConnections,
          .clientTime = inSeconds(options.clientSeconds),
          .stopTime = inSeconds(options.stopSeconds)};
}

Response showMetrics(Call &call) {
  return {.type = "text/plain; version=0.0.4; charset=utf-8",
          .body = call.service.metrics.print(call.service.queue.inUse())};
}

const Route *findRoute(std::string_view path) {
  static constexpr Route own[] = {
      {"/metrics", Route::Get, Route::Audience::KeyHolders, showMetrics}};
  for (const auto routes : {libreTranslateRoutes(), deepLRoutes(), pageRoutes(), {own}})
    for (const Route &route : routes)
      if (route.path.ends_with('*') ? path.starts_with(route.path.substr(0, route.path.size() - 1))
                                    : path == route.path)
        return &route;
  return nullptr;
}

/// DeepL's clients read an error's "message", and LibreTranslate's its "error".
Response errorResponse(std::string_view path, const Refusal &refusal) {
  Json body;
  if (!path.starts_with("/v2/"))
    body["error"] = refusal.what();
  if (path.starts_with("/v2/") || path.empty())
    body["message"] = refusal.what();
  Response response = jsonResponse(body);
  response.status = refusal.status;
  if (refusal.status == Status::TooManyRequests || refusal.status == Status::Unavailable)
    response.headers["Retry-After"] = "1";
  return response;
}

/// No word of this is the client's own, as even a path can hold a text, a key or a file's name.
void logRequest(std::string_view client, std::string_view method, std::string_view route,
                const Response &response, double seconds) {
  runtime::printMessage(fmt::format(
      "{:%FT%TZ} {} {} {} {} {}B {:.1f}ms\n", fmt::gmtime(std::time(nullptr)), client, method,
      route, static_cast<int>(response.status), response.body.size(), 1000 * seconds));
}

/// Memory goes by lines as well as by bytes, so a request of blank lines is not a small one.
void chargeLines(Request &request, std::span<const std::string> texts) {
  constexpr std::size_t mostLines = 200'000, bytesForLine = 32;
  std::size_t lines = 0;
  for (const std::string &text : texts)
    lines += 1 + std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
  if (lines > mostLines)
    throw Refusal(Status::TooLarge, "A request may have at most {} lines", mostLines);
  request.charge(lines * bytesForLine);
}

} // namespace

Service::Service(const ServerOptions &options)
    : site{.handler = *this, .limits = limitsOf(options)}, access(options), translators(options),
      downloads(inSeconds(options.fileSeconds), 20 * site.limits.bodyBytes),
      queue(options.maxRequests) {}

Response Service::follow(const Route *route, Request &request) {
  if (route == nullptr)
    throw Refusal(Status::NotFound, "Not Found");
  const char *allowed = route->methods == Route::Get    ? "GET, HEAD, OPTIONS"
                        : route->methods == Route::Post ? "POST, OPTIONS"
                                                        : "GET, HEAD, POST, OPTIONS";
  if (request.method == "OPTIONS")
    return {.status = Status::NoContent,
            .headers = {{"Access-Control-Allow-Methods", allowed},
                        {"Access-Control-Allow-Headers", "Authorization, Content-Type"},
                        {"Access-Control-Max-Age", "600"}}};
  const bool isGet = request.method == "GET" || request.method == "HEAD";
  if ((!isGet && request.method != "POST") ||
      (route->methods & (isGet ? Route::Get : Route::Post)) == 0) {
    Response response =
        errorResponse(request.path, {Status::MethodNotAllowed, "The methods are {}", allowed});
    response.headers["Allow"] = allowed;
    return response;
  }

  Call call{.service = *this, .request = request, .fields = {}};
  if (route->audience == Route::Audience::KeyHolders)
    call.fields = access.readWithKey(request);
  else if (!access.needsKey())
    request.admit();
  return route->answer(call);
}

Response Service::answer(Request &request) {
  const Clock::time_point start = Clock::now();
  const Route *route = findRoute(request.path);
  Response response;
  std::string allowedOrigin;
  try {
    access.checkCaller(request);
    allowedOrigin = request.header("Origin");
    response = follow(route, request);
  } catch (const Refusal &refusal) {
    const bool wasStopped = refusal.status == Status::ClientLeft && site.isStopping;
    response = errorResponse(request.path,
                             wasStopped ? Refusal(Status::Unavailable, "The server is stopping")
                                        : refusal);
  } catch (const std::bad_alloc &) {
    response = errorResponse(request.path, {Status::Unavailable, "The server is out of memory"});
  } catch (const std::exception &error) {
    response = errorResponse(request.path, {Status::Failed, "{}", error.what()});
  }
  if (!allowedOrigin.empty())
    response.headers["Access-Control-Allow-Origin"] = allowedOrigin;
  response.headers.insert({{"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}});

  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  const std::string_view name = route != nullptr ? route->path : noRoute;
  metrics.count(name, response.status, seconds);
  logRequest(request.client, request.method, name, response, seconds);
  return response;
}

Response Service::refuse(const std::string &client, const Refusal &refusal) {
  Response response = errorResponse("", refusal);
  metrics.count(noRoute, response.status, 0);
  logRequest(client, "-", noRoute, response, 0);
  return response;
}

std::vector<Delivery> Service::translate(Request &request, Order order) {
  Quota::Share place(queue);
  if (!place.take(1))
    throw Refusal(Status::TooManyRequests, "The queue is full, with {} requests; try again",
                  queue.limit);
  chargeLines(request, order.texts);
  std::size_t characters = 0;
  for (const std::string &text : order.texts) {
    request.charge(order.how.alternatives * text.size());
    characters += order.how.fileName == nullptr ? countCharacters(text) : 0;
  }
  order.how.stop = request.stop;
  std::vector<Delivery> deliveries = translators.translate(std::move(order));
  metrics.characters += characters;
  for (const Delivery &each : deliveries)
    metrics.warnings += each.warnings.size();
  return deliveries;
}

Response jsonResponse(const Json &body) {
  // A message may quote bytes of the request that are not UTF-8.
  return {.type = "application/json",
          .body =
              body.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + '\n'};
}

void addWarnings(Json &object, std::span<const Delivery> deliveries, bool isList) {
  for (std::size_t index = 0; index < deliveries.size(); ++index) {
    for (const Warning &warning : deliveries[index].warnings) {
      Json entry{{"code", warning.code}, {"message", warning.message}};
      if (warning.line > 0)
        entry["line"] = warning.line;
      if (isList)
        entry["index"] = index;
      object["warnings"].push_back(std::move(entry));
    }
  }
}

std::size_t countCharacters(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

} // namespace heddle::server
