// Stands in for the object that the compiler generates.

#include "tests/unit/runtime/FakeTraining.h"

const heddle_program heddle_compiled_program = heddle::runtime::learnable::program();
