#pragma once

#include "runtime/Program.h"
#include "runtime/api/Api.h"

#include <stop_token>

namespace heddle::api {

extern const heddle_api table;

/// What a heddle_model is.
struct Model : heddle_model {
  constexpr explicit Model(const heddle_program &program)
      : heddle_model{&table}, program(program) {}

  const heddle_program &program;
};

/// What a heddle_request is.
struct RequestHandle : heddle_request {
  RequestHandle() : heddle_request{&table} {}

  std::stop_source stop;
};

} // namespace heddle::api
