#include "engine/merge/row_packer.h"

namespace tailrace::engine::merging {

/// The times on the shape's timelines follow it, and then the payload.
struct RowPacker::Head {
  const mcap::ChannelSpec* channel = nullptr;
  const Shape* shape = nullptr;  ///< Null for a whole row on no timeline of the user's.
  uint64_t sequence = 0;
  Time order = 0;
  Time log_time = 0;
  Time publish_time = 0;
  uint64_t key = 0;
  std::optional<mcap::Adoption> adoption;
};

const RowPacker::Shape* RowPacker::shape_of(const mcap::Run* run) {
  if (run == nullptr || (run->timelines.empty() && !run->fields)) return nullptr;
  Shape shape{.fields = run->fields};
  for (const auto& timeline : run->timelines) {
    shape.timelines.emplace_back(timeline.name, timeline.kind);
  }
  return &*shapes_.insert(std::move(shape)).first;
}

Bytes RowPacker::pack(const source::StoredMessage& message, const mcap::ChannelSpec& channel) {
  const store::Row& row = message.row;
  Head head{&channel,       shape_of(message.match.run),
            row.sequence,   row.id.order,
            row.log_time,   row.publish_time,
            message.row.key};
  if (message.binding.own_tag() == nullptr) head.adoption = message.adoption();
  packed_.clear();
  packed_.put(head);
  message.for_each_user_time([this](const mcap::Run::Timeline&, Time time) { packed_.put(time); });
  packed_.append(row.payload);
  return packed_.bytes();
}

mcap::Row RowPacker::unpack(Bytes packed) {
  const auto head = load<Head>(packed.data());
  packed = packed.subspan(sizeof head);
  mcap::Row row{head.channel, head.sequence, head.order, head.log_time, head.publish_time};
  row.key = head.key;
  if (head.adoption) {
    adoption_ = *head.adoption;
    row.adoption = &adoption_;
  }
  if (const Shape* shape = head.shape) {
    timelines_.clear();
    for (const auto& [name, kind] : shape->timelines) {
      timelines_.push_back({name, kind, load<Time>(packed.data())});
      packed = packed.subspan(sizeof(Time));
    }
    row.timelines = timelines_;
    if (shape->fields) row.fields = &*shape->fields;
  }
  row.payload = packed;
  return row;
}

}  // namespace tailrace::engine::merging
