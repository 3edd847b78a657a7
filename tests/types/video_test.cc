// Real encoders' output is read in interop/test_types.py. Here are the cases that they never make.

#include "tailrace/types/video.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "support/expect.h"
#include "support/movie.h"

namespace tailrace::test {
namespace {

using namespace std::string_view_literals;
using testing::ElementsAre;

constexpr int64_t ms = 1'000'000;
constexpr uint32_t no_media = UINT32_MAX;
constexpr uint32_t normal_rate = 0x1'0000;

std::string fragment(uint32_t track, const std::string& rest) {
  return box("moof", box("traf", box("tfhd", words({0, track})) + rest));
}

/// Copies to memory of the exact size, so that a sanitizer sees a read past the end.
std::vector<std::byte> exact_copy(std::string_view data) {
  const auto bytes = bytes_of(data);
  return {bytes.begin(), bytes.end()};
}

Result<std::vector<int64_t>> times_of(std::string_view file) {
  return frame_timestamps_ns({exact_copy(file)});
}

std::string error_of(const Movie& movie) { return times_of(movie.file()).status().message(); }

bool is_keyframe(std::string_view format, std::string_view data) {
  return Encoder<CompressedVideo>::is_keyframe({exact_copy(data), format});
}

TEST(Mp4, FollowsAnEditList) {
  const Movie movie = {
      .edits = words({0, 3, 100, no_media, normal_rate, 20, 15, normal_rate, 10, 0, normal_rate})};
  EXPECT_THAT(*times_of(movie.file()), ElementsAre(105 * ms, 115 * ms, 120 * ms));
}

TEST(Mp4, ContinuesIntoFragmentsOfItsOwnTrack) {
  const std::string two_frames = box("trun", words({0, 2}));
  const Movie movie = {.tables = box("stts", words({0, 1, 1, 10})),
                       .fragments = fragment(1, two_frames) + fragment(2, two_frames) +
                                    fragment(1, box("tfdt", words({1 << 24, 1, 0})) + two_frames)};
  constexpr int64_t late = (int64_t{1} << 32) * ms;
  EXPECT_THAT(*times_of(movie.file()), ElementsAre(0, 10 * ms, 30 * ms, late, late + 20 * ms));
}

TEST(Mp4, SaysWhatIsWrong) {
  const std::string start = "AssetVideo: contents: ";
  EXPECT_EQ(error_of({.handler = "soun"}), start + "there is no video track");
  EXPECT_EQ(error_of({.tables = ""}), start + "there is no stts box");
  EXPECT_EQ(error_of({.tables = box("stts", words({0, 2, 1, 10}))}),
            start + "the stts box is cut short");
  EXPECT_EQ(error_of({.tables = box("stts", words({0, 1, UINT32_MAX, 10}))}),
            start + "it lists more frames than it has bytes");
  EXPECT_EQ(error_of({.edits = words({0, 1, 10, 0, 2 * normal_rate})}),
            start + "its edit list changes the playback rate");
  EXPECT_EQ(times_of("RIFF").status().message(), "AssetVideo: contents is not an MP4 file");
}

TEST(Mp4, RefusesAFileCutAnywhere) {
  const std::string file = Movie().file();
  for (size_t size = 0; size < file.size(); ++size) {
    EXPECT_FALSE(times_of(file.substr(0, size)).ok()) << size;
  }
}

TEST(Mp4, GivesRisingTimesOrOneLineForGarbage) {
  const std::string sound =
      Movie{.tables = box("stts", words({0, 1, 2, 10})) + box("ctts", words({0, 1, 2, 10})),
            .edits = words({0, 2, 5, no_media, normal_rate, 20, 10, normal_rate}),
            .fragments = fragment(1, box("tfdt", words({1 << 24, 0, 50})) +
                                         box("trun", words({0x901, 1, 0, 10, 10})))}
          .file();
  ASSERT_TRUE(ok(times_of(sound).status()));
  Random random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string file = sound;
    for (int64_t faults = 1 + random.below(4); faults > 0; --faults) {
      file[random.below(std::ssize(file))] =
          static_cast<char>(random.one_in(2) ? random.below(256) : random.below(3) - 1);
    }
    const auto times = times_of(file);
    ASSERT_TRUE(times.ok() ? std::ranges::is_sorted(*times)
                           : times.status().message().find('\n') == std::string::npos);
  }
}

TEST(Keyframes, NeedTheWholeHeaderOfTheirPicture) {
  const std::array<std::pair<std::string_view, std::string_view>, 5> shortest = {{
      {"h264", "\0\0\0\1\x67\x42\0\0\1\x68\xCE\0\0\1\x65"sv},
      {"h265", "\0\0\0\1\x40\x01\0\0\1\x2A"sv},
      {"vp9", "\x82"},
      {"vp9", "\xB1"},
      {"av1", "\x12\0\x0A\1\0\x36\0\1\x10"sv},
  }};
  for (const auto& [format, data] : shortest) {
    for (size_t size = 0; size <= data.size(); ++size) {
      EXPECT_EQ(is_keyframe(format, data.substr(0, size)), size == data.size()) << format << size;
    }
  }
}

TEST(Keyframes, AreNotFramesShownAgainOrHidden) {
  EXPECT_FALSE(is_keyframe("vp9", "\x88"));
  EXPECT_FALSE(is_keyframe("vp9", "\xB4"));
  EXPECT_FALSE(is_keyframe("av1", "\x1A\1\x90"));
  EXPECT_FALSE(is_keyframe("av1", "\x32\1\0"sv));
  EXPECT_FALSE(is_keyframe("vp8", "\x82"));
}

TEST(Keyframes, AreRareInGarbage) {
  constexpr int rounds = 5000;
  Random random(2);
  for (const std::string_view format : {"h264", "h265", "vp9", "av1"}) {
    int found = 0;
    for (int round = 0; round < rounds; ++round) {
      std::string data(random.below(24), '\0');
      for (char& c : data) c = static_cast<char>(random.below(random.one_in(2) ? 2 : 256));
      found += is_keyframe(format, data) ? 1 : 0;
    }
    EXPECT_LT(found, rounds / 10) << format;
  }
}

}  // namespace
}  // namespace tailrace::test
