#include "runtime/tools/server/Library.h"

#include "runtime/support/Terminal.h"
#include "runtime/tools/server/http/Http.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>

namespace heddle::server {
namespace {

/// The names in a loaded library's dynamic section, each with a NUL after it.
std::string_view dynamicNames(void *library) {
  link_map *map = nullptr;
  dlinfo(library, RTLD_DI_LINKMAP, static_cast<void *>(&map));
  const char *names = nullptr;
  std::size_t size = 0;
  for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) // NOLINTNEXTLINE(performance-no-int-to-ptr)
      names = reinterpret_cast<const char *>(entry->d_un.d_ptr);
    else if (entry->d_tag == DT_STRSZ)
      size = entry->d_un.d_val;
  }
  return {names, size};
}

/// A library's one function is named after the file that it was built as, which may have been
/// renamed since. The library stays loaded until the process ends.
const heddle_model *loadModel(const std::filesystem::path &path) {
  constexpr const char *remedy = "give a model, or what heddle build --emit library wrote";
  void *library = dlopen(absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    throw Error("cannot load {}; {}", dlerror(), remedy);
  for (std::string_view names = dynamicNames(library); !names.empty();) {
    const std::string name(names.substr(0, names.find('\0')));
    if (void *function = name.ends_with("_model") ? dlsym(library, name.c_str()) : nullptr)
      return reinterpret_cast<const heddle_model *(*)()>(function)();
    names.remove_prefix(name.size() + 1);
  }
  throw Error("{} holds no model; {}", path.string(), remedy);
}

Status statusFor(heddle_status status) {
  switch (status) {
  case HEDDLE_INVALID_ARGUMENT:
  case HEDDLE_REJECTED:
    return Status::BadRequest;
  case HEDDLE_CANCELLED:
    return Status::ClientLeft;
  case HEDDLE_OUT_OF_MEMORY:
    return Status::Unavailable;
  default:
    return Status::Failed;
  }
}

/// The translation `best`, with each line's candidate of `rank` where the line has one.
std::string alternativeOf(const heddle_result *result, std::size_t index, std::string_view best,
                          int rank) {
  std::string text;
  std::size_t lineStart = 0;
  for (std::size_t n = 0; const heddle_output *each = heddle_result_candidate(result, index, n);
       ++n) {
    const std::string_view line(each->text, each->text_size);
    if (each->rank == 0) {
      // What comes before the line is the ending of the one before it.
      const std::size_t ending = std::min(best.find(line), best.size());
      lineStart = text.size() + ending;
      text += best.substr(0, ending + line.size());
      best.remove_prefix(std::min(ending + line.size(), best.size()));
    } else if (each->rank == rank) {
      text.replace(lineStart, std::string::npos, line);
    }
  }
  return text += best;
}

Translation readTranslation(const heddle_result *result, std::size_t index, int alternatives) {
  const heddle_output &output = *heddle_result_output(result, index);
  Translation read{.text = {output.text, output.text_size}};
  for (int rank = 1; rank <= alternatives; ++rank) {
    std::string other = alternativeOf(result, index, read.text, rank);
    if (other != read.text && std::ranges::count(read.alternatives, other) == 0)
      read.alternatives.push_back(std::move(other));
  }
  for (std::size_t n = 0; const heddle_notice *notice = heddle_result_notice(result, index, n); ++n)
    read.warnings.push_back({notice->code, notice->message, notice->line});
  return read;
}

} // namespace

Library::Library(const std::filesystem::path &path, const ServerOptions &options)
    : model(loadModel(path)), beamSize(options.beamSize) {
  constexpr int firstVersionWithStrings = 6;
  if (model->api->version < firstVersionWithStrings)
    throw Error("{} is from an earlier heddle; build it again", path.string());
  if (heddle_pair_name(model, 0, nullptr, 0) == 0)
    throw Error("{} has no language pair; build it with --pair", path.string());

  std::array<char, 1024> reason{};
  heddle_session_options wanted = heddle_default_session_options();
  wanted.threads = options.threads;
  wanted.batch_size = options.batchSize;
  wanted.error = reason.data();
  wanted.error_capacity = reason.size();
  heddle_session *opened = nullptr;
  if (heddle_open(model, &wanted, &opened) != HEDDLE_OK)
    throw Error("cannot run {}: {}", path.string(), reason.data());
  session.reset(opened);
}

std::vector<std::string> Library::pairNames() const {
  std::vector<std::string> names;
  while (const std::size_t size = heddle_pair_name(model, names.size(), nullptr, 0)) {
    std::string name(size, '\0');
    heddle_pair_name(model, names.size(), name.data(), size + 1);
    names.push_back(std::move(name));
  }
  return names;
}

heddle_status Library::call(const LibraryPair &pair, std::span<const heddle_text> texts,
                            heddle_options options, heddle_result **result) const {
  std::vector<const char *> memories(pair.memories.size());
  std::ranges::transform(pair.memories, memories.begin(), &std::string::c_str);
  options.pair = pair.name.c_str();
  options.glossary = pair.glossary.empty() ? nullptr : pair.glossary.c_str();
  options.memories = memories.data();
  options.memory_count = memories.size();
  return heddle_translate_batch(session.get(), texts.data(), texts.size(), &options, result);
}

/// A call reads its files even if it has no text, and then nothing else can be at fault.
std::optional<std::string> Library::faultOfFiles(const LibraryPair &pair) const {
  heddle_result *result = nullptr;
  const heddle_status status = call(pair, {}, heddle_default_options(), &result);
  heddle_result_free(result);
  return status == HEDDLE_OK ? std::nullopt
                             : std::optional<std::string>(heddle_error(session.get()));
}

std::vector<Translation> Library::translate(const LibraryPair &pair,
                                            std::span<const Translation> sources,
                                            const Manner &how) const {
  heddle_request *request = nullptr;
  if (heddle_request_new(model, &request) != HEDDLE_OK)
    throw std::bad_alloc();
  const std::unique_ptr<heddle_request, decltype(&heddle_request_free)> requestOwner(
      request, heddle_request_free);
  const std::stop_callback onStop(how.stop, [request] { heddle_request_cancel(request); });

  heddle_options options = heddle_default_options();
  options.request = request;
  options.format = how.format;
  options.file_name = how.fileName;
  options.is_decoded = how.fileName == nullptr ? 1 : 0;
  options.no_splitting = how.splitsSentences ? 0 : 1;
  options.skip_scores = 1;
  options.n_best = how.alternatives + 1;
  if (beamSize > 0)
    options.beam_size = std::max(beamSize, options.n_best);

  std::vector<heddle_text> texts;
  for (const Translation &source : sources)
    texts.push_back({source.text.data(), source.text.size()});
  heddle_result *result = nullptr;
  if (const heddle_status status = call(pair, texts, options, &result)) {
    const std::string cause = heddle_error(session.get());
    // The operator's files are no business of a client.
    if (const auto fault = status == HEDDLE_INVALID_ARGUMENT ? faultOfFiles(pair) : std::nullopt) {
      runtime::printMessage(fmt::format("heddle: error: {}\n", *fault));
      throw Refusal(Status::Failed, "The server cannot read its glossary or memory");
    }
    throw Refusal(statusFor(status), "{}", cause);
  }
  const std::unique_ptr<heddle_result, decltype(&heddle_result_free)> resultOwner(
      result, heddle_result_free);

  std::vector<Translation> translations;
  translations.reserve(texts.size());
  for (std::size_t index = 0; index < texts.size(); ++index)
    translations.push_back(readTranslation(result, index, how.alternatives));
  return translations;
}

} // namespace heddle::server
