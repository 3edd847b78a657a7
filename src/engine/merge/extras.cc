#include "engine/merge/extras.h"

#include "base/random_id.h"
#include "mcap/codec.h"
#include "source/mcap_file.h"

namespace tailrace::engine::merging {
namespace {

Status write_metadata(const Input& input, mcap::ProfileWriter& writer) {
  for (const RecordingInfo& recording : input.recordings()) {
    TR_TRY(writer.write(mcap::to_metadata(recording, random_id())));
  }
  std::set<std::pair<std::string, mcap::KeyValues>> written;
  for (const source::McapFile* file : input.files()) {
    for (const auto& [name, values] : file->status().metadata) {
      if (written.emplace(name, values).second) TR_TRY(writer.write(mcap::Metadata{name, values}));
    }
  }
  return {};
}

/// Tells attachments apart, without holding their data.
using Digest = std::tuple<uint64_t, uint64_t, std::string, std::string, size_t, uint64_t>;

Digest digest_of(const mcap::Attachment& attachment) {
  return {attachment.log_time,    attachment.create_time,
          attachment.name,        attachment.media_type,
          attachment.data.size(), mcap::stable_hash(to_text(attachment.data))};
}

Status write_attachments(const Input& input, mcap::ProfileWriter& writer) {
  std::set<Digest> written;
  for (const source::McapFile* file : input.files()) {
    for (const source::FileStatus::Attachment& listed : file->status().attachments) {
      const auto body = mcap::read_record(file->file(), listed.offset, mcap::Opcode::attachment);
      const auto attachment = body.ok() ? mcap::parse_attachment(body->bytes()) : body.status();
      if (attachment.status().code() == StatusCode::damaged) {
        file->segments().front()->report_damage("skipped an attachment: " +
                                                attachment.status().message());
        continue;
      }
      TR_TRY(attachment.status());
      if (written.insert(digest_of(*attachment)).second) TR_TRY(writer.write(*attachment));
    }
  }
  return {};
}

}  // namespace

Status write_extras(const Input& input, mcap::ProfileWriter& writer) {
  TR_TRY(write_metadata(input, writer));
  return write_attachments(input, writer);
}

}  // namespace tailrace::engine::merging
