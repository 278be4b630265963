// GitHub's Markdown, with the HTML in it and its front matter.

#include "runtime/documents/Readers.h"
#include "runtime/documents/web/Cmark.h"
#include "runtime/documents/web/FrontMatter.h"
#include "runtime/documents/web/HeadingAnchors.h"
#include "runtime/documents/web/HtmlElements.h"
#include "runtime/documents/web/HtmlScanner.h"
#include "runtime/documents/web/HtmlTree.h"
#include "runtime/documents/web/MarkdownInlines.h"
#include "runtime/documents/web/MarkdownWriter.h"

#include <memory>

namespace heddle::runtime {
namespace markup {
namespace {

using BlockKind = MarkdownBlock::Kind;

class MarkdownFile {
public:
  MarkdownFile(std::string text, const DocumentLanguages &languages, std::vector<TextUnit> &units)
      : file(std::move(text)), lines(file), frontMatter(file, lines, units, warnings),
        parser(file.size()), blocks(readBlocks(file, frontMatter.end(), parser)) {
    for (std::size_t i = 0; i < blocks.size(); ++i)
      readTokens(i);
    const std::vector<Token> standIns = markScopesOfBlocks(languages.source);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      if (blocks[i].kind != BlockKind::Html && blocks[i].kind != BlockKind::Definitions)
        markScopesInText(i, standIns[i].scope, languages.source);
      readElements(passages[i], languages.target);
      if (blocks[i].kind == BlockKind::Html)
        keepFirstTag(passages[i]);
      passages[i].addUnits(units, [&](std::size_t offset) { return lineOf(i, offset); });
    }
  }

  [[nodiscard]] WrittenDocument write(Translations translations) const {
    WrittenDocument written{file, warnings};
    if (std::ranges::none_of(translations, [](const auto &each) { return each.has_value(); }))
      return written;
    const std::size_t begin = applyEdits(std::string_view(file).substr(0, frontMatter.end()),
                                         frontMatter.edits(translations))
                                  .size();
    std::vector<bool> isLeft(blocks.size());
    // Each block is checked as it is written. This checks that no block has changed another one.
    for (std::size_t attempt = 1, reach = 0;; ++attempt) {
      const HeadingAnchors anchors = translateAnchors(translations, isLeft);
      std::vector<Edit> edits = frontMatter.edits(translations);
      for (std::size_t i = 0; i < blocks.size(); ++i)
        if (const std::optional<Draft> draft = draftOf(i, translations, anchors, isLeft))
          edits.push_back(blocks[i].replacement(file, *draft));
      written.bytes = applyEdits(file, std::move(edits));
      const std::size_t changed = firstChangedBlock(written.bytes, begin);
      if (changed == nowhere || reach > blocks.size())
        break;
      // The culprit is the first block that differs, or one near it. The reach grows until it takes
      // in the whole file, so that there are few attempts.
      reach = isLeft[changed] || attempt > 8 ? 4 * reach + 1 : 0;
      std::fill(isLeft.begin() + changed - std::min(changed, reach),
                isLeft.begin() + std::min(changed + reach + 1, blocks.size()), true);
    }
    for (std::size_t i = 0; i < blocks.size(); ++i)
      if (isLeft[i] && !(passages[i].runs.empty() && passages[i].values.empty()))
        written.warnings.push_back(
            {lineOf(i, 0),
             "the translation would change the structure, so the text is left as it was"});
    return written;
  }

private:
  [[nodiscard]] std::int64_t lineOf(std::size_t block, std::size_t offset) const {
    return lines.lineAt(blocks[block].lines[blocks[block].lineAt(offset)].range.begin);
  }

  void place(std::size_t block, Token &token, std::vector<PlacedToken> &tokens) const {
    tokens.push_back({&token, passages[block].source, lineOf(block, token.range.begin)});
  }

  void readTokens(std::size_t block) {
    Passage &passage = passages.emplace_back(Passage{.source = blocks[block].contentIn(file)});
    if (blocks[block].kind == BlockKind::Definitions)
      readDefinitions(passage);
    else if (blocks[block].kind == BlockKind::Html)
      scanHtml(passage);
    else if (!readInlines(passage, parser))
      throw MalformedDocument("line {}: the markup of this paragraph is nested more than {} deep, "
                              "or there is too much of it",
                              lineOf(block, 0), maxDocumentDepth);
    pairTags(passage);
  }

  /// An element may begin in one block and end in another, with Markdown between them. So the HTML
  /// is read as one page, in which a token stands in for each other block. Returns those.
  std::vector<Token> markScopesOfBlocks(std::string_view language) {
    std::vector<Token> standIns(blocks.size(),
                                {.syntax = Syntax::Text, .role = Role::Text, .range = {}});
    std::vector<PlacedToken> tokens;
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      const bool isHtml = blocks[i].kind == BlockKind::Html;
      if (!isHtml)
        place(i, standIns[i], tokens);
      for (Token &token : passages[i].tokens)
        if (isHtml || (token.syntax == Syntax::EndTag && token.partner == nowhere))
          place(i, token, tokens);
    }
    markScopes(tokens, {}, language);
    warnOfKeptText(tokens, warnings);
    return standIns;
  }

  /// It is the first tag that makes a block HTML, so that stays first. If it is alone on its line,
  /// it stays so too, since a unit leaves out the space at its edges.
  static void keepFirstTag(Passage &html) {
    const std::size_t first = html.tokens.front().syntax == Syntax::Space;
    Token &last = html.tokens[html.endOfPiece(first)];
    if (last.partner != nowhere)
      html.tokens[last.partner].role = Role::Boundary;
    last.role = Role::Boundary;
  }

  void markScopesInText(std::size_t block, Scope scope, std::string_view language) {
    Passage &passage = passages[block];
    if (!scope.translatesText())
      passage.values.clear();
    std::vector<PlacedToken> tokens;
    bool hasTags = false;
    for (Token &token : passage.tokens) {
      const bool isTag = token.syntax == Syntax::StartTag || token.syntax == Syntax::EndTag;
      const bool isStray = isTag && token.partner == nowhere && !token.isEmptyElement;
      token.scope = scope;
      // In "replace <name> with yours", the tag is a word, and has nothing inside it.
      if (isStray && !isStandardElement(token.text))
        token = {.syntax = Syntax::Verbatim, .role = Role::Atom, .range = token.range};
      else if (!isStray)
        place(block, token, tokens);
      hasTags = hasTags || isTag;
    }
    if (hasTags)
      markScopes(tokens, scope, language);
  }

  /// New content for a block, or nothing if it stays as it is. Marks it in `isLeft` if it must.
  std::optional<Draft> draftOf(std::size_t block, Translations translations,
                               const HeadingAnchors &anchors, std::vector<bool> &isLeft) const {
    const Passage &passage = passages[block];
    std::vector<Edit> edits = attributeEdits(passage, translations, {});
    std::ranges::move(titleEdits(passage, translations), std::back_inserter(edits));
    std::ranges::move(anchors.editsFor(passage), std::back_inserter(edits));
    const Copier copier(passage.source, std::move(edits));
    const auto isTranslated = [&](const Run &run) { return translations[run.unit].has_value(); };
    if (isLeft[block] ||
        (!copier.changesAnything() && std::ranges::none_of(passage.runs, isTranslated)))
      return std::nullopt;
    if (blocks[block].kind == BlockKind::Html || blocks[block].kind == BlockKind::Definitions)
      return writeHtml(passage, translations, copier, {});
    std::optional<Draft> draft = writeInlines(blocks[block], passage, translations, copier, parser);
    isLeft[block] = !draft;
    return draft;
  }

  HeadingAnchors translateAnchors(Translations translations, std::vector<bool> &isLeft) const {
    HeadingAnchors anchors;
    if (std::ranges::all_of(passages, [](const Passage &each) { return each.fragments.empty(); }))
      return anchors;
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      const bool isHeading = blocks[i].kind == BlockKind::Heading;
      if (!isHeading && blocks[i].kind != BlockKind::Html)
        continue;
      const std::optional<Draft> draft = draftOf(i, translations, {}, isLeft);
      Passage target{.source = draft ? draft->text : passages[i].source};
      if (!isHeading)
        scanHtml(target);
      if (!isHeading || readInlines(target, parser))
        anchors.add(passages[i], target, isHeading);
    }
    return anchors;
  }

  /// The first block that `text` does not have in the same form, or nowhere.
  [[nodiscard]] std::size_t firstChangedBlock(std::string_view text, std::size_t begin) const {
    CmarkParser reparser(text.size());
    const std::vector<MarkdownBlock> reread = readBlocks(text, begin, reparser);
    const auto [old, changed] =
        std::ranges::mismatch(blocks, reread, [](const auto &before, const auto &after) {
          return before.kind == after.kind && before.depth == after.depth;
        });
    if (old == blocks.end() && changed == reread.end())
      return nowhere;
    return std::min<std::size_t>(old - blocks.begin(), blocks.size() - 1);
  }

  std::string file;
  LineIndex lines;
  std::vector<FormatWarning> warnings;
  FrontMatter frontMatter;
  CmarkParser parser;
  std::vector<MarkdownBlock> blocks;
  /// One for each block.
  std::vector<Passage> passages;
};

} // namespace
} // namespace markup

Document readMarkdown(std::string text, const DocumentLanguages &languages) {
  Document document;
  const auto file =
      std::make_shared<markup::MarkdownFile>(std::move(text), languages, document.units);
  document.write = [file](markup::Translations translations) { return file->write(translations); };
  return document;
}

} // namespace heddle::runtime
