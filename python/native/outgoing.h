#pragma once

#include "native/builtins.h"
#include "native/shape.h"
#include "tailrace/detail/payload.h"

namespace tailrace::python {

/// A Python message as a recording takes it. Making and destroying it need the GIL, but its payload
/// does not.
class Outgoing {
 public:
  explicit Outgoing(nb::handle message);
  Outgoing(const Outgoing&) = delete;
  Outgoing& operator=(const Outgoing&) = delete;
  ~Outgoing();

  const detail::Payload& payload() const { return payload_; }
  /// Roughly, in bytes.
  size_t size() const { return loans_.size() + json_.size(); }

 private:
  void set_json(nb::handle message, const Shape& shape, const detail::MessageType* type);
  void set_encoded(std::span<const std::byte> encoded, const detail::MessageType* type);

  Loans loans_;
  Builtin builtin_;
  std::string json_;
  std::span<const std::byte> encoded_;
  detail::Payload payload_;
};

}  // namespace tailrace::python
