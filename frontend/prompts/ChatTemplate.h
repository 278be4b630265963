// A folder's chat template, which is a Jinja program that heddle never runs. It only skims one, to
// see which of the frames that it knows the template would put around a user's first message.
#pragma once

#include "frontend/checkpoint/ModelFolder.h"

#include <map>
#include <optional>
#include <string>

namespace heddle {

struct ChatTemplate {
  /// Looks where transformers does: in chat_template.jinja, chat_template.json and
  /// tokenizer_config.json. Throws Error if the first that has a template is malformed.
  static std::optional<ChatTemplate> read(ModelFolder &folder);

  /// The name of the file that it is from.
  std::string file;
  std::string source;
  /// The values of `bos_token` and `eos_token`, where the folder gives them.
  std::map<std::string, std::string> tokens = {};
};

/// In an outline, this stands for any text that skimming cannot tell.
constexpr std::string_view unknownText = "\ufffd";

/// What a template writes for one message from the user, with no tools and with thinking off.
struct TemplateOutline {
  /// It has "{text}" for the message, and ends where the model's reply begins.
  std::string text;
  /// Whether the message loses the white space at its ends.
  bool trimsMessage = false;
};

/// Follows only what templates have in common: literal text, sums of strings, variables that are
/// set to those, and conditions on roles and tools. All else gives `unknownText`.
TemplateOutline skim(const ChatTemplate &chat);

} // namespace heddle
