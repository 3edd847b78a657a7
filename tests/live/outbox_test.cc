#include "live/outbox.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "live/catalog.h"
#include "support/expect.h"

namespace tailrace::live {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using Numbers = std::vector<Time>;

constexpr size_t limit = size_t{64} << 10;

/// A row's log time is its number.
class OutboxTest : public testing::Test {
 protected:
  ChannelId open(mcap::ChannelSpec spec, bool is_keyed = false) {
    spec.number = static_cast<uint32_t>(specs_.size() + 1);
    const ChannelId id = catalog_.add(specs_.emplace_back(std::move(spec)), is_keyed).id;
    outbox.open(id, specs_.back().topic, id);
    return id;
  }

  void push(ChannelId channel, Time number, size_t size, mcap::Row row = {},
            bool is_replayed = false) {
    const std::vector<std::byte> payload(size);
    row.channel = &specs_[channel - 1];
    row.log_time = number;
    row.payload = payload;
    outbox.push(channel, catalog_.pack(row, is_replayed));
  }

  /// Takes about `bytes`, as a client does that has kept the rows waiting for `delay`.
  void take(size_t bytes = SIZE_MAX, Clock::duration delay = -1h) {
    std::vector<Outbox::Parcel> parcels;
    outbox.take(bytes, Clock::now() + delay, /*is_closing=*/true, parcels);
    for (const auto& [packet, subscription] : parcels) {
      if (subscription) {
        got[*subscription].push_back(packet->log_time);
        all.push_back(packet->log_time);
        bytes_got += packet->bytes.size();
      } else {
        notices.emplace_back(to_text(packet->bytes));
      }
    }
  }

  std::atomic<uint64_t> dropped = 0;
  Outbox outbox{{limit, 1h}, dropped};
  std::map<ChannelId, Numbers> got;
  Numbers all;
  size_t bytes_got = 0;
  std::vector<std::string> notices;

 private:
  Catalog catalog_;
  std::deque<mcap::ChannelSpec> specs_;
};

TEST_F(OutboxTest, AClientThatKeepsUpGetsAllChannelsInCallOrder) {
  const ChannelId images = open({.topic = "/image"});
  const ChannelId status = open({.topic = "/status"});
  for (Time n = 0; n < 6; ++n) push(n < 3 ? images : status, n, n < 3 ? 10'000 : 10);
  take();
  EXPECT_THAT(all, ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_EQ(dropped, 0U);
}

TEST_F(OutboxTest, SmallRowsOvertakeLargeOnesOnceTheClientLags) {
  const ChannelId images = open({.topic = "/image"});
  const ChannelId status = open({.topic = "/status"});
  for (Time n = 0; n < 6; ++n) push(n < 3 ? images : status, n, n < 3 ? 10'000 : 10);
  take(1000, 1s);
  EXPECT_THAT(all, ElementsAre(3, 4, 5, 0));
}

TEST_F(OutboxTest, AFloodOfSmallRowsDoesNotStarveLargeOnes) {
  const ChannelId images = open({.topic = "/image"});
  const ChannelId flood = open({.topic = "/flood"});
  push(images, -1, 5000);
  for (Time n = 0; n < 100; ++n) {
    push(flood, n, 100);
    take(1, 1s);
  }
  EXPECT_THAT(got[images], ElementsAre(-1));
}

TEST_F(OutboxTest, TheFullestChannelLosesItsOldestRowsAndTheClientIsTold) {
  const ChannelId images = open({.topic = "/image"});
  const ChannelId status = open({.topic = "/status"});
  for (Time n = 0; n < 30; ++n) {
    push(images, n, 10'000);
    push(status, n, 10);
  }
  take();
  EXPECT_LE(bytes_got, limit);
  EXPECT_EQ(got[status].size(), 30U);
  EXPECT_EQ(got[images].back(), 29);
  EXPECT_EQ(got[images].front(), 30 - std::ssize(got[images]));
  EXPECT_EQ(dropped, 30 - got[images].size());
  EXPECT_THAT(notices, ElementsAre(HasSubstr(concat(R"({"/image":)", dropped.load(), "}"))));
}

TEST_F(OutboxTest, OnlyTheNewestOfWhatHasWaitedTooLongStays) {
  const ChannelId channel = open({.topic = "/n"});
  for (Time n = 0; n < 5; ++n) push(channel, n, 10);
  take(SIZE_MAX, 2h);
  EXPECT_THAT(all, ElementsAre(4));
  EXPECT_EQ(dropped, 4U);

  outbox.be_patient();
  for (Time n = 5; n < 8; ++n) push(channel, n, 10);
  take(SIZE_MAX, 4h);
  EXPECT_THAT(all, ElementsAre(4, 5, 6, 7));
}

TEST_F(OutboxTest, ASmallBacklogIsNotDroppedForHavingWaitedBehindALargeRow) {
  const ChannelId images = open({.topic = "/image"});
  const ChannelId status = open({.topic = "/status"});
  for (Time n = 0; n < 2; ++n) {
    push(images, n, 10'000);
    push(status, n, 2);
  }
  take(SIZE_MAX, 2h);
  EXPECT_THAT(got[images], ElementsAre(1));
  EXPECT_THAT(got[status], ElementsAre(0, 1));
}

TEST_F(OutboxTest, ARowLargerThanTheWholeQueueStillGoes) {
  const ChannelId channel = open({.topic = "/map"});
  for (Time n = 0; n < 3; ++n) push(channel, n, 4 * limit);
  take();
  EXPECT_THAT(all, ElementsAre(2));
}

TEST_F(OutboxTest, StateSurvives) {
  const ChannelId statics = open({.role = mcap::Role::static_rows, .topic = "/static"});
  const ChannelId latched = open({.topic = "/latched", .carry = {.latch = 2}});
  const ChannelId keyed = open({.topic = "/tf"}, /*is_keyed=*/true);
  const ChannelId replayed = open({.topic = "/last"});
  const std::vector<std::string> only_a = {"a"};
  const std::vector<std::string> only_b = {"b"};
  push(statics, 0, 10, {.fields = &only_a});
  push(keyed, 0, 10, {.key = 7});
  push(replayed, 0, 10, {}, /*is_replayed=*/true);
  for (Time n = 1; n < 5; ++n) {
    push(statics, n, 10, {.fields = &only_b});
    push(latched, n, 10);
    push(keyed, n, 10, {.key = 8});
    push(replayed, n, 10);
  }
  take(SIZE_MAX, 2h);
  EXPECT_THAT(got[statics], ElementsAre(0, 4));
  EXPECT_THAT(got[latched], ElementsAre(3, 4));
  EXPECT_THAT(got[keyed], ElementsAre(0, 4));
  EXPECT_THAT(got[replayed], ElementsAre(0, 4));
}

TEST_F(OutboxTest, WhatWaitsForTheReplayComesAfterItsLastRow) {
  const ChannelId channel = open({.topic = "/n"});
  for (Time n = 0; n < 2; ++n) push(channel, n, 1000, {}, /*is_replayed=*/true);
  outbox.tell_after_replay(text_packet("ready"));
  take(1);
  EXPECT_TRUE(notices.empty());
  take(1);
  EXPECT_THAT(notices, ElementsAre("ready"));
}

TEST_F(OutboxTest, AtAnyPaceNoFrameIsUndecodableAndEachRowIsSentOrCounted) {
  const ChannelId video = open({.topic = "/video", .carry = {.video = true}});
  const ChannelId latched = open({.topic = "/mode", .carry = {.latch = 1}});
  const ChannelId plain = open({.topic = "/imu"});
  test::Random random(6);
  constexpr Time rounds = 20'000;
  for (Time n = 0; n < rounds; ++n) {
    push(video, n, random.below(4000), {.key = n % 30 == 0 ? mcap::keyframe_key : 0});
    push(latched, n, random.below(300), {.key = static_cast<uint64_t>(n % 3)});
    push(plain, n, random.below(300));
    if (random.one_in(n / 500 % 2 == 0 ? 2 : 60)) take(random.below(20'000), 1s);
  }
  take();
  EXPECT_GT(dropped, 1000U);
  EXPECT_EQ(all.size() + dropped, size_t{3} * rounds);
  EXPECT_GT(got[video].size(), 1000U);
  for (Time last = -1; const Time frame : got[video]) {
    EXPECT_TRUE(frame == last + 1 || (frame > last && frame % 30 == 0))
        << frame << " after " << last;
    last = frame;
  }
  for (Time n = rounds - 3; n < rounds; ++n) EXPECT_THAT(got[latched], Contains(n));
  EXPECT_TRUE(std::ranges::is_sorted(got[plain]));
}

}  // namespace
}  // namespace tailrace::live
