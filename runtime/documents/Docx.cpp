#include "runtime/documents/Readers.h"
heddle::runtime::Document heddle::runtime::readDocx(std::string, const DocumentLanguages &) {
  throw MalformedDocument("this format is not written yet");
}
