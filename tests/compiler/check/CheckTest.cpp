// heddle check, on the faults that only a compiler could make. Those that a definition can have
// are in tests/end_to_end/test_check.py.
#include "compiler/check/Checks.h"
#include "dialect/ops/Ops.h"
#include "tests/compiler/SeededModel.h"

#include <heddle/heddle.h>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <mlir/Dialect/Arith/IR/Arith.h>

namespace heddle::testing {
namespace {

using ::testing::StartsWith;

constexpr int firstLine = __LINE__ + 2;
Tensor twoLayers(Model &model) {
  const Tensor x = embed(parameter("table", {9, 8}, {0, 1}), model.target());
  const Tensor h = linear("first", x, 8) * 0.25;
  const Tensor state = linearScan(0.5, h);
  return linear("second", state, 9);
}

std::string atLine(int offset, std::string_view op) {
  return fmt::format("{}:{}: '{}'", __FILE__, firstLine + offset, op);
}

class Check : public ::testing::Test {
protected:
  const SeededModel seeded{twoLayers};
  LoadedModel model = seeded.model();
  CompiledModel compiled{model, optionsFor(Precision::Int8, {runnableIsas().front()})};
  const Pairs pairs = Pairs::random({{1, 6}, {1, 4}}, 9);
};

TEST_F(Check, NamesAKernelThatComputesSomethingElse) {
  EXPECT_EQ(checkKernels(compiled, pairs).fault, "");
  compiled.lowered.module->walk([](mlir::arith::ConstantOp op) {
    if (auto number = cast<mlir::FloatAttr>(op.getValue()); number.getValueAsDouble() == 0.25)
      op.setValueAttr(mlir::FloatAttr::get(number.getType(), 0.26));
  });
  EXPECT_THAT(checkKernels(compiled, pairs).fault, StartsWith(atLine(1, "linear")));
}

TEST_F(Check, NamesTheOpThatReadsTheWrongSlot) {
  EXPECT_EQ(checkDecoding(compiled, pairs).fault, "");
  static heddle_variant sound;
  heddle_variant faulty = sound = compiled.model.variant;
  // Takes the first token of each sequence for all that came before the last.
  faulty.step = [](heddle_context *context, const heddle_call *call) {
    auto *words = std::bit_cast<int32_t *>(call->tables[HEDDLE_TARGET]);
    for (const heddle_row &row : std::span(std::bit_cast<heddle_row *>(call->tables[HEDDLE_TARGET]),
                                           call->rows[HEDDLE_TARGET])) {
      int32_t *history = words + row.keys[HEDDLE_TARGET].first;
      std::fill_n(history, row.position, history[0]);
    }
    return sound.step(context, call);
  };
  const runtime::Model tampered{compiled.model.program, faulty, compiled.model.device};
  std::construct_at(&compiled.model, tampered);
  EXPECT_THAT(checkDecoding(compiled, pairs).fault, StartsWith(atLine(2, "shift")));
}

} // namespace
} // namespace heddle::testing
