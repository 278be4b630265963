#pragma once

#include "frontend/load/ChooseTask.h"
#include "frontend/prompts/Prompt.h"
#include "frontend/prompts/Prompter.h"

namespace heddle {

struct ChosenPrompt {
  Prompter prompter;
  PromptEncoder encoder;
  /// The token that ends a reply, if the prompt is in a chat frame.
  runtime::Token endOfTurn = runtime::noToken;
};

/// The first that there is of `--prompt`, the prompt that the model was trained with here, and the
/// one that makes it translate `pairs`. It gives nothing for a model that needs none, as it has a
/// source, continues text or learns bare pairs. Throws Error.
std::optional<ChosenPrompt> choosePrompt(const TaskSubject &subject,
                                         const std::vector<std::string> &pairs,
                                         const nlohmann::json &config, const LoadOptions &options);

} // namespace heddle
