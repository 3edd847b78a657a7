#include "engine/export/history.h"

#include "engine/export/layout.h"
#include "engine/export/state_file.h"

namespace tailrace::engine::exporting {

Result<History> History::read(const Lake& lake, const RecordingInfo& recording) {
  History history;
  TR_TRY(read_state(lake, history_name(recording), [&](simdjson::dom::element json) {
    for (const simdjson::dom::element range : json["exported"]) {
      const mcap::Stream stream{read_hex(range.at(0)),
                                static_cast<uint32_t>(range.at(1).get_uint64().value())};
      history.exported.insert(mcap::IdentityRange{stream, range.at(2), range.at(3)});
    }
    for (const auto [key, tips] : json["growing_files"].get_object()) {
      for (const auto [source, tip] : tips.get_object()) {
        history.growing_files[read_hex(key)][read_hex(source)] = {
            std::string(tip["topic"].get_string().value()), tip["ordinal"], tip["log_time"],
            read_hex(tip["content"]), read_hex(tip["sum"])};
      }
    }
    for (const std::string_view hash : json["whole_files"])
      history.whole_files.insert(read_hex(hash));
  }));
  return history;
}

Status History::stage(Lake& lake, const RecordingInfo& recording) const {
  const auto fill = [&](JsonWriter& json) {
    json.member("recording", recording.id).member("robot", robot_of(recording).value_or(""));
    json.key("exported").begin_array();
    for (const auto& [stream, first, last] : exported.ranges()) {
      json.begin_array().value(to_hex(stream.writer)).value(stream.channel);
      json.value(first).value(last).end_array();
    }
    json.end_array().key("growing_files").begin_object();
    for (const auto& [key, tips] : growing_files) {
      json.key(to_hex(key)).begin_object();
      for (const auto& [source, tip] : tips) {
        json.key(to_hex(source)).begin_object().member("topic", tip.topic);
        json.member("ordinal", tip.ordinal).member("log_time", tip.log_time);
        json.member("content", to_hex(tip.content)).member("sum", to_hex(tip.sum)).end_object();
      }
      json.end_object();
    }
    json.end_object().key("whole_files").begin_array();
    for (const uint64_t hash : whole_files) json.value(to_hex(hash));
    json.end_array();
  };
  return lake.stage_text(history_name(recording), write_state(fill));
}

}  // namespace tailrace::engine::exporting
