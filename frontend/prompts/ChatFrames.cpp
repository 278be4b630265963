#include "frontend/prompts/ChatFrames.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace heddle {
namespace {

constexpr ChatFrame frames[] = {
    {.name = "ChatML",
     .turn = "<|im_start|>user\n{text}<|im_end|>\n<|im_start|>assistant\n",
     .cue = "<|im_start|>assistant",
     .endOfTurn = "<|im_end|>",
     .systemHeader = "<|im_start|>system\n"},
    {.name = "Llama 3",
     .turn = "<|start_header_id|>user<|end_header_id|>\n\n{text}<|eot_id|>"
             "<|start_header_id|>assistant<|end_header_id|>\n\n",
     .cue = "<|start_header_id|>assistant",
     .endOfTurn = "<|eot_id|>",
     .systemHeader = "<|start_header_id|>system<|end_header_id|>\n\n"},
    // Mistral's releases differ in their spaces.
    {"Mistral", "[INST] {text} [/INST]", "[/INST]", "</s>"},
    {"Mistral", " [INST] {text} [/INST]", "[/INST]", "</s>"},
    {"Mistral", "[INST] {text}[/INST]", "[/INST]", "</s>"},
    {"Mistral", "[INST]{text}[/INST]", "[/INST]", "</s>"},
    {.name = "Gemma",
     .turn = "<start_of_turn>user\n{text}<end_of_turn>\n<start_of_turn>model\n",
     .cue = "<start_of_turn>model",
     .endOfTurn = "<end_of_turn>"},
    // The first is that of the 1.8B models, and the second that of the 7B ones.
    {.name = "Hunyuan",
     .turn = "<｜hy_begin▁of▁sentence｜><｜hy_User｜>{text}<｜hy_Assistant｜>",
     .cue = "<｜hy_Assistant｜>",
     .endOfTurn = "<｜hy_place▁holder▁no▁2｜>"},
    {.name = "Hunyuan",
     .turn = "<|startoftext|>{text}<|extra_0|>",
     .cue = "<|extra_0|>",
     .endOfTurn = "<|eos|>"}};

/// Whether `text` is one whole system turn of `frame`, with a message that is known.
bool isSystemTurn(llvm::StringRef text, const ChatFrame &frame) {
  // A system turn ends as the user's does.
  const llvm::StringRef closing =
      llvm::StringRef(frame.turn).split("{text}").second.split(frame.cue).first;
  return !frame.systemHeader.empty() && text.consume_front(frame.systemHeader) &&
         text.consume_back(closing) && !text.contains(frame.endOfTurn) &&
         !text.contains(unknownText) && !text.contains("{text}");
}

} // namespace

std::span<const ChatFrame> chatFrames() { return frames; }

bool fitsAFrame(std::string_view outline, std::string_view startToken) {
  return llvm::any_of(frames, [&](const ChatFrame &frame) {
    llvm::StringRef rest = outline;
    rest.consume_back(emptyThought);
    if (!rest.consume_back(frame.turn))
      return false;
    // The start token may be the one that begins each turn, as it is for SmolLM2.
    if (isSystemTurn(rest, frame))
      return true;
    rest.consume_front(startToken);
    return rest.empty() || isSystemTurn(rest, frame);
  });
}

const ChatFrame *frameOfPrompt(std::string_view prompt) {
  const llvm::StringRef after = llvm::StringRef(prompt).split("{text}").second;
  const auto *found =
      llvm::find_if(frames, [&](const ChatFrame &frame) { return after.contains(frame.cue); });
  return found == std::end(frames) ? nullptr : found;
}

} // namespace heddle
