#include "mcap/opening.h"

#include "base/errors.h"
#include "mcap/codec.h"
#include "mcap/profile.h"

namespace tailrace::mcap {
namespace {

/// Nothing if the file ends sooner.
Result<std::optional<Buffer>> read_part(const InputFile& file, uint64_t offset, size_t size) {
  Buffer part;
  TR_ASSIGN(const size_t count, file.read_at(offset, part.extend(size)));
  return count == size ? std::optional(std::move(part)) : std::nullopt;
}

/// The body of the record at `offset`, if it is of that kind. Moves `offset` past it.
Result<std::optional<Buffer>> read_record(const InputFile& file, Opcode opcode, uint64_t& offset) {
  if (offset + record_prefix_size > max_opening_size) return std::nullopt;
  TR_ASSIGN(const auto prefix, read_part(file, offset, record_prefix_size));
  if (!prefix || load<Opcode>(prefix->bytes().data()) != opcode) return std::nullopt;
  const auto size = load<uint64_t>(prefix->bytes().data() + sizeof opcode);
  if (size > max_opening_size - offset - record_prefix_size) return std::nullopt;
  offset += record_prefix_size + size;
  return read_part(file, offset - size, size);
}

}  // namespace

Result<std::optional<Opening>> read_opening(const InputFile& file) {
  TR_ASSIGN(const auto start, read_part(file, 0, magic.size()));
  if (!start || to_text(start->bytes()) != magic) return std::nullopt;
  uint64_t offset = magic.size();
  TR_ASSIGN(const auto header, read_record(file, Opcode::header, offset));
  if (!header) return std::nullopt;
  TR_ASSIGN(const auto body, read_record(file, Opcode::metadata, offset));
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
