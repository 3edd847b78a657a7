#pragma once

#include <set>
#include <string>
#include <vector>

namespace tailrace {

/// The fields that some rows write, which are given to it newest first.
class FieldCover {
 public:
  /// Whether the row writes a field that no newer one does. Null stands for a whole row.
  bool add_older(const std::vector<std::string>* fields) {
    if (is_whole_) return false;
    is_whole_ = fields == nullptr;
    if (is_whole_) return true;
    const size_t before = written_.size();
    written_.insert(fields->begin(), fields->end());
    return written_.size() > before;
  }

 private:
  std::set<std::string> written_;
  bool is_whole_ = false;
};

}  // namespace tailrace
