#include "store/learned_bounds.h"

#include <gtest/gtest.h>

#include "store/latest_at.h"
#include "store/range.h"
#include "support/expect.h"
#include "support/live_store.h"

namespace tailrace::store {
namespace {

void drop_everything(const std::shared_ptr<Residency>& residency) {
  struct Huge {
    static size_t bytes() { return SIZE_MAX / 2; }
  };
  const Residency::Owner owner(residency);
  // The first only takes away the second chance of those that were used.
  for (int round = 0; round < 2; ++round)
    std::ignore = owner.get<Huge>({Residency::Slot::rows}, Keep::yes,
                                  []() -> Result<Huge> { return Huge(); });
}

TEST(LearnedBounds, OutlastTheTimeOrdersAndSpareLaterQueriesTheLoading) {
  test::LiveStore live;
  for (Time n = 0; n < 50; ++n) {
    live.write(
        "/a",
        {concat(R"({"header":{"stamp":{"sec":0,"nanosec":)", 10 * n, R"(}},"a":)", n, "}"), n});
    live.flush();
  }
  const SnapshotPtr snapshot = live.snapshot();
  const auto latest = [&](Time at) {
    return latest_at(*snapshot, {"/a", header_stamp_timeline, at})
        ->value_or(Latest())["a"]
        .integer();
  };
  const ChunkPtr third = snapshot->topic("/a").chunks().at(2);
  EXPECT_EQ(LearnedBounds::of(*third, header_stamp_timeline), TimeRange::all());
  EXPECT_EQ(latest(255), 25);
  const size_t loaded_by_first = live.residency->bytes();

  drop_everything(live.residency);
  ASSERT_EQ(live.residency->bytes(), 0);
  EXPECT_EQ(LearnedBounds::of(*third, header_stamp_timeline), (TimeRange{20, 20}));

  EXPECT_EQ(latest(105), 10);
  int slices = 0;
  const auto count = [&](const Slice& /*slice*/) {
    ++slices;
    return Status();
  };
  EXPECT_TRUE(
      test::ok(range(*snapshot, {"/a", "a", header_stamp_timeline, {300, 310}}, count).status()));
  EXPECT_EQ(slices, 2);
  EXPECT_LT(live.residency->bytes(), loaded_by_first / 10);
}

}  // namespace
}  // namespace tailrace::store
