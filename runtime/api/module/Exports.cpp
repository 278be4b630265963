#include "runtime/api/module/Exports.h"

#include "runtime/api/Status.h"
#include "runtime/api/Table.h"
#include "runtime/exec/Isa.h"
#include "runtime/support/LentFiles.h"

#include <nlohmann/json.hpp>

#include <array>

/// Tells the script how many of a document's segments are done. Returns 0 to go on.
__attribute__((import_module("heddle"), import_name("progress"))) int
reportToScript(std::size_t index, std::size_t done, std::size_t total);

namespace heddle::api {
namespace {

using nlohmann::json;

constexpr Model compiledModel(heddle_compiled_program);

// An instance has one session, and one call at a time.
heddle_session *onlySession = nullptr;
std::unique_ptr<heddle_result, void (*)(heddle_result *)> lastResult(nullptr, heddle_result_free);
std::string lastReply;

template <class Work>
const char *reply(const char *request, const Work &work) noexcept try {
  json answer;
  try {
    lastResult.reset();
    answer = work(json::parse(request));
  } catch (...) {
    std::array<char, 1024> message{};
    const heddle_status status = reportException(message);
    answer = {{"error", {{"status", status}, {"message", message.data()}}}};
  }
  lastReply = answer.dump(-1, ' ', /*ensure_ascii=*/false, json::error_handler_t::replace);
  return lastReply.c_str();
} catch (const std::bad_alloc &) {
  static_assert(HEDDLE_OUT_OF_MEMORY == 3);
  return R"({"error": {"status": 3, "message": "out of memory"}})";
}

std::string_view bytesAt(const json &place) {
  return {std::bit_cast<const char *>(place.at(0).get<std::uintptr_t>()),
          place.at(1).get<std::size_t>()};
}

/// The string `name` of `request`, or null if it has none.
const char *optionalText(const json &request, const char *name) {
  return request.contains(name) ? request[name].get_ref<const std::string &>().c_str() : nullptr;
}

json openOnlySession(const json &request) {
  std::array<char, 1024> message{};
  heddle_session_options options = heddle_default_session_options();
  options.batch_size = request.value("batchSize", 0);
  options.error = message.data();
  options.error_capacity = message.size();
  if (const heddle_status status = heddle_open(&compiledModel, &options, &onlySession))
    throw Failure(status, "{}", message.data());

  json pairs = json::array();
  while (heddle_pair_name(&compiledModel, pairs.size(), message.data(), message.size()) > 0)
    pairs.push_back(message.data());
  heddle_info info;
  heddle_describe(&compiledModel, &info);
  return {{"about", std::string_view(info.about.data, info.about.size)},
          {"isa", runtime::chooseVariant(heddle_compiled_program).isa},
          {"pairs", pairs}};
}

/// It points into `request`.
heddle_options plainOptionsOf(const json &request) {
  heddle_options options = heddle_default_options();
  options.pair = optionalText(request, "pair");
  options.format = optionalText(request, "format");
  options.beam_size = request.value("beamSize", options.beam_size);
  options.beam_margin = request.value("beamMargin", options.beam_margin);
  options.length_penalty = request.value("lengthPenalty", options.length_penalty);
  options.max_length = request.value("maxLength", options.max_length);
  options.raw = request.value("raw", false) ? 1 : 0;
  options.is_decoded = request.value("isDecoded", false) ? 1 : 0;
  options.fail_on = request.value("failOn", options.fail_on);
  options.on_progress = [](void * /*user*/, std::size_t index, std::size_t done,
                           std::size_t total) { return reportToScript(index, done, total); };
  return options;
}

json describeOutput(const heddle_result *result, std::size_t index) {
  json warnings = json::array();
  while (const heddle_notice *notice = heddle_result_notice(result, index, warnings.size()))
    warnings.push_back({{"line", notice->line},
                        {"code", notice->code},
                        {"message", notice->message},
                        {"isError", notice->is_error != 0}});
  const heddle_output &output = *heddle_result_output(result, index);
  return {{"bytes", {std::bit_cast<std::uintptr_t>(output.text), output.text_size}},
          {"score", output.score},
          {"warnings", warnings}};
}

json translateTexts(const json &request) {
  heddle_options options = plainOptionsOf(request);
  runtime::LentFiles files;
  const auto lend = [&](const json &file) {
    return files.add(optionalText(file, "name"), bytesAt(file.at("bytes")));
  };
  if (request.contains("glossary"))
    options.glossary = lend(request["glossary"]);
  std::vector<const char *> memories;
  for (const json &file : request.at("memories"))
    memories.push_back(lend(file));
  options.memories = memories.data();
  options.memory_count = memories.size();

  std::vector<heddle_text> texts;
  for (const json &place : request.at("texts"))
    texts.push_back({bytesAt(place).data(), bytesAt(place).size()});
  heddle_result *result = nullptr;
  if (const heddle_status status =
          heddle_translate_batch(onlySession, texts.data(), texts.size(), &options, &result))
    throw Failure(status, "{}", heddle_error(onlySession));
  lastResult.reset(result);

  json outputs = json::array();
  for (std::size_t index = 0; index < texts.size(); ++index)
    outputs.push_back(describeOutput(result, index));
  return {{"outputs", outputs}};
}

} // namespace
} // namespace heddle::api

const char *heddle_js_open(const char *request) noexcept {
  return heddle::api::reply(request, heddle::api::openOnlySession);
}

const char *heddle_js_translate(const char *request) noexcept {
  return heddle::api::reply(request, heddle::api::translateTexts);
}
