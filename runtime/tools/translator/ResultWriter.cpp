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
    statusLine.print(fmt::format("{}: line {}: {}: {}\n", name, number,
                                 notice.isError() ? "error" : "warning", notice.message));
  }
  succeeded = succeeded || (!isBlank(record) && std::ranges::none_of(notices, &Notice::isError));
  records += record;
  lastLine = number;
}

void ResultWriter::flush() {
  if (output.isTerminal())
    statusLine.clear();
  output.write(std::exchange(records, {}));
  input.markDone(lastLine);
  if (const auto share = input.shareDone())
    showProgress(*share);
}

void ResultWriter::showProgress(double share) {
  // A run that is over in a moment shows no progress.
  constexpr double quietSeconds = 0.25;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  if (share > 0 && elapsed.count() >= quietSeconds)
    statusLine.show(fmt::format("{}%, {} lines, {} left", static_cast<int>(100 * share), lastLine,
                                formatDuration(elapsed.count() * (1 - share) / share)));
}

} // namespace heddle::runtime
