#include "runtime/tools/server/http/Fields.h"

#include "runtime/support/Utf8.h"

#include <httplib.h>
#include <nlohmann/json.hpp>

namespace heddle::server {
namespace {

[[noreturn]] void refuseManyValues() {
  throw Refusal(Status::TooLarge, "A request may have at most {} values", Fields::mostValues);
}

[[noreturn]] void refuseMissing(std::string_view name) {
  throw Refusal(Status::BadRequest, "Invalid request: missing {} parameter", name);
}

/// Counts values as they are parsed, since a tree takes far more memory than its text.
nlohmann::json parseJson(std::string_view text) try {
  using Event = nlohmann::json::parse_event_t;
  std::size_t values = 0;
  return nlohmann::json::parse(text, [&](int /*depth*/, Event event, nlohmann::json & /*value*/) {
    const bool isNew =
        event == Event::value || event == Event::array_start || event == Event::object_start;
    if (isNew && ++values > Fields::mostValues)
      refuseManyValues();
    return true;
  });
} catch (const nlohmann::json::exception &error) {
  const std::string_view what = error.what();
  throw Refusal(Status::BadRequest, "Invalid JSON: {:.200}", what.substr(what.find(' ') + 1));
}

} // namespace

// cpp-httplib's own parser drops a parameter that repeats another, and so would lose a text.
void Fields::addForm(std::string_view form) {
  const auto decode = [](std::string_view text) {
    return httplib::detail::decode_url(std::string(text), /*convert_plus_to_space=*/true);
  };
  while (!form.empty()) {
    const std::string_view field = form.substr(0, form.find('&'));
    const std::string_view name = field.substr(0, field.find('='));
    add(decode(name), {decode(field.substr(std::min(name.size() + 1, field.size())))});
    form.remove_prefix(std::min(field.size() + 1, form.size()));
  }
}

void Fields::addJson(std::string_view json) {
  nlohmann::json object = parseJson(json);
  if (!object.is_object())
    throw Refusal(Status::BadRequest, "Invalid JSON: the body must be an object");
  for (const auto &member : object.items()) {
    if (member.value().is_null())
      continue;
    Field &field = fields[member.key()];
    field.isArray = member.value().is_array();
    field.isNested = member.value().is_object();
    // This visits each element of an array, or else the value itself.
    for (nlohmann::json &value : member.value()) {
      if (value.is_string())
        add(member.key(), {std::move(value.get_ref<std::string &>())});
      else if (value.is_number() || value.is_boolean())
        add(member.key(), {value.dump()});
      else
        field.isNested = true;
    }
  }
}

Fields::Value &Fields::add(const std::string &name, Value value) {
  if (++count > mostValues)
    refuseManyValues();
  return fields[name].values.emplace_back(std::move(value));
}

const Fields::Field &Fields::find(const std::string &name) const {
  const auto found = fields.find(name);
  if (found == fields.end())
    refuseMissing(name);
  if (found->second.isNested)
    throw Refusal(Status::BadRequest, "Invalid request: {} parameter must be text", name);
  return found->second;
}

bool Fields::isList(const std::string &name) const {
  const Field &field = find(name);
  return field.isArray || field.values.size() > 1;
}

std::string Fields::get(const std::string &name) const {
  if (!has(name))
    return "";
  if (isList(name))
    throw Refusal(Status::BadRequest, "Invalid request: {} parameter must have one value", name);
  return find(name).values.front().text;
}

std::string Fields::require(const std::string &name) const {
  std::string value = get(name);
  if (value.empty())
    refuseMissing(name);
  return value;
}

std::vector<std::string> Fields::takeTexts(const std::string &name) {
  if (find(name).values.empty())
    refuseMissing(name);
  std::vector<std::string> texts;
  for (Value &value : fields[name].values) {
    if (const auto fault = runtime::findEncodingFault(value.text))
      throw Refusal(Status::BadRequest, "Invalid request: {} parameter: {}", name, *fault);
    texts.push_back(std::move(value.text));
  }
  return texts;
}

Fields::Value Fields::takeFile(const std::string &name) {
  if (isList(name) || find(name).values.front().fileName.empty())
    throw Refusal(Status::BadRequest,
                  "Invalid request: {} parameter must be one file of a multipart form", name);
  return std::move(fields[name].values.front());
}

std::string percentEncode(std::string_view text) {
  std::string encoded;
  for (const unsigned char byte : text) {
    if (std::isalnum(byte) != 0 || byte == '-' || byte == '.' || byte == '_')
      encoded += static_cast<char>(byte);
    else
      encoded += fmt::format("%{:02X}", byte);
  }
  return encoded;
}

} // namespace heddle::server
