#include "frontend/checkpoint/Config.h"

#include "runtime/support/MappedFile.h"

#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

namespace heddle {

using nlohmann::json;

json readJsonObject(const std::filesystem::path &path) {
  MappedFile file(path);
  std::string_view text = file.bytes();
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw Error("{} is in UTF-16; save it as UTF-8", path.string());
  try {
    json value = json::parse(text); // Skips a UTF-8 byte order mark.
    if (!value.is_object())
      throw Error("{} holds a JSON {}, not an object", path.string(), value.type_name());
    return value;
  } catch (const json::exception &error) {
    llvm::StringRef withoutCode = llvm::StringRef(error.what()).split("] ").second;
    throw Error("{} is not valid JSON: {}", path.string(), withoutCode.str());
  }
}

json readConfig(ModelFolder &folder) {
  json config = json::object(), stored = readJsonObject(folder.require("config.json"));
  for (const auto &entry : stored.items())
    if (entry.value().is_null())
      config[nullOptionsKey].push_back(entry.key());
    else
      config[entry.key()] = std::move(entry.value());

  json format = config.value("heddle_format", json(folderFormat));
  if (!format.is_number_integer() || format < 1)
    throw Error("{}: heddle_format is {}, but must be a version such as {}", folder.name(),
                format.dump(), folderFormat);
  if (format > folderFormat)
    throw Error("{} has heddle_format {}, but this heddle reads only up to {}; it takes a newer "
                "heddle",
                folder.name(), format.dump(), folderFormat);

  auto generationPath = folder.find("generation_config.json");
  json generation = generationPath ? readJsonObject(*generationPath) : json::object();
  for (const std::string_view key : {"decoder_start_token_id", "eos_token_id"}) {
    if (!generation[key].is_null())
      config[key] = generation[key];
    // transformers allows a list of tokens here.
    const auto token = config.find(key);
    if (token == config.end() || !token->is_array())
      continue;
    json tokens = *token;
    const bool maySeveral = key == "eos_token_id";
    if (tokens.empty() || (tokens.size() > 1 && !maySeveral))
      throw Error("{}: {} lists {} tokens, but heddle needs {} one", folder.name(), key,
                  tokens.size(), maySeveral ? "at least" : "exactly");
    *token = tokens.front();
    tokens.erase(0);
    if (!tokens.empty())
      config[stopTokensKey] = tokens;
  }
  return config;
}

std::string readLicence(ModelFolder &folder) {
  auto path = folder.find("README.md");
  if (!path)
    return {};
  MappedFile file(*path);
  llvm::StringRef card = file.bytes();
  card.consume_front("\xef\xbb\xbf");
  if (!card.consume_front("---"))
    return {};
  llvm::StringRef frontMatter = card.split("\n---").first;
  for (llvm::StringRef line : llvm::split(frontMatter, '\n'))
    if (line.consume_front("license:"))
      return line.trim(" \t\r\"'").str();
  return {};
}

} // namespace heddle
