#include "frontend/hub/Digest.h"

#include "runtime/support/Error.h"

#include <openssl/evp.h>

#include <memory>
#include <vector>

namespace heddle {
namespace {

std::string digestOf(const EVP_MD *kind, std::string_view header, std::string_view bytes) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state(EVP_MD_CTX_new(),
                                                                      EVP_MD_CTX_free);
  std::vector<unsigned char> digest(EVP_MD_get_size(kind));
  if (!state || !EVP_DigestInit_ex(state.get(), kind, nullptr) ||
      !EVP_DigestUpdate(state.get(), header.data(), header.size()) ||
      !EVP_DigestUpdate(state.get(), bytes.data(), bytes.size()) ||
      !EVP_DigestFinal_ex(state.get(), digest.data(), nullptr))
    throw Error("libcrypto cannot compute {}", EVP_MD_get0_name(kind));
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

} // namespace

std::string sha256(std::string_view bytes) { return digestOf(EVP_sha256(), "", bytes); }

std::string gitBlobHash(std::string_view bytes) {
  return digestOf(EVP_sha1(), fmt::format("blob {}", bytes.size()) + '\0', bytes);
}

} // namespace heddle
