#include "runtime/session/ResourceCache.h"

#include "runtime/corpora/Resources.h"
#include "runtime/support/Files.h"
#include "runtime/support/Task.h"

namespace heddle::runtime {
namespace {

/// Enough for a server that has a glossary for each of its pairs.
constexpr std::size_t mostResources = 64;

std::string namesOf(std::span<const std::filesystem::path> paths, const std::string &pair) {
  std::string names = pair;
  for (const std::filesystem::path &path : paths)
    names += '\0' + path.string();
  return names + '\0' + '\0';
}

/// A file that cannot be read is left for its reader to report.
std::string stateOf(std::span<const std::filesystem::path> paths) {
  std::string state;
  for (const std::filesystem::path &path : paths)
    state += versionOfFile(path) + ' ';
  return state;
}

template <class Recent, class Read>
auto findOrRead(Recent &recent, std::span<const std::filesystem::path> paths,
                const std::string &pair, const Read &read) {
  const std::string names = namesOf(paths, pair), key = names + stateOf(paths);
  std::erase_if(recent, [&](const auto &entry) {
    return entry.first.starts_with(names) && entry.first != key;
  });
  if (const auto found = std::ranges::find(recent, key, &Recent::value_type::first);
      found != recent.end())
    recent.splice(recent.begin(), recent, found);
  else
    recent.emplace_front(key, std::make_shared<const decltype(read())>(read()));
  if (recent.size() > mostResources)
    recent.pop_back();
  return recent.front().second;
}

} // namespace

Resources ResourceCache::load(const ResourceFiles &files, const heddle_program &program,
                              std::string_view name) {
  Resources resources;
  if (files.glossary.empty() && files.memories.empty())
    return resources;
  const std::string pair = Task::of(program).findPair(name).codes();
  const std::scoped_lock lock(mutex);
  if (!files.glossary.empty())
    resources.glossary = findOrRead(glossaries, {&files.glossary, 1}, pair,
                                    [&] { return readGlossary(files.glossary, pair); });
  if (!files.memories.empty())
    resources.memory = findOrRead(memories, files.memories, pair, [&] {
      Memory memory;
      for (const std::filesystem::path &path : files.memories)
        readMemory(path, pair, memory);
      return memory;
    });
  return resources;
}

} // namespace heddle::runtime
