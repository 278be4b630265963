// Runs the tokenizer of a model folder, so that tests can compare it without compiling a model.
//
//   heddle-tokenize FOLDER ROWS
//
// ROWS is the size of the model's vocabulary. Each line of input is JSON, and so is its answer. A
// string is answered with its tokens as a prompt, and an array of tokens with its text.
#include "frontend/tokenizers/FolderTokenizer.h"
#include "runtime/tokenizer/Tokenizer.h"

#include <nlohmann/json.hpp>

#include <iostream>

using namespace heddle;
using nlohmann::json;

int main(int argc, char **argv) try {
  if (argc != 3)
    throw Error("usage: heddle-tokenize FOLDER ROWS");
  LocalFolder folder(argv[1]);
  const std::optional<FolderTokenizer> found = FolderTokenizer::read(folder);
  if (!found)
    throw FolderTokenizer::absent(folder);
  const std::string packed = found->pack(/*sourceRows=*/0, std::stoll(argv[2]), runtime::noToken);
  const runtime::Tokenizer tokenizer(
      found->frame(/*hasSource=*/false, runtime::noToken, /*isTagged=*/false),
      runtime::Codec::create(runtime::TokenizerTables::unpack(packed).source));

  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);
  for (std::string line; std::getline(std::cin, line);) {
    const json request = json::parse(line);
    std::cout << (request.is_string() ? json(tokenizer.encode(request.get<std::string>()))
                                      : json(tokenizer.decode(request.get<runtime::Sequence>())))
              << '\n';
  }
  return 0;
} catch (const std::exception &error) {
  std::cerr << "heddle-tokenize: error: " << error.what() << '\n';
  return 1;
}
