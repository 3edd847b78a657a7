#pragma once

#include <map>
#include <memory>
#include <string>

#include "mcap/chunk_groups.h"
#include "source/file_reader.h"
#include "source/message_chunk.h"

/// Turns a block into the store's chunks, from its content or from the file's index.
namespace tailrace::source {

/// Returns those of the chunks that are not static.
std::vector<MessageChunkPtr> describe_unpacked(const std::shared_ptr<const Block>& block,
                                               const Unpacked& unpacked, Updates& updates);

/// The group's entry in our own index. Nothing if it has none, or that cannot be read.
std::optional<mcap::Span> span_of(const mcap::ChunkGroup& group, mcap::SpanReader& spans);

/// Describes the group without reading it, unless the indexes do not tell all that the store must
/// know: they do not for static rows and clears that are new, nor for our own channels outside a
/// span of our index. Returns whether it did. `ordinals` are those before the group.
bool describe_indexed(const std::shared_ptr<const Segment>& segment, const mcap::ChunkGroup& group,
                      const std::optional<mcap::Span>& span, const Ordinals& ordinals,
                      Ledger& ledger, Updates& updates);

}  // namespace tailrace::source
