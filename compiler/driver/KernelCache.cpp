#include "compiler/driver/KernelCache.h"

#include "compiler/link/Install.h"
#include "dialect/ir/ModelInfo.h"
#include "frontend/hub/Digest.h"
#include "runtime/support/Error.h"
#include "runtime/support/MappedFile.h"
#include "runtime/support/Process.h"

#include <mlir/IR/OwningOpRef.h>

namespace heddle {

std::optional<KernelCache> KernelCache::open(std::string_view settings) {
  const char *folder = std::getenv("HEDDLE_KERNEL_CACHE");
  if (folder == nullptr || *folder == '\0')
    return std::nullopt;
  if (std::error_code failure; !std::filesystem::create_directories(folder, failure) && failure)
    throw Error("cannot make {}, which HEDDLE_KERNEL_CACHE names: {}", folder, failure.message());
  const std::filesystem::path program = runtime::programFile();
  KernelCache cache;
  cache.folder = folder;
  cache.context = fmt::format("{} {} {}", file_size(program),
                              last_write_time(program).time_since_epoch().count(), settings);
  return cache;
}

void KernelCache::name(KernelForm &form) {
  const int64_t maxLength =
      ModelInfo::read(form.kernel->getParentOfType<mlir::ModuleOp>()).maxLength;
  std::string key = fmt::format("{} {} {} {}\n", context, form.isa->name, form.rowLimit, maxLength);
  mlir::OwningOpRef<mlir::func::FuncOp> anonymous = form.kernel.clone();
  anonymous->setName("kernel");
  llvm::raw_string_ostream stream(key);
  anonymous->print(stream, mlir::OpPrintingFlags().assumeVerified());
  // Equal kernels of one program need symbols of their own.
  // The linker for WebAssembly tells a kernel's instruction set by its name.
  for (form.symbol = fmt::format("kernel_{}_{}", form.isa->name, sha256(key));
       !symbols.insert(form.symbol).second;)
    form.symbol += '_';
}

bool KernelCache::fetch(const KernelForm &form, const std::filesystem::path &object) const {
  std::error_code absent;
  return copy_file(folder / (form.symbol + ".o"), object,
                   std::filesystem::copy_options::overwrite_existing, absent);
}

void KernelCache::store(const KernelForm &form, const std::filesystem::path &object) const {
  install(MappedFile(object).bytes(), folder / (form.symbol + ".o"));
}

} // namespace heddle
