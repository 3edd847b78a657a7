#include <arrow/type.h>

#include <algorithm>

#include "decode/batch.h"
#include "decode/encodings.h"
#include "decode/idl_schema.h"
#include "decode/learning_pace.h"
#include "decode/ros_stencil.h"
#include "decode/ros_xcdr.h"
#include "decode/wide_text.h"
#include "decode/xcdr_plan.h"

namespace tailrace::decode::ros {
namespace {

enum class Wire { ros1, cdr_little_endian, cdr_big_endian };

/// Runs programs over the body of one message, and cuts a stencil of it if it is given one.
template <Wire wire>
class Machine {
 public:
  Machine(Bytes body, Walk& walk, Stencil* stencil) : body_(body), walk_(walk), stencil_(stencil) {}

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
        case Step::Op::string: sound = string(step); break;
        case Step::Op::wstring: sound = wstring(step.out); break;
        case Step::Op::empty: empty(step); break;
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

  void note_decisive(Bytes part) {
    if (stencil_) [[unlikely]]
      stencil_->note_decisive(part);
  }
  void note_value(const Step& step, Bytes value) {
    if (stencil_) [[unlikely]]
      stencil_->note_value(step, value);
  }

  void empty(const Step& step) {
    step.out->close_struct();
    note_value(step, body_.first(0));
  }

  static uint32_t load_uint32(const std::byte* at) {
    const auto value = load<uint32_t>(at);
    return wire == Wire::cdr_big_endian ? __builtin_bswap32(value) : value;
  }

  bool take_length(uint32_t& length) {
    Bytes bytes;
    if (!take(4, 1, bytes)) return false;
    length = load_uint32(bytes.data());
    note_decisive(bytes);
    return true;
  }

  bool take_count(const Member& member, uint32_t& count) {
    count = member.count;
    return member.arity == Member::Arity::array || take_length(count);
  }

  /// With the width as a constant, the copy is one instruction.
  template <size_t width>
  bool primitive(const Step& step) {
    Bytes bytes;
    if (!take(width, 1, bytes)) return false;
    auto value = load<std::array<std::byte, width>>(bytes.data());
    if constexpr (wire == Wire::cdr_big_endian) std::ranges::reverse(value);
    step.out->values().put(value);
    note_value(step, bytes);
    return true;
  }

  bool primitive(const Step& step) {
    switch (step.member->width) {
      case 8: return primitive<8>(step);
      case 4: return primitive<4>(step);
      case 2: return primitive<2>(step);
      default: return primitive<1>(step);
    }
  }

  bool primitives(const Step& step) {
    uint32_t count = 0;
    Bytes values;
    if (!take_count(*step.member, count) || !take(step.member->width, count, values)) return false;
    if (!step.out) return true;
    put_primitives(step, values);
    note_value(step, values);
    if (const size_t width = step.member->width; wire == Wire::cdr_big_endian && width > 1) {
      Buffer& out = step.out->items().values();
      std::byte* const end = out.data() + out.size();
      for (std::byte* at = end - values.size(); at < end; at += width) std::reverse(at, at + width);
    }
    return true;
  }

  bool string(const Step& step) {
    uint32_t size = 0;
    Bytes text;
    if (!take_length(size) || !take(1, size, text)) return false;
    // Some CDR writers give an empty string no terminator.
    if (wire != Wire::ros1 && size > 0) {
      if (text.back() != std::byte{0}) return walk_.fail("a string lacks its terminator");
      note_decisive(text.last(1));
      text = text.first(size - 1);
    }
    if (step.out) {
      step.out->put_text(to_text(text));
      step.out->close_bytes();
      note_value(step, text);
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
    if (stencil_) stencil_->spoil();
    const auto order = wire == Wire::cdr_big_endian ? std::endian::big : std::endian::little;
    put_wide_text(units, 4, order, out->values());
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
    if (!step.out) return true;
    step.out->close_list();
    if (stencil_) stencil_->spoil();
    return true;
  }

  Bytes body_;
  uint64_t position_ = 0;
  /// Under Fast DDS and Zenoh, rmw_serialize() gives a message the size that it estimated before
  /// writing. That counts padding in empty sequences and a terminator in wide strings.
  /// This is how far the estimate is ahead of `position_`.
  uint64_t surplus_ = 0;
  Walk& walk_;
  Stencil* stencil_;
};

class RosPlan final : public Plan {
 public:
  /// `extended` is the same type, for messages that are not plain CDR.
  RosPlan(Version version, Member message, xcdr::Node extended)
      : version_(version), message_(std::move(message)), extended_(std::move(extended)) {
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
    const std::vector<Builder*> columns = extended_.columns_of(batch);
    LearningPace pace(payloads.size());
    std::optional<Stencil> stencil;
    const auto read_alike = [&](std::span<const Bytes> next) {
      const size_t count = stencil ? stencil->read(next) : 0;
      pace.note_fit(count);
      return count;
    };
    const auto read = [&](Bytes payload) {
      if (version_ == Version::ros2 && !is_plain_cdr(payload)) {
        return extended_.read(payload, columns, batch.walk());
      }
      if (pace.should_learn(payload.size())) {
        Stencil cut(payload);
        if (run(program, payload, batch.walk(), &cut)) {
          if (!cut.is_spoiled()) stencil = std::move(cut);
          return true;
        }
      } else if (run(program, payload, batch.walk())) {
        return true;
      }
      // Fail again, slowly enough to tell in which field.
      batch.walk().begin(payload.size());
      run(diagnosis_, payload, batch.walk());
      return false;
    };
    return batch.run(message_.item_cost, read, read_alike);
  }

 private:
  bool run(const Program& program, Bytes payload, Walk& walk, Stencil* stencil = nullptr) const {
    if (version_ == Version::ros1)
      return Machine<Wire::ros1>(payload, walk, stencil).run_to_end(program);

    if (stencil) stencil->note_decisive(payload.first(xcdr::header_size));
    const Bytes body = payload.subspan(xcdr::header_size);
    // Writers differ on whether a message with no members has a byte.
    if (message_.members.empty() && body.size() <= 4) return true;
    if (payload[1] == std::byte{0}) {
      if (stencil) stencil->spoil();
      return Machine<Wire::cdr_big_endian>(body, walk, nullptr).run_to_end(program);
    }
    return Machine<Wire::cdr_little_endian>(body, walk, stencil).run_to_end(program);
  }

  /// Two bytes give the kind of CDR and two its options. Alignment counts from their end.
  static bool is_plain_cdr(Bytes payload) {
    return payload.size() >= xcdr::header_size && payload[0] == std::byte{0} &&
           payload[1] <= std::byte{1};
  }

  Version version_;
  Member message_;
  xcdr::XcdrPlan extended_;
  Program diagnosis_;  ///< Points into `message_`.
};

PlanResult compile(Version version, std::string_view name, std::string_view text) {
  TR_ASSIGN(Member message, parse_schema(version, name, text));
  xcdr::Node extended = to_xcdr(message);
  return std::make_shared<const RosPlan>(version, std::move(message), std::move(extended));
}

}  // namespace
}  // namespace tailrace::decode::ros

namespace tailrace::decode {

PlanResult compile_cdr(std::string_view name, std::string_view ros2msg) {
  return ros::compile(ros::Version::ros2, name, ros2msg);
}

PlanResult compile_ros2idl(std::string_view name, std::string_view ros2idl) {
  TR_ASSIGN(xcdr::Node root, idl::parse_schema(name, ros2idl));
  std::optional<ros::Member> message = ros::from_xcdr(root);
  if (!message) return std::make_shared<const xcdr::XcdrPlan>(std::move(root));
  return std::make_shared<const ros::RosPlan>(ros::Version::ros2, *std::move(message),
                                              std::move(root));
}

PlanResult compile_ros1(std::string_view name, std::string_view ros1msg) {
  return ros::compile(ros::Version::ros1, name, ros1msg);
}

}  // namespace tailrace::decode
