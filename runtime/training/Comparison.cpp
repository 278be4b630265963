#include "runtime/training/Comparison.h"

#include "runtime/formats/Origin.h"
#include "runtime/pipeline/Session.h"
#include "runtime/training/Bleu.h"
#include "runtime/training/Chrf.h"

#include <nlohmann/json.hpp>

namespace heddle::runtime {
namespace {

using Quality = Comparison::Quality;

heddle_bytes bytesAt(const void *data, std::size_t size) {
  return {static_cast<const std::uint8_t *>(data), static_cast<std::int64_t>(size)};
}

/// Throws Cancelled if the audience wants to stop.
Quality qualityOf(Session &session, const TestSet &test, int beamSize, std::string_view whose,
                  Audience &audience) {
  std::vector<std::string_view> sources(test.pairs.size());
  std::ranges::transform(test.pairs, sources.begin(), &Texts::source);
  TranslateOptions options;
  options.search.beamSize = beamSize;
  const std::vector<TextResult> results =
      session.translate(sources, options, [&](std::size_t index, std::string_view) {
        if (audience.wantsToStop())
          throw Cancelled();
        audience.progress(fmt::format("scoring the {} model on {}: {} of {}", whose, test.name,
                                      index + 1, sources.size()));
      });

  Bleu bleu;
  Chrf chrf;
  for (std::size_t i = 0; i < results.size(); ++i) {
    bleu.add(results[i].text, test.pairs[i].target);
    chrf.add(results[i].text, test.pairs[i].target);
  }
  return {bleu.score(), chrf.score()};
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

std::optional<Comparison> Comparison::make(Learner &learner, std::span<const TestSet> tests,
                                           int beamSize, Audience &audience) try {
  const heddle_program &program = learner.program();
  Comparison comparison{.beamSize = beamSize, .rows = {}};
  withTranslator(learner, program.tokenizer, [&](Session &session) {
    for (const TestSet &test : tests)
      comparison.rows.push_back({test.name, std::ssize(test.pairs), std::nullopt,
                                 qualityOf(session, test, beamSize, "trained", audience)});
  });

  const Origin origin = Origin::unpack(asText(program.training->origin));
  if (!origin.pretrained)
    return comparison;
  learner.restart();
  silenceAddedTokens(learner, origin);
  const heddle_bytes tokenizer = origin.tokenizer.empty()
                                     ? program.tokenizer
                                     : bytesAt(origin.tokenizer.data(), origin.tokenizer.size());
  withTranslator(learner, tokenizer, [&](Session &session) {
    for (std::size_t i = 0; i < tests.size(); ++i)
      comparison.rows[i].original = qualityOf(session, tests[i], beamSize, "original", audience);
  });
  return comparison;
} catch (const Cancelled &) {
  return std::nullopt;
}

std::string Comparison::toTable() const {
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
  }
  return table;
}

std::string Comparison::toJson(std::int64_t step) const {
  using Object = nlohmann::ordered_json;
  const auto describe = [](Quality x) { return Object{{"bleu", x.bleu}, {"chrf", x.chrf}}; };
  Object all = {{"step", step}, {"beam_size", beamSize}, {"sets", Object::array()}};
  for (const Row &row : rows) {
    Object &set = all["sets"].emplace_back(Object{{"name", row.name}, {"pairs", row.pairs}});
    if (row.original)
      set["before"] = describe(*row.original);
    set["after"] = describe(row.tuned);
  }
  // A file's name need not be UTF-8.
  return all.dump(2, ' ', false, Object::error_handler_t::replace) + '\n';
}

} // namespace heddle::runtime
