#include "runtime/tools/server/flags/ServerOptions.h"

#include "runtime/tools/Flags.h"

#include <arpa/inet.h>

#include <charconv>

namespace heddle::server {
namespace {

using runtime::between;

void parseAddress(std::string_view text, ServerOptions &options) {
  const std::size_t colon = text.rfind(':');
  const std::string_view port = text.substr(colon + 1);
  std::string host(colon == std::string_view::npos ? "localhost" : text.substr(0, colon));
  const bool isVersion6 = host.starts_with('[') && host.ends_with(']');
  if (isVersion6)
    host = host.substr(1, host.size() - 2);
  else if (host == "localhost")
    host = "127.0.0.1";

  in6_addr address{};
  std::uint16_t number = 0;
  const auto [end, error] = std::from_chars(port.begin(), port.end(), number);
  if (error != std::errc() || end != port.end() ||
      inet_pton(isVersion6 ? AF_INET6 : AF_INET, host.c_str(), &address) != 1)
    throw CLI::ValidationError(
        "--listen", fmt::format("'{}' is not like 127.0.0.1:5000, [::1]:5000 or 5000", text));
  options.host = host;
  options.port = number;
}

/// A file's own name may have an equals sign, so what comes before one must look like a pair.
PairFile parsePairFile(const std::string &flag, const std::string &text) {
  const std::size_t equals = text.find_first_of("=/.");
  const bool hasPair = equals != std::string::npos && text[equals] == '=';
  PairFile file{.pair = hasPair ? text.substr(0, equals) : "",
                .path = text.substr(hasPair ? equals + 1 : 0)};
  if (const std::string fault = CLI::ExistingFile(file.path.string()); !fault.empty())
    throw CLI::ValidationError(flag, fault);
  return file;
}

CLI::Option *addPairFiles(CLI::App &app, const std::string &flag, std::vector<PairFile> &files,
                          const std::string &help) {
  const auto add = [flag, &files](const std::string &text) {
    files.push_back(parsePairFile(flag, text));
  };
  return app.add_option_function<std::string>(flag, add, help)
      ->trigger_on_parse()
      ->type_name("[PAIR=]FILE");
}

std::string faultOfOrigin(const std::string &text) {
  const std::size_t slashes = text.find("://");
  if (text == "*" ||
      (slashes != std::string::npos && text.find_first_of("/*", slashes + 3) == std::string::npos))
    return "";
  return fmt::format("'{}' is neither * nor an origin such as https://example.org, with no path",
                     text);
}

void addTranslationFlags(CLI::App &app, ServerOptions &options) {
  app.option_defaults()->group("Translation");
  addPairFiles(app, "--glossary", options.glossaries,
               "A table of terms for one pair, as in en-de=terms.tsv; may be repeated");
  addPairFiles(app, "--memory", options.memories,
               "Translations to reuse for one pair: PO, TMX, XLIFF or a table; may be repeated");
  app.add_option("-b,--beam-size", options.beamSize,
                 "Hypotheses kept for a sentence (the model's, or 4); 1 is greedy search")
      ->type_name("N")
      ->check(between(1, 64));
  app.add_option("--batch-size", options.batchSize,
                 "Most sentences in flight for each model (to suit the device)")
      ->type_name("N")
      ->check(between(1, 1 << 16));
  app.add_option("--threads", options.threads,
                 "Most cores for each model to use (all that are available)")
      ->type_name("N")
      ->check(between(1, 1 << 16));
}

void addAccessFlags(CLI::App &app, ServerOptions &options) {
  app.option_defaults()->group("Access");
  app.add_option_function<std::string>(
         "--listen", [&](const std::string &text) { parseAddress(text, options); },
         fmt::format("Where to listen ({}:{}); port 0 takes any that is free", options.host,
                     options.port))
      ->type_name("ADDRESS:PORT");
  app.add_option("--api-key-file", options.keyFile,
                 "Keys, one on a line, of which clients must send one; or set HEDDLE_API_KEY")
      ->type_name("FILE")
      ->check(CLI::Validator(CLI::ExistingFile).description(""));
  app.add_flag("--open", options.isOpen, "Serves other machines without asking for a key");
  app.add_option("--allow-host", options.allowedHosts,
                 "Answers to this name too, as behind a proxy; may be repeated")
      ->type_name("NAME")
      ->allow_extra_args(false);
  app.add_option("--allow-origin", options.allowedOrigins,
                 "Lets the web pages of this site call the server, or * for all; may be repeated")
      ->type_name("URL")
      ->allow_extra_args(false)
      ->check(faultOfOrigin);
}

void addLimitFlags(CLI::App &app, ServerOptions &options) {
  app.option_defaults()->group("Limits");
  const auto add = [&]<class Number>(const char *flag, const char *unit, Number &value, Number low,
                                     Number high, std::string_view help) {
    app.add_option(flag, value, fmt::format("{} ({})", help, value))
        ->type_name(unit)
        ->check(between(low, high));
  };
  constexpr double day = 24 * 60 * 60;
  add("--max-body", "MB", options.maxBodyMegabytes, 0.001, 256.0,
      "The largest request; a larger one gets 413");
  add("--max-requests", "N", options.maxRequests, 1, 10'000,
      "Most requests being translated or waiting; more get 429");
  add("--client-timeout", "SECONDS", options.clientSeconds, 0.1, day,
      "How long a client may take to send a request, or to take its answer");
  add("--keep-files", "SECONDS", options.fileSeconds, 0.1, day,
      "How long a translated file can be downloaded");
  add("--stop-timeout", "SECONDS", options.stopSeconds, 0.0, day,
      "How long requests may go on after SIGTERM");
}

void checkAccess(const ServerOptions &options) {
  // As after HEDDLE_API_KEY=$(cat FILE) has failed.
  if (const char *key = std::getenv("HEDDLE_API_KEY"); key != nullptr && *key == '\0')
    throw CLI::ValidationError("HEDDLE_API_KEY",
                               "it is set, but empty; give it a key, or unset it");
  const bool hasKeys = !options.key.empty() || !options.keyFile.empty();
  if (hasKeys && options.isOpen)
    throw CLI::ValidationError(
        "--open", "it asks for no key, but HEDDLE_API_KEY or --api-key-file gives one");
  if (!hasKeys && !options.isOpen && !isLoopback(options.host))
    throw CLI::ValidationError("--listen",
                               fmt::format("other machines can reach {}; set HEDDLE_API_KEY, give "
                                           "--api-key-file, or give --open to serve anyone",
                                           options.host));
}

} // namespace

bool isLoopback(const std::string &address) {
  if (in_addr version4{}; inet_pton(AF_INET, address.c_str(), &version4) == 1)
    return ntohl(version4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  in6_addr version6{};
  return inet_pton(AF_INET6, address.c_str(), &version6) == 1 && IN6_IS_ADDR_LOOPBACK(&version6);
}

void addServerFlags(CLI::App &app, ServerOptions &options) {
  addAccessFlags(app, options);
  addTranslationFlags(app, options);
  addLimitFlags(app, options);
}

std::variant<ServerOptions, runtime::ExitStatus> parseServerOptions(int argc,
                                                                    const char *const *argv) {
  ServerOptions options;
  if (const char *key = std::getenv("HEDDLE_API_KEY"))
    options.key = key;
  CLI::App app("Serves models that were built with --emit library.", "heddle serve");
  app.add_option("LIBRARY", options.libraries)->required();
  addServerFlags(app, options);
  app.callback([&] { checkAccess(options); });
  if (const auto status = runtime::parseFlags(app, argc, argv))
    return *status;
  return options;
}

} // namespace heddle::server
