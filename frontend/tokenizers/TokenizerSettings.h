// What transformers keeps beside a vocabulary: the tokens that were added to it, which tokens are
// control tokens, and which of those go around a text.
#pragma once

#include "frontend/checkpoint/ModelFolder.h"
#include "frontend/tokenizers/TokenList.h"

#include <nlohmann/json.hpp>

namespace heddle {

class TokenizerSettings {
public:
  /// This and all below throw Error for a file that is malformed.
  explicit TokenizerSettings(ModelFolder &folder);

  /// A value of tokenizer_config.json, or null.
  nlohmann::json value(const std::string &key) const { return config.value(key, nlohmann::json()); }
  /// The same if it is text or a token, and else nothing.
  std::string text(const std::string &key) const;

  /// The tokens that the files call special.
  const std::set<std::string> &statedControls() const { return controls; }
  /// Gives `list` its added tokens and its control tokens.
  void applyTo(TokenList &list) const;
  /// What the `post_processor` of tokenizer.json puts around a text, if it says.
  std::optional<TokenFrame> statedFrame() const;
  /// What goes around a prompt. As in transformers, `add_bos_token` and `add_eos_token` count only
  /// if there is no tokenizer.json.
  TokenFrame promptFrame(const TokenList &list) const;

  /// The path of tokenizer.json and its contents, which are empty if there is none.
  std::optional<std::filesystem::path> tokenizerPath;
  nlohmann::json tokenizer = nlohmann::json::object();

private:
  void readAddedTokens(ModelFolder &folder);
  /// Names such as </s>, which are control tokens where the files leave that open.
  std::set<std::string> usualControls() const;
  void addToken(const nlohmann::json &entry, const nlohmann::json &id, const std::string &file);

  std::string folderName;
  nlohmann::json config;
  std::map<std::string, runtime::AddedToken> added;
  std::set<std::string> controls;
};

} // namespace heddle
