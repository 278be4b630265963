#pragma once

#include "runtime/api/Api.h"
#include "runtime/tools/server/flags/ServerOptions.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>

namespace heddle::server {

/// Something that the reader of a translation should know.
struct Warning {
  std::string code, message;
  /// From 1, or 0 if it is about no line.
  std::int64_t line = 0;
};

struct Translation {
  std::string text;
  std::vector<std::string> alternatives = {};
  std::vector<Warning> warnings = {};
};

/// How to translate some texts.
struct Manner {
  /// One of the C API's formats; or null, for the one that `fileName` has.
  const char *format = nullptr;
  /// Null for texts that came as strings, and so have been decoded.
  const char *fileName = nullptr;
  bool splitsSentences = true;
  /// The most alternatives to give.
  int alternatives = 0;
  std::stop_token stop = {};
};

/// A pair of a library, by the library's name for it, and the files that are for that pair alone.
struct LibraryPair {
  std::string name;
  std::string glossary = {};
  std::vector<std::string> memories = {};
};

/// A model's shared library, with the one session in which all requests are batched.
class Library {
public:
  /// Throws Error.
  Library(const std::filesystem::path &path, const ServerOptions &options);

  /// Such as "en-de" or "en-zho_Hant".
  [[nodiscard]] std::vector<std::string> pairNames() const;
  /// Why the pair's glossary or memories cannot be read, if they cannot.
  [[nodiscard]] std::optional<std::string> faultOfFiles(const LibraryPair &pair) const;
  /// Any number of threads may call this at once. Throws Refusal.
  [[nodiscard]] std::vector<Translation>
  translate(const LibraryPair &pair, std::span<const Translation> sources, const Manner &how) const;

private:
  /// Translates with `options`, and with the name and the files of `pair`.
  heddle_status call(const LibraryPair &pair, std::span<const heddle_text> texts,
                     heddle_options options, heddle_result **result) const;

  const heddle_model *model;
  std::unique_ptr<heddle_session, decltype(&heddle_close)> session{nullptr, heddle_close};
  int beamSize;
};

} // namespace heddle::server
