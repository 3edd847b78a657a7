#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tailrace::views {

/// Looks for words in UTF-8 text, whatever their case. For one thread.
class WordSearch {
 public:
  explicit WordSearch(const std::vector<std::string>& words);

  /// In lower case, sorted, and each once: equal for searches that find the same.
  const std::vector<std::string>& words() const { return words_; }

  /// Whether each word is somewhere in one of the two.
  bool matches(std::string_view text, std::string_view other);
  /// The offset of the first of any word, or 0 if there is none.
  size_t first_in(std::string_view text);

 private:
  std::string_view lower(std::string_view text, std::string& buffer) const;

  std::vector<std::string> words_;
  bool is_ascii_ = true;
  std::string text_;
  std::string other_;
};

}  // namespace tailrace::views
