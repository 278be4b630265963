#pragma once

#include "runtime/session/Results.h"
#include "runtime/support/Output.h"
#include "runtime/tools/translator/InputLines.h"
#include "runtime/tools/translator/Progress.h"

namespace heddle::runtime {

/// Tells the user how each line went: its record on the output, and its notices and the progress on
/// standard error.
class ResultWriter {
public:
  /// `name` is the program's.
  ResultWriter(std::string name, InputLines &input, Output &output);

  /// Lines come in order.
  void add(std::int64_t number, std::string_view record, const std::vector<Notice> &notices);
  /// Writes the records that were added.
  void flush();

  [[nodiscard]] bool sawWarning() const { return warned; }
  [[nodiscard]] bool sawError() const { return failed; }
  [[nodiscard]] bool sawResult() const { return succeeded; }

private:
  std::string name;
  InputLines &input;
  Output &output;
  Progress progress;
  std::string records;
  std::int64_t lastLine = 0;
  bool warned = false, failed = false, succeeded = false;
};

} // namespace heddle::runtime
