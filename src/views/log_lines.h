#pragma once

#include <optional>
#include <string>

#include "views/log_format.h"
#include "views/pieces.h"
#include "views/room.h"
#include "views/word_search.h"

namespace tailrace::views {

struct LogLine {
  std::optional<Time> time;  ///< Nothing for a static one.
  uint64_t tie = 0;          ///< How many matching lines of the same time come before it.
  size_t topic = 0;          ///< Its index in the source.
  LogLevel level = LogLevel::unknown;
  std::string name;
  std::string file;
  int64_t line = 0;
  std::string text;       ///< All of the message, or an excerpt.
  size_t text_start = 0;  ///< How many of the message's bytes come before `text`.
  size_t text_size = 0;   ///< Of the whole message.

  size_t bytes() const { return sizeof *this + heap_bytes(name, file, text); }
  bool operator==(const LogLine&) const = default;
};

/// Reads the rows of one chunk as lines. It decodes only the fields that it is opened for.
class LineReader {
 public:
  /// `rows` is how many the chunk has.
  LineReader(const LogFormat& format, const store::Statics& statics, const store::Chunk& chunk,
             size_t rows)
      : format_(format), statics_(statics), chunk_(chunk), rows_(rows) {}

  Status open_for_matching(LogLevel least, const WordSearch& search);
  bool matches(uint32_t row, LogLevel least, WordSearch& search) const;

  Status open_for_reading();
  /// Of a message longer than `most_text`, it gives a part that has the first match.
  LogLine read(uint32_t row, size_t most_text, WordSearch& search) const;

 private:
  Status open(FieldValues& values, std::string_view field) const;

  const LogFormat& format_;
  const store::Statics& statics_;
  const store::Chunk& chunk_;
  const size_t rows_;
  FieldValues text_;
  FieldValues level_;
  FieldValues name_;
  FieldValues file_;
  FieldValues line_;
};

}  // namespace tailrace::views
