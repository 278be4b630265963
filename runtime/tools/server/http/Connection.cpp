#include "runtime/tools/server/http/Connection.h"

#include "runtime/support/Language.h"
#include "runtime/support/Terminal.h"
#include "runtime/tools/server/http/ClientStream.h"
#include "runtime/tools/server/http/Fields.h"

#include <charconv>

namespace heddle::server {
namespace {

Refusal refusalFor(Status status, const HttpLimits &limits) {
  switch (status) {
  case Status::Timeout:
    return {status, "The request did not arrive within {} seconds",
            std::chrono::duration<double>(limits.clientTime).count()};
  case Status::TooLarge:
    return {status, "The request is larger than the limit of {} bytes", limits.bodyBytes};
  case Status::TooManyRequests:
    return {status, "The server has too much text to work on; try again"};
  case Status::HeadTooLarge:
    return {status, "The request's headers have more than {} bytes", HttpLimits::headBytes};
  default:
    return {Status::BadRequest, "The request is malformed or incomplete"};
  }
}

/// A request as cpp-httplib has parsed it.
class ParsedRequest final : public Request {
public:
  /// Takes what it needs from `head`, and leaves that as a plain request for "/". The library thus
  /// offers the body whatever the method, as DeepL's client sends one with GET. It also matches no
  /// pattern against the path, and neither cuts nor compresses the answer.
  ParsedRequest(httplib::Request &head, ClientStream &stream, Site &site,
                std::function<void()> onAdmission)
      : headers(head.headers), stream(stream), limits(site.limits), lobby(site.lobby),
        share(site.bytes), onAdmission(std::move(onAdmission)) {
    method = std::exchange(head.method, head.method == "HEAD" ? "HEAD" : "POST");
    path = std::exchange(head.path, "/");
    if (const std::size_t mark = head.target.find('?'); mark != std::string::npos)
      query = head.target.substr(mark + 1);
    isMultipart = head.is_multipart_form_data();
    head.ranges.clear();
    head.headers.erase("Accept-Encoding");
    head.headers.erase("Expect");
  }

  [[nodiscard]] std::string header(const std::string &name) const override {
    std::string joined;
    for (auto [each, end] = headers.equal_range(name); each != end; ++each)
      joined += (joined.empty() ? "" : ", ") + each->second;
    return joined;
  }

  [[nodiscard]] Fields readQuery() const override {
    Fields fields;
    fields.addForm(query);
    return fields;
  }

  Fields readFields() override {
    Fields fields = readQuery();
    if (!hasBody() || reader == nullptr)
      return fields;
    beginBody();
    if (isMultipart)
      readParts(fields);
    else
      readWhole(fields);
    return fields;
  }

  void admit() override {
    if (isAdmitted)
      return;
    checkSeat();
    charge(received);
    seat.reset();
    isAdmitted = true;
    onAdmission();
  }

  void charge(std::size_t bytes) override {
    charged += bytes;
    if (charged <= HttpLimits::freeBytes)
      return;
    // A request that is allowed at all must fit an idle server.
    const std::size_t due = std::min(charged - HttpLimits::freeBytes, limits.totalBytes);
    if (!share.take(due - share.size()))
      throw refusalFor(Status::TooManyRequests, limits);
  }

  /// Whether the next byte is known to begin another request. It is not after chunks, whose end
  /// cpp-httplib finds too leniently.
  [[nodiscard]] bool isAtEnd() const { return !hasBody() || (wasRead && !isChunked()); }

  const httplib::ContentReader *reader = nullptr;

private:
  [[nodiscard]] bool isChunked() const { return headers.contains("Transfer-Encoding"); }
  [[nodiscard]] bool hasBody() const {
    return isChunked() || (headers.contains("Content-Length") && header("Content-Length") != "0");
  }

  void checkFraming() const {
    const std::string length = header("Content-Length");
    if (isChunked()) {
      if (!length.empty() || !runtime::sameName(header("Transfer-Encoding"), "chunked"))
        throw refusalFor(Status::BadRequest, limits);
      return;
    }
    std::size_t size = 0;
    const auto [end, error] = std::from_chars(length.data(), length.data() + length.size(), size);
    if (end != length.data() + length.size())
      throw refusalFor(Status::BadRequest, limits);
    if (error != std::errc() || size > limits.bodyBytes)
      throw refusalFor(Status::TooLarge, limits);
  }

  void beginBody() {
    checkFraming();
    // cpp-httplib would unpack such a body with no limit.
    if (const std::string coding = header("Content-Encoding");
        !coding.empty() && coding != "identity")
      throw Refusal(Status::UnsupportedEncoding, "The request's body must not be compressed");
    // An evicted request must not go on waiting for its client, as it still has its memory.
    if (!isAdmitted)
      seat.emplace(lobby, client, [socket = stream.socket()] { shutdown(socket, SHUT_RD); });
    // This leaves room for the lines between chunks.
    stream.allowBytes((2 * limits.bodyBytes) + HttpLimits::headBytes, Status::TooLarge);
    if (runtime::sameName(header("Expect"), "100-continue")) {
      constexpr std::string_view goOn = "HTTP/1.1 100 Continue\r\n\r\n";
      stream.write(goOn.data(), goOn.size());
      stream.flush();
    }
  }

  /// Bytes are charged as they arrive, so that announcing a large body reserves nothing.
  bool receive(std::size_t size) {
    received += size;
    if (received > limits.bodyBytes)
      throw refusalFor(Status::TooLarge, limits);
    if (seat)
      seat->resize(received - std::min(received, HttpLimits::freeBytes));
    else
      charge(size);
    checkSeat();
    return true;
  }

  void checkSeat() const {
    if (seat && seat->isEvicted())
      throw refusalFor(Status::TooManyRequests, limits);
  }

  void endBody(bool isComplete) {
    checkSeat();
    if (!isComplete || stream.fault)
      throw refusalFor(stream.fault.value_or(Status::BadRequest), limits);
    wasRead = true;
  }

  void readParts(Fields &fields) {
    Fields::Value *value = nullptr;
    endBody((*reader)(
        [&](const httplib::MultipartFormData &part) {
          value = &fields.add(part.name, {.text = "", .fileName = part.filename});
          return receive(part.name.size() + part.filename.size());
        },
        [&](const char *bytes, std::size_t size) {
          value->text.append(bytes, size);
          return receive(size);
        }));
  }

  void readWhole(Fields &fields) {
    std::string body;
    endBody((*reader)([&](const char *bytes, std::size_t size) {
      body.append(bytes, size);
      return receive(size);
    }));
    // No form begins with a brace, and `curl -d` calls any body a form.
    if (header("Content-Type").find("json") != std::string::npos || body.starts_with('{'))
      fields.addJson(body);
    else
      fields.addForm(body);
  }

  httplib::Headers headers;
  std::string query;
  ClientStream &stream;
  const HttpLimits &limits;
  Lobby &lobby;
  std::optional<Lobby::Seat> seat;
  Quota::Share share;
  std::function<void()> onAdmission;
  std::size_t received = 0, charged = 0;
  bool isMultipart = false, wasRead = false, isAdmitted = false;
};

void copyResponse(Response from, httplib::Response &to) {
  to.status = static_cast<int>(from.status);
  to.body = std::move(from.body);
  if (!from.type.empty())
    to.set_header("Content-Type", from.type);
  for (const auto &[name, value] : from.headers)
    to.set_header(name, value);
}

} // namespace

/// cpp-httplib's parser and writer, over a stream of our own. The library's accept loop is not
/// used, as its queue has no limit and it cannot tell a handler that the client has gone.
class Connection::Protocol : httplib::Server {
public:
  explicit Protocol(Connection &connection)
      : connection(connection), site(connection.site), stream(connection.descriptor()) {
    const auto answer = [this](httplib::Response &response, const httplib::ContentReader *reader) {
      request->reader = reader;
      copyResponse(site.handler.answer(*request), response);
    };
    Get("/", [=](const auto &, auto &response) { answer(response, nullptr); });
    Post("/", [=](const auto &, auto &response, const auto &reader) { answer(response, &reader); });
    set_post_routing_handler([this](const auto &, auto &response) { finish(response); });
    set_keep_alive_timeout(
        std::chrono::floor<std::chrono::seconds>(site.limits.clientTime).count());
    set_keep_alive_max_count(std::numeric_limits<int>::max());
  }

  void run() {
    while (!isLast) {
      connection.idle = connection.unadmitted = Clock::now();
      stream.allowTime(site.limits.clientTime);
      if (!stream.fill() || !exchange())
        return;
    }
    connection.idle = connection.unadmitted = Clock::now();
    stream.allowTime(std::min<Clock::duration>(site.limits.clientTime, std::chrono::seconds(2)));
    stream.drain();
  }

private:
  /// Answers one request, and returns whether the client took the answer.
  bool exchange() {
    stream.allowTime(site.limits.clientTime);
    stream.allowBytes(HttpLimits::headBytes, Status::HeadTooLarge);
    process_request(stream, /*close_connection=*/false, isLast, [this](httplib::Request &head) {
      connection.idle = Clock::time_point::max();
      request.emplace(head, stream, site,
                      [this] { connection.unadmitted = Clock::time_point::max(); });
      request->client = connection.client;
      request->stop = connection.stop.get_token();
    });
    stream.allowTime(site.limits.clientTime);
    const bool wasTaken = stream.flush();
    request.reset();
    return wasTaken;
  }

  /// Has the last word on each response, even on the empty ones that the library makes itself.
  void finish(httplib::Response &response) {
    if (!request) {
      const Refusal refusal = refusalFor(stream.fault.value_or(Status::BadRequest), site.limits);
      response.headers.clear();
      copyResponse(site.handler.refuse(connection.client, refusal), response);
      response.set_header("Content-Length", std::to_string(response.body.size()));
    }
    isLast = isLast || !request || !request->isAtEnd() || site.isStopping;
    if (isLast) {
      response.headers.erase("Keep-Alive");
      response.headers.erase("Connection");
      response.set_header("Connection", "close");
    }
  }

  Connection &connection;
  Site &site;
  ClientStream stream;
  std::optional<ParsedRequest> request;
  bool isLast = false;
};

Connection::Connection(FileDescriptor accepted, std::string client, Site &site)
    : socket(std::move(accepted)), client(std::move(client)), site(site), thread([this] {
        try {
          Protocol(*this).run();
        } catch (const std::exception &) {
          runtime::printMessage("heddle: error: a connection was dropped for lack of memory\n");
        }
        ended = true;
        shutdown(descriptor(), SHUT_RDWR);
      }) {}

void Connection::cutOff() {
  cancel();
  shutdown(descriptor(), SHUT_RDWR);
}

} // namespace heddle::server
