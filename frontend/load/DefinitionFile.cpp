#include "frontend/load/DefinitionFile.h"

#include "dialect/ir/Diagnostics.h"
#include "dialect/ir/Types.h"
#include "frontend/dsl/Trace.h"
#include "frontend/load/ChildProcess.h"
#include "runtime/support/Error.h"
#include "runtime/support/MappedFile.h"

#include <llvm/Support/raw_ostream.h>
#include <mlir/Bytecode/BytecodeWriter.h>
#include <mlir/Parser/Parser.h>
#include <nlohmann/json.hpp>

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

namespace heddle {
namespace {

namespace fs = std::filesystem;

/// The shell's exit status for a command that it cannot find.
constexpr int commandNotFound = 127;

/// Compiles `input` into `library`, and writes a rule for make to `rule`. Messages call it
/// `source`.
void compileDefinition(const std::string &source, const fs::path &input, const fs::path &includes,
                       const fs::path &library, const fs::path &rule) {
  const char *variable = std::getenv("CXX");
  std::string compiler = variable && *variable ? variable : "c++";
  // The shell splits $CXX into a command and its flags, as it does for make.
  std::string script = compiler + R"( -std=c++20 -shared -fPIC -I "$1" "$2" -o "$3" -MMD -MF "$4")";
  const fs::path operand = input.native().starts_with('-') ? "." / input : input;

  ChildResult result = runInChild([&](int output) {
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    // A compiler that is killed leaves its own temporary files, which so go with ours.
    setenv("TMPDIR", library.parent_path().c_str(), 1);
    execl("/bin/sh", "sh", "-c", script.c_str(), "sh", includes.c_str(), operand.c_str(),
          library.c_str(), rule.c_str(), nullptr);
    return commandNotFound;
  });
  if (result.status == commandNotFound)
    throw Error("compiling {} takes a C++20 compiler, but '{}' was not found; set CXX to one",
                source, compiler);
  if (result.signal != 0 || result.status != 0)
    throw Error("{} does not compile:\n{}", source, llvm::StringRef(result.output).rtrim().str());
}

/// Writes `file` below `copy`, marked so that errors and ops cite the one below `original`.
void writeCopy(const SourceText &file, const fs::path &original, const fs::path &copy) {
  std::string name;
  for (const unsigned char byte : (original / file.place).string())
    name += fmt::format("\\{:03o}", byte);
  llvm::StringRef text = file.text;
  text.consume_front("\xef\xbb\xbf"); // A byte order mark may only come first.
  create_directories((copy / file.place).parent_path());
  writeFile(copy / file.place, fmt::format("#line 1 \"{}\"\n{}", name, std::string_view(text)));
}

/// The files after the colon of a rule for make, as a compiler writes it.
std::vector<std::string> prerequisitesOf(llvm::StringRef rule) {
  std::vector<std::string> files(1);
  for (llvm::StringRef rest = rule.split(": ").second; !rest.empty();) {
    if (rest.consume_front(" ") || rest.consume_front("\n") || rest.consume_front("\\\n")) {
      files.emplace_back();
      continue;
    }
    bool escaped = rest.starts_with("\\ ") || rest.starts_with("\\#") || rest.starts_with("$$");
    files.back() += rest[escaped ? 1 : 0];
    rest = rest.drop_front(escaped ? 2 : 1);
  }
  std::erase(files, "");
  return files;
}

Definition openDefinition(const std::string &source, const char *library) {
  void *handle = dlopen(library, RTLD_NOW);
  if (!handle) {
    llvm::StringRef reason = dlerror();
    reason.consume_front(std::string(library) + ": ");
    throw Error("{} does not link: {}", source, reason.str());
  }
  auto *entry = reinterpret_cast<Definition (*)()>(dlsym(handle, "heddleDefinition"));
  if (!entry)
    throw Error("{} names no model; end it with HEDDLE_MODEL(function)", source);
  return entry();
}

/// The first byte of the child's output. A definition that calls exit() leaves neither.
constexpr char moduleFollows = 'M', errorFollows = 'E';

/// The child's output for what `traceModule` throws, or else a line of JSON for the options that it
/// used and then the module that it returns.
template <class Function>
std::string reply(const std::string &source, const Function &traceModule) {
  try {
    nlohmann::json used;
    std::string bytecode;
    llvm::raw_string_ostream stream(bytecode);
    if (mlir::failed(mlir::writeBytecodeToFile(*traceModule(used), stream)))
      throw Error("cannot serialise the model of {}", source);
    return fmt::format("{}{}\n{}", moduleFollows,
                       used.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace),
                       bytecode);
  } catch (const Error &error) {
    return fmt::format("{}{}", errorFollows, error.what());
  } catch (const std::exception &error) {
    return fmt::format("{}{} threw an exception: {}", errorFollows, source, error.what());
  } catch (...) {
    return fmt::format("{}{} threw an exception", errorFollows, source);
  }
}

} // namespace

DefinitionFile::DefinitionFile(const fs::path &source, const fs::path &includes,
                               const std::vector<SourceText> &vetted) {
  const fs::path rule = scratch.file("definition.d");
  if (!vetted.empty()) {
    // In the folder itself, a further file could take the place of a header, as a precompiled one
    // or one named like a header of heddle's would.
    const fs::path copy = scratch.file("sources");
    for (const SourceText &file : vetted) {
      writeCopy(file, source.parent_path(), copy);
      sources.push_back(source.parent_path() / file.place);
    }
    compileDefinition(source, copy / source.filename(), includes, library, rule);
    return;
  }

  compileDefinition(source, source, includes, library, rule);
  sources.push_back(source);
  std::error_code absent;
  for (fs::path file : prerequisitesOf(MappedFile(rule).bytes()))
    if (!equivalent(file, source, absent) &&
        !equivalent(file.parent_path(), includes / "heddle", absent))
      sources.push_back(std::move(file));
}

mlir::OwningOpRef<mlir::ModuleOp>
DefinitionFile::trace(mlir::MLIRContext &context, const nlohmann::json &config,
                      const std::map<std::string, std::string> &overrides,
                      nlohmann::json &used) const {
  const std::string source = sources.front();
  ChildResult result = runInChild([&](int output) {
    llvm::raw_fd_ostream(output, /*shouldClose=*/false) << reply(source, [&](nlohmann::json &read) {
      return heddle::trace(context, openDefinition(source, library.c_str()), config, overrides,
                           &read);
    });
    return 0;
  });
  if (result.signal != 0)
    throw Error("{} crashed while defining its model: {}", source, strsignal(result.signal));
  if (result.output.empty())
    throw Error("{} exited with status {} before it had defined its model", source, result.status);
  std::string payload = result.output.substr(1);
  if (result.output.front() == errorFollows)
    throw Error("{}", payload);

  size_t newline = payload.find('\n');
  used = nlohmann::json::parse(payload.substr(0, newline));
  context.loadDialect<HeddleDialect>();
  FirstError error(&context);
  auto module = mlir::parseSourceString<mlir::ModuleOp>(payload.substr(newline + 1), &context);
  if (!module)
    throw Error("cannot read back the model of {}: {}", source, error.message());
  return module;
}

} // namespace heddle
