// What linking is on every platform. Each object format has a Linker, in a file of its own.
#pragma once

#include "compiler/target/Platform.h"
#include "runtime/support/Scratch.h"

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

namespace heddle {

/// Takes the bytes at an offset into the weights. Several threads may call it at once.
using WeightWriter = std::function<void(int64_t offset, std::string_view bytes)>;
/// Passes the weights to a writer. What it leaves out is zeros.
using WeightSource = std::function<void(const WeightWriter &)>;

/// All that goes into `options.artifact`.
struct LinkJob {
  const std::vector<std::filesystem::path> &objects;
  const CompileOptions &options;
  const Scratch &scratch;
  /// The weights are too large to pass through the assembler and the linker, which only leave room
  /// for them. They are written straight into the output.
  const WeightSource &weights;
  int64_t bytesOfWeights;
  const std::filesystem::path &output;
};

/// Links with the linker and the libraries among heddle's resources, so that no C++ compiler is
/// needed. Each member throws Error.
class Linker {
public:
  virtual ~Linker() = default;

  /// The assembly that defines `symbol` as `size` constant bytes, which `directive` gives.
  [[nodiscard]] virtual std::string defineData(std::string_view symbol, std::string_view directive,
                                               int64_t size) const = 0;
  /// The symbol of the weights, if the linker defines one itself.
  [[nodiscard]] virtual std::optional<std::string> weightsPlace() const { return std::nullopt; }
  /// The assembly that defines `symbol` as the place of `size` bytes of weights.
  [[nodiscard]] virtual std::string reserveWeights(std::string_view symbol, int64_t size) const = 0;

  /// The file that `-o output` stands for.
  [[nodiscard]] virtual std::filesystem::path nameOutput(const std::filesystem::path &output,
                                                         Artifact /*artifact*/) const {
    return output;
  }
  /// Checks that a library can be named `output`, and that what goes beside it would replace no
  /// file that heddle did not write.
  virtual void checkLibraryOutput(const std::filesystem::path &output) const = 0;
  /// Tells the user what was written beside the library `output`.
  [[nodiscard]] virtual std::string describeLibrary(const std::filesystem::path &output) const = 0;

  /// Writes `job.output`, and what goes beside it. After an error, the output is as it was.
  virtual void link(const LinkJob &job) const = 0;
};

std::unique_ptr<Linker> linkerFor(const Platform &platform);

/// The folder in `options.resources` with the libraries for their platform. Throws Error, which
/// says how to get them, if they were not built.
std::filesystem::path librariesFor(const CompileOptions &options);

/// A command line for lld. Each member throws Error.
class LinkCommand {
public:
  /// `flavor` is how lld is to read it: gnu, link or wasm.
  LinkCommand(const CompileOptions &options, std::string flavor);

  void addFlags(std::initializer_list<std::string> flags);
  void addObjects(const std::vector<std::filesystem::path> &objects);
  /// Adds files of `librariesFor(options)`.
  void addResources(std::initializer_list<const char *> names);
  /// Adds the runtime, and the libraries that it uses on every platform.
  void addRuntime();

  /// Runs it. `output` is the file that it writes.
  void run(const std::filesystem::path &output) const;

private:
  void addInstalledFile(const std::filesystem::path &path);

  std::filesystem::path libraries;
  std::vector<std::string> words;
};

} // namespace heddle
