#pragma once

#include <arrow/buffer.h>

#include <memory>
#include <utility>

#include "base/bytes.h"

namespace tailrace::columns {

/// Hands `bytes` over to Arrow without copying them.
inline std::shared_ptr<arrow::Buffer> to_arrow(Buffer bytes) {
  class Owner final : public arrow::Buffer {
   public:
    explicit Owner(tailrace::Buffer owned)
        : arrow::Buffer(reinterpret_cast<const uint8_t*>(owned.data()),
                        static_cast<int64_t>(owned.size())),
          owned_(std::move(owned)) {}

   private:
    tailrace::Buffer owned_;
  };

  // Spares readers a null pointer, which memcpy may not be given even for no bytes.
  if (!bytes.data()) {
    bytes.extend(1);
    bytes.clear();
  }
  return std::make_shared<Owner>(std::move(bytes));
}

}  // namespace tailrace::columns
