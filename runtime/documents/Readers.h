// A reader for each format. Each throws MalformedDocument, and gives a Document that keeps all that
// it needs. All but that of DOCX are given UTF-8 without NUL or a byte-order mark, and write that.
#pragma once

#include "runtime/documents/Document.h"

namespace heddle::runtime {

Document readParagraphs(std::string text, const DocumentLanguages &languages);
Document readMarkdown(std::string text, const DocumentLanguages &languages);
Document readHtml(std::string text, const DocumentLanguages &languages);
/// For a string rather than a file, so that the encoding which the page declares means nothing.
Document readDecodedHtml(std::string text, const DocumentLanguages &languages);
Document readSrt(std::string text, const DocumentLanguages &languages);
Document readWebVtt(std::string text, const DocumentLanguages &languages);
Document readPo(std::string text, const DocumentLanguages &languages);
Document readXliff(std::string text, const DocumentLanguages &languages);
Document readJson(std::string text, const DocumentLanguages &languages);
Document readDocx(std::string bytes, const DocumentLanguages &languages);

} // namespace heddle::runtime
