#pragma once

#include "runtime/documents/formats/Formats.h"
#include "runtime/session/Session.h"
#include "runtime/tools/Main.h"
#include "runtime/tools/translator/Records.h"

#include <optional>
#include <string>
#include <variant>

namespace CLI { // NOLINT(readability-identifier-naming): CLI11's.
class App;
} // namespace CLI

namespace heddle::runtime {

struct TranslatorOptions {
  /// "-" is the standard stream.
  std::string input = "-", output = "-";
  /// The translations to rate, in place of translating.
  std::optional<std::string> score;
  /// Where to draw the attention maps.
  std::optional<std::string> attentionSvg;
  /// Null for lines.
  const DocumentFormat *documentFormat = nullptr;
  /// These become the resources in `translate` once there is a session.
  ResourceFiles resourceFiles;
  SessionOptions session;
  TranslateOptions translate;
  /// These become tokens in `translate` once there is a tokenizer.
  std::string targetPrefix;
  std::vector<std::string> bannedTexts;
  Format format = Format::Plain;
  bool strict = false;
  bool stats = false;
  bool profile = false;
  bool about = false;
};

/// Throws Error if the output would replace the glossary or, unless it `mayBeMemory`, a memory.
void refuseToReplaceResources(const TranslatorOptions &options, bool mayBeMemory);

/// Has `app` read the translator's flags into `options`. Some defaults are the settings of
/// `program`. That is null for `heddle translate`, which takes the same flags before it has
/// compiled one.
void addTranslatorFlags(CLI::App &app, TranslatorOptions &options, const heddle_program *program);

/// Reads those flags from a command line.
std::variant<TranslatorOptions, ExitStatus> parseOptions(const heddle_program *program,
                                                         const std::string &name, int argc,
                                                         const char *const *argv);

} // namespace heddle::runtime
