// Version 2 of DeepL's protocol, for text.
#include "runtime/tools/server/Service.h"

#include <algorithm>
#include <sstream>

namespace heddle::server {
namespace {

std::string inCapitals(std::string_view tag) {
  std::string capitals(tag);
  for (char &letter : capitals)
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return capitals;
}

/// A client that depends on one of these must not believe that it was honoured. Mere hints, such as
/// `context` and a formality that is only preferred, are ignored.
void refuseUnsupported(const Fields &fields) {
  for (const char *name :
       {"glossary_id", "glossary_ids", "translation_memory_id", "style_id", "custom_instructions"})
    if (fields.has(name) && (fields.isList(name) || !fields.get(name).empty()))
      throw Refusal(Status::BadRequest, "'{}' is not supported by this server.", name);
  if (const std::string formality = fields.get("formality");
      !formality.empty() && formality != "default" && !formality.starts_with("prefer_"))
    throw Refusal(Status::BadRequest, "'formality' is not supported for given 'target_lang'.");
}

/// The elements that `ignore_tags` names get HTML's own attribute for this while they are
/// translated. Its odd spelling tells it from one that was in the text.
constexpr std::string_view ignoreMark = " tRaNsLaTe='no'";

std::set<std::string, std::less<>> ignoredTagsIn(Fields &fields) {
  std::set<std::string, std::less<>> names;
  if (!fields.has("ignore_tags"))
    return names;
  for (const std::string &list : fields.takeTexts("ignore_tags")) {
    std::istringstream stream(list);
    for (std::string name; std::getline(stream >> std::ws, name, ',');) {
      if (!name.empty())
        names.insert(inCapitals(name));
      if (names.size() > Fields::mostValues)
        throw Refusal(Status::TooLarge, "'ignore_tags' has too many tags.");
    }
  }
  return names;
}

std::string markIgnored(std::string_view text, const std::set<std::string, std::less<>> &names) {
  std::string marked;
  for (std::size_t open = 0; (open = text.find('<')) != std::string_view::npos;) {
    const std::size_t end = std::min(text.find_first_of(" \t\r\n/<>", open + 1), text.size());
    const std::size_t close = text.find_first_of("<>", end);
    // HTML would take an empty element for one that goes on, over the text that follows it.
    const bool hasContent = close != std::string_view::npos && text[close - 1] != '/';
    marked += text.substr(0, end);
    if (hasContent && names.contains(inCapitals(text.substr(open + 1, end - open - 1))))
      marked += ignoreMark;
    text.remove_prefix(end);
  }
  return marked += text;
}

/// XML's elements get this before their names, since HTML has its own ideas of a <title> or a
/// <var>.
constexpr std::string_view xmlPrefix = "xMl-eLeMeNt-";

std::string markXml(std::string_view text) {
  // These part sentences in most kinds of XML too.
  static const std::set<std::string_view> blocks{"br", "div", "li", "p", "td", "th", "tr"};
  std::string marked;
  for (std::size_t open = 0; (open = text.find('<')) != std::string_view::npos;) {
    const std::size_t begin = open + (text.substr(open).starts_with("</") ? 2 : 1);
    const std::string_view name =
        text.substr(begin, text.find_first_of(" \t\r\n/<>", begin) - begin);
    marked += text.substr(0, begin);
    if (!name.empty() && !name.starts_with('!') && !name.starts_with('?') && !blocks.contains(name))
      marked += xmlPrefix;
    text.remove_prefix(begin);
  }
  return marked += text;
}

std::string without(std::string_view mark, std::string_view text) {
  std::string plain;
  for (std::size_t place = 0; (place = text.find(mark)) != std::string_view::npos;) {
    plain += text.substr(0, place);
    text.remove_prefix(place + mark.size());
  }
  return plain += text;
}

Response translateForDeepL(Call &call) {
  Fields &fields = call.fields;
  refuseUnsupported(fields);
  const std::string tags = fields.get("tag_handling");
  if (!tags.empty() && tags != "html" && tags != "xml")
    throw Refusal(Status::BadRequest, "Value for 'tag_handling' not supported.");
  const std::string splitting = fields.get("split_sentences");
  const bool splitsSentences = splitting != "0" && splitting != "false";
  const bool joinsLines = !splitsSentences || splitting == "nonewlines";
  Order order{
      .texts = fields.takeTexts("text"),
      .source = fields.get("source_lang"),
      .target = fields.require("target_lang"),
      .how = {.format = joinsLines ? "paragraphs" : "lines", .splitsSentences = splitsSentences},
      .isHtml = !tags.empty()};
  if (order.isHtml)
    order.how.format = "html";

  const auto ignored = ignoredTagsIn(fields);
  const bool ignoresTags = order.isHtml && !ignored.empty();
  std::vector<std::size_t> billed;
  for (std::string &text : order.texts) {
    billed.push_back(countCharacters(text));
    const std::size_t size = text.size();
    if (ignoresTags)
      text = markIgnored(text, ignored);
    if (tags == "xml")
      text = markXml(text);
    call.request.charge(text.size() - size);
  }

  Json translations;
  for (const Delivery &each : call.service.translate(call.request, std::move(order))) {
    const std::string text = tags == "xml" ? without(xmlPrefix, each.text) : each.text;
    Json entry{{"text", ignoresTags ? without(ignoreMark, text) : text},
               {"detected_source_language", inCapitals(primaryOf(each.source.tag))},
               {"billed_characters", billed[translations.size()]}};
    addWarnings(entry, {&each, 1});
    translations.push_back(std::move(entry));
  }
  return jsonResponse({{"translations", std::move(translations)}});
}

/// DeepL's client refuses English and Portuguese as targets unless they have a region.
std::vector<std::string> targetTagsFor(const std::string &tag) {
  if (tag == "en")
    return {"en-GB", "en-US"};
  if (tag == "pt")
    return {"pt-BR", "pt-PT"};
  return {tag};
}

Response listLanguagesForDeepL(Call &call) {
  const std::string type = call.fields.get("type");
  if (!type.empty() && type != "source" && type != "target")
    throw Refusal(Status::BadRequest, "Value for 'type' not supported.");
  const Translators &translators = call.service.translators;
  LanguageTags listed;
  for (const std::string &tag : translators.languages()) {
    if (type != "target" && !translators.targetsOf(tag).empty())
      listed.emplace(primaryOf(tag));
    else if (type == "target" && !translators.sourcesOf(tag).empty())
      std::ranges::copy(targetTagsFor(tag), std::inserter(listed, listed.end()));
  }
  Json body;
  for (const std::string &tag : listed) {
    body.push_back({{"language", inCapitals(tag)}, {"name", nameOfLanguage(tag)}});
    if (type == "target")
      body.back()["supports_formality"] = false;
  }
  return jsonResponse(body);
}

Response showUsage(Call &call) {
  // There is no limit, but clients expect a number.
  constexpr std::uint64_t unlimited = 1'000'000'000'000;
  return jsonResponse({{"character_count", call.service.metrics.characters.load()},
                       {"character_limit", unlimited}});
}

} // namespace

std::span<const Route> deepLRoutes() {
  using enum Route::Audience;
  static constexpr Route routes[] = {
      {"/v2/translate", Route::Post, KeyHolders, translateForDeepL},
      {"/v2/languages", Route::GetOrPost, KeyHolders, listLanguagesForDeepL},
      {"/v2/usage", Route::GetOrPost, KeyHolders, showUsage}};
  return routes;
}

} // namespace heddle::server
