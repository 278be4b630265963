// The part of SentenceMethod that takes a line's syntax out, and puts it into the translation.
#include "runtime/session/SentenceMethod.h"
#include "runtime/support/Utf8.h"
#include "runtime/text/IcuMessage.h"
#include "runtime/text/InlineMarkup.h"
#include "runtime/text/MarkPlacement.h"
#include "runtime/text/Placeholders.h"
#include "runtime/text/Sentences.h"

namespace heddle::runtime {
namespace {

/// Follows the translation of each part of a message, until they are put together.
constexpr char32_t endOfPart = 0xfdd2;

void removeNumbers(const NumberedPlaceholders &placeholders, LineResult &line) {
  for (Alternative &alternative : line.alternatives) {
    const bool isInOrder = placeholders.removeNumbers(alternative.text);
    if (!isInOrder && &alternative == line.alternatives.data() && !line.failed())
      line.notices.push_back({Notice::Kind::NumberedPlaceholders,
                              "placeholders changed their order, and so were given numbers"});
  }
}

/// The message for `parts`, the translations of its parts with their ends. Each has a `finish`.
std::string assembleParts(const IcuMessage &message, Text parts,
                          std::span<const decltype(Plan::finish)> finishes) {
  std::vector<std::u32string> translations;
  for (const auto &finish : finishes) {
    const Text part = parts.substr(0, parts.find(endOfPart));
    parts.remove_prefix(part.size() + 1);
    LineResult result{.alternatives = {{.text = encodeUtf8(part)}}, .ending = {}, .notices = {}};
    if (finish)
      finish(result);
    translations.push_back(decodeUtf8(result.text()));
  }
  return encodeUtf8(message.assemble(translations));
}

} // namespace

Plan SentenceMethod::plan(const Segment &segment) const {
  const DecodedSegment decoded = DecodedSegment::of(segment);
  const bool mayChoose = isOneOf(U'{', decoded.text) && !isOneOf(endOfPart, decoded.text);
  const std::optional<IcuMessage> message = mayChoose ? IcuMessage::parse(decoded) : std::nullopt;
  if (!message)
    return planSentences(decoded);

  Passages passages;
  std::vector<decltype(Plan::finish)> finishes;
  for (const DecodedSegment &part : message->parts()) {
    Plan plan = planSentences(part);
    passages.splice(passages.end(), plan.passages);
    passages.push_back(Passage::copy(encodeUtf8({&endOfPart, 1})));
    finishes.push_back(std::move(plan.finish));
  }
  return {.passages = std::move(passages), .finish = [message, finishes](LineResult &result) {
            for (Alternative &alternative : result.alternatives)
              alternative.text = assembleParts(*message, decodeUtf8(alternative.text), finishes);
          }};
}

Plan SentenceMethod::planSentences(const DecodedSegment &segment) const {
  const auto isOneToken = [&](Text word) {
    return tokenizer.source().encode(encodeUtf8(word)).size() == 1;
  };
  const auto marked =
      std::make_shared<const MarkedLine>(segment.text, findMarkup(segment, isOneToken), canAlign());
  if (marked->text.empty())
    return {{Passage::copy(encodeUtf8(segment.text))}};

  const auto line = std::make_shared<ProtectedText>(
      marked->text, [&](Text word) { return coverage.covers(word); }, marked->atoms);
  const NumberedPlaceholders placeholders(*line);
  Plan plan{divide({.marked = marked, .line = line, .text = line->text(), .count = segment.count},
                   splitsSentences ? findSentences(line->text(), pair.source)
                                   : findFields(line->text()))};
  if (!placeholders.empty())
    plan.finish = [placeholders](LineResult &result) { removeNumbers(placeholders, result); };
  return plan;
}

Passages SentenceMethod::withAttention(const TokenPair &tokens,
                                       std::function<Passages(const AttentionMap &)> use) const {
  return {{.source = tokens.source,
           .constraints = {.aligned = tokens.target},
           .resume = [this, tokens, use = std::move(use)](const Outcome &outcome) {
             return use(mapAttention(tokenizer, tokens, outcome.attention, /*late=*/false));
           }}};
}

Passages SentenceMethod::finish(const Attempt &attempt, Draft draft) const {
  const PartMarks marks(*attempt.marked, *attempt.line, attempt.text);
  const auto add = [](Draft &to, const PartMarks::Placement &placement) {
    std::vector<Alternative> &done = to.passage.alternatives;
    if (done.empty() && placement.lostWords)
      to.passage.notices.push_back({Notice::Kind::EmptyMarkup,
                                    "the translation has no word left to put some markup around"});
    done.push_back({.text = placement.text, .score = to.candidates[done.size()].hypothesis.score});
  };
  while (draft.passage.alternatives.size() < draft.candidates.size()) {
    const Candidate &next = draft.candidates[draft.passage.alternatives.size()];
    if (marks.empty()) {
      add(draft, {.text = attempt.line->expand(next.text), .lostWords = false});
    } else if (!marks.needsLinks() || !canAlign() || next.hypothesis.tokens.empty()) {
      add(draft, marks.place(next.text, nullptr));
    } else {
      return withAttention(
          {.source = draft.source, .target = next.hypothesis.tokens},
          [this, attempt, marks, draft, add, text = next.text](const AttentionMap &attention) {
            Draft further = draft;
            add(further, marks.place(text, &attention));
            return finish(attempt, std::move(further));
          });
    }
  }
  return {std::move(draft.passage)};
}

} // namespace heddle::runtime
