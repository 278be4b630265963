#include "runtime/training/store/Archive.h"

#include "runtime/support/FilePages.h"
#include "runtime/training/data/Checksum.h"
#include "runtime/training/store/Tensors.h"

#include <charconv>

namespace heddle::runtime {
namespace {

constexpr int formatVersion = 2;
constexpr const char *versionKey = "heddle_checkpoint", *noteKey = "state", *checksumKey = "crc32";

void release(const StoredTensor &mapped) {
  releaseFilePages(std::as_bytes(std::span(mapped.bytes)));
}

std::string digestOf(
    const StoredTensors &tensors, std::string_view note,
    void (*afterReading)(const StoredTensor &) = [](const StoredTensor &) {}) {
  std::uint32_t checksum = checksumOf(note);
  for (const auto &[name, tensor] : tensors) {
    for (const std::string_view part :
         {asBytes(name), asBytes(tensor.dtype), asBytes(tensor.shape), tensor.bytes})
      checksum = checksumOf(part, checksum);
    afterReading(tensor);
  }
  return fmt::format("{:08x}", checksum);
}

Safetensors parse(const std::filesystem::path &path) {
  try {
    return Safetensors(path);
  } catch (const Error &error) {
    throw Damaged("{}", error.what());
  }
}

} // namespace

Archive::Archive(const std::filesystem::path &path) : file(parse(path)) {
  const auto field = [&](const char *key) -> const std::string & {
    const auto found = file.metadata().find(key);
    if (found == file.metadata().end())
      throw Damaged("{}: its metadata has no '{}'", path.string(), key);
    return found->second;
  };
  // The version comes first, since a later one may have another kind of checksum.
  const std::string &text = field(versionKey);
  int version = 0;
  std::from_chars(text.data(), text.data() + text.size(), version);
  if (version > formatVersion)
    throw Error(
        "{} is in checkpoint format {}, and this trainer reads up to format {}; continue the run "
        "with a newer heddle",
        path.string(), version, formatVersion);
  if (field(checksumKey) != digestOf(tensors(), field(noteKey), release))
    throw Damaged("{}: its checksum is wrong", path.string());
}

void Archive::write(const std::filesystem::path &path, const StoredTensors &tensors,
                    const std::string &note) {
  writeSafetensors(path, tensors,
                   {{versionKey, std::to_string(formatVersion)},
                    {noteKey, note},
                    {checksumKey, digestOf(tensors, note)}});
}

void Archive::read(const std::string &name,
                   const std::function<void(std::span<const float>)> &use) const {
  if (const auto found = tensors().find(name); found != tensors().end()) {
    use(floatsOf(found->second));
    release(found->second);
  }
}

void Archive::load(Learner &learner, heddle_state image, const std::string &prefix) const {
  for (const heddle_parameter &parameter : learner.parameters(image))
    read(prefix + parameter.name,
         [&](std::span<const float> floats) { learner.upload(image, parameter.name, floats); });
}

std::string Archive::uncheckedNote(const std::filesystem::path &path) {
  Metadata metadata = parse(path).metadata();
  return metadata[noteKey];
}

const std::string &Archive::note() const { return file.metadata().at(noteKey); }

} // namespace heddle::runtime
