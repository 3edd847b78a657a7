#include "mcap/identity.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "support/expect.h"

namespace tailrace::mcap {
namespace {

struct Twins {
  IdentitySet real;
  std::set<Identity> naive;
};

/// Its sequence numbers lie at both ends of their type.
Twins random_set(test::Random& random) {
  Twins twins;
  for (int64_t left = random.below(20); left > 0; --left) {
    const Stream stream{static_cast<uint64_t>(random.below(2)), 1};
    const uint64_t length = random.below(4);
    const uint64_t first = random.below(20) + (random.one_in(2) ? 0 : UINT64_MAX - 19 - length);
    if (length == 0) {
      EXPECT_EQ(twins.real.insert(Identity{stream, first}), !twins.naive.contains({stream, first}));
    }
    twins.real.insert({stream, first, first + length});
    for (uint64_t i = 0; i <= length; ++i) twins.naive.insert({stream, first + i});
  }
  return twins;
}

void expect_same(const IdentitySet& real, const std::set<Identity>& naive) {
  std::vector<IdentityRange> ranges;
  for (const auto& [stream, sequence] : naive) {
    EXPECT_TRUE(real.contains(Identity{stream, sequence}));
    EXPECT_EQ(real.contains(Identity{stream, sequence + 1}),
              naive.contains({stream, sequence + 1}));
    if (ranges.empty() || ranges.back().stream != stream || ranges.back().last + 1 != sequence) {
      ranges.push_back({stream, sequence});
    }
    ranges.back().last = sequence;
  }
  for (const auto& [stream, first, last] : ranges) {
    EXPECT_TRUE(real.contains({stream, first, last}));
    EXPECT_TRUE(last == UINT64_MAX || !real.contains({stream, first, last + 1}));
  }
  EXPECT_EQ(real.ranges(), ranges);
  EXPECT_EQ(real.size(), naive.size());
}

TEST(IdentitySet, AgreesWithAPlainSet) {
  test::Random random(1);
  for (int round = 0; round < 500; ++round) {
    Twins a = random_set(random);
    const Twins b = random_set(random);
    expect_same(a.real, a.naive);

    std::set<Identity> common;
    std::ranges::set_intersection(a.naive, b.naive, std::inserter(common, common.end()));
    expect_same(a.real.intersect(b.real), common);

    a.real.insert(b.real);
    a.naive.insert(b.naive.begin(), b.naive.end());
    expect_same(a.real, a.naive);
  }
}

}  // namespace
}  // namespace tailrace::mcap
