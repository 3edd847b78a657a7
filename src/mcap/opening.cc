#include "mcap/opening.h"

#include "mcap/codec.h"
#include "mcap/profile.h"

namespace tailrace::mcap {
namespace {

/// The body of the record at `offset`, if it is of that kind. Moves `offset` past it.
std::optional<Buffer> read_record(const InputFile& file, Opcode opcode, uint64_t& offset) {
  if (offset + record_prefix_size > max_opening_size) return std::nullopt;
  const Result<Buffer> prefix = file.read(offset, record_prefix_size);
  if (!prefix.ok() || load<Opcode>(prefix->bytes().data()) != opcode) return std::nullopt;
  const auto size = load<uint64_t>(prefix->bytes().data() + sizeof opcode);
  if (size > max_opening_size - offset - record_prefix_size) return std::nullopt;
  Result<Buffer> body = file.read(offset + record_prefix_size, size);
  offset += record_prefix_size + size;
  return body.ok() ? std::optional(*std::move(body)) : std::nullopt;
}

}  // namespace

std::optional<Opening> read_opening(const InputFile& file) {
  const Result<Buffer> start = file.read(0, magic.size());
  if (!start.ok() || to_text(start->bytes()) != magic) return std::nullopt;
  uint64_t offset = magic.size();
  if (!read_record(file, Opcode::header, offset)) return std::nullopt;
  const std::optional<Buffer> body = read_record(file, Opcode::metadata, offset);
  Metadata record;
  if (!body || !parse_into(record, body->bytes())) return std::nullopt;
  std::optional<RecordingInfo> recording = read_recording_info(record);
  if (!recording) return std::nullopt;
  const std::string_view id = std::string_view(record.name).substr(record.name.rfind('.') + 1);
  return Opening{*std::move(recording), parse_integer<uint64_t>(id, 16).value_or(0),
                 record.metadata[std::string(series_file_key)],
                 record.metadata[std::string(journal_key)]};
}

}  // namespace tailrace::mcap
