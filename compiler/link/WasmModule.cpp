// The memory of a module holds, in this order, the stack, the weights, the static data and the
// heap. The weights are no data segment, which an engine would keep a second copy of. They are a
// custom section at the end of the file, which runtime/api/module/module.mjs streams to their
// place. Another custom section, the file's first, tells that script how all is laid out.
#include "compiler/link/WasmModule.h"

#include "compiler/link/Install.h"
#include "compiler/link/Library.h"
#include "runtime/support/DiskSpace.h"
#include "runtime/support/Error.h"
#include "runtime/support/MappedFile.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/Wasm.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/LEB128.h>

namespace fs = std::filesystem;

namespace heddle {
namespace {

/// Kernels keep rows and attention's scores on it. It comes first, so that an overflow traps.
constexpr int64_t wasmStackBytes = 16 << 20;
/// The magic number and the version.
constexpr size_t wasmPreambleBytes = 8;
/// What the script and its types begin with.
constexpr std::string_view scriptOpening = "// A model compiled by heddle",
                           typesOpening = "// The types of a model compiled by heddle";

fs::path wasmFileOf(fs::path script) { return script.replace_extension(".wasm"); }

/// Where TypeScript looks for them.
fs::path typesFileOf(fs::path script) {
  return script.replace_extension(script.extension() == ".mjs" ? ".d.mts" : ".d.ts");
}

/// All of a custom section but its `size` bytes of contents. The size always takes five bytes.
std::string openCustomSection(std::string_view name, uint64_t size) {
  std::string bytes(1, llvm::wasm::WASM_SEC_CUSTOM);
  llvm::raw_string_ostream stream(bytes);
  llvm::encodeULEB128(1 + name.size() + size, stream, /*PadTo=*/5);
  llvm::encodeULEB128(name.size(), stream);
  stream << name;
  return bytes;
}

bool isCompiledWasm(std::string_view bytes) {
  const std::string opening = openCustomSection("heddle", 0);
  const size_t nameOffset = opening.size() - sizeof "heddle";
  return llvm::StringRef(bytes)
      .substr(wasmPreambleBytes + nameOffset)
      .starts_with(opening.substr(nameOffset));
}

/// The offsets in `module` of the body of each function that may have a relaxed instruction, up to
/// its closing `end`. A kernel's functions are named after its instruction set.
llvm::json::Array findRelaxedBodies(const llvm::object::WasmObjectFile &module,
                                    const std::vector<std::string> &isas) {
  const auto isRelaxed = [&](llvm::StringRef function) {
    return llvm::any_of(isas, [&](const std::string &isa) {
      return isaNamed(isa).hasDotProduct() && function.contains("_" + isa);
    });
  };
  llvm::json::Array bodies;
  for (const llvm::wasm::WasmFunction &function : module.functions()) {
    if (!isRelaxed(function.DebugName))
      continue;
    const int64_t end = function.Body.end() - module.getData().bytes_begin();
    bodies.push_back(llvm::json::Array{end - function.Size + function.CodeOffset, end - 1});
  }
  return bodies;
}

/// The `Layout` of module.mjs.
std::string describeLayout(std::string_view linked, int64_t gapBytes, const LinkJob &job) {
  const auto module = llvm::cantFail(
      llvm::object::ObjectFile::createWasmObjectFile(llvm::MemoryBufferRef(linked, "")));
  const auto *memory = llvm::find_if(module->imports(), [](const llvm::wasm::WasmImport &each) {
    return each.Kind == llvm::wasm::WASM_EXTERNAL_MEMORY;
  });
  return llvm::formatv("{0}", llvm::json::Value(llvm::json::Object{
                                  {"version", HEDDLE_VERSION},
                                  {"codeBytes", linked.size() - wasmPreambleBytes},
                                  {"gapBytes", gapBytes},
                                  {"weightBytes", job.bytesOfWeights},
                                  {"weightAddress", wasmStackBytes},
                                  {"pages", memory->Memory.Minimum},
                                  {"relaxed", findRelaxedBodies(*module, job.options.isas)}}));
}

void linkWasmCode(const LinkJob &job, const fs::path &linked) {
  const uint64_t dataAddress =
      llvm::alignTo(wasmStackBytes + job.bytesOfWeights, llvm::wasm::WasmDefaultPageSize);
  LinkCommand command(job.options, "wasm");
  command.addFlags({"-o", linked, "--no-entry", "--fatal-warnings", "--import-memory",
                    "--stack-first", "-z", fmt::format("stack-size={}", wasmStackBytes),
                    fmt::format("--global-base={}", dataAddress), "--strip-debug",
                    "--keep-section=name", "--compress-relocations"});
  for (const char *name :
       {"__wasm_call_ctors", "heddle_js_open", "heddle_js_translate", "free", "malloc", "strlen"})
    command.addFlags({fmt::format("--export={}", name)});
  // A test's own objects come first, and so can stand in for the library's.
  command.addObjects(job.options.extraObjects);
  command.addObjects(job.objects);
  command.addResources({"libheddle_library.a", "libheddle_api.a"});
  command.addRuntime();
  command.addResources({"libc++-legacyexcept.a", "libc++abi-legacyexcept.a",
                        "libunwind-legacyexcept.a", "libdlmalloc.a", "libnoexit.a", "libc.a",
                        "libstubs.a", "libcompiler_rt.a"});
  command.run(linked);
}

/// `name` as a segment of a URL, which is also safe in a string and in a comment.
std::string percentEncoded(std::string_view name) {
  std::string encoded;
  for (const char c : name)
    encoded += llvm::isAlnum(c) || c == '-' || c == '.' || c == '_'
                   ? std::string(1, c)
                   : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  return encoded;
}

std::string scriptFor(const LinkJob &job) {
  std::string script(MappedFile(librariesFor(job.options) / "module.mjs").bytes());
  const auto replace = [&](std::string_view from, const std::string &to) {
    for (size_t at = 0; (at = script.find(from, at)) != std::string::npos; at += to.size())
      script.replace(at, from.size(), to);
  };
  const auto urlOf = [](const fs::path &file) { return percentEncoded(file.filename().native()); };
  replace("module.d.mts", urlOf(typesFileOf(job.output)));
  replace("@SCRIPT@", urlOf(job.output));
  replace("@WASM@", urlOf(wasmFileOf(job.output)));
  replace("@VERSION@", HEDDLE_VERSION);
  return script;
}

class WasmLinker : public Linker {
public:
  [[nodiscard]] std::string defineData(std::string_view symbol, std::string_view directive,
                                       int64_t size) const override {
    return fmt::format(".section .rodata.{0},\"\",@\n.p2align 6\n.type {0},@object\n.globl {0}\n"
                       "{0}:\n{1}\n.size {0}, {2}\n",
                       symbol, directive, size);
  }

  // An object file has no way to reserve room without holding its zeros. The weights lie in a gap
  // that the linker is told to leave above the stack.
  [[nodiscard]] std::optional<std::string> weightsPlace() const override { return "__stack_high"; }
  [[nodiscard]] std::string reserveWeights(std::string_view /*symbol*/,
                                           int64_t /*size*/) const override {
    return {};
  }

  void checkLibraryOutput(const fs::path &output) const override {
    if (output.extension() != ".mjs" && output.extension() != ".js")
      throw Error("a library for wasm32 is an ES module, so -o must end in .mjs or .js, as in "
                  "ende.mjs");
    checkReplaceable(output, [](auto bytes) { return bytes.starts_with(scriptOpening); });
    checkReplaceable(typesFileOf(output),
                     [](auto bytes) { return bytes.starts_with(typesOpening); });
    checkReplaceable(wasmFileOf(output), isCompiledWasm);
  }

  [[nodiscard]] std::string describeLibrary(const fs::path &output) const override {
    return fmt::format("wrote {} ({}), which it loads, and its types in {}",
                       wasmFileOf(output).string(), runtime::inBytes(file_size(wasmFileOf(output))),
                       typesFileOf(output).string());
  }

  void link(const LinkJob &job) const override {
    linkWasmCode(job, job.scratch.file("linked.wasm"));
    const MappedFile linked(job.scratch.file("linked.wasm"));
    const std::string gap = openCustomSection("heddle.weights", job.bytesOfWeights);
    const std::string layout = describeLayout(linked.bytes(), std::ssize(gap), job);
    std::string opening = std::string(linked.bytes()) + gap;
    opening.insert(wasmPreambleBytes, openCustomSection("heddle", layout.size()) + layout);
    const std::string script = scriptFor(job);
    const MappedFile types(librariesFor(job.options) / "module.d.mts");

    // The large file first: it is the one that may not fit.
    const int64_t start = std::ssize(opening);
    const PendingFile file(wasmFileOf(job.output), start + job.bytesOfWeights,
                           /*isExecutable=*/false);
    file.write(0, opening);
    job.weights([&](int64_t offset, std::string_view bytes) { file.write(start + offset, bytes); });
    file.commit();
    install(types.bytes(), typesFileOf(job.output));
    install(script, job.output);
  }
};

} // namespace

std::unique_ptr<Linker> wasmLinker() { return std::make_unique<WasmLinker>(); }

} // namespace heddle
