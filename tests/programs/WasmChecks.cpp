// Nothing can load a program into a module of WebAssembly. So this is linked into each of the
// modules that heddle-make-checks writes, in place of the library's exports.
#include "runtime/api/module/Exports.h"
#include "runtime/exec/Isa.h"
#include "runtime/exec/OpenDevice.h"
#include "tests/programs/Check.h"

#include <fmt/ranges.h>

#include <bit>

using namespace heddle;

namespace {

/// A line for each instruction set that this engine runs.
std::string checkEachVariant(const heddle_program &program, const testing::Expectation &expected) {
  std::string report;
  for (const heddle_variant &variant : std::span(program.variants, program.variant_count)) {
    if (!runtime::cpuSupports(variant.isa))
      continue;
    const auto device = runtime::openDevice(program, variant, 1);
    const std::vector<std::string> failures = testing::check({program, variant, *device}, expected);
    report += fmt::format("on {}: {}{}\n", variant.isa,
                          failures.empty() ? "ok" : "FAILED: ", fmt::join(failures, "; "));
  }
  return report;
}

} // namespace

const char *heddle_js_open(const char * /*request*/) noexcept { return "{}"; }

// NOLINTNEXTLINE(bugprone-exception-escape): a trap fails the test as well.
const char *heddle_js_translate(const char *request) noexcept {
  using nlohmann::json;
  static std::string report, reply;
  const json place = json::parse(request)["texts"][0];
  const std::span bytes(std::bit_cast<const char *>(place[0].get<std::uintptr_t>()),
                        place[1].get<std::size_t>());
  report = checkEachVariant(heddle_compiled_program, json::from_cbor(bytes));
  reply = fmt::format(R"({{"outputs": [{{"bytes": [{}, {}]}}]}})",
                      std::bit_cast<std::uintptr_t>(report.data()), report.size());
  return reply.c_str();
}
