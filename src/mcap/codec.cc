#include "mcap/codec.h"

#include <array>

namespace tailrace::mcap {

std::string_view name_of(Opcode opcode) {
  constexpr std::array<std::string_view, 16> names = {
      "invalid",          "header",     "footer",        "schema",         "channel",
      "message",          "chunk",      "message index", "chunk index",    "attachment",
      "attachment index", "statistics", "metadata",      "metadata index", "summary offset",
      "data end"};
  const auto index = static_cast<size_t>(opcode);
  return index < names.size() ? names[index] : "unknown";
}

Result<Attachment> parse_attachment(Bytes body) {
  TR_ASSIGN(Attachment attachment, parse<Attachment>(body));
  const Bytes checked(body.data(), attachment.data.data() + attachment.data.size());
  if (attachment.crc != 0 && attachment.crc != crc32(checked)) {
    return damaged("the attachment '", attachment.name, "' fails its CRC check");
  }
  return attachment;
}

std::optional<Footer> parse_tail(Bytes tail) {
  Record record;
  Footer footer;
  const bool sound = to_text(tail).ends_with(magic) &&
                     RecordCursor(tail.first(Footer::size)).next(record) &&
                     record.opcode == Opcode::footer && parse_into(footer, record.body);
  return sound ? std::optional(footer) : std::nullopt;
}

}  // namespace tailrace::mcap
