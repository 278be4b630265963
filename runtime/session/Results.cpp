#include "runtime/session/Results.h"

#include <algorithm>

namespace heddle::runtime {

const char *Notice::code() const {
  switch (kind) {
  case Kind::InvalidEncoding:
    return "invalid-encoding";
  case Kind::SplitSentence:
    return "split-sentence";
  case Kind::TranslatedAround:
    return "translated-around";
  case Kind::Untranslated:
    return "untranslated";
  case Kind::UnknownToken:
    return "unknown-token";
  case Kind::CutOff:
    return "cut-off";
  case Kind::ShortTranslation:
    return "short-translation";
  case Kind::EmptyTranslation:
    return "empty-translation";
  case Kind::ChangedFigure:
    return "changed-figure";
  case Kind::NumberedPlaceholders:
    return "numbered-placeholders";
  case Kind::Commentary:
    return "commentary";
  case Kind::EmptyMarkup:
    return "empty-markup";
  case Kind::MissingTerm:
    return "missing-term";
  case Kind::Document:
    return "document";
  case Kind::TooLong:
    return "too-long";
  case Kind::InvalidInput:
    return "invalid-input";
  case Kind::NonFinite:
    return "non-finite";
  }
  return "";
}

Notice Notice::lineTooLong() {
  return {Kind::TooLong, fmt::format("too long: a line may have at most {} bytes", maxLineBytes)};
}

Notice Notice::cutOff(std::int64_t tokens, std::int64_t mostPossible) {
  return {Kind::CutOff, fmt::format("the translation was cut off at {} tokens; {}", tokens,
                                    tokens < mostPossible ? "raise the maximum length for more"
                                                          : "the model allows no more")};
}

Notice Notice::nonFinite() {
  return {Kind::NonFinite, "the model's scores are not finite numbers"};
}

Notice Notice::unfitSequence(const Error &error, std::size_t tokens,
                             const heddle_program &program) {
  return {std::cmp_greater(tokens, program.max_length) ? Kind::TooLong : Kind::InvalidInput,
          error.what()};
}

bool LineResult::failed() const { return std::ranges::any_of(notices, &Notice::isError); }

} // namespace heddle::runtime
