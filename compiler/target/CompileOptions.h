#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

enum class Precision : std::uint8_t { Int8, Int4, F32 };

enum class Artifact : std::uint8_t {
  /// An executable that translates.
  Translator,
  /// An executable that trains the model, from the weights that it has.
  Trainer,
  /// A shared object that defines `heddle_compiled_program`, `forward` included, and has no
  /// runtime: for checking compiled code from the process that compiled it.
  Program,
  /// The same with a trainer's functions, in place of `forward`.
  TrainingProgram,
  /// A shared library with the C API, and beside it its header and pkg-config file.
  Library,
  /// The same as an archive.
  StaticLibrary,
  /// Only the IR and the kernels' listings in `keepIr`, for instruction sets of any architectures.
  Listings,
};

constexpr bool isBareProgram(Artifact artifact) {
  return artifact == Artifact::Program || artifact == Artifact::TrainingProgram;
}

constexpr bool isLibrary(Artifact artifact) {
  return artifact == Artifact::Library || artifact == Artifact::StaticLibrary;
}

struct CompileOptions {
  Artifact artifact = Artifact::Translator;
  Precision precision = Precision::Int8;
  /// Whether a trainer multiplies in 16-bit integers, which only CPUs can. With it, Listings are a
  /// trainer's.
  bool int16Training = false;
  /// As in `--target`. Without one, the instruction sets decide: see Platform.h.
  std::string target;
  /// The instruction sets to compile for, fastest first. See Isa.h.
  std::vector<std::string> isas;
  /// Adds `attend` to a model that is not to be trained.
  bool attentionMaps = false;
  /// Whether a trainer is to be one of several ranks.
  bool mpi = false;
  /// Keeps Halide's checks of every buffer's bounds in the kernels of a Program.
  bool checked = false;
  /// Lets no value of a Program overwrite another, so that all can be read after a call.
  bool keepValues = false;
  /// Without it, each op of the definition is a kernel of its own.
  bool fuse = true;
  /// If not empty, the folder that gets the IR after each stage, and each kernel's assembly.
  std::filesystem::path keepIr;
  /// The folder that holds the runtime, the linker and the other link inputs.
  std::filesystem::path resources;
  /// Linked into a Program for WebAssembly, which nothing can load into another module.
  std::vector<std::filesystem::path> extraObjects;
  /// Told what is under way, and how many of its parts are done. Calls never overlap.
  std::function<void(std::string_view stage, int done, int total)> progress;
};

} // namespace heddle
