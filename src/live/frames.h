#pragma once

#include <array>
#include <span>

#include "live/outbox.h"

namespace tailrace::live {

/// Turns parcels into a server's WebSocket frames, many for each system call. Beast makes one call
/// for each message, which takes several times as long as all else that a small one costs.
class Frames {
 public:
  /// Starts anew, with bytes that are frames already.
  void reset(Bytes first);
  /// Call it once.
  void add(std::span<Outbox::Parcel> parcels);

  bool empty() const { return copied_.empty(); }
  size_t rows() const { return rows_; }
  /// To be sent one after the other.
  std::array<Bytes, 2> parts() const { return {copied_.bytes(), tail_}; }

 private:
  /// Returns the rest of the frame.
  Bytes add_header(const Outbox::Parcel& parcel);

  Buffer copied_;
  size_t rows_ = 0;
  Bytes tail_;
  PacketPtr tail_owner_;
};

}  // namespace tailrace::live
