#pragma once

#include "runtime/training/store/Origin.h"

#include <string_view>

namespace heddle {

/// That of pretrained weights of a `model_type`, with what suits their fine-tuning.
inline Origin pretrainedOrigin(std::string_view type) {
  struct Habit {
    std::string_view type;
    double learningRate, labelSmoothing;
  };
  // T5's weights are far larger than the others', and so are the steps that move them. A model
  // keeps the smoothing that it was trained with, or its first steps would go into recalibrating.
  constexpr Habit habits[] = {{"t5", 3e-4, 0},
                              {"marian", 5e-5, 0.1},
                              {"m2m_100", 5e-5, 0.1},
                              {"bart", 3e-5, 0.1},
                              {"gpt2", 5e-5, 0}};
  for (const Habit &habit : habits)
    if (habit.type == type)
      return {true, habit.learningRate, habit.labelSmoothing};
  return {.pretrained = true};
}

} // namespace heddle
