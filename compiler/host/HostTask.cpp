// A program's `heddle_task`.
#include "compiler/host/HostCode.h"
#include "compiler/host/Record.h"

#include <llvm/ADT/StringExtras.h>

using namespace mlir;

namespace heddle {
namespace {

/// Defines the constant `name` as the bytes of `items`, unless it exists, and returns its address.
/// Every target orders bytes as the host does.
template <class Item>
Value plainArray(HostBuilder &b, const std::string &name, const std::vector<Item> &items) {
  static_assert(std::has_unique_object_representations_v<Item>);
  if (items.empty())
    return b.null();
  if (b.host.lookupSymbol(name) == nullptr) {
    const StringRef bytes(reinterpret_cast<const char *>(items.data()),
                          items.size() * sizeof(Item));
    const OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToEnd(b.host.getBody());
    LLVM::GlobalOp::create(b, LLVM::LLVMArrayType::get(b.getI8Type(), bytes.size()),
                           /*isConstant=*/true, LLVM::Linkage::Private, name,
                           b.getStringAttr(bytes), alignof(Item));
  }
  return b.addressOf(name);
}

Record<heddle_frame> frameRecord(HostBuilder &b, const runtime::Frame &frame) {
  // The lists are named by their contents, so that frames share them.
  const auto shared = [&](const runtime::Sequence &tokens) {
    std::string name = "tokens";
    for (const runtime::Token token : tokens)
      name += "_" + llvm::utohexstr(static_cast<uint32_t>(token));
    return tokenList(b, name, tokens);
  };
  return record<heddle_frame>(b, field<&heddle_frame::prefix>(b.text(frame.prefix)),
                              field<&heddle_frame::suffix>(b.text(frame.suffix)),
                              field<&heddle_frame::before_source>(shared(frame.beforeSource)),
                              field<&heddle_frame::after_source>(shared(frame.afterSource)),
                              field<&heddle_frame::before_target>(shared(frame.beforeTarget)),
                              field<&heddle_frame::first_token>(frame.firstToken));
}

Record<heddle_language> languageRecord(HostBuilder &b, const runtime::ModelLanguage &language) {
  return record<heddle_language>(
      b, field<&heddle_language::name>(b.text(language.name)),
      field<&heddle_language::alias>(b.text(language.alias)),
      field<&heddle_language::code>(b.text(language.code)),
      field<&heddle_language::tag>(language.tag),
      field<&heddle_language::missing_letters>(b.text(language.missingLetters)));
}

Record<heddle_generation> generationRecord(HostBuilder &b, const heddle_generation &rules) {
  return record<heddle_generation>(
      b, field<&heddle_generation::first_token>(rules.first_token),
      field<&heddle_generation::last_token>(rules.last_token),
      field<&heddle_generation::min_length>(rules.min_length),
      field<&heddle_generation::max_length>(rules.max_length),
      field<&heddle_generation::min_new_tokens>(rules.min_new_tokens),
      field<&heddle_generation::max_new_tokens>(rules.max_new_tokens),
      field<&heddle_generation::no_repeat_ngram>(rules.no_repeat_ngram),
      field<&heddle_generation::beam_size>(rules.beam_size),
      field<&heddle_generation::stopping>(rules.stopping),
      field<&heddle_generation::renormalizing>(rules.renormalizing),
      field<&heddle_generation::length_penalty>(rules.length_penalty),
      field<&heddle_generation::repetition_penalty>(rules.repetition_penalty));
}

Record<heddle_alignment> alignmentRecord(HostBuilder &b, const heddle_alignment &alignment) {
  return record<heddle_alignment>(
      b, field<&heddle_alignment::writing_layer>(alignment.writing_layer),
      field<&heddle_alignment::reading_layer>(alignment.reading_layer),
      field<&heddle_alignment::writing_weight>(alignment.writing_weight),
      field<&heddle_alignment::reading_weight>(alignment.reading_weight));
}

void defineTask(HostBuilder &b, const runtime::Task &task) {
  b.defineConstant("task", LLVM::Linkage::Private, [&] {
    const Value languages = recordArray(b, "languages", task.languages,
                                        [&](const auto &each) { return languageRecord(b, each); });
    const Value frames = recordArray(b, "frames", task.frames,
                                     [&](const auto &each) { return frameRecord(b, each); });
    return record<heddle_task>(
               b, field<&heddle_task::input>(task.input),
               field<&heddle_task::translates>(task.translates),
               field<&heddle_task::language_count>(task.languages.size()),
               field<&heddle_task::languages>(languages),
               field<&heddle_task::frame_count>(task.frames.size()),
               field<&heddle_task::frames>(frames),
               field<&heddle_task::pair_count>(task.pairs.size()),
               field<&heddle_task::pairs>(plainArray(b, "pairs", task.pairs)),
               field<&heddle_task::added_characters>(b.text(task.addedCharacters)),
               field<&heddle_task::stop_tokens>(tokenList(b, "stop_tokens", task.stopTokens)),
               field<&heddle_task::banned>(tokenList(b, "banned", task.banned)),
               field<&heddle_task::generation>(generationRecord(b, task.generation)),
               field<&heddle_task::alignment>(alignmentRecord(b, task.alignment)))
        .value;
  });
}

} // namespace

Record<heddle_token_list> tokenList(HostBuilder &b, const std::string &name,
                                    const runtime::Sequence &tokens) {
  return record<heddle_token_list>(b, field<&heddle_token_list::ids>(plainArray(b, name, tokens)),
                                   field<&heddle_token_list::count>(tokens.size()));
}

Value emitTask(HostBuilder &b, const runtime::Task &task) {
  defineTask(b, task);
  return b.addressOf("task");
}

std::string printTask(MLIRContext &context, const runtime::Task &task) {
  context.loadDialect<LLVM::LLVMDialect>();
  OwningOpRef<ModuleOp> host = ModuleOp::create(UnknownLoc::get(&context));
  HostBuilder b(*host);
  defineTask(b, task);
  std::string text;
  llvm::raw_string_ostream stream(text);
  host->print(stream, OpPrintingFlags().assumeVerified());
  return text;
}

} // namespace heddle
