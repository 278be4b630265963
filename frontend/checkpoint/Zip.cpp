// Zip libraries copy what they read, where gigabytes of weights should stay mapped. The records are
// those of PKWARE's APPNOTE.TXT, section 4.3.
#include "frontend/checkpoint/Zip.h"

#include "frontend/checkpoint/Bytes.h"

namespace heddle {
namespace {

/// The record at `offset`, after its signature.
Bytes zipRecord(std::string_view archive, uint64_t offset, std::string_view signature) {
  Bytes record(archive, offset);
  if (record.take(signature.size()) != signature)
    throw Error("it is a corrupt zip archive: byte {} begins no record", offset);
  return record;
}

struct ZipDirectory {
  uint64_t entries, offset;
};

ZipDirectory findZipDirectory(std::string_view archive) {
  constexpr size_t locatorBytes = 20, mostFromEnd = 22 + 0xffff;
  const size_t tail = archive.size() - std::min(archive.size(), mostFromEnd);
  const size_t found = archive.substr(tail).rfind("PK\5\6");
  if (found == std::string_view::npos)
    throw Error("it is truncated: the zip archive has no directory at its end");
  const size_t end = tail + found;

  if (end >= locatorBytes && archive.substr(end - locatorBytes).starts_with("PK\6\7")) {
    const auto wide = Bytes(archive, end - locatorBytes + 8).number<uint64_t>();
    Bytes record = zipRecord(archive, wide, "PK\6\6");
    record.take(28);
    const auto entries = record.number<uint64_t>();
    record.take(8);
    return {entries, record.number<uint64_t>()};
  }
  Bytes record(archive, end + 10);
  const auto entries = record.number<uint16_t>();
  record.take(4);
  return {entries, record.number<uint32_t>()};
}

/// Those of `numbers` that did not fit in 32 bits are in an extra field, in the same order.
void widenZipNumbers(Bytes extras, std::initializer_list<uint64_t *> numbers) {
  while (!extras.empty()) {
    const auto kind = extras.number<uint16_t>();
    Bytes field(extras.take(extras.number<uint16_t>()));
    for (uint64_t *number : numbers)
      if (kind == 1 && *number == UINT32_MAX)
        *number = field.number<uint64_t>();
  }
}

std::string_view zipContents(std::string_view archive, uint64_t offset, uint64_t size) {
  Bytes header = zipRecord(archive, offset, "PK\3\4");
  header.take(22);
  const auto nameBytes = header.number<uint16_t>(), extraBytes = header.number<uint16_t>();
  header.take(nameBytes + extraBytes);
  return header.take(size);
}

} // namespace

std::map<std::string_view, std::string_view> storedZipEntries(std::string_view archive) {
  const ZipDirectory directory = findZipDirectory(archive);
  std::map<std::string_view, std::string_view> entries;
  Bytes records(archive, directory.offset);
  for (uint64_t i = 0; i < directory.entries; ++i) {
    if (records.take(4) != "PK\1\2")
      throw Error("it is a corrupt zip archive: its directory ends after {} entries", i);
    records.take(6);
    const auto method = records.number<uint16_t>();
    records.take(8);
    uint64_t packedSize = records.number<uint32_t>(), size = records.number<uint32_t>();
    const auto nameBytes = records.number<uint16_t>(), extraBytes = records.number<uint16_t>(),
               commentBytes = records.number<uint16_t>();
    records.take(8);
    uint64_t offset = records.number<uint32_t>();
    const std::string_view name = records.take(nameBytes);
    widenZipNumbers(Bytes(records.take(extraBytes)), {&size, &packedSize, &offset});
    records.take(commentBytes);

    if (method != 0)
      throw Error("its entry {:?} is compressed, so it is not as torch.save wrote it", name);
    entries[name] = zipContents(archive, offset, size);
  }
  return entries;
}

} // namespace heddle
