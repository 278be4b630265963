#include "runtime/support/Safetensors.h"

#include "runtime/support/AtomicFile.h"
#include "runtime/support/Error.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <set>
#include <tuple>

namespace heddle {
namespace {

using nlohmann::json;

static_assert(std::endian::native == std::endian::little);

constexpr uint64_t maxHeaderSize = 100'000'000;
constexpr const char *metadataKey = "__metadata__";

template <class T>
T load(std::string_view bytes, size_t offset) {
  T value;
  std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

float fromBfloat16(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

float fromHalf(uint16_t bits) {
  uint32_t exponent = bits >> 10 & 0x1f, fraction = bits & 0x3ff;
  uint32_t rebiased = exponent == 0x1f ? 0xff : exponent + (127 - 15);
  float magnitude = exponent == 0 ? static_cast<float>(fraction) * 0x1p-24f
                                  : std::bit_cast<float>(rebiased << 23 | fraction << 13);
  return bits & 0x8000 ? -magnitude : magnitude;
}

/// 0 for a type that the format does not have.
uint64_t bitsOf(std::string_view dtype) {
  static constexpr std::pair<std::string_view, int> widths[] = {
      {"F64", 64}, {"F32", 32}, {"F16", 16}, {"BF16", 16}, {"C64", 64},
      {"BOOL", 8}, {"I64", 64}, {"I32", 32}, {"I16", 16},  {"I8", 8},
      {"U64", 64}, {"U32", 32}, {"U16", 16}, {"U8", 8},    {"F4", 4}};
  for (auto [name, bits] : widths)
    if (dtype == name)
      return bits;
  return dtype.starts_with("F8_") ? 8 : dtype.starts_with("F6_") ? 6 : 0;
}

/// Splits a file into its header and its data.
std::pair<std::string_view, std::string_view> split(std::string_view file) {
  if (file.size() < sizeof(uint64_t))
    throw Error("it is truncated: it has only {} bytes", file.size());
  if (file.starts_with("PK\3\4") && file.substr(8, 1) != "{")
    throw Error("it is a zip archive, as PyTorch writes, and not a safetensors file");
  auto size = load<uint64_t>(file, 0);
  file.remove_prefix(sizeof size);
  if (size > maxHeaderSize)
    throw Error("it is not a safetensors file: its header would take {} bytes", size);
  if (size > file.size())
    throw Error("it is truncated: only {} of its header's {} bytes are there", file.size(), size);
  return {file.substr(0, size), file.substr(size)};
}

json parseHeader(std::string_view text) {
  std::set<std::string> names;
  auto rejectRepeats = [&](int depth, json::parse_event_t event, const json &key) {
    if (depth == 1 && event == json::parse_event_t::key && !names.emplace(key).second)
      throw Error("its header lists tensor '{}' twice", key.get<std::string>());
    return true;
  };
  json header = json::parse(text, rejectRepeats, /*allow_exceptions=*/false);
  if (!header.is_object())
    throw Error("its header is not a valid JSON object");
  return header;
}

/// The format allows only strings there, and nothing else is worth refusing a file for.
Metadata takeMetadata(json &header) {
  Metadata metadata;
  for (const auto &entry : header[metadataKey].items())
    if (entry.value().is_string())
      metadata.emplace(entry.key(), entry.value());
  header.erase(metadataKey);
  return metadata;
}

std::vector<int64_t> sizesIn(const json &entry, const char *key, const std::string &name) {
  auto isSize = [](const json &value) {
    return value.is_number_unsigned() &&
           value.get<uint64_t>() <= std::numeric_limits<int64_t>::max();
  };
  auto list = entry.find(key);
  if (list == entry.end() || !list->is_array() || !std::all_of(list->begin(), list->end(), isSize))
    throw Error("tensor '{}' needs a list of non-negative integers as its {}", name, key);
  return list->get<std::vector<int64_t>>();
}

StoredTensor parseTensor(const std::string &name, const json &entry, std::string_view data) {
  auto dtype = entry.find("dtype");
  if (dtype == entry.end() || !dtype->is_string())
    throw Error("tensor '{}' has no dtype", name);
  StoredTensor tensor{dtype->get<std::string>(), sizesIn(entry, "shape", name), {}};

  uint64_t bits = bitsOf(tensor.dtype);
  if (bits == 0)
    throw Error("tensor '{}' has the unknown dtype '{}'", name, tensor.dtype);
  for (int64_t extent : tensor.shape)
    if (__builtin_mul_overflow(bits, extent, &bits))
      throw Error("tensor '{}' has the impossible shape {}", name, tensor.shape);

  std::vector<int64_t> offsets = sizesIn(entry, "data_offsets", name);
  if (offsets.size() != 2 || offsets[0] > offsets[1])
    throw Error("tensor '{}' has the data_offsets {}, which are not a range", name, offsets);
  uint64_t begin = offsets[0], end = offsets[1];
  if (bits % 8 != 0 || bits / 8 != end - begin)
    throw Error("tensor '{}' has {} bytes, but {} {} takes {}", name, end - begin, tensor.dtype,
                tensor.shape, static_cast<double>(bits) / 8);
  if (end > data.size())
    throw Error("it is truncated: tensor '{}' ends at byte {} of data that has {}", name, end,
                data.size());
  tensor.bytes = data.substr(begin, end - begin);
  return tensor;
}

/// Checks that the tensors lie end to end and fill `data`.
void checkLayout(const StoredTensors &tensors, std::string_view data) {
  std::set<std::tuple<size_t, size_t, std::string_view>> inOrder;
  for (const auto &[name, tensor] : tensors)
    inOrder.emplace(tensor.bytes.data() - data.data(), tensor.bytes.size(), name);

  size_t end = 0;
  std::string_view previous;
  for (auto [begin, size, name] : inOrder) {
    if (begin < end)
      throw Error("tensors '{}' and '{}' overlap", previous, name);
    if (begin > end)
      throw Error("there is a gap of {} bytes before tensor '{}'", begin - end, name);
    end = begin + size;
    previous = name;
  }
  if (end != data.size())
    throw Error("{} stray bytes follow its last tensor", data.size() - end);
}

} // namespace

bool StoredTensor::isFloat() const { return dtype == "F32" || dtype == "F16" || dtype == "BF16"; }

std::vector<float> StoredTensor::toFloats() const {
  if (!isFloat())
    throw Error("cannot read a tensor of {} as floats; F32, F16 and BF16 would do", dtype);
  std::vector<float> values(bytes.size() * 8 / bitsOf(dtype));
  auto widen = [&](auto convert) {
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = convert(load<uint16_t>(bytes, 2 * i));
  };
  if (dtype == "F16")
    widen(fromHalf);
  else if (dtype == "BF16")
    widen([](uint16_t bits) { return fromBfloat16(bits); });
  else
    std::ranges::copy(bytes, reinterpret_cast<char *>(values.data()));
  return values;
}

Safetensors::Safetensors(const std::filesystem::path &path) : file(path) {
  try {
    auto [text, data] = split(file.bytes());
    json header = parseHeader(text);
    notes = takeMetadata(header);
    for (const auto &entry : header.items())
      byName.emplace(entry.key(), parseTensor(entry.key(), entry.value(), data));
    checkLayout(byName, data);
  } catch (const Error &error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

void writeSafetensors(const std::filesystem::path &path, const StoredTensors &tensors,
                      const Metadata &metadata) {
  json header = {{metadataKey, metadata}};
  size_t end = 0;
  for (const auto &[name, tensor] : tensors) {
    header[name] = {{"dtype", tensor.dtype},
                    {"shape", tensor.shape},
                    {"data_offsets", {end, end + tensor.bytes.size()}}};
    end += tensor.bytes.size();
  }
  // Spaces align the data, for readers that map it.
  std::string text = header.dump();
  text.append(-text.size() % sizeof(uint64_t), ' ');

  const uint64_t size = text.size();
  std::vector<std::string_view> pieces{{reinterpret_cast<const char *>(&size), sizeof size}, text};
  for (const auto &[name, tensor] : tensors)
    pieces.push_back(tensor.bytes);
  writeAtomically(path, pieces);
}

} // namespace heddle
