#include "runtime/training/store/Log.h"

#include "runtime/support/AtomicFile.h"

#include <nlohmann/json.hpp>

#include <fstream>

namespace heddle::runtime {

using Json = nlohmann::ordered_json;

void Log::rewind(std::int64_t step) {
  std::string kept;
  std::ifstream file(folder / fileName);
  for (std::string line; std::getline(file, line);)
    if (plot(line, step))
      kept += line + '\n';
  writeAtomically(folder / fileName, kept);
}

void Log::add(const Report &report) {
  Json entry = {{"step", report.step},
                {"loss", report.loss},
                {"cross_entropy", report.crossEntropy},
                {"target_tokens", report.targetTokens},
                {"seconds", report.seconds},
                {"epoch", report.epoch},
                {"learning_rate", report.learningRate},
                {"gradient_norm", report.gradientNorm},
                {"tokens_per_second", report.tokensPerSecond}};
  if (const auto &result = report.validation) {
    entry["valid_loss"] = result->currentLoss;
    if (result->averageLoss)
      entry["valid_average_loss"] = *result->averageLoss;
    entry["valid_bleu"] = result->score.bleu;
    entry["valid_bleu_averaged"] = result->score.averaged;
  }
  const std::string line = entry.dump() + '\n';
  appendToFile(folder / fileName, line);
  plot(line, report.step);
}

void Log::draw() const { writeAtomically(folder / pictureName, curve.toSvg()); }

bool Log::plot(std::string_view line, std::int64_t lastStep) {
  const Json entry = Json::parse(line, nullptr, /*allow_exceptions=*/false);
  const auto number = [&](const char *key) {
    const auto found = entry.find(key);
    return found != entry.end() && found->is_number() ? std::optional(found->get<double>())
                                                      : std::nullopt;
  };
  const std::optional<double> step = number("step");
  if (!step || *step > lastStep)
    return false;

  const auto extend = [&](Curve::Series &series, const char *key) {
    if (const std::optional<double> value = number(key))
      series.push_back({.step = *step, .value = *value});
  };
  extend(curve.training, "cross_entropy");
  extend(curve.validation, "valid_loss");
  extend(curve.average, "valid_average_loss");
  extend(curve.bleu, "valid_bleu");
  lastSeconds = number("seconds").value_or(lastSeconds);
  return true;
}

} // namespace heddle::runtime
