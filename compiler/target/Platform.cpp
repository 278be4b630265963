#include "compiler/target/Platform.h"

#include "runtime/support/DiskSpace.h"
#include "runtime/support/Error.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace heddle {
namespace {

const std::vector<Platform> &platforms() {
  using enum Artifact;
  static const std::vector<Platform> table = {
      {.name = "",
       .architecture = Architecture::X86,
       .triple = "x86_64-unknown-linux-gnu",
       .format = ObjectFormat::Elf,
       .artifacts = {Translator, Library, StaticLibrary, Trainer}},
      {.name = "x86_64-windows",
       .architecture = Architecture::X86,
       .triple = "x86_64-w64-windows-gnu",
       .format = ObjectFormat::Pe,
       .artifacts = {Translator, Library},
       .sizeLimit = 1'900'000'000,
       .sizeLimitCause = "Windows loads no program or DLL of 2 GB",
       .setupName = "windows"},
      {.name = "aarch64-linux",
       .architecture = Architecture::AArch64,
       .triple = "aarch64-unknown-linux-gnu",
       .format = ObjectFormat::Elf,
       .artifacts = {Translator, Library, StaticLibrary},
       .setupName = "aarch64"},
      {.name = "wasm32",
       .architecture = Architecture::Wasm,
       .triple = "wasm32-unknown-emscripten",
       .format = ObjectFormat::Wasm,
       .artifacts = {Library},
       .sizeLimit = 2'000'000'000,
       .sizeLimitCause = "a module has 4 GB of memory, and needs the rest to work in",
       .setupName = "wasm"},
  };
  return table;
}

std::string_view emitNameOf(Artifact artifact) {
  switch (artifact) {
  case Artifact::Library:
    return "library";
  case Artifact::StaticLibrary:
    return "static-library";
  case Artifact::Trainer:
    return "trainer";
  default:
    return "translator";
  }
}

} // namespace

void Platform::checkArtifact(Artifact artifact) const {
  if (std::ranges::count(artifacts, artifact) > 0)
    return;
  if (artifact == Artifact::Trainer)
    throw Error("--target {}: a trainer runs only on x86-64 Linux; the model that it trains can be "
                "built for any target",
                name);
  std::vector<std::string_view> others;
  std::ranges::transform(artifacts, std::back_inserter(others), emitNameOf);
  throw Error("--target {} has no {}; use --emit {}", name, emitNameOf(artifact),
              fmt::join(others, " or "));
}

void Platform::checkSize(uint64_t bytesOfWeights) const {
  if (bytesOfWeights > sizeLimit)
    throw Error("the model's weights take at least {}, but --target {} holds {}, as {}; use a "
                "lower --precision, such as int4, or a smaller model",
                runtime::inBytes(bytesOfWeights), name, runtime::inBytes(sizeLimit),
                sizeLimitCause);
}

std::vector<std::string> targetNames() {
  std::vector<std::string> names = {"portable", "native"};
  for (const Platform &platform : platforms())
    if (!platform.isHost())
      names.emplace_back(platform.name);
  return names;
}

const Platform &platformNamed(std::string_view target) {
  for (const Platform &platform : platforms())
    if (platform.isHost() ? target == "portable" || target == "native" : target == platform.name)
      return platform;
  throw Error("--target {}: the targets are {}", target, fmt::join(targetNames(), ", "));
}

const Platform &platformOf(const CompileOptions &options, const Isa &isa) {
  if (!options.target.empty())
    return platformNamed(options.target);
  return *std::ranges::find(platforms(), isa.architecture, &Platform::architecture);
}

const Platform &platformOf(const CompileOptions &options) {
  return platformOf(options, isaNamed(options.isas.front()));
}

} // namespace heddle
