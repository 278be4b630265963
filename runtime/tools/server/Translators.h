#pragma once

#include "runtime/tools/server/Languages.h"
#include "runtime/tools/server/Library.h"

#include <list>
#include <map>

namespace heddle::server {

/// Some texts to translate, in the terms of no protocol.
struct Order {
  std::vector<std::string> texts;
  /// As the client spelt them. An empty source is to be detected.
  std::string source, target;
  Manner how;
  /// Whether the texts are prose, in which CLD2 can find their language; and whether it has tags.
  bool isProse = true, isHtml = false;
  /// Whether they keep their sources beside their translations, and so can be translated only once.
  bool isBilingual = false;
};

struct Delivery : Translation {
  /// The language that the text was taken to be in. A guess has a confidence of 0.
  Detection source;
};

/// All of the server's models, as one translator between their languages.
class Translators {
public:
  /// Loads the libraries, and reads the glossaries and memories. Throws Error.
  explicit Translators(const ServerOptions &options);

  [[nodiscard]] const LanguageTags &languages() const { return tags; }
  /// The other languages that a model, or two by way of English, can translate `source` into.
  [[nodiscard]] LanguageTags targetsOf(const std::string &source) const;
  /// The same in the other direction.
  [[nodiscard]] LanguageTags sourcesOf(const std::string &target) const;
  /// The first pair of the first model.
  [[nodiscard]] const std::pair<std::string, std::string> &defaultPair() const { return first; }

  /// Gives one delivery for each text. Any number of threads may call it at once. Throws Refusal.
  [[nodiscard]] std::vector<Delivery> translate(Order order) const;

private:
  /// What CLD2 finds in each text of an order, or nothing if their language is not to be detected.
  using Findings = std::vector<std::vector<Detection>>;

  struct Leg {
    const Library *library;
    LibraryPair pair;
  };

  Leg &legFor(const PairFile &file, std::string_view flag);
  /// The one or two legs between two languages; or none, if there is no way.
  [[nodiscard]] std::vector<const Leg *> route(const std::string &source,
                                               const std::string &target) const;
  [[nodiscard]] static Findings findLanguages(const Order &order);
  [[nodiscard]] std::vector<Detection> detectSources(const Order &order, const Findings &findings,
                                                     const std::string &target) const;
  /// Takes each text to be in one language.
  [[nodiscard]] std::vector<Delivery> translateWhole(Order order, const Findings &findings) const;
  /// Detects the language of each line of a plain text, as an answer may quote its question.
  [[nodiscard]] Translation translateByLine(const std::string &text, Order order) const;
  void carry(std::vector<Translation> &texts, const std::string &source, const std::string &target,
             const Order &order) const;

  std::list<Library> libraries;
  /// By source and target. Of two models that have a pair, the earlier one serves it.
  std::map<std::pair<std::string, std::string>, Leg> legs;
  std::pair<std::string, std::string> first;
  LanguageTags tags;
};

} // namespace heddle::server
