#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace heddle::runtime {

/// A translation memory: texts that have been translated before. Once it is filled, any threads may
/// use it at once.
class Memory {
public:
  /// What tells apart the messages of a catalogue that have the same text.
  struct Context {
    std::string name = {};
    int pluralForm = 0;
  };
  struct Entry {
    std::string source, target;
    /// An entry of a TMX file or a table has none, and suits any.
    std::optional<Context> context = {};
    /// If not, it is a catalogue's draft that nobody has reviewed.
    bool isApproved = true;
  };

  /// Of entries that are otherwise as good, the first counts.
  void add(Entry entry);
  /// A person's translation of `source`, or else a draft if `takesDrafts`; in `context` if there is
  /// one. White space need not agree, and its target has that of the edges of `source`. It is not
  /// approved if it was made for another context.
  [[nodiscard]] std::optional<Entry> find(std::string_view source, const Context &context,
                                          bool takesDrafts) const;

private:
  /// Each entry is there by its source and context, by those with white space made even, and by
  /// that source alone.
  std::unordered_map<std::string, std::size_t> index;
  std::vector<Entry> entries;
};

} // namespace heddle::runtime
