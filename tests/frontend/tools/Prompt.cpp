// Chooses the task of a language model, so that tests can see its prompts without compiling it.
//
//   heddle-prompt FOLDER [--pair PAIRS] [--prompt TEXT] [--train-into DIR]
//
// The folder needs no weights. Each line of input is JSON with a `text`, and optionally a `pair`
// and a `reply`. Its answer has their tokens, and what else was chosen. DIR gets the files that a
// trainer would write beside its weights.
#include "frontend/checkpoint/Config.h"
#include "frontend/load/ChooseTask.h"
#include "frontend/load/TrainedFolder.h"
#include "runtime/tokenizer/Tokenizer.h"

#include <nlohmann/json.hpp>

#include <fstream>
#include <iostream>

using namespace heddle;
using nlohmann::json;

int main(int argc, char **argv) try {
  if (argc % 2 != 0)
    throw Error("usage: heddle-prompt FOLDER [--pair PAIRS] [--prompt TEXT] [--train-into DIR]");
  std::map<std::string, std::string> flags;
  for (int i = 2; i < argc; i += 2)
    flags[argv[i]] = argv[i + 1];
  LoadOptions options;
  options.pair = flags["--pair"];
  if (flags.contains("--prompt"))
    options.prompt = flags["--prompt"];
  options.training = flags.contains("--train-into");
  options.note = [](std::string_view text) { std::cerr << "note: " << text << '\n'; };

  LocalFolder folder(argv[1]);
  json config = readConfig(folder);
  std::optional<FolderTokenizer> found = FolderTokenizer::read(folder);
  if (!found)
    throw FolderTokenizer::absent(folder);
  TaskSubject subject{.name = folder.name(), .folder = &folder, .tokenizer = &*found};
  subject.info.endToken = config.at("eos_token_id");
  subject.info.targetVocabulary = config.at("vocab_size");
  const runtime::Task task = chooseTask(subject, config, options);
  if (options.training)
    for (const auto &[name, bytes] : trainedFamilyFolder(folder, config, json::object()))
      std::ofstream(std::filesystem::path(flags["--train-into"]) / name) << bytes;

  const std::string packed = found->pack(0, subject.info.targetVocabulary, runtime::noToken);
  const runtime::Tokenizer unframed(
      {}, runtime::Codec::create(runtime::TokenizerTables::unpack(packed).source));
  for (std::string line; std::getline(std::cin, line);) {
    const json request = json::parse(line);
    const runtime::Tokenizer tokenizer =
        unframed.withFrame(task.findPair(request.value("pair", "")).frame);
    std::cout << json{{"tokens", tokenizer.encode(request.value("text", ""))},
                      {"reply", tokenizer.encodeReply(request.value("reply", ""))},
                      {"end", config["eos_token_id"]},
                      {"stops", task.stopTokens},
                      {"pairs", task.pairs.size()},
                      {"translates", task.translates}}
              << '\n';
  }
  return 0;
} catch (const std::exception &error) {
  std::cerr << "heddle-prompt: error: " << error.what() << '\n';
  return 1;
}
