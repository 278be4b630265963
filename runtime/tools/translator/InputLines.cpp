#include "runtime/tools/translator/InputLines.h"

#include "runtime/documents/formats/Formats.h"

#include <algorithm>
#include <array>
#include <utility>

namespace heddle::runtime {
namespace {

/// A hundred sentences or so: enough to fill a batch, and quickly tokenized.
constexpr std::size_t readSize = 16 << 10;

void refuseOtherFormats(const Input &input, std::string_view start) {
  try {
    refuseBinaryFormats(start);
  } catch (const MalformedDocument &error) {
    throw MalformedDocument("{}: {}", input.name(), error.what());
  }
}

} // namespace

std::optional<std::vector<Line>> InputLines::read(const std::stop_token &stop) {
  // A terminal gives its end only once.
  if (ended)
    return std::nullopt;
  std::array<char, readSize> buffer{};
  const std::optional<std::string_view> ready = input.read(buffer, stop);
  if (!ready)
    return std::vector<Line>();
  const std::string_view bytes = *ready;
  ended = bytes.empty();
  if (!std::exchange(hasBegun, true))
    refuseOtherFormats(input, bytes);
  std::vector<Line> lines = ended ? splitter.finish() : splitter.feed(bytes);
  // Only a file has a share done, and it is read on the thread that asks for that.
  if (!size)
    return lines;

  // The lines of one read are taken to be equally long, which spares mapping back from UTF-8.
  for (std::size_t i = 0; i < lines.size(); ++i)
    marks.push_back(
        {.line = lines[i].number,
         .bytes = bytesRead + static_cast<std::int64_t>(bytes.size() * (i + 1) / lines.size())});
  bytesRead += std::ssize(bytes);
  return lines;
}

void InputLines::markDone(std::int64_t number) {
  for (; !marks.empty() && marks.front().line <= number; marks.pop_front())
    bytesDone = marks.front().bytes;
}

std::optional<double> InputLines::shareDone() const {
  if (!size)
    return std::nullopt;
  // The file may have grown.
  return static_cast<double>(bytesDone) /
         static_cast<double>(std::max<std::int64_t>({*size, bytesRead, 1}));
}

} // namespace heddle::runtime
