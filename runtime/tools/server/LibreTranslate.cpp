// LibreTranslate's protocol.
#include "runtime/support/Language.h"
#include "runtime/support/Utf8.h"
#include "runtime/tools/server/Service.h"

#include <fmt/ranges.h>

#include <charconv>

namespace heddle::server {
namespace {

constexpr std::string_view downloadPath = "/download_file/";

/// What the server must know of a kind of file. The model's library does the rest.
enum class FileKind : std::uint8_t { Prose, Html, Messages, Bilingual, Zipped };
constexpr std::pair<std::string_view, FileKind> fileKinds[] = {
    {".txt", FileKind::Prose},     {".md", FileKind::Prose},      {".markdown", FileKind::Prose},
    {".html", FileKind::Html},     {".htm", FileKind::Html},      {".xhtml", FileKind::Html},
    {".srt", FileKind::Prose},     {".vtt", FileKind::Prose},     {".po", FileKind::Bilingual},
    {".pot", FileKind::Bilingual}, {".xlf", FileKind::Bilingual}, {".xliff", FileKind::Bilingual},
    {".json", FileKind::Messages}, {".arb", FileKind::Messages},  {".docx", FileKind::Zipped}};

std::vector<std::string_view> fileExtensions() {
  std::vector<std::string_view> extensions(std::size(fileKinds));
  std::ranges::transform(fileKinds, extensions.begin(), [](auto kind) { return kind.first; });
  return extensions;
}

FileKind kindOfFile(const std::filesystem::path &name) {
  for (const auto &[extension, kind] : fileKinds)
    if (runtime::sameName(name.extension().native(), extension))
      return kind;
  throw Refusal(Status::BadRequest,
                "Invalid request: file format not supported; the formats are {}",
                fmt::join(fileExtensions(), " "));
}

/// The name of an upload, without the folders that some clients send.
std::filesystem::path nameOfUpload(std::string name) {
  constexpr std::size_t longestName = 255;
  name.erase(0, name.find_last_of("/\\") + 1);
  if (name.size() > longestName)
    throw Refusal(Status::BadRequest, "Invalid request: the file's name is too long");
  runtime::repairUtf8(name);
  std::erase_if(name, [](unsigned char byte) { return std::iscntrl(byte) != 0; });
  return name;
}

Order orderBetween(const Fields &fields) {
  const std::string source = fields.require("source");
  return {.texts = {},
          .source = runtime::sameName(source, "auto") ? "" : source,
          .target = fields.require("target"),
          .how = {}};
}

int alternativesIn(const Fields &fields) {
  constexpr int most = 10;
  const std::string text = fields.get("alternatives");
  int count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (!text.empty() && (error != std::errc() || end != text.data() + text.size() || count > most))
    throw Refusal(Status::BadRequest,
                  "Invalid request: alternatives parameter must be a number up to {}", most);
  return std::max(count, 0);
}

Json describeDetection(const Detection &detection) {
  return {{"language", detection.tag}, {"confidence", static_cast<double>(detection.confidence)}};
}

Json describeLanguage(const std::string &tag) {
  return {{"code", tag}, {"name", nameOfLanguage(tag)}};
}

Response translateTexts(Call &call) {
  std::vector<std::string> texts = call.fields.takeTexts("q");
  Order order = orderBetween(call.fields);
  order.texts = std::move(texts);
  const std::string format = call.fields.get("format");
  if (!format.empty() && format != "text" && format != "html")
    throw Refusal(Status::BadRequest, "{:.40} format is not supported", format);
  const int alternatives = alternativesIn(call.fields);
  order.isHtml = format == "html";
  order.how = {.format = order.isHtml ? "html" : "lines",
               .alternatives = order.isHtml ? 0 : alternatives};
  const bool isDetected = order.source.empty(), isList = call.fields.isList("q");
  const std::vector<Delivery> deliveries = call.service.translate(call.request, std::move(order));

  Json body;
  const auto add = [&](const char *name, Json value) {
    if (isList)
      body[name].push_back(std::move(value));
    else
      body[name] = std::move(value);
  };
  for (const Delivery &each : deliveries) {
    add("translatedText", each.text);
    if (isDetected)
      add("detectedLanguage", describeDetection(each.source));
    if (alternatives > 0)
      add("alternatives", each.alternatives);
  }
  addWarnings(body, deliveries, isList);
  return jsonResponse(body);
}

/// A client that names no host gets a relative address.
std::string urlOfDownload(const Request &request, const std::string &key) {
  const std::string host = request.header("Host");
  const char *scheme = request.header("X-Forwarded-Proto") == "https" ? "https://" : "http://";
  return fmt::format("{}{}{}{}", host.empty() ? "" : scheme, host, downloadPath,
                     percentEncode(key));
}

Response translateFile(Call &call) {
  Fields::Value file = call.fields.takeFile("file");
  const std::filesystem::path name = nameOfUpload(file.fileName);
  const FileKind kind = kindOfFile(name);
  Order order = orderBetween(call.fields);
  const bool isUtf16 = file.text.starts_with("\xff\xfe") || file.text.starts_with("\xfe\xff");
  order.isHtml = kind == FileKind::Html;
  order.isProse = (kind == FileKind::Prose || order.isHtml) && !isUtf16;
  order.isBilingual = kind == FileKind::Bilingual;
  order.how.fileName = name.c_str();
  // An archive's size says little of what it unpacks to, so it counts as the largest body.
  if (kind == FileKind::Zipped)
    call.request.charge(call.service.site.limits.bodyBytes - file.text.size());
  order.texts.push_back(std::move(file.text));
  call.service.downloads.checkRoom();
  const std::string suffix = percentEncode(order.target.substr(0, 16));
  const bool isDetected = order.source.empty();
  std::vector<Delivery> deliveries = call.service.translate(call.request, std::move(order));

  const std::string extension = name.extension() == ".pot" ? ".po" : name.extension();
  const std::string key =
      call.service.downloads.add({.name = name.stem().string() + '_' + suffix + extension,
                                  .bytes = std::move(deliveries[0].text)});
  Json body{{"translatedFileUrl", urlOfDownload(call.request, key)}};
  if (isDetected)
    body["detectedLanguage"] = describeDetection(deliveries[0].source);
  addWarnings(body, deliveries);
  return jsonResponse(body);
}

/// A file is never shown, since an uploaded page would then run with the server's origin.
Response downloadFile(Call &call) {
  const auto file = call.service.downloads.find(call.request.path.substr(downloadPath.size()));
  if (!file)
    throw Refusal(Status::NotFound, "There is no such file, or it has expired");
  // The address is as good as a key.
  call.request.admit();
  call.request.charge(file->bytes.size());
  return {.type = "application/octet-stream",
          .body = file->bytes,
          .headers = {
              {"Content-Disposition", "attachment; filename*=UTF-8''" + percentEncode(file->name)},
              {"Content-Security-Policy", "sandbox"}}};
}

Response detectText(Call &call) {
  const std::string text = fmt::to_string(fmt::join(call.fields.takeTexts("q"), "\n"));
  const Translators &translators = call.service.translators;
  std::vector<Detection> found = detectLanguages(text, /*isHtml=*/false);
  if (found.empty())
    found.push_back({guessLanguage(text, /*isHtml=*/false, translators.languages())
                         .value_or(translators.defaultPair().first),
                     0});
  Json body;
  for (Detection &each : found) {
    each.tag = matchLanguage(each.tag, translators.languages()).value_or(each.tag);
    body.push_back(describeDetection(each));
  }
  return jsonResponse(body);
}

Response listLanguages(Call &call) {
  Json body;
  for (const std::string &tag : call.service.translators.languages()) {
    body.push_back(describeLanguage(tag));
    body.back()["targets"] = call.service.translators.targetsOf(tag);
  }
  return jsonResponse(body);
}

Response showSettings(Call &call) {
  const auto &[source, target] = call.service.translators.defaultPair();
  return jsonResponse(
      {{"apiKeys", call.service.access.needsKey()},
       {"keyRequired", call.service.access.needsKey()},
       {"charLimit", -1},
       {"frontendTimeout", 250},
       {"suggestions", false},
       {"filesTranslation", true},
       {"supportedFilesFormat", fileExtensions()},
       {"bodyLimit", call.service.site.limits.bodyBytes},
       {"language", {{"source", describeLanguage(source)}, {"target", describeLanguage(target)}}}});
}

Response showHealth(Call & /*call*/) { return jsonResponse({{"status", "ok"}}); }

Response refuseSuggestion(Call & /*call*/) {
  throw Refusal(Status::Forbidden, "Suggestions are disabled on this server.");
}

} // namespace

std::span<const Route> libreTranslateRoutes() {
  using enum Route::Audience;
  // Mastodon asks for the languages without its key.
  static constexpr Route routes[] = {{"/translate", Route::Post, KeyHolders, translateTexts},
                                     {"/translate_file", Route::Post, KeyHolders, translateFile},
                                     {"/detect", Route::Post, KeyHolders, detectText},
                                     {"/download_file/*", Route::Get, Anyone, downloadFile},
                                     {"/languages", Route::GetOrPost, Anyone, listLanguages},
                                     {"/frontend/settings", Route::Get, Anyone, showSettings},
                                     {"/health", Route::Get, Anyone, showHealth},
                                     {"/suggest", Route::Post, Anyone, refuseSuggestion}};
  return routes;
}

} // namespace heddle::server
