// A prompt is the whole input of a model without a source. It has the field {text}, and may have
// {source} and {target} for the names of a pair's languages.
#pragma once

#include "frontend/tokenizers/FolderTokenizer.h"
#include "runtime/tokenizer/Codec.h"

#include <llvm/ADT/StringRef.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace heddle {

/// The prompt that adds nothing to a text.
constexpr std::string_view barePrompt = "{text}";

/// Throws Error, which begins with `origin`, unless `prompt` is UTF-8 that has {text} once and no
/// field but the three.
void checkPrompt(std::string_view prompt, std::string_view origin);

/// Whether `prompt` has the field of this name.
bool hasField(std::string_view prompt, std::string_view name);

/// `prompt` with each field that has one of the `values` replaced by it.
std::string fillFields(std::string_view prompt, const std::map<std::string, std::string> &values);

/// Reduces prompts to frames, so that a text in such a frame has the tokens of the whole prompt.
class PromptEncoder {
public:
  /// For a model with so many tokens. Without a tokenizer, no text is a control token.
  PromptEncoder(const FolderTokenizer *tokenizer, int64_t vocabulary);

  /// `prompt` has no field left but {text}. The text that stands next to that field stays text, as
  /// a token may reach across from one to the other.
  [[nodiscard]] runtime::Frame frameOf(std::string_view prompt) const;
  /// How many tokens a frame has around an empty text.
  [[nodiscard]] std::size_t lengthOf(const runtime::Frame &frame) const;
  /// The control token of this name, or noToken.
  [[nodiscard]] runtime::Token controlToken(std::string_view name) const;
  /// What a prompt must begin with in order to have the tokens that the tokenizer gives a text.
  [[nodiscard]] std::string opening() const;

private:
  struct Stretch;
  [[nodiscard]] std::vector<Stretch> splitAtControls(llvm::StringRef text) const;

  std::map<std::string, runtime::AddedToken, std::less<>> controls;
  runtime::Sequence openingTokens;
  /// The codec reads these tables where they lie.
  std::unique_ptr<const std::string> tables;
  std::unique_ptr<runtime::Codec> codec;
};

} // namespace heddle
