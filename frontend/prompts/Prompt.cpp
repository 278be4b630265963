#include "frontend/prompts/Prompt.h"

#include "frontend/tokenizers/SentencePieces.h"
#include "runtime/support/Utf8.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace heddle {
namespace {

using llvm::StringRef;

/// A name in braces. With two braces on each side it is no field, and stands for the name in one.
struct Field {
  StringRef name;
  bool isEscaped;
  /// Where it is in its prompt.
  std::size_t begin, end;
};

std::vector<Field> fieldsOf(StringRef prompt) {
  static const llvm::Regex pattern(R"(\{\{[A-Za-z0-9_]+\}\}|\{[A-Za-z0-9_]+\})");
  std::vector<Field> fields;
  llvm::SmallVector<StringRef, 1> match;
  for (std::size_t done = 0; pattern.match(prompt.substr(done), &match); done = fields.back().end)
    fields.push_back({.name = match[0].trim("{}"),
                      .isEscaped = match[0].starts_with("{{"),
                      .begin = static_cast<std::size_t>(match[0].begin() - prompt.begin()),
                      .end = static_cast<std::size_t>(match[0].end() - prompt.begin())});
  return fields;
}

std::ptrdiff_t countField(StringRef prompt, StringRef name) {
  return llvm::count_if(fieldsOf(prompt),
                        [&](const Field &field) { return !field.isEscaped && field.name == name; });
}

/// What a model reads before and after the text.
std::array<std::string, 2> splitAtText(StringRef prompt) {
  std::array<std::string, 2> sides;
  std::string *side = &sides.front();
  std::size_t done = 0;
  for (const Field &field : fieldsOf(prompt)) {
    *side += prompt.slice(done, field.begin);
    if (field.isEscaped)
      *side += prompt.slice(field.begin + 1, field.end - 1);
    else
      side = &sides.back();
    done = field.end;
  }
  *side += prompt.substr(done);
  return sides;
}

} // namespace

void checkPrompt(std::string_view prompt, std::string_view origin) {
  if (runtime::findEncodingFault(prompt))
    throw Error("{} is not text in UTF-8", origin);
  for (const Field &field : fieldsOf(prompt))
    if (!field.isEscaped && !llvm::is_contained({"text", "source", "target"}, field.name))
      throw Error("{0} has the unknown field {{{1}}}; the fields are {{text}}, {{source}} and "
                  "{{target}}, and {{{{{1}}}}} stands for the characters themselves",
                  origin, field.name.str());
  const std::ptrdiff_t texts = countField(prompt, "text");
  if (texts == 0)
    throw Error("{} has no {{text}}, which marks where each line or sentence goes", origin);
  if (texts > 1)
    throw Error("{} has {{text}} {} times, but must have it once", origin, texts);
}

bool hasField(std::string_view prompt, std::string_view name) {
  return countField(prompt, name) > 0;
}

std::string fillFields(std::string_view prompt, const std::map<std::string, std::string> &values) {
  std::string filled;
  std::size_t done = 0;
  for (const Field &field : fieldsOf(prompt)) {
    if (const auto value = values.find(field.name.str());
        value != values.end() && !field.isEscaped) {
      filled.append(prompt.substr(done, field.begin - done)).append(value->second);
      done = field.end;
    }
  }
  return filled.append(prompt.substr(done));
}

/// Some text of a prompt, and the control token after it, if any.
struct PromptEncoder::Stretch {
  StringRef text;
  runtime::Token control = runtime::noToken;
};

PromptEncoder::PromptEncoder(const FolderTokenizer *tokenizer, int64_t vocabulary) {
  if (tokenizer == nullptr)
    return;
  const TokenList &list = tokenizer->sides.back();
  // Only a SentencePiece model that numbers its own pieces has no list of ids.
  const std::vector<std::string> pieces =
      list.ids.empty() ? piecesOf(list.sentencePiece) : std::vector<std::string>();
  for (const std::string &name : list.controls) {
    const auto added = list.added.find(name);
    runtime::AddedToken control{};
    control.token = runtime::noToken;
    if (added != list.added.end())
      control = added->second;
    if (const auto piece = llvm::find(pieces, name); piece != pieces.end())
      control.token = static_cast<runtime::Token>(piece - pieces.begin());
    control.token = list.find(name).value_or(control.token);
    if (!name.empty() && control.token >= 0 && control.token < vocabulary)
      controls.emplace(name, control);
  }
  openingTokens = tokenizer->promptFrame.opening;
  tables = std::make_unique<const std::string>(list.pack(vocabulary));
  codec = runtime::Codec::create(*tables);
}

/// As transformers does, it takes the leftmost control token and then the longest. The last
/// stretch has none.
std::vector<PromptEncoder::Stretch> PromptEncoder::splitAtControls(StringRef text) const {
  std::vector<Stretch> stretches;
  for (std::size_t at = 0; at < text.size();) {
    // Of the names that begin here, the longest sorts last.
    const StringRef rest = text.substr(at);
    const auto candidates =
        llvm::reverse(llvm::make_range(controls.lower_bound(std::string_view(rest.take_front(1))),
                                       controls.upper_bound(std::string_view(rest))));
    const auto found =
        llvm::find_if(candidates, [&](const auto &each) { return rest.starts_with(each.first); });
    if (found == candidates.end()) {
      ++at;
      continue;
    }
    const auto &[name, control] = *found;
    const StringRef before = text.take_front(at), after = rest.substr(name.size());
    stretches.push_back({control.stripsLeft ? before.rtrim() : before, control.token});
    text = control.stripsRight ? after.ltrim() : after;
    at = 0;
  }
  stretches.push_back({text});
  return stretches;
}

runtime::Frame PromptEncoder::frameOf(std::string_view prompt) const {
  const auto [before, after] = splitAtText(prompt);
  std::vector<Stretch> opening = splitAtControls(before), closing = splitAtControls(after);
  runtime::Frame frame{.prefix = std::exchange(opening.back().text, {}).str(),
                       .suffix = std::exchange(closing.front().text, {}).str()};
  const char *start = before.data();
  const auto encode = [&](llvm::ArrayRef<Stretch> stretches, runtime::Sequence &tokens) {
    for (const auto &[text, control] : stretches) {
      if (!text.empty())
        llvm::append_range(tokens, codec->encodePart(text, {.isFirst = text.data() == start}));
      if (control != runtime::noToken)
        tokens.push_back(control);
    }
  };
  encode(opening, frame.beforeSource);
  encode(closing, frame.afterSource);
  return frame;
}

std::size_t PromptEncoder::lengthOf(const runtime::Frame &frame) const {
  return frame.beforeSource.size() + frame.afterSource.size() +
         (codec ? codec->encode(frame.prefix + frame.suffix).size() : 0);
}

runtime::Token PromptEncoder::controlToken(std::string_view name) const {
  const auto found = controls.find(name);
  return found == controls.end() ? runtime::noToken : found->second.token;
}

std::string PromptEncoder::opening() const {
  std::string text;
  for (const runtime::Token token : openingTokens)
    for (const auto &[name, control] : controls)
      text += control.token == token ? name : "";
  // Some tokenizers put a space before a whole text, but not after a control token within one.
  const bool losesSpace =
      !text.empty() && codec->encode("a") != codec->encodePart("a", {.isFirst = false});
  return losesSpace ? text + " " : text;
}

} // namespace heddle
