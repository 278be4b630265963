// The heddle DSL: describe a model once, over whole sequences. See docs/dsl.md.
#pragma once

#include <heddle/layers.h>
#include <heddle/model.h>
#include <heddle/order.h>
#include <heddle/tensor.h>
