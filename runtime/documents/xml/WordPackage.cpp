#include "runtime/documents/xml/WordPackage.h"

#include <algorithm>
#include <set>

namespace heddle::runtime {
namespace {

struct PackageRelationship {
  /// The last word of its type, which the transitional and the strict forms share.
  std::string kind;
  std::string part;
};

std::string requireZipBytes(std::string bytes) {
  if (bytes.starts_with("\xd0\xcf\x11\xe0"))
    throw MalformedDocument("it is encrypted, or a Word 97 file; save it as DOCX, without a "
                            "password");
  if (bytes.starts_with("%PDF-") || bytes.starts_with("{\\rtf"))
    throw MalformedDocument("it is {}, not DOCX", bytes[0] == '%' ? "PDF" : "RTF");
  if (!bytes.starts_with("PK"))
    throw MalformedDocument("it is {}", bytes.empty() ? "empty" : "no zip archive, as DOCX is");
  return bytes;
}

/// The name of the part that `target` refers to from `folder`, which is empty or ends with a slash.
std::string resolvePartName(std::string_view folder, std::string_view target) {
  std::string name(target.starts_with('/') ? "" : folder);
  for (std::size_t slash = 0; (slash = target.find('/')) != std::string_view::npos;) {
    const std::string_view step = target.substr(0, slash + 1);
    if (step == "../" && !name.empty())
      name.erase(name.rfind('/', name.size() - 2) + 1);
    else if (step != "./" && step != "/" && step != "../")
      name += step;
    target.remove_prefix(step.size());
  }
  return name.append(target);
}

/// Those of a part, or of the package if `part` is empty.
std::vector<PackageRelationship> relationshipsOf(const ZipArchive &archive, std::string_view part) {
  const std::string_view folder = part.substr(0, part.rfind('/') + 1);
  const std::string name = fmt::format("{}_rels/{}.rels", folder, part.substr(folder.size()));
  std::vector<PackageRelationship> relationships;
  const std::optional<std::size_t> member = archive.find(name);
  if (!member)
    return relationships;
  const std::unique_ptr<XmlTree> tree = parseWordPart(name, archive.unpack(*member));
  for (const XmlNode *element : tree->root().elements()) {
    const std::string_view type = element->attribute("Type");
    if (element->attribute("TargetMode") != "External")
      relationships.push_back({std::string(type.substr(type.rfind('/') + 1)),
                               resolvePartName(folder, element->attribute("Target"))});
  }
  return relationships;
}

[[noreturn]] void refuseOtherZip(const ZipArchive &archive) {
  const std::optional<std::size_t> member = archive.find("mimetype");
  const std::string type = member ? archive.unpack(*member) : "";
  if (type.starts_with("application/vnd.oasis.opendocument"))
    throw MalformedDocument("it is an OpenDocument file; save it as DOCX");
  if (type.starts_with("application/epub"))
    throw MalformedDocument("it is EPUB, not DOCX; unpack it, and translate its XHTML files");
  throw MalformedDocument("it is a zip archive, but no Word file: _rels/.rels names no document");
}

} // namespace

std::unique_ptr<XmlTree> parseWordPart(std::string_view name, std::string_view xml) {
  try {
    return std::make_unique<XmlTree>(xml);
  } catch (const MalformedDocument &error) {
    throw MalformedDocument("{:.200}, {}", name, error.what());
  }
}

WordPackage::WordPackage(std::string bytes) : archive(requireZipBytes(std::move(bytes))) {
  std::set<std::size_t> known;
  const auto add = [&](const std::string &name) {
    constexpr std::size_t longestName = 1000;
    const std::optional<std::size_t> member = archive.find(name);
    if (!member || name.size() > longestName)
      throw MalformedDocument("it is damaged: its part {:.200} is missing", name);
    if (known.insert(*member).second)
      parts.push_back({name, *member});
  };

  for (const auto &[kind, part] : relationshipsOf(archive, "")) {
    if (kind == "officeDocument" && parts.empty())
      add(part);
    isSigned |= kind == "origin";
  }
  if (parts.empty())
    refuseOtherZip(archive);

  const std::vector<PackageRelationship> related = relationshipsOf(archive, parts[0].name);
  for (const std::string_view wanted : {"header", "footer", "footnotes", "endnotes", "comments",
                                        "styles", "stylesWithEffects", "numbering"})
    for (const auto &[kind, part] : related)
      if (kind == wanted)
        add(part);
}

} // namespace heddle::runtime
