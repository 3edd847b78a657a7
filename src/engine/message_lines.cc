#include "engine/message_lines.h"

#include <arrow/type.h>
#include <simdjson.h>

#include <algorithm>
#include <numeric>

#include "base/steering.h"
#include "base/utf8.h"
#include "columns/format.h"

namespace tailrace::engine {
namespace {

/// In valid JSON, such characters stand only in strings, where an escape means the same.
void escape_steering(std::string& json) {
  if (std::ranges::all_of(json, [](unsigned char byte) { return byte < 0x7F; })) return;
  std::string out;
  for (std::string_view rest = json; !rest.empty();) {
    const std::string_view character = rest.substr(0, utf8_length(rest));
    character == "\x7f" ? append(out, "\\u007f") : append_unless_steering(out, character);
    rest.remove_prefix(character.size());
  }
  json = std::move(out);
}

/// Writes a payload that is strict JSON as it is, on one line. That keeps the digits of its numbers
/// and the members that its schema does not declare.
bool write_verbatim(JsonWriter& json, std::string_view payload) {
  thread_local simdjson::dom::parser parser;
  if (parser.parse(payload.data(), payload.size()).error() != simdjson::SUCCESS) return false;
  std::string compact(payload.size() + simdjson::SIMDJSON_PADDING, ' ');
  size_t size = 0;
  if (simdjson::minify(payload.data(), payload.size(), compact.data(), size) != simdjson::SUCCESS) {
    return false;
  }
  compact.resize(size);
  escape_steering(compact);
  json.raw(compact);
  return true;
}

}  // namespace

Result<MessageLines> MessageLines::open(store::ChunkPtr chunk) {
  MessageLines lines;
  // Kept, because the chunks of the block's other topics are about to load too.
  TR_ASSIGN(lines.rows_, chunk->load(store::Keep::yes));
  lines.chunk_ = std::move(chunk);
  lines.fields_ = lines.rows_->fields();
  std::vector<int> all(lines.fields_.size());
  std::iota(all.begin(), all.end(), 0);
  TR_ASSIGN(lines.decoded_, lines.rows_->decode(all));
  return lines;
}

void MessageLines::append_line(std::string& out, size_t row) const {
  const store::Row& message = rows()[row];
  JsonWriter json(out);
  json.begin_object().member("topic", chunk_->topic());
  json.member("log_time", message.log_time).member("publish_time", message.publish_time);
  json.member("sequence", message.sequence).member("static", chunk_->is_static());
  json.key("message");
  const auto failure =
      std::ranges::lower_bound(decoded_.failures, row, {}, &store::DecodeFailure::row);
  if (failure != decoded_.failures.end() && failure->row == row) {
    json.null().member("error", failure->reason).member("raw", message.payload);
  } else if (chunk_->info().channel->encoding != "json" ||
             !write_verbatim(json, to_text(message.payload))) {
    write_fields(json, row);
  }
  json.end_object();
  out += '\n';
}

void MessageLines::write_fields(JsonWriter& json, size_t row) const {
  const store::FieldNames* written = rows()[row].written;
  json.begin_object();
  for (size_t i = 0; i < fields_.size(); ++i) {
    const std::string& name = fields_[i]->name();
    if (written && std::ranges::count(*written, name) == 0) continue;
    columns::write_json(json.key(name), *decoded_.columns[i], static_cast<int64_t>(row));
  }
  json.end_object();
}

}  // namespace tailrace::engine
