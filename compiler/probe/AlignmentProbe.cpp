#include "compiler/probe/AlignmentProbe.h"

#include "compiler/probe/SampleText.h"
#include "compiler/probe/StreamedForward.h"
#include "compiler/transforms/Passes.h"
#include "dialect/ir/ModelInfo.h"
#include "dialect/ops/Functions.h"
#include "runtime/session/Alignment.h"
#include "runtime/support/Utf8.h"

#include <mlir/Pass/PassManager.h>

namespace heddle {
namespace {

/// Names and numbers are the same in most languages, so these pairs serve for any model.
constexpr std::pair<std::string_view, std::string_view> copiedWords[] = {
    {"Maria Okafor met Ivan Petrov in Lisbon in 1984 and in Toronto in 2009.",
     "1984 in Lisbon, 2009 in Toronto: Maria Okafor, Ivan Petrov."},
    {"The report of 27 pages was sent to Siemens, Toyota and Nokia by Hans Lindqvist.",
     "Hans Lindqvist: Siemens, Toyota, Nokia (27)."},
    {"Flight 815 from Nairobi reached Oslo with 240 people, said Elena Rossi of Lufthansa.",
     "Elena Rossi (Lufthansa): 815, Nairobi - Oslo, 240."}};

/// The best layer must give the right word this share of what it gives to all the sentence's words.
/// Chance is a fifteenth.
constexpr double leastAlignedShare = 0.3;

/// How much attention the copied words gave to their originals, and to all words.
struct Aim {
  double right = 0, all = 0;
};

void addAim(const runtime::AttentionMap &map, std::string_view sourceText,
            std::string_view targetText, Aim &aim) {
  const std::u32string source = runtime::decodeUtf8(sourceText),
                       target = runtime::decodeUtf8(targetText);
  const std::vector sourceWords = runtime::findWords(source),
                    targetWords = runtime::findWords(target);
  const std::vector columns = runtime::wordsOfTokens(map.source, source, sourceWords);
  const std::vector rows = runtime::wordsOfTokens(map.target, target, targetWords);
  for (size_t row = 0; row < rows.size(); row++) {
    const runtime::Text word = rows[row] < 0 ? U"" : targetWords[rows[row]].in(target);
    if (!runtime::isUpper(runtime::at(word, 0)) && !runtime::isDigit(runtime::at(word, 0)))
      continue;
    // Each word counts once, however many tokens it has.
    const auto tokens = static_cast<double>(llvm::count(rows, rows[row]));
    for (size_t column = 0; column < columns.size(); column++) {
      aim.all += map.at(row, column) / tokens;
      if (columns[column] >= 0 && sourceWords[columns[column]].in(source) == word)
        aim.right += map.at(row, column) / tokens;
    }
  }
}

/// A copy of the model whose `@forward` gives the attention maps, or null if it has none.
mlir::OwningOpRef<mlir::ModuleOp> attendingCopy(mlir::ModuleOp definition) {
  mlir::OwningOpRef<mlir::ModuleOp> module = definition.clone();
  const mlir::ScopedDiagnosticHandler silence(module->getContext(),
                                              [](mlir::Diagnostic &) { return mlir::success(); });
  mlir::PassManager passes(module->getContext());
  passes.addPass(createDisableDropout());
  passes.addPass(createDeriveAttentionMaps());
  if (failed(passes.run(*module)))
    return nullptr;
  findForward(*module).erase();
  setRole(findFunction(*module, Role::Attend), Role::Forward);
  return module;
}

} // namespace

heddle_alignment probeAlignment(const LoadedModel &model) {
  const ModelInfo info = ModelInfo::read(*model.module);
  const std::optional<runtime::Tokenizer> tokenizer = tokenizerOf(model);
  if (model.task.input != HEDDLE_INPUT_SENTENCES || info.sourceVocabulary == 0 || !tokenizer)
    return {};
  std::vector<runtime::Sequence> sources, inputs;
  for (const auto &[source, target] : copiedWords) {
    sources.push_back(tokenizer->encode(source));
    inputs.push_back({static_cast<runtime::Token>(info.startToken)});
    llvm::append_range(inputs.back(), tokenizer->encodeTarget(target));
    if (std::max(std::ssize(sources.back()), std::ssize(inputs.back())) > info.maxLength)
      return {};
  }
  const auto module = attendingCopy(*model.module);
  if (!module)
    return {};
  const reference::Matrix maps =
      streamForward(*module, model.weights, reference::Batch::of(sources, inputs));

  const auto bestLayer = [&](bool late) {
    std::vector<Aim> aims(maps.width / info.maxLength);
    for (const auto [layer, aim] : llvm::enumerate(aims)) {
      int64_t row = 0;
      for (const auto [texts, source, input] : llvm::zip(copiedWords, sources, inputs)) {
        std::vector<float> weights;
        for (const int64_t end = row + std::ssize(input); row < end; row++)
          llvm::append_range(weights, maps.row(row).subspan(layer * info.maxLength, source.size()));
        addAim(mapAttention(*tokenizer,
                            runtime::TokenPair{source, {input.begin() + 1, input.end()}}, weights,
                            late),
               texts.first, texts.second, aim);
      }
    }
    const auto best = std::ranges::max_element(aims, {}, &Aim::right);
    return std::pair(best - aims.begin(), *best);
  };
  const auto [writingLayer, writing] = bestLayer(/*late=*/false);
  const auto [readingLayer, reading] = bestLayer(/*late=*/true);
  const double right = writing.right + reading.right;
  if (!(right > leastAlignedShare * (writing.all + reading.all)))
    return {};
  // Rounded, so that a last bit in the probe does not change the program.
  const double share = std::clamp(std::round(8 * writing.right / right), 1.0, 7.0) / 8;
  return {.writing_layer = writingLayer,
          .reading_layer = readingLayer,
          .writing_weight = share,
          .reading_weight = 1 - share};
}

} // namespace heddle
