#include "runtime/documents/xml/ZipArchive.h"

#include "runtime/documents/Document.h"
#include "runtime/support/Ascii.h"

#include <minizip/unzip.h>
#include <minizip/zip.h>

#include <algorithm>
#include <memory>

namespace heddle::runtime {
namespace {

/// What minizip takes for a file. It reads `input` or writes `output`.
struct ZipMemoryFile {
  static ZipMemoryFile &of(void *self) { return *static_cast<ZipMemoryFile *>(self); }

  static uLong read(void *self, void *, void *buffer, uLong size) {
    ZipMemoryFile &file = of(self);
    const std::size_t count = file.input.copy(static_cast<char *>(buffer), size, file.position);
    file.position += count;
    return count;
  }

  static uLong write(void *self, void *, const void *buffer, uLong size) {
    ZipMemoryFile &file = of(self);
    try {
      file.output.replace(file.position, size, static_cast<const char *>(buffer), size);
    } catch (const std::exception &) {
      return 0;
    }
    file.position += size;
    return size;
  }

  static long seek(void *self, void *, ZPOS64_T offset, int origin) {
    ZipMemoryFile &file = of(self);
    const std::size_t size = file.input.size() + file.output.size();
    offset += origin == ZLIB_FILEFUNC_SEEK_CUR   ? file.position
              : origin == ZLIB_FILEFUNC_SEEK_END ? size
                                                 : 0;
    if (offset > size)
      return -1;
    file.position = offset;
    return 0;
  }

  std::string_view input = {};
  std::string output = {};
  std::size_t position = 0;
  zlib_filefunc64_def functions = {
      .zopen64_file = [](void *self, const void *, int) { return self; },
      .zread_file = read,
      .zwrite_file = write,
      .ztell64_file = [](void *self, void *) -> ZPOS64_T { return of(self).position; },
      .zseek64_file = seek,
      .zclose_file = [](void *, void *) { return 0; },
      .zerror_file = [](void *, void *) { return 0; },
      .opaque = this};
};

struct ZipMember {
  unz_file_info64 info = {};
  std::string name, extra, localExtra, comment;
};

/// Extra fields without Zip64's, which holds sizes and offsets that no longer apply. Each has two
/// bytes for its kind, and two for its size.
std::string withoutZip64Field(std::string_view fields) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(fields[i]); };
  std::string kept;
  while (fields.size() >= 4) {
    const std::string_view field = fields.substr(0, 4 + byte(2) + 256 * byte(3));
    if (byte(0) != 1 || byte(1) != 0)
      kept += field;
    fields.remove_prefix(field.size());
  }
  return kept;
}

class ZipReader {
public:
  explicit ZipReader(std::string_view bytes) : file{.input = bytes} {
    if (!zip)
      throw MalformedDocument("the zip archive is damaged or cut short: it has no directory");
    check(unzGetGlobalInfo64(zip.get(), &archiveInfo));
  }

  [[nodiscard]] std::uint64_t memberCount() const { return archiveInfo.number_entry; }
  [[nodiscard]] std::uint64_t place() const { return unzGetOffset64(zip.get()); }

  std::string comment() {
    std::string text(archiveInfo.size_comment, '\0');
    check(unzGetGlobalComment(zip.get(), text.data(), text.size()));
    return text;
  }

  void goToMember(std::size_t index) {
    member = {};
    check(index == 0 ? unzGoToFirstFile(zip.get()) : unzGoToNextFile(zip.get()));
    describeMember();
  }

  void goToPlace(std::uint64_t place) {
    check(unzSetOffset64(zip.get(), place));
    describeMember();
  }

  /// Gives `use` the member's bytes, a block at a time.
  template <class Use>
  void read(bool isPacked, Use use) {
    check(unzOpenCurrentFile2(zip.get(), nullptr, nullptr, isPacked));
    member.localExtra.resize(check(unzGetLocalExtrafield(zip.get(), nullptr, 0)));
    check(unzGetLocalExtrafield(zip.get(), member.localExtra.data(), member.localExtra.size()));
    std::uint64_t total = 0;
    while (const int size = check(unzReadCurrentFile(zip.get(), block.data(), block.size()))) {
      use(std::string_view(block.data(), size));
      total += size;
    }
    check(unzCloseCurrentFile(zip.get()));
    if (total != (isPacked ? member.info.compressed_size : member.info.uncompressed_size))
      check(UNZ_BADZIPFILE);
  }

  ZipMember member;

private:
  void describeMember() {
    auto &[info, name, extra, localExtra, comment] = member;
    check(unzGetCurrentFileInfo64(zip.get(), &info, nullptr, 0, nullptr, 0, nullptr, 0));
    name.resize(info.size_filename);
    extra.resize(info.size_file_extra);
    comment.resize(info.size_file_comment);
    check(unzGetCurrentFileInfo64(zip.get(), nullptr, name.data(), name.size(), extra.data(),
                                  extra.size(), comment.data(), comment.size()));
    if (name.empty() || std::ranges::any_of(name, [](unsigned char c) { return c < ' '; })) {
      name.clear();
      check(UNZ_BADZIPFILE);
    }
  }

  int check(int result) const {
    if (result == Z_MEM_ERROR || result == UNZ_INTERNALERROR)
      throw std::bad_alloc();
    if (result < 0)
      throw MalformedDocument("the zip archive is damaged: {:.200} {}",
                              member.name.empty() ? "its directory" : member.name,
                              result == UNZ_CRCERROR ? "has a wrong checksum" : "cannot be read");
    return result;
  }

  ZipMemoryFile file;
  std::unique_ptr<void, int (*)(unzFile)> zip{unzOpen2_64("", &file.functions), unzClose};
  unz_global_info64 archiveInfo = {};
  std::string block = std::string(std::size_t{1} << 16, '\0');
};

class ZipWriter {
public:
  ZipWriter() { check(zip ? ZIP_OK : ZIP_INTERNALERROR); }

  void add(const ZipMember &member, std::string_view bytes, bool isPacked) {
    // The sizes go before the data, and so no descriptor follows it.
    constexpr uLong hasDescriptor = 8;
    constexpr int memoryLevel = 8;
    const unz_file_info64 &info = member.info;
    const zip_fileinfo attributes = {.tmz_date = {},
                                     .dosDate = info.dosDate,
                                     .internal_fa = info.internal_fa,
                                     .external_fa = info.external_fa};
    const std::string local = withoutZip64Field(member.localExtra);
    const std::string central = withoutZip64Field(member.extra);
    check(zipOpenNewFileInZip4_64(
        zip.get(), member.name.c_str(), &attributes, local.data(), local.size(), central.data(),
        central.size(), member.comment.c_str(), static_cast<int>(info.compression_method),
        Z_DEFAULT_COMPRESSION, isPacked, -MAX_WBITS, memoryLevel, Z_DEFAULT_STRATEGY, nullptr, 0,
        info.version, info.flag & ~hasDescriptor, 0));
    check(zipWriteInFileInZip(zip.get(), bytes.data(), bytes.size()));
    check(isPacked ? zipCloseFileInZipRaw64(zip.get(), info.uncompressed_size, info.crc)
                   : zipCloseFileInZip(zip.get()));
  }

  std::string finish(const std::string &comment) {
    check(zipClose(zip.release(), comment.c_str()));
    return std::move(file.output);
  }

private:
  /// Only a lack of memory can stop the writing of members that have been read.
  static void check(int result) {
    if (result != ZIP_OK)
      throw std::bad_alloc();
  }

  ZipMemoryFile file;
  std::unique_ptr<void, void (*)(zipFile)> zip{
      zipOpen2_64("", APPEND_STATUS_CREATE, nullptr, &file.functions),
      [](zipFile unfinished) { zipClose(unfinished, nullptr); }};
};

/// Some Windows libraries write backslashes between folders.
std::string foldZipName(std::string_view name) {
  std::string folded(name);
  for (char &c : folded)
    c = c == '\\' ? '/' : toLowerAscii(c);
  return folded;
}

void checkZipMethod(const ZipMember &member) {
  if (member.info.flag & 1)
    throw MalformedDocument("{:.200} is encrypted; save the file without a password", member.name);
  if (member.info.compression_method != 0 && member.info.compression_method != Z_DEFLATED)
    throw MalformedDocument("{:.200} is packed by zip's method {}, and only Deflate is read",
                            member.name, member.info.compression_method);
}

} // namespace

ZipArchive::ZipArchive(std::string bytes) : archive(std::move(bytes)) {
  ZipReader reader(archive);
  if (reader.memberCount() > maxZipMembers)
    throw MalformedDocument("the zip archive has over {} members", maxZipMembers);
  comment = reader.comment();
  std::uint64_t unpacked = 0, packed = 0;
  for (std::size_t i = 0; i < reader.memberCount(); ++i) {
    reader.goToMember(i);
    const ZipMember &member = reader.member;
    checkZipMethod(member);
    if (!membersByName.emplace(foldZipName(member.name), i).second)
      throw MalformedDocument("the zip archive has two members named {:.200}", member.name);
    places.push_back(reader.place());
    // Minizip unpacks no more than a member declares.
    if (member.info.uncompressed_size > maxDocumentBytes - unpacked)
      throw MalformedDocument("it is too large: a document may unpack to at most {} MiB",
                              maxDocumentBytes >> 20);
    reader.read(false, [&](std::string_view block) { unpacked += block.size(); });
    // Unpacking may stop short of the bytes that will be copied. Members that share their bytes
    // would each get a copy of them.
    reader.read(true, [&](std::string_view block) { packed += block.size(); });
    packed += member.localExtra.size();
    if (packed >= archive.size())
      throw MalformedDocument("the zip archive is damaged: {:.200} overlaps another member",
                              member.name);
  }
}

std::optional<std::size_t> ZipArchive::find(std::string_view name) const {
  const auto found = membersByName.find(foldZipName(name));
  return found == membersByName.end() ? std::nullopt : std::optional(found->second);
}

std::string ZipArchive::unpack(std::size_t member) const {
  ZipReader reader(archive);
  reader.goToPlace(places[member]);
  std::string bytes;
  bytes.reserve(reader.member.info.uncompressed_size);
  reader.read(false, [&](std::string_view block) { bytes += block; });
  return bytes;
}

std::string ZipArchive::with(const std::map<std::size_t, std::string> &contents) const {
  ZipReader reader(archive);
  ZipWriter writer;
  for (std::size_t i = 0; i < places.size(); ++i) {
    reader.goToMember(i);
    std::string packed;
    reader.read(true, [&](std::string_view block) { packed += block; });
    const auto replaced = contents.find(i);
    const bool isCopied = replaced == contents.end();
    writer.add(reader.member, isCopied ? packed : replaced->second, isCopied);
  }
  return writer.finish(comment);
}

} // namespace heddle::runtime
