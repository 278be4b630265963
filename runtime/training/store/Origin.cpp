#include "runtime/training/store/Origin.h"

#include <nlohmann/json.hpp>

namespace heddle {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Origin::Grown, parameter, tokens, width)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Origin, pretrained, learningRate, labelSmoothing, grown,
                                   isAdapter)

// A line of JSON, and then the tokenizer, which is not text.
std::string Origin::pack() const { return nlohmann::json(*this).dump() + '\n' + tokenizer; }

Origin Origin::unpack(std::string_view bytes) {
  const std::size_t end = bytes.find('\n');
  if (end == std::string_view::npos)
    return {};
  auto origin = nlohmann::json::parse(bytes.substr(0, end)).get<Origin>();
  origin.tokenizer = bytes.substr(end + 1);
  return origin;
}

} // namespace heddle
