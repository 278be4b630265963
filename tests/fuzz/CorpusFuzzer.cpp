// Any bytes are either refused with an Error, or are the same whole lines plain and gzipped, both
// as aligned files and as one file of any format.
#include "runtime/corpora/Corpus.h"
#include "runtime/support/Error.h"
#include "runtime/support/FileDescriptor.h"
#include "tests/fuzz/Require.h"

#include <sys/mman.h>
#include <zlib.h>

#include <algorithm>
#include <optional>
#include <vector>

namespace heddle::properties {

/// Stores `bytes` with zlib's `mode`, where T means as they are, and reads their pairs.
static std::optional<std::vector<std::string>> linesOf(std::string_view bytes, const char *mode,
                                                       bool aligned) {
  const FileDescriptor memory(memfd_create("corpus", MFD_CLOEXEC));
  const std::string path = fmt::format("/proc/self/fd/{}", memory.get());
  gzFile file = gzopen(path.c_str(), mode);
  require(gzfwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() && gzclose(file) == Z_OK,
          "the input is stored");

  std::vector<std::string> lines;
  try {
    const std::int64_t count = forEachPair({path, aligned ? path : ""}, [&](const TextPair &pair) {
      require(!aligned || pair.source == pair.target, "a file is aligned with itself");
      require(pair.source.find('\n') == std::string_view::npos, "a line is one line");
      lines.emplace_back(pair.source);
    });
    require(count == std::ssize(lines), "every pair is handed over");
  } catch (const Error &) {
    return std::nullopt;
  }
  return lines;
}

} // namespace heddle::properties

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer looks for this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  using namespace heddle::properties;
  const std::string_view input(reinterpret_cast<const char *>(data), size);
  const auto plain = linesOf(input, "wT", true), single = linesOf(input, "wT", false);
  // A file is unpacked once, so data that is packed already reads otherwise inside gzip.
  for (const char *magic : {"\x1f\x8b", "\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"})
    if (input.starts_with(magic))
      return 0;
  require(plain == linesOf(input, "w1", true) && single == linesOf(input, "w1", false),
          "gzip makes no difference");
  // In UTF-16, that byte need not be a line feed.
  const bool isText = std::ranges::all_of(input, [](unsigned char c) { return c < 0x80; });
  require(!plain || !isText || std::ssize(*plain) >= std::ranges::count(input, '\n'),
          "no line is lost");
  return 0;
}
