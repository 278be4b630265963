// gumbo aborts on some mixtures of tables with SVG or CDATA, takes quadratic time over attributes,
// and misplaces text beside the tags that it ignores. So it never sees a file, only a skeleton:
// tags without attributes, and an "x" for each text.

#include "runtime/documents/web/HtmlTree.h"

#include "runtime/documents/web/HtmlScanner.h"
#include "runtime/support/Language.h"

#include <gumbo.h>

#include <memory_resource>

namespace heddle::runtime::markup {
namespace {

constexpr std::string_view codeElements = "code kbd listing pre rp rt samp tt var";
/// Mastodon marks the names of people and of topics with the last two.
constexpr std::string_view keptClasses = "notranslate mention hashtag";

/// No named reference has more characters.
constexpr std::size_t longestName = 33;
/// Enough for a page that spells all of its Chinese characters so.
constexpr std::size_t mostRememberedReferences = 10'000;

/// One parse. Its memory is freed at once, since gumbo would recurse to free a tree.
class GumboTree {
public:
  explicit GumboTree(std::string_view html) : budget((1 << 20) + std::uint64_t{256} * html.size()) {
    options.allocator = [](void *self, std::size_t size) {
      return static_cast<GumboTree *>(self)->allocate(size);
    };
    options.deallocator = [](void *, void *) {};
    options.userdata = this;
    options.max_errors = 0;
    root = gumbo_parse_with_options(&options, html.data(), html.size())->root;
  }

  [[nodiscard]] bool wasStopped() const { return options.stop_on_first_error; }

  const GumboNode *root = nullptr;

private:
  /// gumbo searches its stack of open elements at each tag, and has no limit on their number. The
  /// stack begins with room for 10 and doubles, so an allocation of this size shows that 640 are
  /// open. The tree's other lists have room for a power of two.
  static constexpr std::size_t overgrownStack = 1280 * sizeof(void *);
  static_assert(maxDocumentDepth < 640);

  void *allocate(std::size_t size) {
    spent += size;
    // gumbo reads this option after each token, and a skeleton begins with an error.
    if (size == overgrownStack || spent > budget)
      options.stop_on_first_error = true;
    return arena.allocate(std::max<std::size_t>(size, 1), alignof(GumboNode));
  }

  std::pmr::monotonic_buffer_resource arena;
  GumboOptions options = kGumboDefaultOptions;
  std::uint64_t budget, spent = 0;
};

const GumboNode &childOf(const GumboNode &node, unsigned index) {
  return *static_cast<const GumboNode *>(node.v.element.children.data[index]);
}

bool holdsCode(std::string_view name) {
  return isListed(name, codeElements) || isListed(name, rawElements) ||
         isListed(name, foreignElements);
}

/// What an element's start tag says. What it leaves open is inherited.
struct ScopeChange {
  ScopeChange() = default;
  ScopeChange(const PlacedToken &tag, std::string_view language) {
    const Attributes attributes(tag.source, tag.token->range.begin);
    const std::string translate = attributes.keyword("translate");
    if (attributes.find("translate") && (translate.empty() || isListed(translate, "yes no")))
      isAllowed = translate != "no";
    const std::string classes = attributes.keyword("class");
    for (Range word; word.begin < classes.size(); word.begin = word.end + 1) {
      word.end = skipTo(classes, word.begin, whiteSpace);
      if (isListed(word.of(classes), tag.token->text == "a" ? keptClasses : "notranslate"))
        isAllowed = false;
    }
    if (isAllowed == true || holdsCode(tag.token->text))
      isCode = isAllowed != true;
    // A page's own tag is often a template's, so the user's word counts for more.
    const std::string own = attributes.keyword(attributes.find("lang") ? "lang" : "xml:lang");
    if (!own.empty() && !language.empty() && tag.token->text != "html")
      isInSourceLanguage = isSameLanguage(own, language);
  }

  [[nodiscard]] Scope inside(Scope outer) const {
    return {.isAllowed = isAllowed.value_or(outer.isAllowed),
            .isInSourceLanguage = isInSourceLanguage.value_or(outer.isInSourceLanguage),
            .isCode = isCode.value_or(outer.isCode)};
  }

  std::optional<bool> isAllowed, isInSourceLanguage, isCode;
};

class Skeleton {
public:
  explicit Skeleton(std::span<const PlacedToken> tokens) {
    for (const PlacedToken &placed : tokens) {
      const Token &token = *placed.token;
      // Rows and cells count only in a table, which a fragment may have left behind.
      if (token.syntax == Syntax::StartTag && !std::exchange(hasElement, true) &&
          isListed(token.text, "caption tbody td tfoot th thead tr"))
        html += "<table>";
      offsets.push_back(html.size());
      if (token.syntax == Syntax::StartTag || token.syntax == Syntax::EndTag)
        addTag(token);
      else if (token.syntax == Syntax::Text)
        addText();
    }
  }

  /// The index of the token that has the byte at `offset`, or nowhere before the first.
  [[nodiscard]] std::size_t tokenAt(std::size_t offset) const {
    return std::ranges::upper_bound(offsets, offset) - offsets.begin() - 1;
  }

  std::string html = "<!doctype html><body></x>";

private:
  void addText() {
    // A comment now and then keeps gumbo's buffer for text smaller than an overgrown stack.
    html += ++texts % 1024 == 0 ? "x<!>" : "x";
  }

  void addTag(const Token &tag) {
    const bool isEnd = tag.syntax == Syntax::EndTag;
    std::string_view name = tag.text;
    if (name == "html" || name == "body") {
      // As with these two, no stray end tag closes an applet.
      if (!isEnd && !std::exchange(name == "html" ? hasHtml : hasBody, true))
        html += "<applet>";
      return;
    }
    if (isListed(name, "frame frameset head isindex"))
      return;
    if (name == "dialog" || name == "search")
      name = "section";
    else if (!isStandardElement(name) || isListed(name, rawElements) ||
             isListed(name, foreignElements) || name == "title")
      name = "x";
    if (!isEnd)
      html += fmt::format("<{}>", name);
    if (isEnd || (tag.isEmptyElement && name != "br"))
      html += fmt::format("</{}>", name);
  }

  std::vector<std::size_t> offsets;
  std::size_t texts = 0;
  bool hasElement = false, hasHtml = false, hasBody = false;
};

} // namespace

void markScopes(std::span<const PlacedToken> tokens, Scope outer, std::string_view language) {
  if (tokens.empty())
    return;
  std::vector<ScopeChange> changes(tokens.size());
  for (std::size_t i = 0; i < tokens.size(); ++i)
    if (tokens[i].token->syntax == Syntax::StartTag)
      changes[i] = ScopeChange(tokens[i], language);

  const Skeleton skeleton(tokens);
  const GumboTree tree(skeleton.html);
  std::vector<std::optional<Scope>> scopes(tokens.size());
  std::size_t last = 0;
  struct Visit {
    const GumboNode *node;
    Scope scope;
    int depth;
  };
  // The skeleton's own html and body do not count as nesting.
  for (std::vector<Visit> visits{{tree.root, outer, -1}}; !visits.empty();) {
    auto [node, scope, depth] = visits.back();
    visits.pop_back();
    if (node->type == GUMBO_NODE_TEXT) {
      // A text reaches across the tags that were ignored.
      const std::size_t begin = node->v.text.original_text.data - skeleton.html.data();
      const std::size_t end = skeleton.tokenAt(begin + node->v.text.original_text.length - 1);
      for (std::size_t i = skeleton.tokenAt(begin); i <= end && i < tokens.size(); ++i)
        scopes[i] = changes[i].inside(scope);
    } else if (node->type == GUMBO_NODE_ELEMENT || node->type == GUMBO_NODE_TEMPLATE) {
      // An element that was reopened has the start tag of the first one, and an implied one none.
      const std::size_t tag = skeleton.tokenAt(node->v.element.start_pos.offset);
      if (node->v.element.original_tag.length > 0 && tag < tokens.size()) {
        scope = changes[tag].inside(scope);
        scopes[tag] = scopes[tag].value_or(scope);
        last = std::max(last, tag);
        if (depth > maxDocumentDepth)
          refuseNesting(tokens[tag].line);
      }
      for (unsigned i = node->v.element.children.length; i-- > 0;)
        visits.push_back({&childOf(*node, i), scope, depth + 1});
    }
  }
  if (tree.wasStopped())
    throw MalformedDocument("line {}: too many elements were left open", tokens[last].line);

  // A token that is not in the tree is taken to be where the text before it is.
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    Token &token = *tokens[i].token;
    token.scope = scopes[i].value_or(changes[i].inside(outer));
    if (token.syntax == Syntax::Text)
      outer = token.scope;
  }
}

void warnOfKeptText(std::span<const PlacedToken> tokens, std::vector<FormatWarning> &warnings) {
  std::map<std::string, std::vector<std::int64_t>> open;
  for (const auto &[token, source, line] : tokens) {
    const std::string &name = token->text;
    const std::string_view spelling = token->range.of(source);
    if (token->syntax == Syntax::StartTag && !token->isEmptyElement) {
      if (holdsCode(name) && !isListed(name, "rp rt"))
        open[name].push_back(line);
      else if (isListed(name, "html body") && !token->scope.translatesText())
        warnings.push_back({line, fmt::format("the attributes of <{}> keep its text from being "
                                              "translated",
                                              name)});
    } else if (token->syntax == Syntax::EndTag && holdsCode(name) && !open[name].empty()) {
      open[name].pop_back();
    } else if (token->role == Role::Boundary && spelling.starts_with("<![CDATA[") &&
               countLetters(spelling.substr(9)) > 0) {
      warnings.push_back({line, "a CDATA section is not translated"});
    }
  }
  for (const auto &[name, lines] : open)
    for (const std::int64_t line : lines)
      warnings.push_back(
          {line, fmt::format("<{}> is never closed, and what it holds is not translated", name)});
}

std::string ReferenceDecoder::decode(std::string_view reference) {
  // gumbo lets a long number overflow.
  const std::string_view digits = reference.substr(skipOver(reference, 0, "&#xX0"));
  if (reference.starts_with("&#") && digits.size() - digits.ends_with(';') > 7)
    return "\ufffd";
  if (reference.size() < 3 || (reference.size() > longestName && !reference.starts_with("&#")))
    return std::string(reference);
  if (const auto found = known.find(reference); found != known.end())
    return found->second;
  const GumboTree tree(isInAttribute ? fmt::format("<a b='{}'>", reference)
                                     : fmt::format("x{}", reference));
  const GumboNode &node = childOf(childOf(*tree.root, 1), 0);
  std::string decoded = isInAttribute ? gumbo_get_attribute(&node.v.element.attributes, "b")->value
                                      : node.v.text.text + 1;
  if (known.size() < mostRememberedReferences)
    known.emplace(reference, decoded);
  return decoded;
}

bool isStandardElement(std::string_view name) {
  return isAscii(name) && gumbo_tagn_enum(name.data(), name.size()) != GUMBO_TAG_UNKNOWN;
}

} // namespace heddle::runtime::markup
