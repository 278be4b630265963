#include "runtime/api/Table.h"

/// A library's one global symbol. The compiler renames it after the library.
extern "C" const heddle_model *heddle_library_model() {
  static constexpr heddle::api::Model model(heddle_compiled_program);
  return &model;
}
