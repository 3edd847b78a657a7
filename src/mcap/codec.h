#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <type_traits>

#include "base/errors.h"
#include "mcap/records.h"

/// Turns records into bytes and back.
namespace tailrace::mcap {

std::string_view name_of(Opcode opcode);

namespace detail {

template <typename T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;

/// Reads fields off a record's body. After an overrun it reads nothing more, and is not ok().
class FieldReader {
 public:
  explicit FieldReader(Bytes body) : rest_(body) {}

  bool ok() const { return ok_; }
  void operator()(auto&... fields) { (read(fields), ...); }

 private:
  Bytes take(uint64_t count) {
    ok_ = ok_ && count <= rest_.size();
    if (!ok_) return {};
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }
  template <typename Length>
  Bytes take_prefixed() {
    Length length = 0;
    read(length);
    return take(length);
  }

  template <Scalar T>
  void read(T& value) {
    if (const Bytes bytes = take(sizeof value); ok_) value = load<T>(bytes.data());
  }
  void read(std::string& text) { text = to_text(take_prefixed<uint32_t>()); }
  void read(Bytes& bytes) { bytes = take_prefixed<uint32_t>(); }
  void read(LongBytes& bytes) { bytes = {take_prefixed<uint64_t>()}; }
  void read(TrailingBytes& bytes) { bytes = {take(rest_.size())}; }
  template <typename Key, typename Value, typename Less>
  void read(std::map<Key, Value, Less>& map) {
    FieldReader entries(take_prefixed<uint32_t>());
    while (entries.ok_ && !entries.rest_.empty()) {
      Key key{};
      Value value{};
      entries(key, value);
      map.insert_or_assign(map.end(), std::move(key), std::move(value));
    }
    ok_ = ok_ && entries.ok_;
  }

  Bytes rest_;
  bool ok_ = true;
};

/// Appends what `write` appends, after its length.
template <typename Length>
void put_prefixed(Buffer& out, const auto& write) {
  const size_t start = out.size();
  out.put(Length{});
  write();
  const auto length = static_cast<Length>(out.size() - start - sizeof(Length));
  std::memcpy(out.data() + start, &length, sizeof length);
}

class FieldWriter {
 public:
  explicit FieldWriter(Buffer& out) : out_(out) {}

  void operator()(const auto&... fields) { (write(fields), ...); }

 private:
  void write(Scalar auto value) { out_.put(value); }
  void write(const std::string& text) { write(to_bytes(text)); }
  void write(Bytes bytes) {
    put_prefixed<uint32_t>(out_, [&] { out_.append(bytes); });
  }
  void write(LongBytes bytes) {
    put_prefixed<uint64_t>(out_, [&] { out_.append(bytes); });
  }
  void write(TrailingBytes bytes) { out_.append(bytes); }
  template <typename Key, typename Value, typename Less>
  void write(const std::map<Key, Value, Less>& map) {
    put_prefixed<uint32_t>(out_, [&] {
      for (const auto& [key, value] : map) (*this)(key, value);
    });
  }

  Buffer& out_;
};

}  // namespace detail

/// As parse(), for loops that run once for each message.
template <typename T>
bool parse_into(T& record, Bytes body) {
  detail::FieldReader reader(body);
  T::visit(record, reader);
  return reader.ok();
}

/// Ignores bytes after the known fields, where later versions of the format add theirs.
template <typename T>
Result<T> parse(Bytes body) {
  T record;
  if (!parse_into(record, body)) return damaged("the ", name_of(T::opcode), " record is malformed");
  return record;
}

/// Parses an attachment and checks its CRC.
Result<Attachment> parse_attachment(Bytes body);

/// A finished file ends with this many bytes: its footer and the magic.
inline constexpr size_t tail_size = Footer::size + magic.size();

/// The footer, if these last `tail_size` bytes of a file hold one.
std::optional<Footer> parse_tail(Bytes tail);

/// Appends the record with its opcode and length.
template <typename T>
void serialize(const T& record, Buffer& out) {
  out.put(T::opcode);
  detail::put_prefixed<uint64_t>(out, [&] { T::visit(record, detail::FieldWriter(out)); });
}

/// Frames the records that lie end to end in memory.
class RecordCursor {
 public:
  /// `offset` is that of the first record.
  explicit RecordCursor(Bytes records, uint64_t offset = 0) : rest_(records), offset_(offset) {}

  /// False when no whole record is left.
  bool next(Record& record) {
    if (rest_.size() < record_prefix_size) return false;
    const auto length = load<uint64_t>(rest_.data() + 1);
    if (length > rest_.size() - record_prefix_size) return false;
    record = {static_cast<Opcode>(rest_[0]), rest_.subspan(record_prefix_size, length), offset_};
    rest_ = rest_.subspan(record_prefix_size + length);
    offset_ = record.end();
    return true;
  }
  /// After next() returned false: whether the records ended cleanly.
  bool exhausted() const { return rest_.empty(); }

 private:
  Bytes rest_;
  uint64_t offset_;
};

}  // namespace tailrace::mcap
