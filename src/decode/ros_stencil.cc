#include "decode/ros_stencil.h"

#include <arrow/type.h>

namespace tailrace::decode::ros {
namespace {

/// With the width as a constant, each copy is one instruction.
template <size_t width>
void gather(std::span<const Bytes> messages, size_t offset, Buffer& out) {
  std::byte* at = out.extend(messages.size() * width).data();
  for (const Bytes message : messages) {
    std::memcpy(at, message.data() + offset, width);
    at += width;
  }
}

void gather(std::span<const Bytes> messages, size_t offset, size_t width, Buffer& out) {
  switch (width) {
    case 8: gather<8>(messages, offset, out); break;
    case 4: gather<4>(messages, offset, out); break;
    case 2: gather<2>(messages, offset, out); break;
    default: gather<1>(messages, offset, out);
  }
}

}  // namespace

void put_primitives(const Step& step, Bytes values) {
  if (step.member->type->id() == arrow::Type::BINARY) {
    step.out->values().append(values);
    step.out->close_bytes();
  } else {
    step.out->items().values().append(values);
    step.out->close_list();
  }
}

void Stencil::note_decisive(Bytes part) {
  const size_t offset = part.data() + part.size() - message_.data() - sizeof(uint32_t);
  const uint32_t mask = UINT32_MAX << 8 * (sizeof(uint32_t) - part.size());
  words_.push_back({offset, mask, load<uint32_t>(message_.data() + offset) & mask});
}

void Stencil::note_value(const Step& step, Bytes value) {
  values_.push_back({&step, static_cast<size_t>(value.data() - message_.data()), value.size()});
}

bool Stencil::fits(Bytes message) const {
  if (message.size() != message_.size()) return false;
  uint32_t differences = 0;
  for (const auto& [offset, mask, bits] : words_) {
    differences |= (load<uint32_t>(message.data() + offset) & mask) ^ bits;
  }
  return differences == 0;
}

size_t Stencil::read(std::span<const Bytes> messages) const {
  size_t count = 0;
  while (count < messages.size() && fits(messages[count])) ++count;
  if (count == 0) return 0;
  for (const Value& value : values_) fill(value, messages.first(count));
  return count;
}

void Stencil::fill(const Value& value, std::span<const Bytes> messages) {
  const auto& [step, offset, size] = value;
  if (step->op == Step::Op::primitive) {
    gather(messages, offset, size, step->out->values());
    return;
  }
  for (const Bytes message : messages) {
    if (step->op == Step::Op::primitives) {
      put_primitives(*step, message.subspan(offset, size));
    } else if (step->op == Step::Op::string) {
      step->out->put_text(to_text(message.subspan(offset, size)));
      step->out->close_bytes();
    } else {
      step->out->close_struct();
    }
  }
}

}  // namespace tailrace::decode::ros
