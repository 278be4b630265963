#include "frontend/definition/DefinitionFile.h"

#include "dialect/Diagnostics.h"
#include "dialect/Types.h"
#include "frontend/definition/ChildProcess.h"
#include "frontend/dsl/Trace.h"
#include "runtime/core/Error.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>
#include <mlir/Bytecode/BytecodeWriter.h>
#include <mlir/Parser/Parser.h>

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

namespace heddle {
namespace {

namespace fs = std::filesystem;

/// The shell's exit status for a command that it cannot find.
constexpr int commandNotFound = 127;

void compileDefinition(const std::string &source, const fs::path &includes, const char *library) {
  const char *variable = std::getenv("CXX");
  std::string compiler = variable && *variable ? variable : "c++";
  // The shell splits $CXX into a command and its flags, as it does for make.
  std::string script = compiler + R"( -std=c++20 -shared -fPIC -I "$1" "$2" -o "$3")";
  std::string input = source.starts_with('-') ? "./" + source : source;

  ChildResult result = runInChild([&](int output) {
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execl("/bin/sh", "sh", "-c", script.c_str(), "sh", includes.c_str(), input.c_str(), library,
          nullptr);
    return commandNotFound;
  });
  if (result.status == commandNotFound)
    throw Error("compiling {} takes a C++20 compiler, but '{}' was not found; set CXX to one",
                source, compiler);
  if (result.signal != 0 || result.status != 0)
    throw Error("{} does not compile:\n{}", source, llvm::StringRef(result.output).rtrim().str());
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

/// The child's output for the module that `traceModule` returns, or for what it throws.
template <class Function>
std::string reply(const std::string &source, const Function &traceModule) {
  try {
    std::string bytecode;
    llvm::raw_string_ostream stream(bytecode);
    if (mlir::failed(mlir::writeBytecodeToFile(*traceModule(), stream)))
      throw Error("cannot serialise the model of {}", source);
    return moduleFollows + bytecode;
  } catch (const Error &error) {
    return fmt::format("{}{}", errorFollows, error.what());
  } catch (const std::exception &error) {
    return fmt::format("{}{} threw an exception: {}", errorFollows, source, error.what());
  } catch (...) {
    return fmt::format("{}{} threw an exception", errorFollows, source);
  }
}

} // namespace

mlir::OwningOpRef<mlir::ModuleOp> traceFile(mlir::MLIRContext &context, const fs::path &source,
                                            const fs::path &includes, const nlohmann::json &config,
                                            const std::map<std::string, std::string> &overrides) {
  llvm::SmallString<128> library;
  if (std::error_code error = llvm::sys::fs::createTemporaryFile("heddle", "so", library))
    throw Error("cannot make a temporary file: {}; check TMPDIR", error.message());
  llvm::sys::RemoveFileOnSignal(library);
  llvm::scope_exit removeLibrary([&] {
    unlink(library.c_str());
    llvm::sys::DontRemoveFileOnSignal(library);
  });
  compileDefinition(source, includes, library.c_str());

  ChildResult result = runInChild([&](int output) {
    llvm::raw_fd_ostream(output, /*shouldClose=*/false) << reply(source, [&] {
      return trace(context, openDefinition(source, library.c_str()), config, overrides);
    });
    return 0;
  });
  if (result.signal != 0)
    throw Error("{} crashed while defining its model: {}", source.string(),
                strsignal(result.signal));
  if (result.output.empty())
    throw Error("{} exited with status {} before it had defined its model", source.string(),
                result.status);
  std::string payload = result.output.substr(1);
  if (result.output.front() == errorFollows)
    throw Error("{}", payload);

  context.loadDialect<HeddleDialect>();
  FirstError error(&context);
  auto module = mlir::parseSourceString<mlir::ModuleOp>(payload, &context);
  if (!module)
    throw Error("cannot read back the model of {}: {}", source.string(), error.message());
  return module;
}

} // namespace heddle
