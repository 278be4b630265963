#include "compiler/link/ElfWeights.h"

#include "compiler/link/Install.h"
#include "compiler/link/Payload.h"
#include "runtime/Program.h"
#include "runtime/support/Error.h"
#include "runtime/support/MappedFile.h"

#include <llvm/Object/Archive.h>
#include <llvm/Object/ELF.h>

namespace fs = std::filesystem;

namespace heddle {
namespace {

/// x86 code reaches only 2 GB, so linkers keep what is marked as large out of its way.
std::string sectionFor(std::string_view symbol, Architecture architecture) {
  return fmt::format("{}.{}", architecture == Architecture::X86 ? ".lrodata" : ".rodata", symbol);
}

/// Where the weights lie in an ELF file.
struct WeightsPlace {
  uint64_t offset, size;
};

/// Rewrites the headers in `bytes`, an ELF file, to say that the section `name` follows its end.
/// The result is an ordinary section, which `strip` and other linkers keep.
WeightsPlace moveSectionToEnd(std::string &bytes, std::string_view name) {
  using Elf = llvm::object::ELF64LEFile;
  const Elf elf = llvm::cantFail(Elf::create(bytes));
  const auto sections = llvm::cantFail(elf.sections());
  const auto *found = llvm::find_if(sections, [&](const Elf::Elf_Shdr &section) {
    return std::string_view(llvm::cantFail(elf.getSectionName(section))) == name;
  });
  if (found == sections.end() || found->sh_type != llvm::ELF::SHT_NOBITS)
    throw Error("internal error: the linker has left no empty section {}", name);

  // The headers lie in `bytes`, and are const only because LLVM's class is a reader.
  auto &section = const_cast<Elf::Elf_Shdr &>(*found);
  section.sh_type = llvm::ELF::SHT_PROGBITS;
  if (elf.getHeader().e_type == llvm::ELF::ET_REL) {
    section.sh_offset = llvm::alignTo(bytes.size(), section.sh_addralign);
    return {section.sh_offset, section.sh_size};
  }

  const auto segments = llvm::cantFail(elf.program_headers());
  const auto *own = llvm::find_if(segments, [&](const Elf::Elf_Phdr &segment) {
    return segment.p_type == llvm::ELF::PT_LOAD && segment.p_vaddr == section.sh_addr &&
           segment.p_memsz == section.sh_size;
  });
  if (own == segments.end())
    throw Error("internal error: the linker has given {} no segment of its own", name);
  auto &segment = const_cast<Elf::Elf_Phdr &>(*own);
  // A segment can be mapped only if it begins as far into a page in the file as in memory.
  section.sh_offset = llvm::alignTo(bytes.size(), segment.p_align.value(), segment.p_vaddr.value());
  segment.p_offset = section.sh_offset;
  segment.p_filesz = segment.p_memsz;
  return {section.sh_offset, section.sh_size};
}

/// Where the bytes of the only member of `archive` lie in it.
std::string_view onlyMemberOf(std::string_view archive) {
  const auto parsed =
      llvm::cantFail(llvm::object::Archive::create(llvm::MemoryBufferRef(archive, "")));
  llvm::Error error = llvm::Error::success();
  const auto member = parsed->child_begin(error);
  llvm::cantFail(std::move(error));
  return llvm::cantFail(member->getBuffer());
}

/// `opening` is an archive up to the bytes of its last member, and so ends with that one's header.
void setMemberSize(std::string &opening, uint64_t size) {
  using Header = llvm::object::UnixArMemHdrType;
  constexpr size_t digits = sizeof(Header::Size);
  const std::string field = fmt::format("{:<{}}", size, digits);
  if (field.size() > digits)
    throw Error("the model takes {} bytes, but a static library holds less than 10 GB; use "
                "--emit library",
                size);
  opening.replace(opening.size() - sizeof(Header) + offsetof(Header, Size), digits, field);
}

} // namespace

std::string openElfSection(std::string_view symbol, std::string_view type,
                           Architecture architecture) {
  return fmt::format(".section {1},\"{2}\",@{3}\n.balign {4}\n.globl {0}\n.hidden {0}\n{0}:\n",
                     symbol, sectionFor(symbol, architecture),
                     architecture == Architecture::X86 ? "al" : "a", type,
                     int{HEDDLE_BUFFER_ALIGNMENT});
}

std::string weightsLinkerScript(Architecture architecture) {
  // lld always writes a .comment, after every section that is loaded. A static glibc refers to
  // `_end` by a 32-bit offset, and uses the rest of that page as a heap, so `_end` must come before
  // the weights and on a boundary of even the largest pages.
  return fmt::format("SECTIONS {{ {0} : ALIGN(65536) {{ HIDDEN(_end = .); *({0}) }} }} "
                     "INSERT BEFORE .comment;\n",
                     sectionFor(weightsSymbol, architecture));
}

void installWithWeights(const fs::path &linked, Architecture architecture,
                        const WeightSource &weights, const fs::path &output) {
  const MappedFile source(linked);
  const std::string_view all = source.bytes();
  const bool isArchive = all.starts_with(llvm::object::ArchiveMagic);
  const std::string_view object = isArchive ? onlyMemberOf(all) : all;

  std::string opening(all.begin(), object.begin()), elf(object);
  const WeightsPlace place = moveSectionToEnd(elf, sectionFor(weightsSymbol, architecture));
  if (isArchive)
    setMemberSize(opening, place.offset + place.size);

  const int64_t start = opening.size() + place.offset;
  const PendingFile file(output, start + place.size, /*isExecutable=*/!isArchive);
  file.write(0, opening + elf);
  weights([&](int64_t offset, std::string_view bytes) { file.write(start + offset, bytes); });
  file.commit();
}

} // namespace heddle
