#pragma once

#include <memory>

#include "mcap/profile_writer.h"
#include "tailrace/status.h"

namespace tailrace::detail {

/// Receives a recording's messages. It is called by one thread at a time, never in a log call.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual Status write(const mcap::Row& row) = 0;
  virtual Status flush() = 0;
  virtual Status close() = 0;
};

class FileSink final : public Sink {
 public:
  explicit FileSink(mcap::ProfileWriter writer) : writer_(std::move(writer)) {}

  Status write(const mcap::Row& row) override { return writer_.write(row); }
  Status flush() override { return writer_.flush(); }
  Status close() override { return writer_.close(); }

 private:
  mcap::ProfileWriter writer_;
};

}  // namespace tailrace::detail
