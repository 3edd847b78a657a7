#pragma once

#include <memory>
#include <string>

#include "tailrace/status.h"

namespace tailrace::demo {

/// A temporary folder with the rover's metrics view. It goes with this object, whatever it holds.
class Project {
 public:
  static Result<std::unique_ptr<Project>> create();
  explicit Project(std::string folder) : folder_(std::move(folder)) {}
  Project(const Project&) = delete;
  Project& operator=(const Project&) = delete;
  ~Project();

  const std::string& folder() const { return folder_; }
  std::string view_file() const { return folder_ + "/battery.yaml"; }

 private:
  const std::string folder_;
};

}  // namespace tailrace::demo
