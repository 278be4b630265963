// A record is the file DEFINITION/HEADERS. The first name is the SHA-256 of the definition. The
// file lists its headers as sha256sum does, and the second name is the SHA-256 of that list.
#include "frontend/load/TrustedCode.h"

#include "frontend/hub/Digest.h"
#include "runtime/support/Error.h"
#include "runtime/support/MappedFile.h"
#include "runtime/support/Scratch.h"

#include <llvm/ADT/StringExtras.h>

namespace heddle {
namespace {

namespace fs = std::filesystem;

std::string textOfFile(const fs::path &path) { return std::string(MappedFile(path).bytes()); }

/// Whether the file is a whole record, and not one that is being written or was cut short.
bool isIntact(const fs::path &record) {
  std::error_code absent;
  return is_regular_file(record, absent) && record.filename() == sha256(textOfFile(record));
}

/// The headers that `record` lists, unless any of them is missing from `folder` or differs.
std::optional<std::vector<SourceText>> matchingHeaders(const fs::path &record,
                                                       const fs::path &folder) {
  std::vector<SourceText> headers;
  const std::string list = textOfFile(record);
  for (llvm::StringRef rest = list; !rest.empty(); rest = rest.split('\n').second) {
    const auto [hash, name] = rest.split('\n').first.split("  ");
    const fs::path place = name.str();
    if (std::error_code absent; !is_regular_file(folder / place, absent))
      return std::nullopt;
    headers.push_back({place, textOfFile(folder / place)});
    if (sha256(headers.back().text) != hash)
      return std::nullopt;
  }
  return headers;
}

} // namespace

void rememberDefinition(const fs::path &records, const std::vector<fs::path> &sources) {
  const fs::path folder = absolute(sources.front()).lexically_normal().parent_path();
  std::string list;
  for (const fs::path &header : llvm::drop_begin(sources)) {
    const fs::path place = absolute(header).lexically_normal().lexically_relative(folder);
    if (*place.begin() == "..")
      return;
    list += fmt::format("{}  {}\n", sha256(textOfFile(header)), place.string());
  }

  const fs::path record = records / sha256(textOfFile(sources.front())) / sha256(list);
  if (isIntact(record))
    return;
  std::error_code error;
  create_directories(record.parent_path(), error);
  if (error)
    throw Error("cannot write {}: {}", records.string(), error.message());
  writeFile(record, list);
}

std::optional<std::vector<SourceText>> recallDefinition(const fs::path &records,
                                                        const fs::path &source) {
  const SourceText definition{source.filename(), textOfFile(source)};
  std::error_code absent;
  for (const fs::path &record : fs::directory_iterator(records / sha256(definition.text), absent)) {
    if (!isIntact(record))
      continue;
    if (auto texts = matchingHeaders(record, source.parent_path())) {
      texts->insert(texts->begin(), definition);
      return texts;
    }
  }
  return std::nullopt;
}

} // namespace heddle
