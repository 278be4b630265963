// Stands in for the object that the compiler generates.

#include "tests/runtime/training/FakeTraining.h"

const heddle_program heddle_compiled_program = heddle::runtime::learnable::program();
