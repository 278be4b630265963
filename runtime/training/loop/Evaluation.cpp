#include "runtime/training/loop/Evaluation.h"

#include "runtime/session/Session.h"
#include "runtime/training/metrics/TextMetrics.h"
#include "runtime/training/store/Origin.h"

#include <nlohmann/json.hpp>

namespace heddle::runtime {
namespace {

using Quality = Evaluation::Quality;

heddle_bytes bytesAt(const void *data, std::size_t size) {
  return {static_cast<const std::uint8_t *>(data), static_cast<std::int64_t>(size)};
}

std::vector<std::string> sideOf(const TestSet &test, std::string Texts::*side) {
  std::vector<std::string> texts(test.pairs.size());
  std::ranges::transform(test.pairs, texts.begin(), side);
  return texts;
}

Quality qualityOf(std::span<const std::string> translations, const TestSet &test) {
  const std::vector<std::string> references = sideOf(test, &Texts::target);
  Bleu bleu(bleuTokenizerFor(references));
  Chrf chrf;
  for (std::size_t i = 0; i < translations.size(); ++i) {
    bleu.add(translations[i], references[i]);
    chrf.add(translations[i], references[i]);
  }
  return {bleu.score(), chrf.score()};
}

/// Throws Cancelled if the observer wants to stop.
Quality qualityOf(Session &session, const TestSet &test, int beamSize, std::string_view whose,
                  RunObserver &observer) {
  std::vector<std::string_view> sources(test.pairs.size());
  std::ranges::transform(test.pairs, sources.begin(), &Texts::source);
  TranslateOptions options;
  options.search.beamSize = beamSize;
  const std::vector<TextResult> results =
      session.translate(sources, options, [&](std::size_t index, std::string_view) {
        if (observer.wantsToStop())
          throw Cancelled();
        observer.progress(fmt::format("scoring the {} model on {}: {} of {}", whose, test.name,
                                      index + 1, sources.size()));
      });

  std::vector<std::string> translations(results.size());
  std::ranges::transform(results, translations.begin(), &TextResult::text);
  return qualityOf(translations, test);
}

/// With its weights prepared, a trainer's program is a translator's.
void withTranslator(Learner &learner, heddle_bytes tokenizer,
                    const std::function<void(Session &)> &use) {
  learner.decode([&](const Model &model) {
    std::vector<std::byte> copy;
    const std::byte *weights = model.device.inPlace(model.weights);
    if (weights == nullptr) {
      copy.resize(model.program.training->prepared_bytes);
      model.device.download(copy, model.weights);
      weights = copy.data();
    }
    heddle_program program = model.program;
    program.weights = bytesAt(weights, program.training->prepared_bytes);
    program.tokenizer = tokenizer;
    Session session(program, {.threads = model.device.lanes()});
    use(session);
  });
}

/// Gives the added tokens the mean of the others' weights. Their logits are then the mean logit,
/// which never wins, so the model writes what it did without them.
void silenceAddedTokens(Learner &learner, const Origin &origin) {
  for (const auto &[name, tokens, width] : origin.grown) {
    std::vector<float> values = learner.download(HEDDLE_VALUES, name);
    std::vector<double> sums(width);
    for (std::int64_t i = 0; i < tokens * width; ++i)
      sums[i % width] += values[i];
    for (std::int64_t i = tokens * width; i < std::ssize(values); ++i)
      values[i] = static_cast<float>(sums[i % width] / tokens);
    learner.upload(HEDDLE_VALUES, name, values);
  }
}

} // namespace

std::optional<Evaluation> Evaluation::make(Learner &learner, std::span<const TestSet> tests,
                                           int beamSize, RunObserver &observer) try {
  const heddle_program &program = learner.program();
  if (beamSize == 0)
    beamSize = defaultBeamSize({}, program);
  Evaluation evaluation{.beamSize = beamSize, .rows = {}};
  withTranslator(learner, program.tokenizer, [&](Session &session) {
    for (const TestSet &test : tests)
      evaluation.rows.push_back({.name = test.name,
                                 .pairs = std::ssize(test.pairs),
                                 .tokenizer = bleuTokenizerFor(sideOf(test, &Texts::target)),
                                 .copied = qualityOf(sideOf(test, &Texts::source), test),
                                 .original = std::nullopt,
                                 .tuned = qualityOf(session, test, beamSize, "trained", observer)});
  });

  const Origin origin = Origin::unpack(asText(program.training->origin));
  if (!origin.pretrained)
    return evaluation;
  learner.restart();
  silenceAddedTokens(learner, origin);
  const heddle_bytes tokenizer = origin.tokenizer.empty()
                                     ? program.tokenizer
                                     : bytesAt(origin.tokenizer.data(), origin.tokenizer.size());
  withTranslator(learner, tokenizer, [&](Session &session) {
    for (std::size_t i = 0; i < tests.size(); ++i)
      evaluation.rows[i].original = qualityOf(session, tests[i], beamSize, "original", observer);
  });
  return evaluation;
} catch (const Cancelled &) {
  return std::nullopt;
}

std::string Evaluation::toTable() const {
  std::size_t width = 0;
  for (const Row &row : rows)
    width = std::max(width, row.name.size());
  std::string table = fmt::format("scores of the translator, with a beam of {}{}:", beamSize,
                                  rows.front().original ? ", before and after" : "");
  for (const Row &row : rows) {
    const auto figures = [&](double Quality::*metric) {
      if (!row.original)
        return fmt::format("{:5.2f}", row.tuned.*metric);
      const double before = *row.original.*metric, after = row.tuned.*metric;
      return fmt::format("{:5.2f} -> {:5.2f} ({:+6.2f})", before, after, after - before);
    };
    table += fmt::format("\n  {:{}} {:6} pairs   BLEU {}   chrF {}", row.name, width, row.pairs,
                         figures(&Quality::bleu), figures(&Quality::chrf));
    table += fmt::format("   copying the source: BLEU {:.2f}, chrF {:.2f}", row.copied.bleu,
                         row.copied.chrf);
    if (row.tokenizer != BleuTokenizer::Mteval13a)
      table += fmt::format("   (BLEU's tokeniser: {})", nameOf(row.tokenizer));
  }
  return table;
}

std::string Evaluation::toJson(std::int64_t step) const {
  using Object = nlohmann::ordered_json;
  const auto describe = [](Quality x) { return Object{{"bleu", x.bleu}, {"chrf", x.chrf}}; };
  Object all = {{"step", step}, {"beam_size", beamSize}, {"sets", Object::array()}};
  for (const Row &row : rows) {
    // People publish this file with the model, and the names of their folders are their own affair.
    const std::string name = std::filesystem::path(row.name).filename();
    Object &set = all["sets"].emplace_back(Object{{"name", name},
                                                  {"pairs", row.pairs},
                                                  {"bleu_tokenizer", nameOf(row.tokenizer)},
                                                  {"copy", describe(row.copied)}});
    if (row.original)
      set["before"] = describe(*row.original);
    set["after"] = describe(row.tuned);
  }
  // A file's name need not be UTF-8.
  return all.dump(2, ' ', false, Object::error_handler_t::replace) + '\n';
}

} // namespace heddle::runtime
