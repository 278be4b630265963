#include "runtime/documents/Readers.h"
heddle::runtime::Document heddle::runtime::readSrt(std::string, const DocumentLanguages &) {
  throw MalformedDocument("this format is not written yet");
}
heddle::runtime::Document heddle::runtime::readWebVtt(std::string, const DocumentLanguages &) {
  throw MalformedDocument("this format is not written yet");
}
