// The ways that chat models mark a user's turn and their own.
#pragma once

#include "frontend/prompts/ChatTemplate.h"

#include <span>
#include <string_view>

namespace heddle {

struct ChatFrame {
  std::string_view name;
  /// The user's turn, with "{text}" for the message, up to where the model's reply begins.
  std::string_view turn;
  /// The part of `turn` that calls on the model. It tells the frame of a whole prompt.
  std::string_view cue;
  /// The token that ends the reply.
  std::string_view endOfTurn;
  /// What begins a system turn, if a template may add one of its own before the user's.
  std::string_view systemHeader = {};
};

std::span<const ChatFrame> chatFrames();

/// Qwen3 begins its reply with this when it is told not to think.
constexpr std::string_view emptyThought = "<think>\n\n</think>\n\n";

/// Whether `outline` is the turn of one of the frames. The start token and a system turn may come
/// before that, and `emptyThought` after it.
bool fitsAFrame(std::string_view outline, std::string_view startToken);

/// The frame whose cue follows the text in `prompt`, or null.
const ChatFrame *frameOfPrompt(std::string_view prompt);

} // namespace heddle
