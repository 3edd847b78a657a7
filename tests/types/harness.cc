#include "types/harness.h"

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/text_format.h>

#include <memory>

namespace tailrace::test {

namespace pb = google::protobuf;

std::string read_back(const Schema& schema, std::span<const std::byte> payload) {
  EXPECT_EQ(schema.encoding, "protobuf");
  pb::FileDescriptorSet files;
  EXPECT_TRUE(files.ParseFromString(schema.data));
  pb::DescriptorPool pool;
  for (const auto& file : files.file()) EXPECT_NE(pool.BuildFile(file), nullptr) << file.name();
  const pb::Descriptor* type = pool.FindMessageTypeByName(schema.name);
  if (!type) return "the schema does not define " + schema.name;

  pb::DynamicMessageFactory factory;
  const std::unique_ptr<pb::Message> message(factory.GetPrototype(type)->New());
  EXPECT_TRUE(message->ParseFromArray(payload.data(), static_cast<int>(payload.size())));
  pb::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  printer.SetUseShortRepeatedPrimitives(true);
  std::string text;
  EXPECT_TRUE(printer.PrintToString(*message, &text));
  if (text.ends_with(' ')) text.pop_back();
  return text;
}

}  // namespace tailrace::test
