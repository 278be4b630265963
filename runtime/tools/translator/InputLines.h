#pragma once

#include "runtime/session/Intake.h"
#include "runtime/support/Input.h"

#include <deque>

namespace heddle::runtime {

/// The lines of a file or a pipe.
class InputLines final : public LineSource {
public:
  explicit InputLines(const std::string &path) : input(path), size(input.bytesLeft()) {}

  [[nodiscard]] const Input &file() const { return input; }
  [[nodiscard]] bool mayWait() const override { return !size; }
  std::optional<std::vector<Line>> read(const std::stop_token &stop) override;

  /// Notes that the lines up to `number` are done with.
  void markDone(std::int64_t number);
  /// The share of the file that they are. Nothing for an input of unknown size.
  [[nodiscard]] std::optional<double> shareDone() const;

private:
  /// Where a line ends in the file.
  struct Mark {
    std::int64_t line;
    std::int64_t bytes;
  };

  Input input;
  std::optional<std::int64_t> size;
  LineSplitter splitter;
  bool hasBegun = false, ended = false;
  std::int64_t bytesRead = 0, bytesDone = 0;
  std::deque<Mark> marks;
};

} // namespace heddle::runtime
