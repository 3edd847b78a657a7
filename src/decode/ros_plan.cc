#include <arrow/type.h>

#include <algorithm>

#include "decode/batch.h"
#include "decode/encodings.h"
#include "decode/ros_program.h"

namespace tailrace::decode::ros {
namespace {

enum class Wire { ros1, cdr_little_endian, cdr_big_endian };

void put_utf8(Buffer& out, uint32_t code) {
  if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) code = 0xFFFD;
  constexpr std::array<uint32_t, 3> limits = {0x80, 0x800, 0x10000};
  constexpr std::array<uint32_t, 4> marks = {0x00, 0xC0, 0xE0, 0xF0};
  auto following = std::ranges::upper_bound(limits, code) - limits.begin();
  out.put(static_cast<uint8_t>(marks[following] | code >> 6 * following));
  while (following-- > 0) out.put(static_cast<uint8_t>(0x80 | (code >> 6 * following & 0x3F)));
}

/// Runs programs over the body of one message.
template <Wire wire>
class Machine {
 public:
  Machine(Bytes body, Walk& walk) : body_(body), walk_(walk) {}

  bool run_to_end(const Program& program) {
    if (!run(program)) return false;
    return ends_at(position_) || ends_at(position_ + surplus_) ||
           walk_.fail("the message is ", count_of(body_.size() - position_, "byte"),
                      " longer than its schema says");
  }

 private:
  /// DDS may pad a message to a multiple of four bytes.
  bool ends_at(uint64_t end) const {
    return body_.size() == end || (wire != Wire::ros1 && body_.size() == end + padding(end, 4));
  }

  bool run(const Program& program) {
    for (const Step& step : program) {
      bool sound = true;
      switch (step.op) {
        case Step::Op::skip: sound = skip(step); break;
        case Step::Op::primitive: sound = primitive(step); break;
        case Step::Op::primitives: sound = primitives(step); break;
        case Step::Op::string: sound = string(step.out); break;
        case Step::Op::wstring: sound = wstring(step.out); break;
        case Step::Op::empty: step.out->close_struct(); break;
        case Step::Op::repeat: sound = repeat(step); break;
        case Step::Op::field: sound = run(step.body) || walk_.inside(step.member->name); break;
      }
      if (!sound) return false;
    }
    return true;
  }

  bool advance(uint64_t distance) {
    position_ += distance;
    return position_ <= body_.size() || walk_.fail("runs past the end of the message");
  }

  bool skip(const Step& step) {
    const uint64_t distance = step.distance[position_ % 8];
    if (surplus_ != 0) surplus_ += step.distance[(position_ + surplus_) % 8] - distance;
    return advance(distance);
  }

  /// Takes `count` values of `width` bytes. No values have no padding either.
  [[gnu::always_inline]] bool take(uint64_t width, uint32_t count, Bytes& taken) {
    const uint64_t gap = wire == Wire::ros1 || count == 0 ? 0 : padding(position_, width);
    // The surplus is a multiple of four, so it changes the padding of nothing narrower.
    if (wire != Wire::ros1 && width == 8 && (count == 0 || surplus_ != 0)) {
      surplus_ += padding(position_ + surplus_, width) - gap;
    }
    if (!advance(gap + width * count)) return false;
    taken = body_.subspan(position_ - width * count, width * count);
    return true;
  }

  static void put(Buffer& out, Bytes values, size_t width) {
    out.append(values);
    if constexpr (wire == Wire::cdr_big_endian) {
      std::byte* const end = out.data() + out.size();
      for (std::byte* at = end - values.size(); at < end; at += width) std::reverse(at, at + width);
    }
  }

  static uint32_t load_uint32(const std::byte* at) {
    const auto value = load<uint32_t>(at);
    return wire == Wire::cdr_big_endian ? __builtin_bswap32(value) : value;
  }

  bool take_length(uint32_t& length) {
    Bytes bytes;
    if (!take(4, 1, bytes)) return false;
    length = load_uint32(bytes.data());
    return true;
  }

  bool take_count(const Member& member, uint32_t& count) {
    count = member.count;
    return member.arity == Member::Arity::array || take_length(count);
  }

  /// With the width as a constant, the copy is one instruction.
  template <size_t width>
  bool primitive(Buffer& out) {
    Bytes bytes;
    if (!take(width, 1, bytes)) return false;
    auto value = load<std::array<std::byte, width>>(bytes.data());
    if constexpr (wire == Wire::cdr_big_endian) std::ranges::reverse(value);
    out.put(value);
    return true;
  }

  bool primitive(const Step& step) {
    switch (step.member->width) {
      case 8: return primitive<8>(step.out->values());
      case 4: return primitive<4>(step.out->values());
      case 2: return primitive<2>(step.out->values());
      default: return primitive<1>(step.out->values());
    }
  }

  bool primitives(const Step& step) {
    uint32_t count = 0;
    Bytes values;
    if (!take_count(*step.member, count) || !take(step.member->width, count, values)) return false;
    if (!step.out) return true;
    if (step.member->type->id() == arrow::Type::BINARY) {
      step.out->values().append(values);
      step.out->close_bytes();
    } else {
      put(step.out->items().values(), values, step.member->width);
      step.out->close_list();
    }
    return true;
  }

  bool string(Builder* out) {
    uint32_t size = 0;
    Bytes text;
    if (!take_length(size) || !take(1, size, text)) return false;
    // Some CDR writers give an empty string no terminator.
    if (wire != Wire::ros1 && size > 0) {
      if (text.back() != std::byte{0}) return walk_.fail("a string lacks its terminator");
      text = text.first(size - 1);
    }
    if (out) {
      out->put_text(to_text(text));
      out->close_bytes();
    }
    return true;
  }

  /// ROS 2 writes a count, then each UTF-16 unit in four bytes, and no terminator.
  bool wstring(Builder* out) {
    uint32_t count = 0;
    Bytes units;
    if (!take_length(count) || !take(4, count, units)) return false;
    if (wire != Wire::ros1) surplus_ += 4;
    if (!out) return true;
    const auto unit = [&](size_t i) { return i < count ? load_uint32(&units[4 * i]) : 0; };
    for (size_t i = 0; i < count; ++i) {
      uint32_t code = unit(i);
      if (code >> 10 == 0xD800 >> 10 && unit(i + 1) >> 10 == 0xDC00 >> 10) {
        code = 0x10000 + ((code & 0x3FF) << 10) + (unit(++i) & 0x3FF);
      }
      put_utf8(out->values(), code);
    }
    out->close_bytes();
    return true;
  }

  bool repeat(const Step& step) {
    uint32_t count = 0;
    if (!take_count(*step.member, count)) return false;
    // A wrong count is the likelier fault, and every CDR item has at least a byte.
    if (wire != Wire::ros1 && count > body_.size() - position_) return advance(count);
    if (!walk_.charge(count, step.member->item_cost)) return false;
    for (uint32_t i = 0; i < count; ++i) {
      if (!run(step.body)) return false;
    }
    if (step.out) step.out->close_list();
    return true;
  }

  Bytes body_;
  uint64_t position_ = 0;
  /// Under Fast DDS and Zenoh, rmw_serialize() gives a message the size that it estimated before
  /// writing. That counts padding in empty sequences and a terminator in wide strings.
  /// This is how far the estimate is ahead of `position_`.
  uint64_t surplus_ = 0;
  Walk& walk_;
};

class RosPlan final : public Plan {
 public:
  RosPlan(Version version, Member message) : version_(version), message_(std::move(message)) {
    const Assembler assembler(version, Assembler::Goal::diagnosis);
    for (const Member& member : message_.members) assembler.add(member, nullptr, diagnosis_);
  }

  const Fields& fields() const override { return message_.type->fields(); }

  Result<Decoded> decode(std::span<const Bytes> payloads,
                         std::span<const int> wanted) const override {
    TR_ASSIGN(Batch batch, Batch::open(fields(), payloads, wanted));
    const Assembler assembler(version_, Assembler::Goal::speed);
    Program program;
    for (size_t i = 0; i < message_.members.size(); ++i) {
      assembler.add(message_.members[i], batch.column(i), program);
    }
    return batch.run(message_.item_cost, [&](Bytes payload) {
      if (run(program, payload, batch.walk())) return true;
      // Fail again, slowly enough to tell in which field.
      batch.walk().begin(payload.size());
      run(diagnosis_, payload, batch.walk());
      return false;
    });
  }

 private:
  bool run(const Program& program, Bytes payload, Walk& walk) const {
    if (version_ == Version::ros1) return Machine<Wire::ros1>(payload, walk).run_to_end(program);

    // Two bytes give the kind of CDR and two its options. Alignment counts from their end.
    if (payload.size() < 4) return walk.fail("the message is too short for a CDR header");
    const int kind = std::to_integer<int>(payload[0]) << 8 | std::to_integer<int>(payload[1]);
    const Bytes body = payload.subspan(4);
    // Writers differ on whether a message with no members has a byte.
    if (kind <= 1 && message_.members.empty() && body.size() <= 4) return true;
    if (kind == 0) return Machine<Wire::cdr_big_endian>(body, walk).run_to_end(program);
    if (kind == 1) return Machine<Wire::cdr_little_endian>(body, walk).run_to_end(program);
    return walk.fail("the message has encapsulation kind ", kind, encapsulation_name(kind),
                     ", and only plain CDR is supported");
  }

  static std::string_view encapsulation_name(int kind) {
    if (kind == 0x02 || kind == 0x03) return " (a parameter list)";
    // RTPS and XTypes number these differently.
    if ((kind >= 0x06 && kind <= 0x0B) || (kind >= 0x10 && kind <= 0x15)) return " (XCDR2)";
    return "";
  }

  Version version_;
  Member message_;
  Program diagnosis_;  ///< Points into `message_`.
};

PlanResult compile(Version version, std::string_view name, std::string_view text) {
  TR_ASSIGN(Member message, parse_schema(version, name, text));
  return std::make_shared<const RosPlan>(version, std::move(message));
}

}  // namespace
}  // namespace tailrace::decode::ros

namespace tailrace::decode {

PlanResult compile_cdr(std::string_view name, std::string_view ros2msg) {
  return ros::compile(ros::Version::ros2, name, ros2msg);
}

PlanResult compile_ros1(std::string_view name, std::string_view ros1msg) {
  return ros::compile(ros::Version::ros1, name, ros1msg);
}

}  // namespace tailrace::decode
