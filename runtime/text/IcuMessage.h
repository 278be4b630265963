#pragma once

#include "runtime/text/DecodedSegment.h"
#include "runtime/text/Words.h"

#include <functional>
#include <vector>

namespace heddle::runtime {

/// A message in ICU's syntax that chooses its words, as "{n, plural, one {…} other {…}}" does.
///
/// A branch alone is seldom a sentence. So where there is one choice, each branch is translated
/// with the text around it, and what the translations then have in common is moved outside again.
class IcuMessage {
public:
  /// Nothing if `segment` has no well-formed choice.
  static std::optional<IcuMessage> parse(const DecodedSegment &segment);

  /// The texts to translate, which have no choices.
  [[nodiscard]] const std::vector<DecodedSegment> &parts() const { return leaves; }
  /// The message, given a translation of each part.
  [[nodiscard]] std::u32string assemble(std::span<const std::u32string> translations) const {
    return root(translations);
  }

private:
  using Assembly = std::function<std::u32string(std::span<const std::u32string>)>;
  struct Choice;

  static std::vector<Choice> findChoices(Text text);
  Assembly divide(const DecodedSegment &message, int depth);
  /// Each branch gets the text that is `before` and `after` the choice.
  Assembly divideChoice(const DecodedSegment &message, const Choice &choice,
                        const DecodedSegment &before, const DecodedSegment &after, int depth);

  std::vector<DecodedSegment> leaves;
  Assembly root;
};

} // namespace heddle::runtime
