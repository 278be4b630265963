#include "compiler/wheel/Wheel.h"

#include "compiler/wheel/WheelArchive.h"
#include "runtime/support/Error.h"
#include "runtime/support/MappedFile.h"
#include "runtime/support/Terminal.h"

#include <llvm/Object/ELF.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/VersionTuple.h>

#include <map>

namespace fs = std::filesystem;

namespace heddle {
namespace {

/// Files by their names in the wheel, and so in an order that no file system decides.
using WheelFiles = std::map<std::string, fs::path>;

WheelFiles resourceFilesIn(const fs::path &folder) {
  if (!is_directory(folder))
    throw Error("{} is missing: heddle is not completely built or installed", folder.string());
  WheelFiles files;
  for (const fs::path &file : fs::directory_iterator(folder))
    if (is_regular_file(file))
      files[file.filename()] = file;
  return files;
}

WheelFiles licenceFilesOf(const WheelContents &contents) {
  WheelFiles files = resourceFilesIn(contents.resources / "wheel/licenses");
  const llvm::Regex names("^(licen[cs]e|notice|copying)([-_.][a-z0-9]+)*$",
                          llvm::Regex::IgnoreCase);
  std::error_code absent;
  for (const fs::path &file : fs::directory_iterator(contents.modelFolder, absent))
    if (names.match(file.filename().native()) && is_regular_file(file))
      files["model/" + file.filename().string()] = file;
  return files;
}

std::string metadataFor(const WheelName &name, const WheelContents &contents,
                        const WheelFiles &licences) {
  std::string text = fmt::format("Metadata-Version: 2.4\n"
                                 "Name: {}\n"
                                 "Version: {}\n"
                                 "Summary: A model compiled by heddle\n"
                                 "Requires-Python: >=3.10\n"
                                 "Classifier: Typing :: Typed\n"
                                 "Description-Content-Type: text/plain\n",
                                 name.package, name.version);
  if (!contents.licence.empty())
    text += fmt::format("License: {} for the model; see the files for the code\n",
                        runtime::printable(contents.licence));
  for (const auto &[file, path] : licences)
    text += fmt::format("License-File: {}\n", file);
  return text + fmt::format("\n{1}\n"
                            "    import {0}\n"
                            "    print({0}.Translator().translate(\"The door is open.\").text)\n",
                            name.package, runtime::printable(contents.about));
}

template <class T>
T readFromLibrary(llvm::Expected<T> value) {
  if (!value)
    throw Error("cannot read the wheel's library: {}", toString(value.takeError()));
  return std::move(*value);
}

llvm::VersionTuple glibcNeededBy(const llvm::object::ELF64LEFile &elf) {
  constexpr llvm::StringRef prefix = "GLIBC_";
  // The first version that pip knows a tag for on every architecture.
  llvm::VersionTuple newest(2, 17);
  for (const auto &section : readFromLibrary(elf.sections())) {
    if (section.sh_type != llvm::ELF::SHT_GNU_verneed)
      continue;
    for (const auto &library : readFromLibrary(elf.getVersionDependencies(section)))
      for (const auto &need : library.AuxV) {
        // LLVM gives the rest of the string table with the name.
        const llvm::StringRef name = llvm::StringRef(need.Name).split('\0').first;
        llvm::VersionTuple version;
        if (!name.starts_with(prefix) || version.tryParse(name.drop_front(prefix.size())))
          throw Error("the library needs {}, which no manylinux tag stands for", name.str());
        newest = std::max(newest, version);
      }
  }
  return newest;
}

} // namespace

std::string wheelTagFor(const fs::path &library) {
  const MappedFile file(library);
  const auto elf = readFromLibrary(llvm::object::ELF64LEFile::create(file.bytes()));
  const llvm::VersionTuple glibc = glibcNeededBy(elf);
  return fmt::format("py3-none-manylinux_{}_{}_{}", glibc.getMajor(), glibc.getMinor().value_or(0),
                     elf.getHeader().e_machine == llvm::ELF::EM_AARCH64 ? "aarch64" : "x86_64");
}

void writeWheel(const WheelName &name, std::string_view tag, const WheelContents &contents) {
  WheelArchive archive(name.file(tag));
  for (const auto &[file, path] : resourceFilesIn(contents.resources / "wheel/package"))
    archive.addFile(fmt::format("{}/{}", name.package, file), path);
  archive.addLibrary(fmt::format("{}/{}", name.package, wheelLibraryName), contents.library);

  const std::string info = name.stem + ".dist-info";
  const WheelFiles licences = licenceFilesOf(contents);
  for (const auto &[file, path] : licences)
    archive.addFile(fmt::format("{}/licenses/{}", info, file), path);
  archive.addText(info + "/METADATA", metadataFor(name, contents, licences));
  archive.addText(info + "/WHEEL", fmt::format("Wheel-Version: 1.0\n"
                                               "Generator: heddle {}\n"
                                               "Root-Is-Purelib: false\n"
                                               "Tag: {}\n",
                                               HEDDLE_VERSION, tag));
  archive.commit(info + "/RECORD");
}

} // namespace heddle
