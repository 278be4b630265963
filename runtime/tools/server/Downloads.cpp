#include "runtime/tools/server/Downloads.h"

#include <fmt/ranges.h>
#include <openssl/rand.h>

#include <array>

namespace heddle::server {
namespace {

/// Even an empty file takes room, for its name and its key.
std::size_t roomFor(const Downloads::File &file) { return file.bytes.size() + 1000; }

std::string randomToken() {
  std::array<unsigned char, 16> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1)
    throw Error("the system gives no random numbers");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

} // namespace

void Downloads::checkRoom() {
  dropExpired();
  if (const std::scoped_lock lock(mutex); used >= capacity)
    throw Refusal(Status::TooManyRequests, "The server holds too many files; try again later");
}

std::string Downloads::add(File file) {
  std::string key = randomToken() + '.' + file.name;
  const std::scoped_lock lock(mutex);
  used += roomFor(file);
  files.emplace(key, std::make_shared<const File>(std::move(file)));
  expiries.emplace_back(Clock::now() + lifetime, key);
  return key;
}

std::shared_ptr<const Downloads::File> Downloads::find(const std::string &key) {
  dropExpired();
  const std::scoped_lock lock(mutex);
  const auto found = files.find(key);
  return found == files.end() ? nullptr : found->second;
}

void Downloads::dropExpired() {
  const std::scoped_lock lock(mutex);
  for (; !expiries.empty() && expiries.front().first <= Clock::now(); expiries.pop_front())
    used -= roomFor(*files.extract(expiries.front().second).mapped());
}

} // namespace heddle::server
