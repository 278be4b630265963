#include "runtime/tools/server/Translators.h"

#include "runtime/support/Language.h"
#include "runtime/support/Unicode.h"
#include "runtime/support/Utf8.h"
#include "runtime/tools/server/http/Http.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace heddle::server {
namespace {

constexpr const char *pivot = "en";

std::string requireLanguage(std::string_view given, const LanguageTags &known, bool anyScript) {
  if (auto tag = matchLanguage(given, known, anyScript))
    return *tag;
  throw Refusal(Status::BadRequest, "{:.40} is not supported", given);
}

bool hasLetters(std::string_view text) {
  return std::ranges::any_of(runtime::decodeUtf8(text.substr(0, 1000)), runtime::isLetter);
}

bool hasLatinLetters(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return std::isalpha(c) != 0; });
}

/// Whether several of `languages` have a real share of a text.
bool isMixed(std::span<const Detection> detections, const LanguageTags &languages) {
  constexpr int leastPercent = 5;
  return std::ranges::count_if(detections, [&](const Detection &found) {
           return found.confidence >= leastPercent &&
                  matchLanguage(found.tag, languages, /*anyScript=*/true);
         }) > 1;
}

/// Each with its line feed.
std::vector<std::string> linesOfText(std::string_view text) {
  std::vector<std::string> lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.emplace_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

} // namespace

Translators::Translators(const ServerOptions &options) {
  for (const std::filesystem::path &path : options.libraries) {
    const Library &library = libraries.emplace_back(path, options);
    for (const std::string &name : library.pairNames()) {
      const std::size_t dash = name.find('-');
      const std::pair pair(tagOfModelLanguage(name.substr(0, dash)),
                           tagOfModelLanguage(name.substr(dash + 1)));
      if (pair.first == pair.second)
        continue;
      if (legs.empty())
        first = pair;
      legs.try_emplace(pair, Leg{.library = &library, .pair = {.name = name}});
      tags.insert({pair.first, pair.second});
    }
  }
  if (legs.empty())
    throw Error("no model translates from one language into another");

  std::set<const Leg *> withFiles;
  for (const PairFile &file : options.glossaries) {
    Leg &leg = legFor(file, "--glossary");
    if (!withFiles.insert(&leg).second)
      throw Error("--glossary: {} already has {}", leg.pair.name, leg.pair.glossary);
    leg.pair.glossary = file.path;
  }
  for (const PairFile &file : options.memories) {
    Leg &leg = legFor(file, "--memory");
    leg.pair.memories.push_back(file.path);
    withFiles.insert(&leg);
  }
  // A faulty file should stop the server now, rather than fail a client.
  for (const Leg *leg : withFiles)
    if (const auto fault = leg->library->faultOfFiles(leg->pair))
      throw Error("{}", *fault);
}

Translators::Leg &Translators::legFor(const PairFile &file, std::string_view flag) {
  if (file.pair.empty() && legs.size() > 1)
    throw Error("{}: there are several pairs, so say which one this is for, as in {}={}", flag,
                legs.at(first).pair.name, file.path.string());
  for (auto &[pair, leg] : legs)
    if (file.pair.empty() || runtime::sameName(file.pair, leg.pair.name) ||
        runtime::sameName(file.pair, pair.first + '-' + pair.second))
      return leg;
  throw Error("{}: no model has the pair '{}' itself", flag, file.pair);
}

std::vector<const Translators::Leg *> Translators::route(const std::string &source,
                                                         const std::string &target) const {
  if (const auto direct = legs.find({source, target}); direct != legs.end())
    return {&direct->second};
  const auto in = legs.find({source, pivot}), out = legs.find({pivot, target});
  if (source == target || in == legs.end() || out == legs.end())
    return {};
  return {&in->second, &out->second};
}

LanguageTags Translators::targetsOf(const std::string &source) const {
  LanguageTags targets = tags;
  std::erase_if(targets, [&](const std::string &tag) { return route(source, tag).empty(); });
  return targets;
}

LanguageTags Translators::sourcesOf(const std::string &target) const {
  LanguageTags sources = tags;
  std::erase_if(sources, [&](const std::string &tag) { return route(tag, target).empty(); });
  return sources;
}

Translators::Findings Translators::findLanguages(const Order &order) {
  Findings findings;
  if (order.source.empty() && order.isProse)
    for (const std::string &text : order.texts)
      findings.push_back(detectLanguages(text, order.isHtml));
  return findings;
}

/// A text that is too short to tell is taken to be in the language of its whole request, or else in
/// the likeliest one that can be translated.
std::vector<Detection> Translators::detectSources(const Order &order, const Findings &findings,
                                                  const std::string &target) const {
  const LanguageTags sources = sourcesOf(target);
  if (!order.isProse && sources.size() != 1)
    throw Refusal(Status::BadRequest, "The language of such a file cannot be detected; choose it");
  if (!order.isProse)
    return {order.texts.size(), {*sources.begin(), 0}};

  LanguageTags expected = sources;
  expected.insert(target);
  // A word or two are no evidence that a text needs no translation.
  const auto guess = [&](std::string_view text) {
    const bool isBrief =
        std::ranges::count(text, ' ') < 2 && hasLatinLetters(text) && !sources.empty();
    return guessLanguage(text, order.isHtml, isBrief ? sources : expected);
  };
  const auto detect = [&](std::string_view text,
                          std::span<const Detection> found) -> std::optional<Detection> {
    if (found.empty())
      return std::nullopt;
    if (const auto tag = matchLanguage(found[0].tag, expected, /*anyScript=*/true))
      return Detection{*tag, found[0].confidence};
    // CLD2 is sure of many a short text in error, but is then easily persuaded.
    if (const auto tag = guess(text))
      return Detection{*tag, 0};
    return found[0];
  };

  std::optional<Detection> overall;
  if (order.texts.size() > 1 && std::ranges::any_of(findings, &std::vector<Detection>::empty)) {
    const std::string all = fmt::to_string(fmt::join(order.texts, "\n"));
    overall = detect(all, detectLanguages(all, order.isHtml));
  }
  const std::string usual = expected.contains(pivot) ? pivot : *expected.begin();
  std::vector<Detection> detections;
  for (std::size_t i = 0; i < order.texts.size(); ++i) {
    const std::string &text = order.texts[i];
    if (const auto own = detect(text, findings[i]))
      detections.push_back(*own);
    else if (overall)
      detections.push_back({overall->tag, 0});
    else if (const auto tag = guess(text); tag || hasLatinLetters(text) || !hasLetters(text))
      detections.push_back({tag.value_or(usual), 0});
    else
      throw Refusal(Status::BadRequest, "The language cannot be detected; choose it");
  }
  return detections;
}

void Translators::carry(std::vector<Translation> &texts, const std::string &source,
                        const std::string &target, const Order &order) const {
  if (source == target)
    return;
  const std::vector<const Leg *> way = route(source, target);
  if (way.empty())
    throw Refusal(Status::BadRequest, "{} ({}) is not available as a target language from {} ({})",
                  nameOfLanguage(target), target, nameOfLanguage(source), source);
  if (way.size() > 1 && order.isBilingual)
    throw Refusal(Status::BadRequest,
                  "No model has {}-{}, and such a file cannot go through English", source, target);
  for (const Leg *leg : way) {
    Manner how = order.how;
    if (leg != way.back())
      how.alternatives = 0;
    std::vector<Translation> next = leg->library->translate(leg->pair, texts, how);
    for (std::size_t i = 0; i < texts.size(); ++i)
      next[i].warnings.insert(next[i].warnings.begin(), texts[i].warnings.begin(),
                              texts[i].warnings.end());
    texts = std::move(next);
  }
}

Translation Translators::translateByLine(const std::string &text, Order order) const {
  order.texts = linesOfText(text);
  const Findings findings = findLanguages(order);
  Translation whole;
  for (std::int64_t number = 1; Delivery &line : translateWhole(std::move(order), findings)) {
    whole.text += line.text;
    for (auto &warning : line.warnings)
      whole.warnings.emplace_back(std::move(warning)).line = number;
    ++number;
  }
  return whole;
}

std::vector<Delivery> Translators::translate(Order order) const {
  Findings findings = findLanguages(order);
  std::vector<std::string> texts = std::exchange(order.texts, {});
  std::map<std::size_t, Delivery> byLine;
  std::vector<bool> mixed(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    mixed[i] = !findings.empty() && isMixed(findings[i], tags);
    if (mixed[i] && order.how.format != nullptr && order.how.format == std::string_view("lines") &&
        order.how.alternatives == 0 && linesOfText(texts[i]).size() > 1)
      byLine[i] = {translateByLine(std::exchange(texts[i], {}), order),
                   std::exchange(findings[i], {}).front()};
  }
  order.texts = std::move(texts);
  std::vector<Delivery> deliveries = translateWhole(std::move(order), findings);
  for (std::size_t i = 0; i < deliveries.size(); ++i) {
    if (const auto done = byLine.find(i); done != byLine.end())
      deliveries[i] = std::move(done->second);
    else if (mixed[i])
      deliveries[i].warnings.push_back(
          {.code = "language-mixed",
           .message = fmt::format("the text has several languages, and all of it was taken for {}",
                                  nameOfLanguage(deliveries[i].source.tag))});
  }
  return deliveries;
}

std::vector<Delivery> Translators::translateWhole(Order order, const Findings &findings) const {
  const std::string target = requireLanguage(order.target, tags, /*anyScript=*/false);
  const std::vector<Detection> sources =
      order.source.empty()
          ? detectSources(order, findings, target)
          : std::vector<Detection>(order.texts.size(),
                                   {requireLanguage(order.source, tags, /*anyScript=*/true), 100});

  std::map<std::string, std::vector<Translation>> bySource;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    std::vector<Translation> &group = bySource[sources[i].tag];
    places.push_back(group.size());
    Translation &text = group.emplace_back(Translation{.text = std::move(order.texts[i])});
    if (sources[i].confidence == 0 && hasLetters(text.text))
      text.warnings.push_back(
          {.code = "language-guessed",
           .message = fmt::format("the language is unclear, and was taken for {}",
                                  nameOfLanguage(sources[i].tag))});
  }
  for (auto &[source, group] : bySource)
    carry(group, source, target, order);

  std::vector<Delivery> deliveries;
  deliveries.reserve(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i)
    deliveries.push_back({std::move(bySource[sources[i].tag][places[i]]), sources[i]});
  return deliveries;
}

} // namespace heddle::server
