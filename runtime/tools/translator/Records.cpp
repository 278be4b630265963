#include "runtime/tools/translator/Records.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace heddle::runtime {
namespace {

using Json = nlohmann::ordered_json;

/// To the digits that a sum of floats has.
double rounded(double score) { return std::round(score * 1e6) / 1e6; }

std::string finish(Json record, const std::vector<Notice> &notices) {
  record["warnings"] = Json::array();
  record["errors"] = Json::array();
  for (const Notice &notice : notices)
    record[notice.isError() ? "errors" : "warnings"].push_back(
        {{"code", notice.code()}, {"message", notice.message}});
  return record.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + '\n';
}

Json alignmentsOf(const LineResult &line) {
  Json sentences = Json::array();
  for (const AttentionMap &map : line.attention) {
    const auto [source, target, pairs] = alignWords(map);
    sentences.push_back({{"source", source}, {"target", target}, {"pairs", pairs}});
  }
  return sentences;
}

} // namespace

std::string formatRecord(const LineResult &line, Format format) {
  if (format == Format::Plain)
    return line.text() + line.ending + (line.ending.ends_with('\n') ? "" : "\n");
  if (format == Format::Ranked) {
    std::string rows;
    for (const auto &[text, score] : line.alternatives)
      rows += fmt::format("{}\t{:.6f}\t{}\n", line.number, score, text);
    return rows;
  }
  Json ranked = Json::array();
  for (const auto &[text, score] : line.alternatives)
    ranked.push_back({{"text", text}, {"score", line.failed() ? Json() : Json(rounded(score))}});
  Json record = {{"line", line.number},
                 {"text", line.text()},
                 {"score", ranked[0]["score"]},
                 {"n_best", ranked}};
  if (format == Format::AlignedJson)
    record["alignments"] = alignmentsOf(line);
  return finish(std::move(record), line.notices);
}

std::string formatRecord(std::int64_t number, const Score &score, Format format) {
  const bool failed = score.tokens.empty();
  if (format != Format::Json)
    return failed ? "\n" : fmt::format("{:.6f}\n", score.logProbability);
  Json tokens = Json::array();
  for (const float token : score.tokens)
    tokens.push_back(rounded(token));
  return finish({{"line", number},
                 {"log_probability", failed ? Json() : Json(rounded(score.logProbability))},
                 {"token_log_probabilities", tokens}},
                score.notices);
}

} // namespace heddle::runtime
