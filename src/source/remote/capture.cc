#include "source/remote/capture.h"

#include "base/errors.h"
#include "base/lent_file.h"
#include "base/random_id.h"
#include "mcap/profile_writer.h"
#include "source/remote/news.h"
#include "source/remote/storing.h"

namespace tailrace::source {
namespace {

class Capture final : public StoringReceiver {
 public:
  Capture(OutputFile& file, NewsDesk desk) : file_(file), desk_(std::move(desk)) {}

  void on_news(const News& news) override { desk_.report(news, nullptr); }

  Status close() {
    TR_TRY(begin());
    return writer_->close();
  }

 private:
  Status open(const std::string& profile, const RecordingInfo& /*first*/) override {
    TR_ASSIGN(auto writer, mcap::ProfileWriter::open(
                               lend(file_), {.compression = Compression::lz4, .profile = profile}));
    writer_ = std::make_unique<mcap::ProfileWriter>(std::move(writer));
    return {};
  }
  Status store(const mcap::ChannelSpec& spec, const RecordingInfo& recording) override {
    if (recordings_.insert(recording.id).second) {
      TR_TRY(writer_->write(mcap::to_metadata(recording, random_id())));
    }
    return writer_->add(spec);
  }
  Status store(const mcap::Row& row) override { return writer_->write(row); }
  Status store(Attachment attachment) override {
    return writer_->write(mcap::Attachment{.name = attachment.name,
                                           .media_type = attachment.media_type,
                                           .data = {to_bytes(attachment.data)}});
  }
  Status store(Metadata metadata) override {
    return writer_->write(
        mcap::Metadata{metadata.name, {metadata.values.begin(), metadata.values.end()}});
  }

  OutputFile& file_;
  NewsDesk desk_;
  std::unique_ptr<mcap::ProfileWriter> writer_;
  std::set<std::string> recordings_;
};

}  // namespace

Result<std::shared_ptr<const InputFile>> capture(const live::Address& address,
                                                 const ReaderOptions& options,
                                                 const std::shared_ptr<Problems>& problems,
                                                 const std::stop_token& stop) {
  live::ClientOptions once = client_options(options, live::Reconnect::never);
  once.listen = options.listen.value_or(std::chrono::seconds(1));
  once.is_recording = true;
  const auto fill = [&](OutputFile& file) -> Status {
    Capture receiver(file, {address.shown, problems});
    TR_TRY(live::receive(address, once, receiver, stop));
    return receiver.close();
  };
  TR_ASSIGN(std::shared_ptr<const InputFile> file, spool(fill));
  return file;
}

}  // namespace tailrace::source
