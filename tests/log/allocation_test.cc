#include "log/harness.h"
#include "support/allocations.h"

namespace tailrace::test {
namespace {

struct Battery {
  double volts = 0;
  double amps = 0;
  TAILRACE_FIELDS("rover.Battery", volts, amps);
};

class HotPath : public SdkTest, public testing::WithParamInterface<WhenFull> {};

TEST_P(HotPath, AllocatesNothing) {
  // Small enough to wrap and to fill up many times.
  Recording recording("test", quiet({.ring_bytes = 1 << 14, .when_full = GetParam()}));
  ASSERT_TRUE(ok(recording.save(path)));
  const Channel plain = *recording.channel("/plain");
  const Channel frames = *recording.channel("/tf", {.latch = 1});
  const std::vector<Float3> points(100);
  const auto log_all = [&](int64_t step) {
    recording.set_time("a timeline with a long name", step);
    plain.log(Scalars{1.5});
    plain.log(Points3D{.positions = points});
    plain.update(Battery{24}, {"volts"});
    frames.log(Transform3D{.parent_frame_id = "map", .child_frame_id = "base"});
    recording.log("/a/topic/with/a/long/name", R"({"text":"longer than a short string"})");
    recording.log("/calibration", Battery{}, {.is_static = true});
  };
  EXPECT_GT(allocations_in([&] { log_all(0); }), 0);
  EXPECT_EQ(allocations_in([&] {
              for (int64_t step = 1; step < 2000; ++step) log_all(step);
            }),
            0);
  ASSERT_TRUE(ok(recording.close()));
  const Messages stored = read_file(path).messages;
  EXPECT_EQ(data_of(stored, "/plain").size() + recorded_drops(stored, "/plain"), 3 * 2000);
}

INSTANTIATE_TEST_SUITE_P(WhenFull, HotPath, testing::Values(WhenFull::wait, WhenFull::drop),
                         [](const auto& mode) {
                           return mode.param == WhenFull::wait ? "Wait" : "Drop";
                         });

}  // namespace
}  // namespace tailrace::test
