#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "mcap/span_index.h"
#include "mcap/summary.h"
#include "source/block.h"
#include "store/changes.h"

/// Turns a block into the store's chunks, from its content or from the file's index.
namespace tailrace::source {

/// By recording id.
using Updates = std::map<std::string, store::Update>;

void describe_unpacked(const std::shared_ptr<const Block>& block, const Unpacked& unpacked,
                       Updates& updates);

/// Whether the index tells all that the store must know of these chunks. It does not for static
/// rows, clears and copies, nor for our own channels where `span`, their entry in our index, is
/// null.
bool index_suffices(const ChannelTable& channels, std::span<const mcap::ChunkSummary> chunks,
                    const mcap::Span* span);

void describe_indexed(const std::shared_ptr<const Block>& block,
                      std::span<const mcap::ChunkSummary> chunks, const mcap::Span* span,
                      Updates& updates);

}  // namespace tailrace::source
