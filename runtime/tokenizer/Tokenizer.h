#pragma once

#include "runtime/support/Task.h"
#include "runtime/tokenizer/Codec.h"

namespace heddle::runtime {

/// Converts between text and a program's sequences, for one language pair. Any threads may use it
/// at once, and its copies share their vocabularies.
class Tokenizer {
public:
  /// The tokenizer of the program's default pair. If the program has no tokenizer, its text is
  /// token ids separated by spaces. Throws Error.
  static std::unique_ptr<Tokenizer> create(const heddle_program &program);

  /// `target` is null if both sides have one vocabulary.
  Tokenizer(Frame frame, std::unique_ptr<Codec> source, std::unique_ptr<Codec> target = nullptr)
      : frame(std::move(frame)), first(std::move(source)), second(std::move(target)) {}

  /// The same for another pair.
  [[nodiscard]] Tokenizer withFrame(Frame other) const {
    Tokenizer copy = *this;
    copy.frame = std::move(other);
    return copy;
  }

  [[nodiscard]] const Codec &source() const { return *first; }
  [[nodiscard]] const Codec &target() const { return second ? *second : *first; }

  /// The model's whole input for `text`, with its prefix, tags and end token. Throws Error.
  [[nodiscard]] Sequence encode(std::string_view text) const;
  /// For a model without a source, the tokens that `text` has when it follows the prompt. Throws
  /// Error.
  [[nodiscard]] Sequence encodeReply(std::string_view text) const;
  /// For such a model, whether the frame asks for something, and does not just begin or end a text.
  [[nodiscard]] bool hasPrompt(std::int64_t endToken) const {
    return !frame.prefix.empty() || !frame.suffix.empty() || frame.afterSource.size() > 1 ||
           (!frame.afterSource.empty() && frame.afterSource.front() != endToken);
  }
  /// All that the model writes for `text`, between its start and end tokens. Throws Error.
  [[nodiscard]] Sequence encodeTarget(std::string_view text) const {
    return joined(frame.beforeTarget, encodeBare(text));
  }
  /// The target tokens of `text` alone. Throws Error.
  [[nodiscard]] Sequence encodeBare(std::string_view text) const { return target().encode(text); }
  [[nodiscard]] std::string decode(std::span<const Token> tokens) const {
    return target().decode(tokens);
  }
  /// What a search for this pair must generate first, or noToken.
  [[nodiscard]] Token firstToken() const { return frame.firstToken; }
  /// What the model writes for a character outside its vocabulary, or noToken.
  [[nodiscard]] Token unknownToken() const { return target().unknownToken(); }

private:
  static Sequence joined(Sequence front, const Sequence &back) {
    front.insert(front.end(), back.begin(), back.end());
    return front;
  }

  Frame frame;
  std::shared_ptr<const Codec> first, second;
};

/// Views a program's bytes as text.
inline std::string_view asText(heddle_bytes bytes) {
  return {reinterpret_cast<const char *>(bytes.data), static_cast<std::size_t>(bytes.size)};
}

} // namespace heddle::runtime
