#include "store/bundle.h"

namespace tailrace::store {
namespace {

Status not_opened() { return unsupported("a bundle of chunks must be opened before it is read"); }

}  // namespace

Result<std::shared_ptr<const Rows>> Bundle::load(Keep /*keep*/) const { return not_opened(); }
Result<Fields> Bundle::fields() const { return not_opened(); }

void open_bundles(std::vector<ChunkPtr>& chunks) {
  for (ChunkPtr& chunk : std::exchange(chunks, {})) {
    if (const auto* bundle = dynamic_cast<const Bundle*>(chunk.get())) {
      const std::vector<ChunkPtr>& inside = bundle->open();
      chunks.insert(chunks.end(), inside.begin(), inside.end());
    } else {
      chunks.push_back(std::move(chunk));
    }
  }
}

}  // namespace tailrace::store
