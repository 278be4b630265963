// gettext's catalogues and their templates. Each empty msgstr is a unit.

#include "runtime/documents/Readers.h"
#include "runtime/documents/catalogues/FormatStrings.h"
#include "runtime/documents/catalogues/PoHeader.h"
#include "runtime/documents/plain/Wrapping.h"
#include "runtime/support/Utf8.h"

#include <memory>
#include <utility>

namespace heddle::runtime {
namespace {

/// Whether the line feed between two lines of a message only wraps a sentence. Messages also hold
/// lists, tables and summaries of options, whose lines must stay apart.
bool wrapsMessage(std::string_view above, std::string_view below) {
  const std::u32string line = decodeUtf8(stripEnds(above)), next = decodeUtf8(stripEnds(below));
  const Text firstWord = Text(next).substr(0, next.find(' '));
  if (!isOneOf(' ', line) || next.empty() || line.ends_with('\r') || hasColumnGap(next) ||
      firstWord.ends_with(':') || Text(next).substr(firstWord.size()).starts_with(U" - "))
    return false;
  const std::size_t indent = above.find_first_not_of(" \t"),
                    nextIndent = below.find_first_not_of(" \t");
  if ((hasColumnGap(line) && nextIndent < indent) || areCommands(line, next))
    return false;
  if (continuesSentence(line, next))
    return true;
  // Before a name or a placeholder, only a full line that stops at a word shows a wrap.
  constexpr std::size_t fullLine = 64;
  return (isLower(line.back()) || line.back() == ',') && !hasColumnGap(line) &&
         (isLetter(next[0]) || isOneOf(next[0], U"%{\"'`“‘(")) &&
         columnsOfText(line) + 1 + columnsOfFirstWord(next) > fullLine;
}

/// A message without the line feeds at its ends. A Break is spelled with the spaces around it.
Phrase phraseOfMessage(std::string_view message) {
  message = stripEnds(message, "\n");
  Phrase phrase;
  std::size_t done = 0;
  for (std::size_t begin = 0, end; (end = message.find('\n', begin)) != std::string_view::npos;
       begin = end + 1) {
    if (!wrapsMessage(message.substr(begin, end - begin),
                      message.substr(end + 1, message.find('\n', end + 1) - end - 1)))
      continue;
    const std::size_t gap = message.find_last_not_of(" \t", end - 1) + 1;
    appendText(phrase, message.substr(done, gap - done));
    done = message.find_first_not_of(" \t", end + 1);
    phrase.push_back(
        {.kind = Piece::Kind::Break, .text = std::string(message.substr(gap, done - gap))});
  }
  appendText(phrase, message.substr(done));
  return phrase;
}

/// `target` between the line feeds that `source` has at its ends, as msgfmt demands; or an empty
/// string if it has no text.
std::string messageOfPhrase(const Phrase &target, std::string_view source) {
  std::string text;
  std::string_view gap;
  for (const Piece &piece : target) {
    // Breaks with nothing between them would make a blank line.
    if (piece.kind == Piece::Kind::Break)
      gap = text.empty() ? std::string_view() : piece.text;
    else if (!piece.text.empty())
      text.append(std::exchange(gap, {})).append(piece.text);
  }
  if (isBlank(text))
    return {};
  return fmt::format("{}{}{}", source.substr(0, source.find_first_not_of('\n')),
                     stripEnds(text, "\n"), source.substr(source.find_last_not_of('\n') + 1));
}

/// Messages in whose place translators write their own names.
bool isTranslatorCredit(const PoEntry &entry) {
  const std::string_view id = entry.id.value;
  return id == "translator-credits" || id == "translator_credits" ||
         (entry.context && (entry.context->value == "NAME OF TRANSLATORS" ||
                            entry.context->value == "EMAIL OF TRANSLATORS"));
}

bool isEncodedWell(const PoEntry &entry) {
  const auto isSound = [](const PoString &string) { return !findEncodingFault(string.value); };
  return isSound(entry.id) && (!entry.context || isSound(*entry.context)) &&
         (!entry.pluralId || isSound(*entry.pluralId)) &&
         std::ranges::all_of(entry.translations, isSound);
}

class PoCatalogue {
public:
  PoCatalogue(std::string given, std::string_view target) : text(std::move(given)), lines(text) {
    for (PoParser parser(text); std::optional<PoEntry> entry = parser.next();)
      entries.push_back(std::move(*entry));
    header = readPoHeader(text, lines, entries, target);
  }

  Document findUnits() {
    Document document{.hasLabels = true, .isBilingual = true, .targetLanguage = header.language};
    for (const PoEntry &entry : entries) {
      if (entry.id.value.empty())
        continue;
      const bool isEncoded = isEncodedWell(entry), isFuzzy = entry.flags.contains("fuzzy");
      bool isBegun = false;
      for (std::size_t form = 0; form < entry.translations.size(); ++form) {
        const std::string &value = entry.translations[form].value;
        isBegun |= !value.empty();
        if (!value.empty() && isEncoded && form < maxPluralForms)
          (isFuzzy ? document.drafts : document.approved)
              .push_back({unitOf(entry, form), phraseOfMessage(value)});
      }
      if (!(isBegun && isFuzzy))
        addEmptyForms(entry, document.units);
    }
    return document;
  }

  [[nodiscard]] WrittenDocument write(std::span<const std::optional<Translation>> given) const {
    std::vector<FormatWarning> all = warnings;
    // A new header must come before a flag that is added at the start of the file.
    std::vector<Edit> edits = header.completion;
    for (const Task &task : tasks) {
      if (const auto cause = fill(task, given.first(task.forms.size()), edits))
        all.push_back(warningAt(*task.entry, *cause));
      given = given.subspan(task.forms.size());
    }
    return {.bytes =
                edits.size() > header.completion.size() ? applyEdits(text, std::move(edits)) : text,
            .warnings = std::move(all)};
  }

private:
  /// An entry, and those of its forms that are units.
  struct Task {
    const PoEntry *entry;
    std::vector<std::size_t> forms = {};
  };

  [[nodiscard]] FormatWarning warningAt(const PoEntry &entry, std::string_view cause) const {
    return {.line = lines.lineAt(entry.id.begin),
            .message = fmt::format("the message is left untranslated: {}", cause)};
  }

  [[nodiscard]] std::size_t formCount(const PoEntry &entry) const {
    return entry.pluralId ? header.forms.size() : 1;
  }

  /// Without a rule, gettext takes the first form for 1 and the second for the rest.
  [[nodiscard]] PluralForm pluralForm(std::size_t form) const {
    return form < header.forms.size()
               ? header.forms[form]
               : PluralForm{.isTakenByOne = form == 0 && header.forms.empty()};
  }

  /// Makes `message` fit each format flag, or returns the flag that it cannot fit.
  std::optional<std::string> fitToFlags(const PoEntry &entry, std::size_t form,
                                        std::string &message) const {
    const bool mayOmitCount = entry.pluralId && !pluralForm(form).isFrequent;
    for (const std::string &flag : entry.flags) {
      if (!isFormatFlag(flag))
        continue;
      auto fitted = fitFormatString(flag, (entry.pluralId ? *entry.pluralId : entry.id).value,
                                    message, mayOmitCount);
      if (!fitted)
        return flag;
      message = std::move(*fitted);
    }
    return std::nullopt;
  }

  /// The singular is the source of the form that 1 takes, unless it lacks a placeholder that this
  /// form needs: "One file" cannot serve in Russian, where 21 takes the same form.
  [[nodiscard]] bool translatesSingular(const PoEntry &entry, std::size_t form) const {
    const auto signs = [](std::string_view message) {
      return std::ranges::count_if(message, [](char c) { return c == '%' || c == '{'; });
    };
    std::string singular = entry.id.value;
    return pluralForm(form).isTakenByOne && !fitToFlags(entry, form, singular) &&
           (!pluralForm(form).isFrequent || signs(singular) >= signs(entry.pluralId->value));
  }

  [[nodiscard]] TextUnit unitOf(const PoEntry &entry, std::size_t form) const {
    const bool isSingular = !entry.pluralId || translatesSingular(entry, form);
    TextUnit unit{.source = phraseOfMessage((isSingular ? entry.id : *entry.pluralId).value),
                  .line = lines.lineAt(entry.id.begin),
                  .context = entry.context ? entry.context->value : "",
                  .form = static_cast<int>(form),
                  .isForPeople = isTranslatorCredit(entry)};
    if (entry.pluralId)
      unit.count = isSingular ? 1 : pluralForm(form).typical;
    return unit;
  }

  [[nodiscard]] std::optional<std::string_view> findObstacle(const PoEntry &entry) const {
    if (!isEncodedWell(entry))
      return "its escapes stand for NUL, or for bytes that are not UTF-8";
    if (!entry.pluralId)
      return std::nullopt;
    if (header.forms.empty())
      return "the language's plural forms are not known; give Plural-Forms in the header";
    for (std::size_t form = header.forms.size(); form < entry.translations.size(); ++form)
      if (!entry.translations[form].value.empty())
        return "it has more forms than the header's nplurals";
    const std::string &one = entry.id.value, &many = entry.pluralId->value;
    if (one.starts_with('\n') != many.starts_with('\n') ||
        one.ends_with('\n') != many.ends_with('\n'))
      return "msgid and msgid_plural differ in a \\n at their ends, which msgfmt refuses";
    return std::nullopt;
  }

  void addEmptyForms(const PoEntry &entry, std::vector<TextUnit> &units) {
    Task task{.entry = &entry};
    const std::size_t count = formCount(entry), given = entry.translations.size();
    for (std::size_t form = 0; form < (count ? count : given); ++form)
      if (form >= given || entry.translations[form].value.empty())
        task.forms.push_back(form);
    if (task.forms.empty() || !hasLetters({Piece::ofText(
                                  entry.id.value + (entry.pluralId ? entry.pluralId->value : ""))}))
      return;
    if (const auto obstacle = findObstacle(entry))
      return warnings.push_back(warningAt(entry, *obstacle));
    for (const std::size_t form : task.forms)
      units.push_back(unitOf(entry, form));
    tasks.push_back(std::move(task));
  }

  /// Writes all forms of an entry or none, since a program would show an empty form as it is.
  /// Returns why the translations cannot be used.
  std::optional<std::string> fill(const Task &task,
                                  std::span<const std::optional<Translation>> given,
                                  std::vector<Edit> &edits) const {
    const PoEntry &entry = *task.entry;
    if (std::ranges::none_of(given, [](const auto &each) { return each.has_value(); }))
      return std::nullopt;
    std::vector<Edit> own;
    bool isApproved = true;
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (!given[i])
        return "one of its plural forms has no translation";
      std::string message = messageOfPhrase(given[i]->target, entry.id.value);
      if (message.empty())
        return "its translation is empty";
      // A person's translation is kept even if it does not fit, but then needs review.
      const auto flag = fitToFlags(entry, task.forms[i], message);
      if (flag && !given[i]->isApproved)
        return fmt::format("the placeholders of its translation do not fit the flag {}", *flag);
      own.push_back(setForm(entry, task.forms[i], message));
      isApproved = isApproved && given[i]->isApproved && !flag;
    }
    // A template has two forms, which is one too many for some languages.
    for (std::size_t form = formCount(entry); form < entry.translations.size(); ++form)
      own.push_back({entry.translations[form - 1].end, entry.translations[form].end, ""});
    if (!isApproved && !entry.isFuzzyToMsgfmt)
      own.push_back({entry.flagPlace, entry.flagPlace, fuzzyFlag(entry)});
    std::ranges::move(own, std::back_inserter(edits));
    return std::nullopt;
  }

  [[nodiscard]] Edit setForm(const PoEntry &entry, std::size_t form,
                             std::string_view message) const {
    std::string spelling = spellPoString(
        entry.pluralId ? fmt::format("msgstr[{}]", form) : "msgstr", message, lines.ending());
    if (form < entry.translations.size())
      return {entry.translations[form].begin, entry.translations[form].end, std::move(spelling)};
    const std::size_t end = entry.translations.back().end;
    return {end, end, std::move(spelling.insert(0, lines.ending()))};
  }

  [[nodiscard]] std::string fuzzyFlag(const PoEntry &entry) const {
    if (!entry.hasFlagLine)
      return fmt::format("#, fuzzy{}", lines.ending());
    return entry.flags.empty() ? " fuzzy" : " fuzzy,";
  }

  std::string text;
  LineIndex lines;
  std::vector<PoEntry> entries;
  PoHeader header;
  std::vector<Task> tasks;
  std::vector<FormatWarning> warnings;
};

} // namespace

Document readPo(std::string text, const DocumentLanguages &languages) {
  const auto catalogue = std::make_shared<PoCatalogue>(std::move(text), languages.target);
  Document document = catalogue->findUnits();
  document.write = [catalogue](auto translations) { return catalogue->write(translations); };
  return document;
}

} // namespace heddle::runtime
