#include "compiler/wheel/WheelArchive.h"

#include "runtime/support/Error.h"

#include <llvm/Support/Base64.h>
#include <minizip/zip.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <sstream>
#include <vector>

namespace heddle {
namespace {

constexpr const char *unfinishedWheel = "partial";

/// A SHA-256 of bytes that come in blocks.
class RecordHash {
public:
  RecordHash() { require(state && EVP_DigestInit_ex(state.get(), EVP_sha256(), nullptr)); }

  void add(const char *bytes, size_t size) { require(EVP_DigestUpdate(state.get(), bytes, size)); }

  /// As RECORD spells it: in the base 64 of URLs, without padding.
  std::string finish() {
    std::array<unsigned char, 32> digest{};
    require(EVP_DigestFinal_ex(state.get(), digest.data(), nullptr));
    std::string text = llvm::encodeBase64(digest);
    std::ranges::replace(text, '+', '-');
    std::ranges::replace(text, '/', '_');
    std::erase(text, '=');
    return "sha256=" + text;
  }

private:
  static void require(bool succeeded) {
    if (!succeeded)
      throw Error("libcrypto cannot compute SHA-256");
  }

  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

int openWheelMember(zipFile zip, const std::string &name, uint64_t size, bool isLibrary) {
  // The high byte says that Unix made the member, so that its attributes hold a file mode. The low
  // byte is version 4.5 of the format, which brought Zip64.
  constexpr uLong madeBy = 3 << 8 | 45;
  constexpr uint64_t leastZip64Size = 0xffffffff;
  zip_fileinfo info = {};
  info.tmz_date.tm_mday = 1;
  info.tmz_date.tm_year = 1980; // The earliest that the format has.
  info.external_fa = uLong{isLibrary ? 0100755U : 0100644U} << 16;
  return zipOpenNewFileInZip4_64(zip, name.c_str(), &info, nullptr, 0, nullptr, 0, nullptr,
                                 isLibrary ? 0 : Z_DEFLATED, Z_DEFAULT_COMPRESSION, /*raw=*/0,
                                 -MAX_WBITS, DEF_MEM_LEVEL, Z_DEFAULT_STRATEGY, nullptr, 0, madeBy,
                                 /*flagBase=*/0, /*zip64=*/size >= leastZip64Size);
}

} // namespace

WheelArchive::WheelArchive(const std::filesystem::path &output)
    : output(output), folder(absolute(output).parent_path()),
      zip(zipOpen64(folder.file(unfinishedWheel).c_str(), APPEND_STATUS_CREATE),
          [](void *open) { return zipClose(open, nullptr); }) {
  check(zip != nullptr);
}

void WheelArchive::addText(const std::string &name, const std::string &text) {
  std::istringstream contents(text);
  add(name, contents, text.size(), /*isLibrary=*/false);
}

void WheelArchive::addFile(const std::string &name, const std::filesystem::path &file) {
  std::ifstream contents(file, std::ios::binary);
  add(name, contents, file_size(file), /*isLibrary=*/false);
}

void WheelArchive::addLibrary(const std::string &name, const std::filesystem::path &file) {
  std::ifstream contents(file, std::ios::binary);
  add(name, contents, file_size(file), /*isLibrary=*/true);
}

void WheelArchive::commit(const std::string &recordName) {
  addText(recordName, record + recordName + ",,\n");
  check(zipClose(zip.release(), nullptr) == ZIP_OK);
  check(std::rename(folder.file(unfinishedWheel).c_str(), output.c_str()) == 0);
}

void WheelArchive::add(const std::string &name, std::istream &contents, uint64_t size,
                       bool isLibrary) {
  check(openWheelMember(zip.get(), name, size, isLibrary) == ZIP_OK);
  RecordHash hash;
  std::vector<char> block(std::min<uint64_t>(size, 1 << 20));
  for (uint64_t done = 0; done < size; done += block.size()) {
    block.resize(std::min<uint64_t>(block.size(), size - done));
    if (!contents.read(block.data(), std::ssize(block)))
      throw Error("cannot read {} for {}: {}", name, output.string(), std::strerror(errno));
    hash.add(block.data(), block.size());
    check(zipWriteInFileInZip(zip.get(), block.data(), block.size()) == ZIP_OK);
  }
  check(zipCloseFileInZip(zip.get()) == ZIP_OK);
  record += fmt::format("{},{},{}\n", name, hash.finish(), size);
}

void WheelArchive::check(bool succeeded) const {
  if (!succeeded)
    throw Error("cannot write {}: {}", output.string(), std::strerror(errno));
}

} // namespace heddle
