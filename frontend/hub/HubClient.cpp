#include "frontend/hub/HubClient.h"

#include <curl/curl.h>
#include <llvm/ADT/StringRef.h>

#include <arpa/inet.h>

#include <algorithm>
#include <exception>
#include <thread>

namespace heddle {
namespace {

constexpr int maxRedirects = 10;
constexpr long connectSeconds = 10;
/// How long a server may stay silent. A mirror may fetch a whole file before it starts to send it.
constexpr long headSeconds = 60, bodySeconds = 300;
/// The Hub counts requests over five minutes. A server that asks for far longer is not waited for.
constexpr std::chrono::minutes longestRetryAfter{10};
/// The wait between attempts doubles this many times.
constexpr int mostDoublings = 3;
/// A server that has never been reached is probably not there, and gets only a few more attempts.
constexpr int retriesIfNeverReached = 2;

/// Scheme, host and port, or nothing if `url` is malformed.
std::string originOf(const std::string &url) {
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK)
    return {};
  auto part = [&](CURLUPart which) {
    char *text = nullptr;
    curl_url_get(parsed.get(), which, &text, CURLU_DEFAULT_PORT);
    std::string copy = llvm::StringRef(text).lower();
    curl_free(text);
    return copy;
  };
  return part(CURLUPART_SCHEME) + "://" + part(CURLUPART_HOST) + ":" + part(CURLUPART_PORT);
}

/// Whether a result of `originOf` is on this machine.
bool isLoopback(llvm::StringRef origin) {
  const std::string host = origin.split("://").second.rsplit(':').first.str();
  in_addr address{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 &&
          ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

/// The wait that the last response on `curl` asks for. Besides Retry-After, the Hub has a header
/// such as `RateLimit: "resolvers";r=0;t=55`, for no requests left in the next 55 seconds.
std::chrono::seconds waitAskedFor(CURL *curl, const Response &response) {
  curl_off_t seconds = 0;
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
  std::string limit = response.header("ratelimit");
  std::erase(limit, ' ');
  unsigned reset = 0;
  llvm::StringRef(limit).split(";r=0;t=").second.consumeInteger(10, reset);
  return std::chrono::seconds(std::max<curl_off_t>(seconds, reset));
}

/// What libcurl's callbacks share.
struct Transfer {
  CURL *curl;
  uint64_t offset;
  const HubClient::Sink &sink;
  Response response{};
  uint64_t received = 0;
  /// An exception must not unwind through libcurl, so it waits here.
  std::exception_ptr failure{};
};

size_t onHeader(char *data, size_t, size_t size, Transfer *transfer) {
  Response &response = transfer->response;
  llvm::StringRef line(data, size);
  if (line.starts_with("HTTP/")) // A proxy's answer may have come first.
    response.headers.clear();
  else if (auto [name, value] = line.split(':'); !value.empty())
    response.headers[name.lower()] = value.trim().str();
  curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &response.status);
  return size;
}

size_t onBody(char *data, size_t, size_t size, Transfer *transfer) {
  long status = transfer->response.status;
  if (status != 200 && status != 206)
    return size;
  try {
    transfer->sink((status == 206 ? transfer->offset : 0) + transfer->received, {data, size});
    transfer->received += size;
    return size;
  } catch (...) {
    transfer->failure = std::current_exception();
    return 0;
  }
}

} // namespace

HubClient::HubClient(HubSettings settings, Notes note)
    : settings(std::move(settings)), note(std::move(note)),
      curl(curl_easy_init(), curl_easy_cleanup) {
  if (!curl)
    throw Error("cannot start libcurl");
}

Response HubClient::head(const std::string &url) { return follow(url, 0, nullptr); }

Response HubClient::headWithRetries(const std::string &url) {
  for (int failures = 1;; ++failures) {
    try {
      return head(url);
    } catch (const NetworkError &error) {
      if (!backOff(error, failures))
        throw;
    }
  }
}

Response HubClient::get(const std::string &url, uint64_t offset, const Sink &sink) {
  return follow(url, offset, sink);
}

bool HubClient::backOff(const NetworkError &error, int failures) const {
  const auto [retries, retryAfter] = error.advice;
  if (failures > retries || retryAfter > longestRetryAfter)
    return false;
  const auto wait = std::max<std::chrono::milliseconds>(
      settings.backoff * (1 << std::min(failures - 1, mostDoublings)), retryAfter);
  note(fmt::format("{}; trying again in {} s", error.what(),
                   std::chrono::ceil<std::chrono::seconds>(wait).count()));
  std::this_thread::sleep_for(wait);
  return true;
}

bool HubClient::withholdsToken() const {
  const std::string origin = originOf(settings.endpoint);
  return !settings.token.empty() && !origin.starts_with("https://") && !isLoopback(origin);
}

Response HubClient::follow(std::string url, uint64_t offset, const Sink &sink) {
  for (int hop = 0; hop <= maxRedirects; ++hop) {
    Response response = request(url, offset, sink);
    if (response.status >= 500 || response.status == 429 || response.status == 408) {
      const std::chrono::seconds wait = waitAskedFor(curl.get(), response);
      const std::string tooLong =
          wait > longestRetryAfter ? fmt::format(", and asks to wait {} s", wait.count()) : "";
      throw NetworkError(
          fmt::format("{} answered with HTTP status {}{}", originOf(url), response.status, tooLong),
          RetryAdvice{.retryAfter = wait});
    }
    char *next = nullptr;
    curl_easy_getinfo(curl.get(), CURLINFO_REDIRECT_URL, &next);
    if (!next)
      return response;
    const bool describesFile =
        response.headers.contains("x-linked-etag") ||
        (response.headers.contains("x-repo-commit") && response.headers.contains("etag") &&
         originOf(next) != originOf(url));
    if (!sink && describesFile)
      return response;
    url = next;
  }
  throw NetworkError(originOf(url) + " redirects in circles", RetryAdvice{.retries = 0});
}

Response HubClient::request(const std::string &url, uint64_t offset, const Sink &sink) {
  std::string origin = originOf(url);
  if (!origin.starts_with("https://") && !origin.starts_with("http://"))
    throw Error("'{}' is not an http:// or https:// address; check HF_ENDPOINT", url);

  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      curl_slist_append(nullptr, "Accept-Encoding: identity"), curl_slist_free_all);
  if (offset > 0)
    curl_slist_append(headers.get(), fmt::format("Range: bytes={}-", offset).c_str());
  if (!settings.token.empty() && origin == originOf(settings.endpoint) && !withholdsToken())
    curl_slist_append(headers.get(), ("Authorization: Bearer " + settings.token).c_str());

  CURL *handle = curl.get();
  Transfer transfer{handle, offset, sink};
  curl_easy_reset(handle);
  curl_easy_setopt(handle, CURLOPT_URL, url.c_str());
  curl_easy_setopt(handle, CURLOPT_NOBODY, sink ? 0L : 1L);
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "heddle/" HEDDLE_VERSION);
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, connectSeconds);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, sink ? bodySeconds : headSeconds);
  curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, onHeader);
  curl_easy_setopt(handle, CURLOPT_HEADERDATA, &transfer);
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, onBody);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &transfer);
  // A proxy would see the token, and its loopback interface is not this machine's.
  if (isLoopback(origin))
    curl_easy_setopt(handle, CURLOPT_NOPROXY, "*");
  if (!settings.caBundle.empty())
    curl_easy_setopt(handle, CURLOPT_CAINFO, settings.caBundle.c_str());

  CURLcode code = curl_easy_perform(handle);
  if (transfer.failure)
    std::rethrow_exception(transfer.failure);
  hasBeenAnswered |= transfer.response.status != 0;
  if (code == CURLE_OK)
    return transfer.response;

  RetryAdvice advice;
  if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
    advice.retries = 0;
  else if (!hasBeenAnswered &&
           (code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_CONNECT))
    advice.retries = retriesIfNeverReached;
  throw NetworkError(
      fmt::format("the connection to {} failed: {}", origin, curl_easy_strerror(code)), advice);
}

} // namespace heddle
