#pragma once

#include "frontend/prompts/ChatTemplate.h"
#include "frontend/prompts/Instructions.h"
#include "runtime/support/Task.h"

#include <string>
#include <vector>

namespace heddle {

/// A language of `--pair` for a model that is prompted, such as "de", "deu" or "pt-br".
runtime::ModelLanguage promptedLanguage(std::string_view name);

/// Words the prompt of each language pair.
class Prompter {
public:
  /// For a prompt that a user has written.
  explicit Prompter(std::string prompt) : prompt(std::move(prompt)) {}

  /// Chooses the instruction by the model's `names`, and the frame by its chat template. `opening`
  /// is what its tokenizer begins a text with. It gives nothing for a model that has neither a
  /// known name nor a template, and throws Error if the template fits no frame.
  static std::optional<Prompter> choose(ModelFolder &folder, const std::vector<std::string> &names,
                                        const std::string &opening);

  /// The prompt with no field left but {text}. Throws Error if it needs a name that is not known.
  [[nodiscard]] std::string promptFor(const runtime::ModelLanguage &source,
                                      const runtime::ModelLanguage &target) const;
  /// The same as a user would write it, with {source} and {target} wherever their usual names do.
  [[nodiscard]] std::string generalPromptFor(const runtime::ModelLanguage &source,
                                             const runtime::ModelLanguage &target) const;

  /// The pairs that the model's makers list. If those are not known, they are English to and from
  /// each language that has a name.
  [[nodiscard]] std::vector<std::array<runtime::ModelLanguage, 2>> allPairs() const;
  /// The prompt with all of its fields.
  [[nodiscard]] const std::string &text() const { return prompt; }
  /// Whether the makers list `language`, or nothing is known of their list.
  [[nodiscard]] bool lists(const runtime::ModelLanguage &language) const;

private:
  [[nodiscard]] std::string nameOf(const runtime::ModelLanguage &language, bool inChinese) const;

  std::string prompt;
  /// For a pair with Chinese, if the instruction has other words for those.
  std::string chinesePrompt;
  const Instruction *instruction = &plainInstruction;
  /// The names of languages by their code in lower case, if they come from the chat template.
  std::map<std::string, std::string> templateNames;
};

} // namespace heddle
