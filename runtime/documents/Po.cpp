#include "runtime/documents/Readers.h"
heddle::runtime::Document heddle::runtime::readPo(std::string, const DocumentLanguages &) {
  throw MalformedDocument("this format is not written yet");
}
