#include "log/harness.h"

#include <filesystem>

#include "base/errors.h"
#include "mcap/codec.h"
#include "mcap/compression.h"
#include "mcap/runs.h"
#include "mcap/scanner.h"

namespace tailrace::test {
namespace {

class FileReader {
 public:
  FileContent read(const std::string& path) {
    mcap::Scanner scanner(*open_input(path));
    while (const std::optional<mcap::Record> record = *scanner.next()) take(*record);
    return content_;
  }

 private:
  void take(const mcap::Record& record) {
    if (record.opcode == mcap::Opcode::channel) {
      const auto channel = *mcap::parse<mcap::Channel>(record.body);
      channels_[channel.id] = {channel.topic,
                               (*mcap::read_tag(channel.metadata)).value_or(mcap::ChannelTag())};
    } else if (record.opcode == mcap::Opcode::chunk) {
      Buffer scratch;
      mcap::RecordCursor cursor(*mcap::unpack(*mcap::parse<mcap::Chunk>(record.body), scratch));
      runs_.clear();
      for (mcap::Record inner; cursor.next(inner);) take(*mcap::parse<mcap::Message>(inner.body));
    } else if (record.opcode == mcap::Opcode::attachment) {
      const auto file = *mcap::parse<mcap::Attachment>(record.body);
      if (file.name.starts_with("tailrace.")) return;
      content_.attachments.push_back(concat(file.name, "=", to_text(file.data)));
    } else if (record.opcode == mcap::Opcode::metadata) {
      const std::string name = mcap::parse<mcap::Metadata>(record.body)->name;
      if (!name.starts_with("tailrace.")) content_.metadata.push_back(name);
    } else if (record.opcode == mcap::Opcode::data_end) {
      content_.is_finished = true;
    }
  }

  void take(const mcap::Message& message) {
    const auto& [topic, tag] = channels_.at(message.channel_id);
    if (tag.role == mcap::Role::runs) {
      runs_ = *mcap::decode_runs(message.data);
      return;
    }
    const auto time = static_cast<Time>(message.log_time);
    Received row{
        topic,    std::string(to_text(message.data)), tag.number, message.sequence, time, time,
        tag.copy, tag.role == mcap::Role::static_rows};
    for (const mcap::Run& run : runs_) {
      const uint64_t index = row.sequence - run.first_sequence;
      if (run.channel != tag.number || run.copy != tag.copy || index >= run.count) continue;
      if (run.copy) row.time = run.log_time.at(index);
      row.fields = run.fields.value_or(Texts());
      for (const auto& line : run.timelines) row.timelines[line.name] = line.times.at(index);
    }
    content_.messages.push_back(std::move(row));
  }

  std::map<uint16_t, std::pair<std::string, mcap::ChannelTag>> channels_;
  std::vector<mcap::Run> runs_;
  FileContent content_;
};

class DiskFile final : public OutputFile {
 public:
  DiskFile(std::unique_ptr<OutputFile> file, Disk& disk) : file_(std::move(file)), disk_(disk) {}

  Result<size_t> write_some(Bytes bytes) override {
    const int64_t count =
        std::min({std::ssize(bytes), disk_.room.load(), disk_.max_file_size - size_});
    if (count <= 0) return Status(StatusCode::io_error, "the disk is full");
    disk_.room -= count;
    size_ += count;
    TR_TRY(file_->write(bytes.first(count)));
    return count;
  }
  Status sync() override {
    ++disk_.syncs;
    return {};
  }
  Status close() override {
    const std::scoped_lock lock(disk_.closing);
    return file_->close();
  }

 private:
  std::unique_ptr<OutputFile> file_;
  Disk& disk_;
  int64_t size_ = 0;
};

}  // namespace

Texts data_of(const Messages& messages, std::string_view topic) {
  Texts data;
  for (const Received& message : messages) {
    if (topic.empty() || message.topic == topic) data.push_back(message.data);
  }
  return data;
}

Messages copies_in(Messages messages) {
  std::erase_if(messages, [](const Received& message) { return !message.is_copy; });
  return messages;
}

Messages originals_in(Messages messages) {
  std::erase_if(messages, [](const Received& message) { return message.is_copy; });
  return messages;
}

uint64_t recorded_drops(const Messages& messages, std::string_view topic) {
  const std::string start = concat(R"({"topic":")", topic, R"(","count":)");
  uint64_t count = 0;
  for (const std::string& json : data_of(messages, "/tailrace/drops")) {
    if (json.starts_with(start)) count += std::stoull(json.substr(start.size()));
  }
  return count;
}

FileContent read_file(const std::string& path) { return FileReader().read(path); }

Texts files_in(const std::string& folder) {
  Texts paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

Messages read_folder(const std::string& folder) {
  Messages all;
  for (const std::string& path : files_in(folder)) {
    std::ranges::move(read_file(path).messages, std::back_inserter(all));
  }
  return all;
}

Status MemorySink::write(const Message& message) {
  const ChannelInfo& channel = *message.channel;
  channels.try_emplace(channel.id, channel);
  Received row{channel.topic,
               std::string(to_text(message.data)),
               channel.id,
               message.sequence,
               message.time_ns,
               message.time_ns,
               message.is_copy,
               channel.is_static,
               {message.fields.begin(), message.fields.end()}};
  for (const auto& line : message.timelines) row.timelines[std::string(line.name)] = line.time;
  messages.push_back(std::move(row));
  return {};
}

Status MemorySink::attach(const Attachment& attachment) {
  documents.push_back(attachment.name + "=" + attachment.data);
  return {};
}

Status MemorySink::add_metadata(const Metadata& metadata) {
  documents.push_back(metadata.name);
  return {};
}

Status MemorySink::close() {
  is_closed = true;
  return {};
}

detail::FileCreator Disk::creator() {
  return [this](const std::string& path, IfExists rule) -> Result<std::unique_ptr<OutputFile>> {
    if (refuses_new_files) return Status(StatusCode::io_error, "too many open files");
    TR_ASSIGN(auto file, create_output(path, rule));
    return std::make_unique<DiskFile>(std::move(file), *this);
  };
}

RecordingOptions SdkTest::quiet(RecordingOptions options) {
  options.flush_interval = 1h;
  options.on_error = [this](const Status& error) {
    const std::scoped_lock lock(mutex_);
    errors_.push_back(error.message());
  };
  return options;
}

Texts SdkTest::errors() {
  const std::scoped_lock lock(mutex_);
  return errors_;
}

std::shared_ptr<MemorySink> SdkTest::join(Recording& recording, const SinkOptions& content) {
  auto sink = std::make_shared<MemorySink>();
  EXPECT_TRUE(ok(recording.add_sink(sink, content)));
  return sink;
}

Messages SdkTest::replay(Recording& recording, const SinkOptions& content) {
  const auto sink = std::make_shared<MemorySink>();
  EXPECT_TRUE(ok(recording.remove_sink(*recording.add_sink(sink, content))));
  return sink->messages;
}

Status SdkTest::save_on_disk(Recording& recording, const std::string& to,
                             const FileOptions& options) {
  return detail::Access::core(recording).save(to, options, {}, disk.creator()).status();
}

}  // namespace tailrace::test
