// Divides the cues of subtitles into turns, and finds the turns that share a sentence.
#pragma once

#include "runtime/documents/Document.h"
#include "runtime/documents/Edits.h"
#include "runtime/documents/plain/Cues.h"

namespace heddle::runtime {

/// What one speaker says in one cue. The dash before it and the tags around all of it are outside
/// it, and so stay where they are.
struct Turn {
  /// Its bytes in the file.
  std::size_t begin, end;
  /// The two ends of a pair have the same id.
  Phrase phrase = {};
  /// Whether it goes on with the sentence of the turn before it, which is in the cue before.
  bool continues = false;
};

/// The turns that have letters. Throws MalformedDocument.
std::vector<Turn> findTurns(std::string_view text, const LineIndex &lines, SubtitleFormat format,
                            CueEscapes &escapes);

} // namespace heddle::runtime
