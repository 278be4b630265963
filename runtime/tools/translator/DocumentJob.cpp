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

/// People's translations in the catalogue that the output is about to replace.
std::vector<TranslatedUnit> translationsAtStake(const TranslatorOptions &options) {
  if (options.output == "-" || !isRegularFile(pathNamed(options.output)))
    return {};
  Input earlier(options.output);
  return readDocument(earlier, *options.documentFormat, {}).approved;
}

/// Keeps the work of a person who has edited an earlier output: that file becomes a memory too.
/// Throws Error if the new one would have no place for some of it, unless the user has named a
/// memory that has it.
Resources resourcesKeeping(Session &session, const TranslatorOptions &options,
                           const Document &document) {
  const std::vector<TranslatedUnit> atStake = translationsAtStake(options);
  if (atStake.empty())
    return options.translate.resources;
  std::set<std::pair<std::string, std::string>> places, translations;
  for (const TextUnit &unit : document.units)
    places.emplace(unit.context, spell(unit.source));
  for (const auto &[unit, target] : document.approved)
    translations.emplace(spell(unit.source), spell(target));

  const Memory *named = options.translate.resources.memory.get();
  for (const auto &[unit, target] : atStake) {
    const std::string source = spell(unit.source);
    const auto entry = named == nullptr
                           ? std::nullopt
                           : named->find(source, {unit.context, unit.form}, /*takesDrafts=*/false);
    if (!places.contains({unit.context, source}) &&
        !translations.contains({source, spell(target)}) &&
        !(entry && entry->target == spell(target)))
      throw Error(
          "'{0}', line {1}: a person's translation of '{2:.60}' would be lost, as the input "
          "has no place for it; write another file, or give --memory {0} to let it go",
          options.output, unit.line, source);
  }
  ResourceFiles files = options.resourceFiles;
  files.memories.insert(files.memories.begin(), pathNamed(options.output));
  return session.load(files, options.translate.pair);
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
  refuseToReplaceResources(options, /*mayBeMemory=*/document.isBilingual);
  if (options.documentFormat->isBinary && output.isTerminal())
    throw Error("the translation is a binary file; name it with -o");
  TranslateOptions translate = options.translate;
  if (document.isBilingual)
    translate.resources = resourcesKeeping(session, options, document);

  Progress progress;
  const DocumentResult result =
      translateDocument(session, document, translate, [&](std::size_t done, std::size_t total) {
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
