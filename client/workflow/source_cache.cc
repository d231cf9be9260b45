#include "client/workflow/source_cache.h"

#include "absl/algorithm/container.h"
#include "client/workflow/source_paths.h"

namespace keyreel {
namespace {

// Takes are large, and the cuts of one are mostly neighbours.
constexpr size_t kMostKept = 8;

}  // namespace

absl::StatusOr<Source> SourceCache::Load(Session& session, const std::string& text, const v1::ImportOptions& options) {
  v1::ImportOptions plain;
  plain.set_mesh(options.mesh());
  if (options.has_unit()) plain.set_unit(options.unit());
  const std::string key = plain.SerializeAsString() + "\n" + text;
  std::shared_ptr<Entry> entry;
  {
    const std::lock_guard lock(mutex_);
    const auto found = absl::c_find_if(entries_, [&](const auto& kept) { return kept->key == key; });
    if (found == entries_.end()) {
      entry = std::make_shared<Entry>();
      entry->key = key;
    } else {
      entry = *found;
      entries_.erase(found);
    }
    entries_.push_front(entry);
    if (entries_.size() > kMostKept) entries_.pop_back();
  }
  std::call_once(entry->once,
                 [&] { entry->source = LoadSource(session, FindSource(SourceRoot(session), text), plain); });
  return entry->source;
}

}  // namespace keyreel
