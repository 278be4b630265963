// The words that ask a language model for a translation. A model that was tuned to translate does
// best with the very words that it was tuned on.
#pragma once

#include <cstdint>
#include <string_view>

namespace heddle {

struct Instruction {
  enum class Placement : std::uint8_t {
    /// It is the user's message, in the frame of the folder's chat template.
    InChat,
    /// The same, but the model was tuned to reply without the empty thought of Qwen3.
    InChatWithoutThought,
    /// The folder's chat template has these words itself, and the names of the languages.
    InTemplate,
    /// It follows what the tokenizer puts before any text.
    AfterStartToken,
    /// It is the whole prompt.
    Alone,
  };

  /// The models that it is for.
  std::string_view models;
  /// Their names have one of these words, in any case.
  std::string_view namedBy = {};
  /// It has the fields of --prompt, and may have {source_code} and {target_code}.
  std::string_view text;
  Placement placement = Placement::InChat;
  /// The codes of the languages that the makers list, if they are known.
  std::string_view languages = {};
  /// Unless it is empty, each pair that they list has one of these languages.
  std::string_view pivots = {};
  /// The languages that the model knows by other names than the usual ones, as "code=name;".
  std::string_view ownNames = {};
  /// If not empty, it replaces `text` for a pair with Chinese, and has Chinese names.
  std::string_view chineseText = {};
};

/// The instruction of the published translator that has such a name, or null.
const Instruction *findInstruction(std::string_view modelName);

/// TranslateGemma is recognised by its template, whatever its name.
extern const Instruction translateGemmaInstruction;
/// For any other chat model.
extern const Instruction plainInstruction;

} // namespace heddle
