#pragma once

#include <algorithm>

#include "base/file.h"

namespace tailrace::fuzz {

struct MemoryFile final : InputFile {
  Result<uint64_t> size() const override { return content.size(); }
  Result<size_t> read_at(uint64_t offset, std::span<std::byte> out) const override {
    const Bytes rest = content.subspan(std::min<uint64_t>(offset, content.size()));
    const size_t count = std::min(rest.size(), out.size());
    std::copy_n(rest.begin(), count, out.begin());
    return count;
  }

  Bytes content;
};

}  // namespace tailrace::fuzz
