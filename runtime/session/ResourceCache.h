#pragma once

#include "runtime/session/Method.h"

#include <filesystem>
#include <list>
#include <mutex>

namespace heddle::runtime {

/// The files of a glossary and of memories. Either may be left out.
struct ResourceFiles {
  std::filesystem::path glossary = {};
  /// An earlier one overrules a later one.
  std::vector<std::filesystem::path> memories = {};
};

/// Reads such files, and again only when they have changed. Any threads may use it at once.
class ResourceCache {
public:
  /// Their entries for a pair of `program`. Throws Error.
  Resources load(const ResourceFiles &files, const heddle_program &program, std::string_view pair);

private:
  template <class Resource>
  using Recent = std::list<std::pair<std::string, std::shared_ptr<const Resource>>>;

  std::mutex mutex;
  /// By the names, sizes and times of their files, with the last to be used first.
  Recent<Glossary> glossaries;
  Recent<Memory> memories;
};

} // namespace heddle::runtime
