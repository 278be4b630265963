#include "frontend/prompts/ChatTemplate.h"

#include "frontend/checkpoint/Config.h"
#include "runtime/support/MappedFile.h"
#include "runtime/support/Regex.h"
#include "runtime/support/Utf8.h"

#include <nlohmann/json.hpp>

namespace heddle {
namespace {

using nlohmann::json;
using runtime::Regex;
using runtime::Text;

/// A file holds a template as a string, or as a list of named ones.
std::optional<std::string> templateIn(const json &settings, const std::filesystem::path &path) {
  const json stored = settings.value("chat_template", json());
  if (stored.is_null())
    return std::nullopt;
  if (stored.is_string())
    return stored.get<std::string>();
  for (const json &entry : stored)
    if (entry.is_object() && entry.value("name", json()) == "default" &&
        entry.value("template", json()).is_string())
      return entry["template"].get<std::string>();
  throw Error("{}: chat_template must be a string, or a list with one that is named default",
              path.string());
}

constexpr char32_t unknown = U'\ufffd';
constexpr Text stringPattern = UR"((?:'(?:[^'\\]++|\\[\s\S])*+'|"(?:[^"\\]++|\\[\s\S])*+"))";

/// A pattern in which STRING stands for a string literal.
Regex withStrings(std::u32string pattern) {
  constexpr Text name = U"STRING";
  return Regex(pattern.replace(pattern.find(name), name.size(), stringPattern));
}

std::u32string valueOfLiteral(Text literal) {
  std::u32string value;
  for (std::size_t i = 1; i + 1 < literal.size(); ++i) {
    const bool isEscape = literal[i] == U'\\';
    const char32_t c = literal[isEscape ? ++i : i];
    value += !isEscape || runtime::isOneOf(c, U"\\'\"") ? c : c == U'n' ? U'\n' : unknown;
  }
  return value;
}

/// Whether a condition holds. In this order, "and" is the minimum and "or" is the maximum.
enum class Holds : std::uint8_t { Never, Maybe, Always };

Holds opposite(Holds holds) { return static_cast<Holds>(2 - static_cast<int>(holds)); }

/// Goes through a template once, from top to bottom. A loop's body counts once, for the message.
class Skimmer {
public:
  explicit Skimmer(const ChatTemplate &chat) {
    for (const auto &[name, text] : chat.tokens)
      variables[runtime::decodeUtf8(name)] = runtime::decodeUtf8(text);
  }

  TemplateOutline skim(Text source) {
    // A tag takes the white space on the side of its dash. As transformers sets Jinja up, a
    // statement or a comment also takes its indentation and the line break after it.
    static const Regex tag =
        withStrings(UR"((?:\s*(?=\{[{%#]-)|(?<![^\n])[ \t]*(?=\{[%#]))?)"
                    UR"((?:\{#[\s\S]*?#\}|\{([{%])-?\s*((?:STRING|[^'"])*?)\s*-?[%}]\}))"
                    UR"((?:(?<=-[%#}]\})\s*|(?<=[%#]\})\n)?)");
    if (source.ends_with(U'\n'))
      source.remove_suffix(1);
    std::size_t done = 0;
    while (const auto match = tag.find(source, done)) {
      write(source.substr(done, runtime::beginOf(match->front(), source) - done));
      done = runtime::endOf(match->front(), source);
      const Text kind = (*match)[1], code = (*match)[2];
      if (kind == U"%")
        follow(code);
      else if (kind == U"{" && !code.starts_with(U"raise_exception"))
        write(valueOf(code));
    }
    write(source.substr(done));
    return {.text = runtime::encodeUtf8(written), .trimsMessage = trimsMessage};
  }

private:
  /// An `if` whose end has not come yet.
  struct Choice {
    /// Whether its present branch is taken, and whether that or an earlier one is.
    Holds present = Holds::Never, any = Holds::Never;
  };

  [[nodiscard]] Holds isReached() const {
    Holds reached = Holds::Always;
    for (const Choice &choice : choices)
      reached = std::min(reached, choice.present);
    return reached;
  }

  void write(Text text) {
    if (isReached() == Holds::Always)
      written += text;
    else if (isReached() == Holds::Maybe && !text.empty())
      written += unknown;
  }

  void follow(Text statement) {
    static const Regex parts(UR"((\w*)\s*(?:(?<=set )([\w.]+)\s*=\s*)?([\s\S]*))");
    const Regex::Match match = parts.matchAt(statement).value_or(Regex::Match(4));
    const Text keyword = match[1], rest = match[3];
    if (keyword == U"if")
      choices.emplace_back();
    if (!choices.empty() && (keyword == U"if" || keyword == U"elif" || keyword == U"else")) {
      const Holds holds = keyword == U"else" ? Holds::Always : judge(rest);
      Choice &choice = choices.back();
      choice = {.present = std::min(holds, opposite(choice.any)),
                .any = std::max(holds, choice.any)};
    } else if (!choices.empty() && keyword == U"endif") {
      choices.pop_back();
    } else if (keyword == U"set" && !match[2].empty()) {
      assign(match[2], rest);
    } else if (keyword != U"for" && keyword != U"endfor" && !keyword.ends_with(U"generation")) {
      write({&unknown, 1});
    }
  }

  void assign(Text name, Text expression) {
    if (isReached() == Holds::Maybe)
      variables[std::u32string(name)] = unknown;
    else if (isReached() == Holds::Always && (expression == U"none" || expression == U"false"))
      variables.erase(std::u32string(name));
    else if (isReached() == Holds::Always)
      variables[std::u32string(name)] = valueOf(expression);
  }

  /// The text of a sum of literals, variables and fields of the message.
  std::u32string valueOf(Text expression) {
    static const Regex term =
        withStrings(UR"([\s+~()]+|if loop\.first else (?:''|"")|(STRING)|(\|\s*trim|\.strip\(\))|)"
                    UR"((\w+(?:\.\w++(?!\()|\[[^\]]*\])*+))");
    static const Regex field(UR"([.'"](role|content|text)\W*$)");
    std::u32string value;
    for (std::size_t done = 0; done < expression.size();) {
      const auto match = term.matchAt(expression, done);
      if (!match)
        return {unknown};
      done += match->front().size();
      const Text literal = (*match)[1], trim = (*match)[2], path = (*match)[3];
      if (!literal.empty())
        value += valueOfLiteral(literal);
      else if (!trim.empty())
        trimsMessage |= isReached() == Holds::Always && value.ends_with(U"{text}");
      else if (const auto known = variables.find(path); known != variables.end())
        value += known->second;
      else if (const auto name = field.find(path))
        value += (*name)[1] == U"role" ? U"user" : U"{text}";
      else if (!path.empty())
        value += unknown;
    }
    return value;
  }

  /// Brackets are passed over, as templates use them only where they change nothing.
  // NOLINTNEXTLINE(misc-no-recursion): it goes only as deep as a condition has operators.
  [[nodiscard]] Holds judge(Text condition) const {
    for (const Text word : {Text(U" or "), Text(U" and ")}) {
      if (const std::size_t at = condition.find(word); at != Text::npos) {
        const Holds left = judge(condition.substr(0, at));
        const Holds right = judge(condition.substr(at + word.size()));
        return word == U" or " ? std::max(left, right) : std::min(left, right);
      }
    }
    static const Regex negation(UR"(\b(?:not|none|false|undefined)\b|!=|''|"")");
    Holds holds = judgeAffirmative(condition);
    for (std::size_t done = 0; const auto match = negation.find(condition, done);) {
      holds = opposite(holds);
      done = runtime::endOf(match->front(), condition);
    }
    return holds;
  }

  /// Whether the thing that a comparison or a test is about is there.
  [[nodiscard]] Holds judgeAffirmative(Text test) const {
    static const Regex ofVariable(
        UR"(\W*(?:not )?([\w.]+)(?:( is .*| [!=]= (?:none|false))| [!=]= (?:''|""))?\W*$)");
    static const Regex present(UR"(['"](?:user|text)['"]|add_generation_prompt|is string|)"
                               UR"(enable_thinking is defined|loop\.(?:first|last|index0 == 0))");
    static const Regex absent(UR"(tool|system|assistant|ipython|image|enable_thinking|)"
                              UR"(date_string|strftime_now|loop\.index0 == 1)");
    if (const auto match = ofVariable.matchAt(test))
      if (const auto known = variables.find((*match)[1]);
          known != variables.end() && known->second != Text(&unknown, 1))
        return (*match)[2].empty() && known->second.empty() ? Holds::Never : Holds::Always;
    return present.find(test) ? Holds::Always : absent.find(test) ? Holds::Never : Holds::Maybe;
  }

  std::map<std::u32string, std::u32string, std::less<>> variables;
  std::vector<Choice> choices;
  std::u32string written;
  bool trimsMessage = false;
};

} // namespace

std::optional<ChatTemplate> ChatTemplate::read(ModelFolder &folder) {
  const auto readSettings = [&](const char *name) {
    const auto path = folder.find(name);
    return path ? readJsonObject(*path) : json::object();
  };
  std::optional<ChatTemplate> chat;
  if (const auto path = folder.find("chat_template.jinja"))
    chat = {.file = "chat_template.jinja", .source = std::string(MappedFile(*path).bytes())};
  for (const char *name : {"chat_template.json", "tokenizer_config.json"})
    if (!chat && folder.has(name))
      if (auto source = templateIn(readSettings(name), folder.require(name)))
        chat = {.file = name, .source = *source};
  if (!chat)
    return std::nullopt;

  // Jinja reads a Windows line ending as a line feed.
  std::erase(chat->source, '\r');
  json settings = readSettings("special_tokens_map.json");
  settings.update(readSettings("tokenizer_config.json"));
  for (const char *name : {"bos_token", "eos_token"}) {
    const json &token = settings[name];
    const json text = token.is_object() ? token.value("content", json()) : token;
    chat->tokens[name] = text.is_string() ? text.get<std::string>() : "";
  }
  return chat;
}

TemplateOutline skim(const ChatTemplate &chat) {
  return Skimmer(chat).skim(runtime::decodeUtf8(chat.source));
}

} // namespace heddle
