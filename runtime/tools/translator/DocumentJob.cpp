#include "runtime/tools/translator/DocumentJob.h"

#include "runtime/support/Files.h"
#include "runtime/support/Output.h"
#include "runtime/tools/translator/Progress.h"

#include <array>
#include <set>

namespace heddle::runtime {
namespace {

/// Stops just past the limit, so that a huge file is refused at once.
std::string readWhole(Input &input) {
  if (std::cmp_greater(input.bytesLeft().value_or(0), maxDocumentBytes))
    refuseLargeDocument();
  std::string bytes;
  std::array<char, 64 << 10> buffer{};
  for (std::string_view block;
       bytes.size() <= maxDocumentBytes && !(block = input.read(buffer).value_or("")).empty();)
    bytes += block;
  return bytes;
}

Document readDocument(Input &input, const DocumentFormat &format,
                      const DocumentLanguages &languages) {
  try {
    return format.read(readWhole(input), languages);
  } catch (const MalformedDocument &error) {
    throw MalformedDocument("{}: {}", input.name(), error.what());
  }
}

/// Throws Error if the output is a catalogue with a person's translation that neither the input nor
/// a memory has.
void refuseToLoseWork(const TranslatorOptions &options, const Document &document) {
  if (options.output == "-" || !isRegularFile(pathNamed(options.output)))
    return;
  Input file(options.output);
  std::string bytes = readWhole(file);
  // In UTF-16, a NUL stands between the letters.
  std::string letters = bytes;
  std::erase(letters, '\0');
  if (letters.find("msgstr") == std::string::npos && letters.find("target") == std::string::npos)
    return;
  Document earlier;
  try {
    earlier = options.documentFormat->read(std::move(bytes), {});
  } catch (const MalformedDocument &error) {
    throw Error("cannot replace {}, which may hold a person's translations: {}", file.name(),
                error.what());
  }

  const std::vector<std::filesystem::path> &memories = options.resourceFiles.memories;
  if (std::ranges::any_of(
          memories, [&](const auto &path) { return isSamePlace(path, pathNamed(options.output)); }))
    return;
  std::set<std::pair<std::string, std::string>> kept;
  for (const auto &[unit, target] : document.approved)
    kept.emplace(spell(unit.source), spell(target));
  const Memory *memory = options.translate.resources.memory.get();
  for (const auto &[unit, target] : earlier.approved) {
    const auto entry =
        memory == nullptr
            ? std::nullopt
            : memory->find(spell(unit.source), {unit.context, unit.form}, /*takesDrafts=*/true);
    if (!kept.contains({spell(unit.source), spell(target)}) &&
        !(entry && entry->target == spell(target)))
      throw Error(
          "'{0}', line {1}: a person's translation of '{2:.60}' would be lost; write another "
          "file, or give --memory {0} to carry over the translations that are still needed, "
          "though not the comments",
          options.output, unit.line, spell(unit.source));
  }
}

} // namespace

bool translateFile(Session &session, const std::string &name, const TranslatorOptions &options) {
  std::optional<Input> input(options.input);
  const Document document =
      readDocument(*input, *options.documentFormat,
                   documentLanguages(session.model().program, options.translate.pair));
  // A catalogue keeps all that it had, so it may be filled in where it is.
  const std::array<const Input *, 1> inputs{&*input};
  Output output(options.output, std::span(inputs).first(document.isBilingual ? 0 : 1));
  input.reset(); // Windows replaces no file that is open.
  refuseToReplaceResources(options, /*mayBeMemory=*/document.isBilingual &&
                                        options.documentFormat->fits(options.output));
  if (options.documentFormat->isBinary && output.isTerminal())
    throw Error("the translation is a binary file; name it with -o");
  if (document.isBilingual)
    refuseToLoseWork(options, document);

  Progress progress;
  const DocumentResult result = translateDocument(
      session, document, options.translate, [&](std::size_t done, std::size_t total) {
        progress.show(static_cast<double>(done) / static_cast<double>(total),
                      fmt::format("{} of {} segments", done, total));
      });
  bool failed = false;
  for (const auto &[line, notice] : result.notices) {
    failed = failed || notice.isError();
    progress.report(name, line, notice);
  }
  progress.clear();
  if (failed)
    return false;
  output.write(result.bytes);
  output.commit();
  return !options.strict || result.notices.empty();
}

} // namespace heddle::runtime
