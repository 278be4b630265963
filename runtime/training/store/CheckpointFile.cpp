#include "runtime/training/store/CheckpointFile.h"

#include "runtime/support/Pages.h"
#include "runtime/tokenizer/Tokenizer.h"
#include "runtime/training/data/Checksum.h"
#include "runtime/training/store/Origin.h"

#include <charconv>

namespace heddle::runtime {
namespace {

constexpr int formatVersion = 2;
constexpr const char *versionKey = "heddle_checkpoint", *stateKey = "state", *checksumKey = "crc32";

void release(const StoredTensor &mapped) {
  releaseFilePages(std::as_bytes(std::span(mapped.bytes)));
}

std::string digestOf(
    const StoredTensors &tensors, std::string_view state,
    void (*afterReading)(const StoredTensor &) = [](const StoredTensor &) {}) {
  std::uint32_t checksum = checksumOf(state);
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
    throw DamagedFile("{}", error.what());
  }
}

} // namespace

Shape shapeOf(const heddle_parameter &parameter) {
  return parameter.rank == 1 ? Shape{parameter.columns} : Shape{parameter.rows, parameter.columns};
}

std::span<const heddle_parameter> storedParameters(const Learner &learner, heddle_state image) {
  const bool isAdapter = Origin::unpack(asText(learner.program().training->origin)).isAdapter;
  return learner.parameters(isAdapter ? HEDDLE_GRADIENTS : image);
}

std::span<const float> floatsOf(const StoredTensor &tensor) {
  return {reinterpret_cast<const float *>(tensor.bytes.data()),
          tensor.bytes.size() / sizeof(float)};
}

void TensorViews::add(const Learner &learner, heddle_state image, const std::string &prefix) {
  const std::span<const float> whole = learner.inPlace(image);
  for (const heddle_parameter &parameter : storedParameters(learner, image)) {
    std::span<const float> floats;
    if (!whole.empty() && parameter.pitch == parameter.columns)
      floats = whole.subspan(parameter.offset / sizeof(float), parameter.rows * parameter.columns);
    else
      floats = copies.emplace_back(learner.download(image, parameter.name));
    views[prefix + parameter.name] = {"F32", shapeOf(parameter), asBytes(floats)};
  }
}

CheckpointFile::CheckpointFile(const std::filesystem::path &path) : file(parse(path)) {
  const auto field = [&](const char *key) -> const std::string & {
    const auto found = file.metadata().find(key);
    if (found == file.metadata().end())
      throw DamagedFile("{}: its metadata has no '{}'", path.string(), key);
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
  if (field(checksumKey) != digestOf(tensors(), field(stateKey), release))
    throw DamagedFile("{}: its checksum is wrong", path.string());
}

void CheckpointFile::write(const std::filesystem::path &path, const StoredTensors &tensors,
                           const std::string &state) {
  writeSafetensors(path, tensors,
                   {{versionKey, std::to_string(formatVersion)},
                    {stateKey, state},
                    {checksumKey, digestOf(tensors, state)}});
}

void CheckpointFile::read(const std::string &name,
                          const std::function<void(std::span<const float>)> &use) const {
  if (const auto found = tensors().find(name); found != tensors().end()) {
    use(floatsOf(found->second));
    release(found->second);
  }
}

void CheckpointFile::load(Learner &learner, heddle_state image, const std::string &prefix) const {
  for (const heddle_parameter &parameter : learner.parameters(image))
    read(prefix + parameter.name,
         [&](std::span<const float> floats) { learner.upload(image, parameter.name, floats); });
}

const std::string &CheckpointFile::state() const { return file.metadata().at(stateKey); }

} // namespace heddle::runtime
