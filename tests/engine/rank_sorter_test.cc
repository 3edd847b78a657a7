#include "engine/rank_sorter.h"

#include <gtest/gtest.h>

#include <map>

#include "base/text.h"
#include "support/expect.h"

namespace tailrace::engine {
namespace {

using test::ok;

class EachBudget : public testing::TestWithParam<size_t> {};
// The smallest spills each run, and so merges scratch files with each other too.
INSTANTIATE_TEST_SUITE_P(RankSorter, EachBudget, testing::Values(1, 200'000, SIZE_MAX));

TEST_P(EachBudget, AgreesWithASortedMap) {
  test::Random random(1);
  RankSorter sorter(GetParam());
  std::map<store::Rank, std::string> waiting;
  const auto take_before = [&](std::optional<Time> time) {
    std::vector<std::string> taken;
    EXPECT_TRUE(ok(sorter.take_before(time, [&](Bytes item) {
      taken.emplace_back(to_text(item));
      return Status();
    })));
    std::vector<std::string> expected;
    while (!waiting.empty() && (!time || waiting.begin()->first.time < *time)) {
      expected.push_back(waiting.extract(waiting.begin()).mapped());
    }
    EXPECT_TRUE(taken == expected) << "before " << time.value_or(max_time);
  };

  for (uint64_t n = 0; n < 2000; ++n) {
    const Time now = static_cast<Time>(n) - 1000;
    const store::Rank rank{now + random.below(1500), {0, 0, n}};
    const size_t padding = random.below(100) == 0 ? 100'000 : random.below(500);
    waiting[rank] = n % 50 == 0 ? "" : concat(n, std::string(padding, 'x'));
    ASSERT_TRUE(ok(sorter.add(rank, to_bytes(waiting[rank]))));
    if (n % 300 == 0) take_before(now);
  }
  take_before(std::nullopt);
}

}  // namespace
}  // namespace tailrace::engine
