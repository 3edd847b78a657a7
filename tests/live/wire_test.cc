#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "live/client/address.h"
#include "live/client/conversation.h"
#include "live/client/seen.h"
#include "live/requests.h"
#include "support/expect.h"

namespace tailrace::live {
namespace {

using namespace std::string_view_literals;
using testing::HasSubstr;
using testing::Not;

// Released programs send these bytes.
constexpr std::string_view row_of_version_1 =
    "\x80\x02\0\0\0"
    "\x03\0\0\0\0\0\0\0\x04\0\0\0\0\0\0\0\x05\0\0\0\0\0\0\0\x06\0\0\0\0\0\0\0"
    "\x07\0\0\0\0\0\0\0\x08\0\0\0\0\0\0\0\x01\0\0\0\x01\0\0\0"
    "\x01\0\0\0t\x01\x09\0\0\0\0\0\0\0"
    "\x01\0\0\0f"
    "{}"sv;

TEST(Rows, KeepTheirLayout) {
  RowDecoder decoder;
  const auto [stream, row] = *decoder.decode(to_bytes(row_of_version_1));
  EXPECT_EQ(std::tuple(stream, row.sequence, row.order, row.log_time, row.publish_time,
                       row.copied_at, row.key),
            std::tuple(2, 3, 4, 5, 6, 7, 8));
  EXPECT_EQ(std::tuple(row.timelines[0].name, row.timelines[0].kind, row.timelines[0].time),
            std::tuple("t", TimelineKind::duration, 9));
  EXPECT_EQ(*row.fields, std::vector<std::string>{"f"});
  EXPECT_EQ(to_text(row.payload), "{}");

  Buffer encoded;
  encode_row(row, stream, encoded);
  EXPECT_EQ(to_text(encoded.bytes()), row_of_version_1);
}

TEST(Rows, OneThatIsCutBeforeItsPayloadIsRefused) {
  RowDecoder decoder;
  for (size_t size = 0; size < row_of_version_1.size() - 2; ++size) {
    EXPECT_FALSE(decoder.decode(to_bytes(row_of_version_1.substr(0, size))).ok()) << size;
  }
}

TEST(Requests, MalformedOnesAreErrors) {
  for (const std::string& text : std::vector<std::string>{
           "", "[]", R"({"op":1})", R"({"op":"subscribe"})",
           R"({"op":"subscribe","subscriptions":1})",
           R"({"op":"subscribe","subscriptions":[{"id":-1,"channelId":1}]})",
           R"({"op":"unsubscribe","subscriptionIds":[4294967296]})",
           R"({"op":"tailrace.subscribe","topics":[1]})",
           R"({"op":"tailrace.subscribe","topics":["*********"]})",
           R"({"op":"x","a":)" + std::string(100'000, '[') + std::string(100'000, ']') + "}"}) {
    EXPECT_FALSE(parse_request(text).ok()) << text.substr(0, 80);
  }
  EXPECT_TRUE(std::holds_alternative<Unsupported>(*parse_request(R"({"op":"getParameters"})")));
}

TEST(Conversation, TakesAStatusWhoseLevelFitsNoInteger) {
  struct Listener final : Receiver {
    Status on_channel(const mcap::ChannelSpec& /*spec*/, const RecordingInfo& /*info*/) override {
      return {};
    }
    Status on_row(const mcap::Row& /*row*/) override { return {}; }
    bool forget(const std::string& /*recording*/) override { return false; }
    void on_news(const News& /*news*/) override { ++notices; }

    int notices = 0;
  } listener;
  const ClientOptions options;
  Conversation conversation("ws://robot", options, listener);
  EXPECT_TRUE(test::ok(conversation.hear_text(R"({"op":"status","level":1e45,"message":"hot"})")));
  EXPECT_EQ(listener.notices, 1);
}

TEST(Requests, BracketsInTextAreNoNesting) {
  EXPECT_TRUE(test::ok(parse_request(R"({"op":"x","a":"\")" + std::string(100, '[') + R"("})")));
}

TEST(Address, HasItsParts) {
  const auto parts = [](const char* text) {
    const Address address = *Address::parse(text);
    return std::tuple(address.is_secure, address.host, address.port, address.target, address.shown);
  };
  EXPECT_EQ(parts("ws://r7:8765"), std::tuple(false, "r7", "8765", "/", "ws://r7:8765"));
  EXPECT_EQ(parts("WSS://[::1]/a?token=x"),
            std::tuple(true, "::1", "443", "/a?token=x", "WSS://[::1]/a"));
  EXPECT_EQ(parts("ws://r7?token=x"), std::tuple(false, "r7", "80", "/?token=x", "ws://r7"));
}

TEST(Address, AnErrorHoldsNoSecret) {
  for (const char* text : {"ws://?token=secret", "ws://r7:0?token=secret", "ws://r7:x?token=secret",
                           "ws://[::1?token=secret", "ws://[::1]1?token=secret",
                           "ws://me:secret@r7", "ws://r7/?token=secret\r\nHost: other"}) {
    const Result<Address> address = Address::parse(text);
    EXPECT_FALSE(address.ok()) << text;
    EXPECT_THAT(address.status().message(), Not(HasSubstr("secret")));
  }
}

TEST(Seen, SequencesAreASetUntilThereAreTooManyGaps) {
  test::Random random(1);
  SeenSequences seen;
  std::set<uint64_t> twin;
  for (int i = 0; i < 5000; ++i) {
    const uint64_t sequence = random.below(2000);
    ASSERT_EQ(seen.insert(sequence), twin.insert(sequence).second) << sequence;
  }
  for (uint64_t i = 0; i < 2 * SeenSequences::max_gaps; ++i)
    EXPECT_TRUE(seen.insert(10'000 + 2 * i));
  EXPECT_FALSE(seen.insert(10'001));
  EXPECT_TRUE(seen.insert(10'000 + 4 * SeenSequences::max_gaps - 3));
}

TEST(Seen, EqualContentsAreRepeatsOnlyOfAnEarlierSubscription) {
  SeenContents seen;
  const auto is_new = [&](Time time, std::string_view text) {
    return seen.insert(time, to_bytes(text));
  };
  EXPECT_TRUE(is_new(1, "a") && is_new(1, "a"));
  seen.begin_subscription();
  EXPECT_TRUE(is_new(2, "a") && is_new(1, "b"));
  EXPECT_FALSE(is_new(1, "a") || is_new(1, "a"));
  EXPECT_TRUE(is_new(1, "a"));
  seen.begin_subscription();
  EXPECT_FALSE(is_new(1, "b"));
}

}  // namespace
}  // namespace tailrace::live
