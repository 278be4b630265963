// Stands in for the object that the compiler generates.

#include "tests/runtime/FakeProgram.h"

namespace {
constexpr heddle::runtime::fake::Weights weights{.vocabulary = 20};
} // namespace

const heddle_program heddle_compiled_program = heddle::runtime::fake::program(weights);
