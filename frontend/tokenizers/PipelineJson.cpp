#include "frontend/tokenizers/PipelineJson.h"

#include "frontend/tokenizers/SplitPatterns.h"
#include "runtime/support/Utf8.h"

#include <llvm/ADT/STLExtras.h>
#include <nlohmann/json.hpp>

namespace heddle {
namespace {

using nlohmann::json;
using runtime::BpePipeline;
using runtime::TextStep;
using StepKind = TextStep::Kind;

void appendComponents(const json &component, std::vector<json> &components) {
  if (component.is_null())
    return;
  if (component.at("type") != "Sequence")
    return components.push_back(component);
  for (const char *key : {"normalizers", "pretokenizers", "decoders"})
    for (const json &inner : component.value(key, json::array()))
      appendComponents(inner, components);
}

std::u32string codePointsOf(const json &text) {
  return runtime::decodeUtf8(text.get<std::string>());
}

/// Before there was a `prepend_scheme`, `add_prefix_space` chose between always and never.
json prependSchemeOf(const json &metaspace) {
  return metaspace.value("add_prefix_space", true) ? metaspace.value("prepend_scheme", "always")
                                                   : "never";
}

class PipelineReader {
public:
  explicit PipelineReader(TokenList &list) : list(list), pipeline(list.pipeline) {}

  void read(const json &root) {
    const json &model = root.at("model");
    list.scheme = TokenList::Scheme::MergedCharactersOrBytes;
    pipeline = {.ignoresMerges = model.value("ignore_merges", json()) == true};
    for (const json &component : componentsOf(root, "normalizer"))
      pipeline.normaliser.push_back(readNormalizer(component));
    for (const json &component : componentsOf(root, "pre_tokenizer"))
      readPreTokenizer(component);

    const std::vector<json> decoders = componentsOf(root, "decoder");
    if (!isByteLevel()) {
      pipeline.fallsBackToBytes = model.value("byte_fallback", json()) == true;
      pipeline.fusesUnknown = model.value("fuse_unk", json()) == true;
      pipeline.trimming = readDecoders(decoders);
      return;
    }
    for (const json &decoder : decoders)
      if (decoder.at("type") != "ByteLevel")
        throw unsupportedPart(list.file, "decoder", decoder);
  }

private:
  bool isByteLevel() const { return list.scheme == TokenList::Scheme::MergedBytes; }

  std::u32string patternOf(const json &component) const {
    const json &pattern = component.at("pattern");
    if (pattern.contains("String"))
      return literalPattern(pattern.at("String").get<std::string>());
    try {
      return translatePattern(pattern.at("Regex").get<std::string>());
    } catch (const Error &error) {
      throw Error("{}: {}", unsupportedPart(list.file, "pattern", pattern.at("Regex")).what(),
                  error.what());
    }
  }

  TextStep readNormalizer(const json &component) const {
    const json &type = component.at("type");
    if (type == "NFC")
      return {.kind = StepKind::Nfc};
    if (type == "NFD")
      return {.kind = StepKind::Nfd};
    if (type == "NFKC")
      return {.kind = StepKind::Nfkc};
    if (type == "Prepend")
      return {.kind = StepKind::Prepend, .text = codePointsOf(component.at("prepend"))};
    if (type == "Replace")
      return {.kind = StepKind::Replace,
              .pattern = patternOf(component),
              .text = codePointsOf(component.at("content"))};
    throw unsupportedPart(list.file, "normalizer", component);
  }

  void readPreTokenizer(const json &component) {
    // A step after ByteLevel would see the characters that stand for bytes, and not the text.
    if (isByteLevel())
      throw unsupportedPart(list.file, "pre_tokenizer after ByteLevel", component);
    const json &type = component.at("type");
    if (type == "Split")
      readSplit(component);
    else if (type == "Digits")
      add({.kind = StepKind::SplitIsolated,
           .pattern = component.at("individual_digits") == true ? UR"(\p{N})" : UR"(\p{N}+)"});
    else if (type == "Metaspace")
      readMetaspace(component);
    else if (type == "ByteLevel")
      readByteLevel(component);
    else
      throw unsupportedPart(list.file, "pre_tokenizer", component);
  }

  void readSplit(const json &split) {
    static const std::map<std::string, StepKind> behaviours = {
        {"Removed", StepKind::SplitRemoved},
        {"Isolated", StepKind::SplitIsolated},
        {"MergedWithPrevious", StepKind::SplitMergedWithPrevious},
        {"MergedWithNext", StepKind::SplitMergedWithNext},
        {"Contiguous", StepKind::SplitContiguous}};
    const auto behaviour = behaviours.find(split.at("behavior"));
    if (behaviour == behaviours.end())
      throw unsupportedPart(list.file, "behavior of a Split", split.at("behavior"));
    add({.kind = behaviour->second,
         .pattern = patternOf(split),
         .inverts = split.value("invert", false)});
  }

  void readMetaspace(const json &metaspace) {
    const json scheme = prependSchemeOf(metaspace);
    if (metaspace.at("replacement") != "▁" ||
        (scheme != "always" && scheme != "first" && scheme != "never"))
      throw unsupportedPart(list.file, "pre_tokenizer", metaspace);
    const std::u32string mark(1, runtime::wordMark);
    add({.kind = StepKind::Replace, .pattern = U" ", .text = mark});
    if (scheme != "never")
      add({.kind = scheme == "first" ? StepKind::PrependToFirstIfAbsent : StepKind::PrependIfAbsent,
           .text = mark});
    if (metaspace.value("split", true))
      add({.kind = StepKind::SplitMergedWithNext, .pattern = mark});
  }

  void readByteLevel(const json &byteLevel) {
    list.scheme = TokenList::Scheme::MergedBytes;
    if (byteLevel.value("add_prefix_space", false))
      add({.kind = StepKind::PrependIfAbsent, .text = U" "});
    if (byteLevel.value("use_regex", true))
      llvm::append_range(pipeline.preTokenizer, BpePipeline::gpt2().preTokenizer);
  }

  /// The runtime has one way to decode characters, so this only checks that `decoders` describe it,
  /// and returns the one thing in which they may differ.
  BpePipeline::Trimming readDecoders(llvm::ArrayRef<json> decoders) const {
    if (decoders.size() == 1 && decoders.front().at("type") == "Metaspace" &&
        decoders.front().at("replacement") == "▁" && !pipeline.fallsBackToBytes)
      return prependSchemeOf(decoders.front()) == "never"
                 ? BpePipeline::Trimming::Nothing
                 : BpePipeline::Trimming::MarksOfFirstToken;
    const json all = decoders.vec();
    const auto take = [&](const char *expected) {
      const bool isNext = !decoders.empty() && decoders.front() == json::parse(expected);
      decoders = decoders.drop_front(isNext ? 1 : 0);
      return isNext;
    };
    if (!take(R"({"type": "Replace", "pattern": {"String": "▁"}, "content": " "})") ||
        (!take(R"({"type": "ByteFallback"})") && pipeline.fallsBackToBytes))
      throw unsupportedPart(list.file, "decoder", all);
    const bool strips = take(R"({"type": "Fuse"})") &&
                        take(R"({"type": "Strip", "content": " ", "start": 1, "stop": 0})");
    if (!decoders.empty())
      throw unsupportedPart(list.file, "decoder", decoders.front());
    return strips ? BpePipeline::Trimming::OneSpace : BpePipeline::Trimming::Nothing;
  }

  void add(TextStep step) { pipeline.preTokenizer.push_back(std::move(step)); }

  TokenList &list;
  BpePipeline &pipeline;
};

} // namespace

std::vector<json> componentsOf(const json &root, const std::string &stage) {
  std::vector<json> components;
  appendComponents(root.value(stage, json()), components);
  return components;
}

Error unsupportedPart(const std::string &file, std::string_view part, const json &value) {
  // The keys are sorted, so the type of a long component would be cut off.
  const json type = value.is_object() ? value.value("type", json()) : json();
  return Error("{}: heddle does not support the {} {}{:.160}", file, part,
               type.is_string() ? type.get<std::string>() + ", " : "", value.dump());
}

void readPipeline(const json &root, TokenList &list) { PipelineReader(list).read(root); }

BpePipeline qwen2Pipeline() {
  const std::u32string words =
      translatePattern(R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N})"
                       R"(| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)");
  return {.normaliser = {{.kind = StepKind::Nfc}},
          .preTokenizer = {{.kind = StepKind::SplitIsolated, .pattern = words}}};
}

} // namespace heddle
