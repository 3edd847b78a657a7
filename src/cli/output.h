#pragma once

#include <memory>
#include <string>

#include "base/file.h"
#include "engine/cat.h"

namespace tailrace::cli {

/// Buffered text for standard output or a file.
class Output final : public engine::CatOutput {
 public:
  Output();
  explicit Output(std::unique_ptr<OutputFile> file) : file_(std::move(file)) {}

  bool is_terminal() const { return is_terminal_; }

  Status write(std::string_view text) override;
  Status flush() override;
  Status close();

 private:
  std::unique_ptr<OutputFile> file_;
  bool is_terminal_ = false;
  bool is_stream_ = false;  ///< A terminal or a pipe.
  std::string buffer_;
};

/// Writes all of `text` to standard output.
Status print(std::string_view text);

}  // namespace tailrace::cli
