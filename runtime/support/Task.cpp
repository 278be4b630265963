#include "runtime/support/Task.h"

#include "runtime/support/Error.h"
#include "runtime/support/Language.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace heddle::runtime {
namespace {

Sequence copyOf(heddle_token_list list) { return {list.ids, list.ids + list.count}; }

std::string joinedByDash(const std::string &source, const std::string &target) {
  return source.empty() ? "" : source + '-' + target;
}

/// How well `name` fits each of the languages.
std::vector<Fit> fitsOf(std::string_view name, const std::vector<ModelLanguage> &languages) {
  std::vector<Fit> fits(languages.size());
  std::ranges::transform(languages, fits.begin(), [&](const ModelLanguage &language) {
    return sameName(name, language.name) ? Fit::Exact : fitOf(name, language.alias);
  });
  return fits;
}

std::string namesOf(std::span<const heddle_pair> pairs,
                    const std::vector<ModelLanguage> &languages) {
  std::vector<std::string> names;
  names.reserve(pairs.size());
  for (const heddle_pair &pair : pairs)
    names.push_back(joinedByDash(languages[pair.source].name, languages[pair.target].name));
  return fmt::to_string(fmt::join(names, ", "));
}

} // namespace

Frame Frame::plain(bool hasSource, Token startToken, Token endToken) {
  // A prompt begins as a target does, and is left open.
  return hasSource ? Frame{.afterSource = {endToken}} : Frame{.beforeSource = {startToken}};
}

Frame Frame::withTags(Token source, Token target) const {
  const auto placeTags = [&](std::span<Token> tokens) {
    std::ranges::replace(tokens, Token{HEDDLE_SOURCE_TAG}, source);
    std::ranges::replace(tokens, Token{HEDDLE_TARGET_TAG}, target);
  };
  Frame tagged = *this;
  placeTags(tagged.beforeSource);
  placeTags(tagged.afterSource);
  placeTags(tagged.beforeTarget);
  placeTags({&tagged.firstToken, 1});
  return tagged;
}

std::string Pair::name() const { return joinedByDash(source.name, target.name); }
std::string Pair::codes() const { return joinedByDash(source.code, target.code); }

Task Task::of(const heddle_program &program) {
  const heddle_task &given = taskOf(program);
  Task task{.input = static_cast<heddle_input>(given.input),
            .translates = given.translates != 0,
            .pairs = std::vector(given.pairs, given.pairs + given.pair_count),
            .addedCharacters = given.added_characters,
            .stopTokens = copyOf(given.stop_tokens),
            .banned = copyOf(given.banned),
            .generation = given.generation,
            .alignment = given.alignment};
  for (const heddle_language &language : std::span(given.languages, given.language_count))
    task.languages.push_back({.name = language.name,
                              .alias = language.alias,
                              .code = language.code,
                              .tag = static_cast<Token>(language.tag),
                              .missingLetters = language.missing_letters});
  for (const heddle_frame &frame : std::span(given.frames, given.frame_count))
    task.frames.push_back({.prefix = frame.prefix,
                           .suffix = frame.suffix,
                           .beforeSource = copyOf(frame.before_source),
                           .afterSource = copyOf(frame.after_source),
                           .beforeTarget = copyOf(frame.before_target),
                           .firstToken = static_cast<Token>(frame.first_token)});
  if (task.frames.empty())
    task.frames.push_back(Frame::plain(hasSource(program), static_cast<Token>(program.start_token),
                                       static_cast<Token>(program.end_token)));
  return task;
}

Pair Task::pair(const heddle_pair &indices) const {
  const ModelLanguage &source = languages[indices.source], &target = languages[indices.target];
  return {.source = source,
          .target = target,
          .frame = frames[indices.frame].withTags(source.tag, target.tag)};
}

Pair Task::defaultPair() const {
  if (!pairs.empty())
    return pair(pairs.front());
  return frames.empty() ? Pair() : Pair{.frame = frames.front()};
}

Pair Task::findPair(std::string_view name) const {
  if (name.empty())
    return defaultPair();
  if (pairs.empty())
    throw Error("there is no pair '{:.40}', as the model was built without language pairs", name);

  const std::size_t dash = std::min(name.find('-'), name.size());
  const std::vector<Fit> asSource = fitsOf(name.substr(0, dash), languages);
  const std::vector<Fit> asTarget = fitsOf(name.substr(std::min(dash + 1, name.size())), languages);
  // The pairs that fit both languages, and of those the ones that fit most exactly.
  std::vector<heddle_pair> best;
  int mostExact = 0;
  for (const heddle_pair &each : pairs) {
    const Fit source = asSource[each.source], target = asTarget[each.target];
    const int exact = int{source == Fit::Exact} + int{target == Fit::Exact};
    if (source == Fit::None || target == Fit::None || exact < mostExact)
      continue;
    if (exact > mostExact)
      best.clear();
    mostExact = exact;
    best.push_back(each);
  }
  if (best.empty())
    throw Error("there is no pair '{:.40}'; the model was built with {}", name, listPairs());
  if (best.size() > 1)
    throw Error("'{:.40}' fits several pairs; choose one of {}", name, namesOf(best, languages));
  return pair(best.front());
}

std::string Task::listPairs() const {
  constexpr std::ptrdiff_t few = 4;
  const std::ptrdiff_t count = std::ssize(languages);
  const auto differs = [](const heddle_pair &each) { return each.source != each.target; };
  if (count <= few || std::ranges::count_if(pairs, differs) < count * (count - 1))
    return namesOf(pairs, languages);
  std::vector<std::string_view> names(count);
  std::ranges::transform(languages, names.begin(), &ModelLanguage::name);
  std::ranges::sort(names);
  return fmt::format("any two of {}", fmt::join(names, ", "));
}

} // namespace heddle::runtime
