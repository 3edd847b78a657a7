#include "server/row_source.h"

#include "engine/json_output.h"

namespace tailrace::server {

Result<views::RowSource> read_source(const Call& call, size_t most_topics) {
  views::RowSource source;
  TR_ASSIGN(const std::string recording, call.body.text("recording", ""));
  TR_ASSIGN(source.timeline, call.body.text("timeline", log_time_timeline));
  TR_ASSIGN(source.topics, call.body.texts("topics"));
  if (source.topics.empty() || source.topics.size() > most_topics)
    return invalid_argument("\"topics\" must have from 1 to ", most_topics, " names");
  std::optional<cache::StoreId> store;
  for (const std::string& topic : source.topics) {
    TR_ASSIGN(const views::MessageQuery found,
              call.look.locate({{recording, topic}, source.timeline}));
    if (store && store != found.store)
      return invalid_argument("the topics are not all of one recording");
    store = source.store = found.store;
  }
  return source;
}

void write_gone(JsonWriter& json, TimeRange collected) {
  if (collected.empty()) {
    json.key("gone").null();
    return;
  }
  json.key("gone").begin_object();
  engine::write_time(json.key("start"), collected.min, engine::TimesAs::strings);
  engine::write_time(json.key("end"), collected.max, engine::TimesAs::strings);
  json.end_object();
}

}  // namespace tailrace::server
