// Prints each record of an MCAP file as a JSON array: its name, then its fields in wire order.
// A chunk is replaced by the records in it.

#include <iostream>

#include "base/json_writer.h"
#include "mcap/codec.h"
#include "mcap/compression.h"
#include "mcap/scanner.h"

namespace tailrace::mcap {
namespace {

template <typename T>
void write_field(JsonWriter& json, const T& field) {
  if constexpr (std::is_enum_v<T>) {
    json.value(static_cast<int>(field));
  } else if constexpr (requires { typename T::mapped_type; }) {
    json.begin_object();
    for (const auto& [key, value] : field) json.member(concat(key), concat(value));
    json.end_object();
  } else {
    json.value(field);
  }
}

template <typename T>
Status print(const Result<T>& record) {
  TR_TRY(record.status());
  std::string line;
  JsonWriter json(line);
  json.begin_array().value(name_of(T::opcode));
  T::visit(*record, [&](const auto&... fields) { (write_field(json, fields), ...); });
  json.end_array();
  std::cout << line << '\n';
  return {};
}

template <typename... Types>
Status print_as_one_of(const Record& record) {
  Status status;
  const auto attempt = [&]<typename T>() {
    if (record.opcode == T::opcode) status = print(parse<T>(record.body));
  };
  (attempt.template operator()<Types>(), ...);
  return status;
}

Status dump(const Record& record) {
  if (record.opcode == Opcode::attachment) return print(parse_attachment(record.body));
  if (record.opcode != Opcode::chunk) {
    return print_as_one_of<Header, Footer, Schema, Channel, Message, MessageIndex, ChunkIndex,
                           AttachmentIndex, Statistics, Metadata, MetadataIndex, SummaryOffset,
                           DataEnd>(record);
  }
  TR_ASSIGN(const Chunk chunk, parse<Chunk>(record.body));
  Buffer scratch;
  TR_ASSIGN(const Bytes content, unpack(chunk, scratch));
  RecordCursor cursor(content);
  for (Record inner; cursor.next(inner);) TR_TRY(dump(inner));
  return cursor.exhausted() ? Status() : damaged("a chunk ends in mid-record");
}

Status dump_file(const std::string& path) {
  TR_ASSIGN(const auto file, open_input(path));
  Scanner scanner(file);
  while (true) {
    TR_ASSIGN(const std::optional<Record> record, scanner.next());
    if (!record) return scanner.between_files() ? Status() : damaged("the file is unfinished");
    if (record->opcode == Opcode::data_end) TR_TRY(scanner.check_data_end(*record));
    TR_TRY(dump(*record));
  }
}

}  // namespace
}  // namespace tailrace::mcap

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const tailrace::Status status = tailrace::mcap::dump_file(argc == 2 ? argv[1] : "");
  std::cerr << status.message();
  return status.ok() ? 0 : 1;
}
