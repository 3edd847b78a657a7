#include "views/log_lines.h"

#include "base/utf8.h"

namespace tailrace::views {
namespace {

constexpr size_t most_name_bytes = 512;

std::string start_of(std::string_view text, size_t most_bytes) {
  return std::string(text.substr(0, character_start(text, most_bytes)));
}

}  // namespace

Status LineReader::open(FieldValues& values, std::string_view field) const {
  TR_ASSIGN(values, FieldValues::of(statics_, chunk_, rows_, field));
  return {};
}

Status LineReader::open_for_matching(LogLevel least, const WordSearch& search) {
  if (least != LogLevel::unknown) TR_TRY(open(level_, format_.level));
  if (search.words().empty()) return {};
  TR_TRY(open(text_, format_.text));
  return open(name_, format_.name);
}

bool LineReader::matches(uint32_t row, LogLevel least, WordSearch& search) const {
  if (least != LogLevel::unknown && format_.level_of(level_[row]) < least) return false;
  return search.words().empty() ||
         search.matches(to_text(text_[row].bytes()), to_text(name_[row].bytes()));
}

Status LineReader::open_for_reading() {
  TR_TRY(open(text_, format_.text));
  TR_TRY(open(level_, format_.level));
  TR_TRY(open(name_, format_.name));
  TR_TRY(open(file_, format_.file));
  return open(line_, format_.line);
}

LogLine LineReader::read(uint32_t row, size_t most_text, WordSearch& search) const {
  const std::string_view text = to_text(text_[row].bytes());
  size_t start = 0;
  if (text.size() > most_text) {
    const size_t match = search.first_in(text);
    if (match > most_text / 2) start = character_start(text, match - most_text / 4);
  }
  return {.level = format_.level_of(level_[row]),
          .name = start_of(to_text(name_[row].bytes()), most_name_bytes),
          .file = start_of(to_text(file_[row].bytes()), most_name_bytes),
          .line = line_[row].integer().value_or(0),
          .text = start_of(text.substr(start), most_text),
          .text_start = start,
          .text_size = text.size()};
}

}  // namespace tailrace::views
