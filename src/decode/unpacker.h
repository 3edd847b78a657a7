#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "decode/json_document.h"

namespace tailrace::decode::json {

/// What the readers of CBOR and MessagePack share: a cursor over one message, and the values made
/// of it. Each step returns false once the message has failed.
///
/// nlohmann_json reads both formats, but recurses without bound on CBOR's tags and chunks, and
/// refuses dates and keys that are not strings.
class Unpacker {
 public:
  /// Values point into `message` and into `texts`.
  Unpacker(std::string_view message, std::vector<Value>& values, std::deque<std::string>& texts)
      : rest_(message), values_(values), texts_(texts) {}

  bool take(uint64_t size, std::string_view& taken);
  /// A big-endian number of up to eight bytes.
  bool take_number(size_t width, uint64_t& number);
  /// Takes the next byte if it is `byte`.
  bool accept(char byte);

  bool add(const Value& value);
  bool add_unsigned(uint64_t number);
  /// `bits` is a number of `width` bytes in two's complement.
  bool add_signed(uint64_t bits, size_t width);
  /// `bits` is an IEEE 754 number of 2, 4 or 8 bytes.
  bool add_float(uint64_t bits, size_t width);
  bool add_string(std::string_view text);
  /// A string that lives as long as the values do.
  std::string& new_text() { return texts_.emplace_back(); }

  /// Adds an array or object. While `has_more()`, `read()` adds an item; or it is called twice, to
  /// add a key and then its value.
  bool add_container(Value::Type type, const auto& has_more, const auto& read) {
    const size_t index = values_.size();
    if (!open(type)) return false;
    for (; has_more(); ++values_[index].count) {
      std::string_view key;
      const size_t item = values_.size();
      if (type == Value::Type::object && !(read() && take_key(item, key))) return false;
      if (!read()) return false;
      values_[item].key = key;
    }
    values_[index].extent = static_cast<uint32_t>(values_.size() - index);
    --depth_;
    return true;
  }

  bool fail(std::string reason);
  /// Fails, saying that the message is not valid `format`, unless it was read whole.
  Status finish(std::string_view format) const;

 private:
  bool open(Value::Type type);
  /// Removes the value at `index`, and spells it as a key.
  bool take_key(size_t index, std::string_view& key);
  std::string_view mended(std::string_view text);

  std::string_view rest_;
  std::vector<Value>& values_;
  std::deque<std::string>& texts_;
  int depth_ = 0;
  std::string reason_;
};

/// Each adds the one value that a message holds.
Status read_cbor(Unpacker& in);
Status read_msgpack(Unpacker& in);

}  // namespace tailrace::decode::json
