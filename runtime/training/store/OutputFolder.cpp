#include "runtime/training/store/OutputFolder.h"

#include "runtime/support/AtomicFile.h"
#include "runtime/support/Error.h"
#include "runtime/tokenizer/Tokenizer.h"
#include "runtime/tokenizer/TokenizerTables.h"
#include "runtime/training/data/Checksum.h"
#include "runtime/training/store/CheckpointFile.h"
#include "runtime/training/store/FolderLayout.h"
#include "runtime/training/store/Log.h"
#include "runtime/training/store/Origin.h"

#include <nlohmann/json.hpp>

#include <set>

namespace heddle::runtime {
namespace {

namespace fs = std::filesystem;

constexpr const char *scoresName = "scores.json";
constexpr const char *heldOutName = "training/held-out.jsonl",
                     *manifestName = "training/files.json";

/// Maps a file's name to the checksums of all the versions of it that the run has written.
using Manifest = std::map<std::string, std::set<std::uint32_t>>;

/// A manifest that is missing or damaged vouches for no file.
Manifest readManifest(const fs::path &folder) try {
  return exists(folder / manifestName)
             ? nlohmann::json::parse(MappedFile(folder / manifestName).bytes()).get<Manifest>()
             : Manifest();
} catch (const nlohmann::json::exception &) {
  return {};
}

/// A link counts even if it leads nowhere, as writing would replace it.
bool isTaken(const fs::path &path) { return exists(symlink_status(path)); }

bool areOwnScores(std::string_view text) {
  const auto scores = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  return scores.contains("step") && scores.contains("beam_size") && scores.contains("sets");
}

fs::path makeFolder(const fs::path &path) {
  std::error_code error;
  create_directories(path, error);
  if (error)
    throw Error("cannot use {} as the output folder: {}", path.string(), error.message());
  return path;
}

} // namespace

OutputFolder::OutputFolder(const fs::path &path, const heddle_program &program)
    : path(path), lock(makeFolder(path)),
      isAdapter(Origin::unpack(asText(program.training->origin)).isAdapter) {
  if (lock.isHeldElsewhere())
    throw Error("another trainer is at work in {}; stop it, or give -o another folder",
                path.string());
  if (program.training->folder.size > 0)
    nlohmann::json::from_msgpack(asText(program.training->folder)).get_to(files);
  if (program.tokenizer.size > 0 && !TokenizerTables::arePacked(asText(program.tokenizer)))
    files["spiece.model"] = asText(program.tokenizer);
}

void OutputFolder::checkVacant() const {
  std::vector<std::string> occupants = differingFiles();
  for (const char *name : {manifestName, heldOutName, Log::pictureName, Log::fileName, scoresName,
                           "pytorch_model.bin", "model.safetensors.index.json", "adapter_model.bin",
                           adapterLayout.weights, modelLayout.weights})
    if (isTaken(path / name))
      occupants.emplace_back(name);
  if (!occupants.empty())
    throw Error("{} already holds {}, and no checkpoint to continue from; give -o a new folder",
                path.string(), occupants.back());
}

void OutputFolder::checkOwnFiles() const {
  checkSameLayout(path, isAdapter);
  const auto require = [&](const std::string &name, const auto &isOwn) {
    if (isTaken(path / name) && !isOwn(MappedFile(path / name).bytes()))
      throw Error("{} is not as the run wrote it, and going on would overwrite it; move it away, "
                  "or give -o a new folder",
                  (path / name).string());
  };
  require(Log::pictureName, Curve::isOwnSvg);
  require(scoresName, areOwnScores);
  // A run that began without a manifest wrote all of its model's files.
  if (!exists(path / manifestName))
    return;
  Manifest manifest = readManifest(path);
  for (const std::string &name : differingFiles())
    require(name, [&](std::string_view text) { return manifest[name].contains(checksumOf(text)); });
}

void OutputFolder::checkSameOptions() const {
  checkSameBase(path, files);
  const std::string name = layoutOf(isAdapter).config;
  if (!files.contains(name) || !exists(path / name))
    return;
  const auto before = nlohmann::json::parse(MappedFile(path / name).bytes(), nullptr, false);
  const auto now = nlohmann::json::parse(files.at(name));
  for (const auto &[option, value] : now.items()) {
    const bool mayChange = option == "heddle_format" || option == "heddle_keep_f32" ||
                           option.find("dropout") != std::string::npos;
    if (!mayChange && before.contains(option) && before[option] != value)
      throw Error("the run in {} has {} = {}, not {}; go on as it began, or give -o a new folder",
                  path.string(), option, before[option].dump(), value.dump());
  }
}

bool OutputFolder::hasWeights() const { return exists(path / layoutOf(isAdapter).weights); }

std::vector<std::string> OutputFolder::differingFiles() const {
  std::vector<std::string> names;
  for (const auto &[name, text] : files)
    if (isTaken(path / name) && MappedFile(path / name).bytes() != text)
      names.push_back(name);
  return names;
}

void OutputFolder::writeModelFiles(bool isNewRun) const {
  const bool hasManifest = exists(path / manifestName);
  const Manifest before = readManifest(path);
  Manifest manifest = before;
  std::vector<std::string> due = differingFiles();
  for (const auto &[name, text] : files) {
    if (!isTaken(path / name))
      due.push_back(name);
    if (std::ranges::count(due, name) > 0 || (!hasManifest && !isNewRun))
      manifest[name].insert(checksumOf(text));
  }
  // The manifest comes first, so that a crash leaves no file that it does not know.
  if (!hasManifest || manifest != before)
    writeAtomically(path / manifestName, nlohmann::json(manifest).dump() + '\n');
  for (const std::string &name : due) {
    create_directories((path / name).parent_path());
    writeAtomically(path / name, files.at(name));
  }
}

void OutputFolder::writeWeights(const Learner &learner) const {
  // transformers refuses a file that does not name a framework.
  writeSafetensors(path / layoutOf(isAdapter).weights, TensorViews(learner).tensors(),
                   {{"format", "pt"}});
}

void OutputFolder::recordHeldOut(const Dataset &data) const {
  std::string lines;
  for (std::int64_t pair = 0; pair < data.size(); ++pair) {
    const PairLocation location = data.locationOf(pair);
    lines += nlohmann::json{{"line", location.line}, {"pair", location.pair}}.dump() + '\n';
  }
  writeAtomically(path / heldOutName, lines);
}

void OutputFolder::recordScores(std::string_view json) const {
  writeAtomically(path / scoresName, json);
}

void OutputFolder::forgetScores() const { remove(path / scoresName); }

} // namespace heddle::runtime
