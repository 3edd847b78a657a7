#pragma once

#include <memory>

#include "base/file.h"

namespace tailrace {

/// For a writer that wants to own its file. `file` must outlive it, and is neither synced nor
/// closed.
inline std::unique_ptr<OutputFile> lend(OutputFile& file) {
  class Lent final : public OutputFile {
   public:
    explicit Lent(OutputFile& lent) : file_(lent) {}

    Result<size_t> write_some(Bytes bytes) override { return file_.write_some(bytes); }
    Status sync() override { return {}; }
    Status close() override { return {}; }

   private:
    OutputFile& file_;
  };
  return std::make_unique<Lent>(file);
}

}  // namespace tailrace
