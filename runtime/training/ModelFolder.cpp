#include "runtime/training/ModelFolder.h"

#include "runtime/core/Error.h"
#include "runtime/formats/AtomicFile.h"
#include "runtime/text/Tokenizer.h"
#include "runtime/text/TokenizerTables.h"
#include "runtime/training/Log.h"
#include "runtime/training/Tensors.h"

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/file.h>

#include <cerrno>
#include <cstring>

namespace heddle::runtime {
namespace {

namespace fs = std::filesystem;

constexpr const char *weightsName = "model.safetensors", *scoresName = "scores.json";

int openFolder(const fs::path &path) {
  std::error_code error;
  create_directories(path, error);
  const int number = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (number < 0)
    throw Error("cannot use {} as the output folder: {}", path.string(),
                error ? error.message() : std::strerror(errno));
  return number;
}

} // namespace

ModelFolder::ModelFolder(const fs::path &path, const heddle_program &program)
    : path(path), lock(openFolder(path)) {
  // The system drops this lock however the process ends. A file system without locks goes without.
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw Error("another trainer is at work in {}; stop it, or give -o another folder",
                path.string());
  if (program.training->folder.size > 0)
    nlohmann::json::from_msgpack(asText(program.training->folder)).get_to(files);
  if (program.tokenizer.size > 0 && !TokenizerTables::arePacked(asText(program.tokenizer)))
    files["spiece.model"] = asText(program.tokenizer);
}

void ModelFolder::checkVacant() const {
  std::vector<std::string> occupants = differingFiles();
  for (const char *name : {Log::fileName, scoresName, "pytorch_model.bin",
                           "model.safetensors.index.json", weightsName})
    if (exists(path / name))
      occupants.emplace_back(name);
  if (!occupants.empty())
    throw Error("{} already holds {}, and no checkpoint to continue from; give -o a new folder",
                path.string(), occupants.back());
}

void ModelFolder::checkSameOptions() const {
  const std::string name = "config.json";
  if (!files.contains(name) || !exists(path / name))
    return;
  const auto before = nlohmann::json::parse(MappedFile(path / name).bytes(), nullptr, false);
  const auto now = nlohmann::json::parse(files.at(name));
  for (const auto &[option, value] : now.items()) {
    const bool mayChange = option == "heddle_format" || option.find("dropout") != std::string::npos;
    if (!mayChange && before.contains(option) && before[option] != value)
      throw Error("the run in {} has {} = {}, not {}; go on as it began, or give -o a new folder",
                  path.string(), option, before[option].dump(), value.dump());
  }
}

bool ModelFolder::hasWeights() const { return exists(path / weightsName); }

std::vector<std::string> ModelFolder::differingFiles() const {
  std::vector<std::string> names;
  for (const auto &[name, text] : files)
    if (exists(path / name) && MappedFile(path / name).bytes() != text)
      names.push_back(name);
  return names;
}

void ModelFolder::describe() const {
  for (const auto &[name, text] : files) {
    create_directories((path / name).parent_path());
    writeAtomically(path / name, text);
  }
}

void ModelFolder::publish(const Learner &learner) const {
  // transformers refuses a file that does not name a framework.
  writeSafetensors(path / weightsName, TensorViews(learner).tensors(), {{"format", "pt"}});
}

void ModelFolder::recordHeldOut(const Dataset &data) const {
  std::string lines;
  for (std::int64_t pair = 0; pair < data.size(); ++pair) {
    const auto [source, target] = data.textsOf(pair);
    lines += nlohmann::json{{"source", source}, {"target", target}}.dump() + '\n';
  }
  writeAtomically(path / "training" / "held-out.jsonl", lines);
}

void ModelFolder::recordScores(std::string_view json) const {
  writeAtomically(path / scoresName, json);
}

void ModelFolder::forgetScores() const { remove(path / scoresName); }

} // namespace heddle::runtime
