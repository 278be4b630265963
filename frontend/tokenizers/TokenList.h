#pragma once

#include "runtime/tokenizer/TokenizerTables.h"

#include <nlohmann/json_fwd.hpp>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace heddle {

/// The control tokens that go around a text.
struct TokenFrame {
  runtime::Sequence opening = {}, closing = {};
};

/// One side's vocabulary as its files give it, on its way to becoming a `runtime::Lexicon`.
struct TokenList {
  using Scheme = runtime::Lexicon::Scheme;
  using Token = runtime::Token;

  /// Adds an object of ids by name. These and all below throw Error for what is malformed.
  void add(const nlohmann::json &names);
  void add(const std::string &name, const nlohmann::json &id);
  /// Adds "left right" or ["left", "right"], from the file `origin`. It ranks after all before it.
  void addMerge(const nlohmann::json &merge, const std::string &origin);

  std::optional<Token> find(const std::string &name) const;
  Token require(const std::string &name) const;
  /// The name of a token that text can become.
  std::optional<std::string> textOf(int64_t token) const;

  /// The added tokens that text can become, by their text. That leaves out control tokens, and
  /// those for which a model with `rows` tokens has no row.
  std::map<std::string, runtime::AddedToken> readableAdditions(int64_t rows) const;

  /// The packed lexicon. Throws Error if text could become a token that a model with `rows` tokens
  /// does not have.
  std::string pack(int64_t rows) const;

  /// Where the ids are from.
  std::string file;
  Scheme scheme = Scheme::NumberedPieces;
  std::string sentencePiece = {};
  std::map<std::string, Token> ids = {};
  /// These need not be among `ids`. Where they are, that id counts.
  std::map<std::string, runtime::AddedToken> added = {};
  /// The names that no text may become.
  std::set<std::string> controls = {};
  std::string unknown = "<unk>";
  std::vector<std::pair<std::string, std::string>> merges = {};
  runtime::BpePipeline pipeline = runtime::BpePipeline::gpt2();
};

} // namespace heddle
