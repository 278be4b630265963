#include "runtime/tools/translator/ResultWriter.h"

#include "runtime/support/Utf8.h"

#include <fmt/format.h>

#include <algorithm>

namespace heddle::runtime {

ResultWriter::ResultWriter(std::string name, InputLines &input, Output &output)
    : name(std::move(name)), input(input), output(output) {}

void ResultWriter::add(std::int64_t number, std::string_view record,
                       const std::vector<Notice> &notices) {
  for (const Notice &notice : notices) {
    (notice.isError() ? failed : warned) = true;
    progress.report(name, number, notice);
  }
  succeeded = succeeded || (!isBlank(record) && std::ranges::none_of(notices, &Notice::isError));
  records += record;
  lastLine = number;
}

void ResultWriter::flush() {
  if (output.isTerminal())
    progress.clear();
  output.write(std::exchange(records, {}));
  input.markDone(lastLine);
  if (const auto share = input.shareDone())
    progress.show(*share, fmt::format("{} lines", lastLine));
}

} // namespace heddle::runtime
