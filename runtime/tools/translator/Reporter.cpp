#include "runtime/tools/translator/Reporter.h"

#include "runtime/support/Terminal.h"
#include "runtime/support/Utf8.h"

#include <algorithm>

namespace heddle::runtime {

Reporter::Reporter(std::string name, InputLines &input, Output &output)
    : name(std::move(name)), input(input), output(output) {}

void Reporter::add(std::int64_t number, std::string_view record,
                   const std::vector<Notice> &notices) {
  for (const Notice &notice : notices) {
    (notice.isError() ? failed : warned) = true;
    progress.erase();
    printMessage(fmt::format("{}: line {}: {}: {}\n", name, number,
                             notice.isError() ? "error" : "warning", notice.message));
  }
  succeeded = succeeded || (!isBlank(record) && std::ranges::none_of(notices, &Notice::isError));
  records += record;
  lastLine = number;
}

void Reporter::flush() {
  if (output.isTerminal())
    progress.erase();
  output.write(std::exchange(records, {}));
  input.markDone(lastLine);
  if (const auto share = input.shareDone())
    progress.show(*share, lastLine);
}

} // namespace heddle::runtime
