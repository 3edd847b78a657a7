#include <arrow/type.h>

#include <array>

#include "columns/numbers.h"
#include "engine/json_output.h"
#include "server/route.h"

// The routes about one topic's fields and their values.
namespace tailrace::server {
namespace {

std::string_view kind_of(const arrow::DataType& type) {
  if (columns::visit_number_type(type.id(), [](auto) {})) return "number";
  switch (type.id()) {
    case arrow::Type::BOOL: return "boolean";
    case arrow::Type::STRING: return "string";
    case arrow::Type::BINARY: return "bytes";
    case arrow::Type::STRUCT: return "struct";
    case arrow::Type::LIST: return "list";
    default: return "null";
  }
}

void write_fields(JsonWriter& json, const Fields& fields) {
  json.begin_array();
  for (const auto& field : fields) {
    const arrow::DataType& type = *field->type();
    const std::string_view kind = kind_of(type);
    json.begin_object().member("name", field->name()).member("kind", kind);
    json.member("type", kind == "number" ? type.name() : std::string(kind));
    write_fields(json.key("children"), type.fields());
    json.end_object();
  }
  json.end_array();
}

Result<std::string> fields(const Call& call) {
  TR_ASSIGN(const views::MessageQuery query, call.message());
  TR_ASSIGN(const Fields fields, call.look.scope().fields(query.store, query.topic));
  std::string out;
  JsonWriter json(out);
  write_fields(json.begin_object().key("fields"), fields);
  json.end_object();
  return out;
}

Result<std::string> message(const Call& call) {
  TR_ASSIGN(const views::MessageQuery query, call.message());
  TR_ASSIGN(const std::optional<store::Latest> latest,
            call.look.scope().latest_at(query.store, {query.topic, query.timeline, query.at}));

  std::string out;
  JsonWriter json(out);
  json.begin_object();
  if (latest && !latest->undecoded) {
    engine::write_values(json.key("message"), *latest);
  } else {
    json.key("message").null();
  }
  write_time(json, "time", latest ? latest->time : std::nullopt);
  json.member("static", latest && !latest->time);
  if (latest && latest->undecoded) {
    json.member("error", latest->undecoded->reason)
        .member("raw", to_bytes(latest->undecoded->payload));
  } else {
    json.key("error").null();
  }
  json.end_object();
  return out;
}

}  // namespace

std::span<const Route> topic_routes() {
  static constexpr auto routes = std::to_array<Route>({
      {"POST", "/api/fields", fields},
      {"POST", "/api/message", message},
  });
  return routes;
}

}  // namespace tailrace::server
