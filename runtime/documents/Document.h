// A document, as every format presents it: the units that there are to translate, and a way to
// write their translations back. A format knows nothing of models, and copies every other byte.
#pragma once

#include "runtime/support/Error.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::runtime {

/// The most bytes of a file, and of all that is unpacked from one.
constexpr std::size_t maxDocumentBytes = std::size_t{256} << 20;
/// How deeply the elements of a file may be nested.
constexpr int maxDocumentDepth = 512;

/// A stretch of text, or some of the file's own syntax among the text.
struct Piece {
  enum class Kind : std::uint8_t {
    Text,
    /// Takes a word's part in its sentence, and stays as it is: code, a field, a picture.
    Atom,
    /// The two ends of markup around some words, which go around the words that translate those.
    /// They are well nested in a source and in its translation, but pairs may change places, and
    /// a pair may come back empty.
    Opening,
    Closing,
    /// Has no part in the sentence, and stays beside the word that it touches: a bookmark, a
    /// footnote's mark.
    Anchor,
    /// Stands in the place of a space, where the file's layout breaks a sentence. Breaks keep their
    /// order, and share out the translation about as they do the source. One may come back inside
    /// a pair that it was outside of, or right after another.
    Break,
  };

  static Piece ofText(std::string text) { return {.kind = Kind::Text, .text = std::move(text)}; }
  bool operator==(const Piece &) const = default;

  Kind kind = Kind::Text;
  /// UTF-8 without NUL. Text is plain, with the format's escapes decoded. Any other piece has its
  /// spelling, such as "<b>", by which a translation memory knows it.
  std::string text = {};
  /// For the format's own use.
  std::size_t id = 0;
};

using Phrase = std::vector<Piece>;

/// What a document has to translate in one place: a paragraph, a message, an attribute.
struct TextUnit {
  /// No sentence reaches across a line feed or a tab in its text, and those are kept.
  Phrase source;
  /// Where it begins in the file, from 1; or 0 if the file has no lines.
  std::int64_t line = 0;
  /// What else tells a user where it is, such as "menu.help" or "word/footnotes.xml, paragraph 3".
  std::string key = {};
  /// What tells it from other units with the same source in a memory, such as PO's msgctxt.
  std::string context = {};
  /// For one plural form of a message: a number that takes that form, and the form's index.
  std::optional<std::int64_t> count = {};
  int form = 0;
  /// Whether it asks for the translator's name or the like, which only a memory can give.
  bool isForPeople = false;
};

struct Translation {
  /// It has each piece of the source that is no text, once. Its text may have any character but
  /// NUL, so a format must escape it for its place. From a memory, a bilingual file may get a
  /// target that has line feeds of its own in the place of breaks.
  Phrase target;
  /// Whether it is a person's, from a memory, and so needs no review.
  bool isApproved = false;
};

/// A translation that a bilingual file already has.
struct TranslatedUnit {
  TextUnit unit;
  Phrase target;
};

/// Something that a format could not do at one place, of which the file's reader should know.
struct FormatWarning {
  std::int64_t line = 0;
  std::string message;
};

struct WrittenDocument {
  std::string bytes;
  std::vector<FormatWarning> warnings = {};
};

struct Document {
  /// In the order of the file. Those that a person has translated are not among them.
  std::vector<TextUnit> units = {};
  /// Makes the file, given an entry for each unit. A unit whose entry is empty stays as it was, so
  /// the file comes back byte for byte if all are.
  std::function<WrittenDocument(std::span<const std::optional<Translation>>)> write = {};

  /// Whether its units are a program's messages, which may have accelerators.
  bool hasLabels = false;
  /// Whether it keeps each source beside its translation. Only such a file has the rest.
  bool isBilingual = false;
  /// Drafts are those that are marked as needing review.
  std::vector<TranslatedUnit> approved = {}, drafts = {};
  /// Tags as the file gives them, or empty.
  std::string sourceLanguage = {}, targetLanguage = {};
};

/// The languages of a translation, as tags of BCP 47 such as "de" or "zh-Hant". They are empty if
/// they are not known.
struct DocumentLanguages {
  std::string source = {}, target = {};
};

/// A file that its format cannot read. The message begins with the place, if there is one.
class MalformedDocument : public Error {
public:
  using Error::Error;
};

/// The texts and spellings of the pieces, one after another.
std::string spell(const Phrase &phrase);

/// Adds text to the end of `phrase`, as part of its last piece if that is text.
void appendText(Phrase &phrase, std::string_view text);

/// Whether there is a letter in the text of `phrase`.
bool hasLetters(const Phrase &phrase);

} // namespace heddle::runtime
