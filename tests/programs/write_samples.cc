// Fills the current folder with files from our writers, for other programs' readers to check.

#include <iostream>

#include "base/errors.h"
#include "mcap/writer.h"
#include "tailrace/recording.h"

namespace tailrace {
namespace {

Status write_plain(const std::string& path, Compression compression, size_t chunk_size) {
  TR_ASSIGN(auto file, create_output(path, IfExists::fail));
  mcap::Writer writer(std::move(file), {{"a profile", "a library"}, compression, chunk_size});
  TR_ASSIGN(const uint16_t schema, writer.add(mcap::Schema{0, "Count", "jsonschema", "{}"}));
  TR_ASSIGN(const uint16_t even,
            writer.add(mcap::Channel{0, schema, "/even", "json", {{"k", "v"}}}));
  TR_ASSIGN(const uint16_t odd, writer.add(mcap::Channel{0, 0, "/odd", "json"}));
  for (uint32_t n = 0; n < 1000; ++n) {
    const std::string json = concat(R"({"n":)", n, "}");
    TR_TRY(writer.write(mcap::Message{n % 2 == 0 ? even : odd, n, 5000 - n, n, {to_bytes(json)}}));
    if (n != 500) continue;
    TR_TRY(writer.write(mcap::Attachment{1, 2, "map.pgm", "image/x-pgm", {to_bytes("P5 data")}}));
    TR_TRY(writer.write(mcap::Metadata{"vehicle", {{"serial", "7"}}}));
  }
  return writer.close();
}

/// Simulated time, a timeline that runs backwards, and a static value that is replaced.
Status write_with_sdk(const std::string& path, const std::string& robot) {
  Recording recording("survey", {.id = "survey-" + robot, .labels = {{"robot", robot}}});
  TR_TRY(recording.save(path, {.chunk_bytes = 2048}).status());
  TR_ASSIGN(const Channel depth, recording.channel("/depth"));
  TR_ASSIGN(const Channel offset, recording.channel("/offset", {.is_static = true}));
  for (int64_t n = 0; n < 1000; ++n) {
    TR_TRY(recording.set_time("countdown", 999 - n));
    if (n >= 500) TR_TRY(recording.set_time("dive", std::chrono::seconds(n - 500)));
    depth.log(concat(R"({"n":)", n, "}"), {.time_ns = n / 10 * 1000, .publish_time_ns = n});
    if (n % 400 == 0) offset.log(concat(R"({"n":)", n, "}"), {.time_ns = 50'000 - n});
  }
  return recording.close();
}

/// About 10 MB before compression, with no static row, so that it opens by its indexes alone.
Status write_long_with_sdk(const std::string& path) {
  Recording recording("long");
  TR_TRY(recording.save(path, {.chunk_bytes = 100'000}).status());
  TR_ASSIGN(const Channel channel, recording.channel("/count"));
  for (int64_t n = 0; n < 200'000; ++n) {
    TR_TRY(recording.set_time("frame", 2 * n));
    channel.log(concat(R"({"n":)", n, "}"), {.time_ns = n});
  }
  return recording.close();
}

Status write_all() {
  TR_TRY(write_plain("zstd.mcap", Compression::zstd, 4096));
  TR_TRY(write_plain("lz4.mcap", Compression::lz4, 4096));
  TR_TRY(write_plain("none.mcap", Compression::none, 4096));
  TR_TRY(write_plain("unchunked.mcap", Compression::none, 0));
  TR_TRY(write_with_sdk("sdk-a.mcap", "a"));
  TR_TRY(write_with_sdk("sdk-b.mcap", "b"));
  return write_long_with_sdk("sdk-long.mcap");
}

}  // namespace
}  // namespace tailrace

int main() {  // NOLINT(bugprone-exception-escape)
  const tailrace::Status status = tailrace::write_all();
  std::cerr << status.message();
  return status.ok() ? 0 : 1;
}
