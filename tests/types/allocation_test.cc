#include <gtest/gtest.h>

#include "support/allocations.h"
#include "support/type_samples.h"
#include "tailrace/columns.h"

namespace tailrace::test {
namespace {

struct Report {
  std::string text;
  std::vector<std::string> words;
  std::vector<Pose> poses;
  TAILRACE_FIELDS("Report", text, words, poses);
};

template <typename T>
void log(const T& message) {
  std::array<std::byte, 4096> ring;
  if constexpr (requires { Encoder<T>::check(message); }) {
    ASSERT_TRUE(Encoder<T>::check(message).ok());
  }
  const size_t size = Encoder<T>::size(message, 0);
  ASSERT_LE(size, ring.size());
  Encoder<T>::write(message, 0, std::span(ring).first(size));
}

TEST(Allocations, AreCounted) { EXPECT_GT(allocations_in(Encoder<Report>::schema), 0); }

TEST(Allocations, NoneForBuiltinTypes) {
  for_each_sample([](std::string_view name, const auto& message) {
    EXPECT_EQ(allocations_in([&] { log(message); }), 0) << name;
  });
}

TEST(Allocations, NoneForADescribedStruct) {
  const std::string text(100, 'a');
  const Report report = {text, {text, text}, {Pose(), Pose()}};
  EXPECT_EQ(allocations_in([&] { log(report); }), 0);
}

TEST(Allocations, NoneForARowOfColumns) {
  const std::vector<std::string> texts = {std::string(100, 'a')};
  const std::vector<double> numbers = {1, 2, 3};
  const std::vector<FieldColumn> columns = {{"text", texts}, {"numbers", numbers, 3}};
  std::array<std::byte, 256> ring;
  const auto write = [&] {
    detail::write_row(columns, 0, std::span(ring).first(detail::row_size(columns, 0)));
  };
  EXPECT_EQ(allocations_in(write), 0);
}

}  // namespace
}  // namespace tailrace::test
