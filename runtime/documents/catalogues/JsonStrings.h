// Finds the strings of a JSON file with their places, which nlohmann-json does not tell.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heddle::runtime {

/// A string that is a value, and no key. Very long names and paths are cut short.
struct JsonString {
  /// The literal, with its quotation marks.
  std::size_t begin, end;
  std::string value;
  /// The keys and indices that lead to it, with dots between them, and how many they are.
  std::string path;
  std::size_t depth;
  /// Which member or element of the outermost value it is in, and that member's name.
  std::size_t entry = 0;
  std::string entryName = {};
  /// The name of the member of that entry that it is in.
  std::string field = {};
};

/// In the order of the file, which may have comments. Throws MalformedDocument.
std::vector<JsonString> findJsonStrings(std::string_view text);

} // namespace heddle::runtime
