#include "tailrace/protobuf.h"

#include <gmock/gmock.h>
#include <google/protobuf/api.pb.h>

#include "types/harness.h"

namespace tailrace::test {
namespace {

namespace pb = google::protobuf;

// Its file reaches any.proto only through another, and source_context.proto in two ways.
TEST(GeneratedMessages, ComeWithAllTheirImports) {
  pb::Api api;
  api.set_name("rover");
  api.add_methods()->set_name("drive");
  api.mutable_source_context()->set_file_name("rover.proto");
  EXPECT_EQ(
      read_back(api),
      R"(name: "rover" methods { name: "drive" } source_context { file_name: "rover.proto" })");
  EXPECT_EQ(refusal(api), "");
  EXPECT_THAT(Encoder<pb::Api>::field_names(), testing::IsSupersetOf({"name", "methods"}));
}

TEST(GeneratedMessages, NeedTheirRequiredFields) {
  pb::UninterpretedOption::NamePart part;
  part.set_name_part("a");
  EXPECT_THAT(refusal(part), testing::EndsWith("lacks required fields: is_extension"));
}

}  // namespace
}  // namespace tailrace::test
