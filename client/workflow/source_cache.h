// Loading the many sources of one run, which share a skeleton or a take.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "client/workflow/source.h"

namespace keyreel {

// Keeps the last few that were asked for. Any thread may call it.
class SourceCache {
 public:
  // As LoadSource, with only the `mesh` and `unit` of `options`. A file may also be given from the source root.
  absl::StatusOr<Source> Load(Session& session, const std::string& text, const v1::ImportOptions& options = {});

 private:
  struct Entry {
    std::string key;
    std::once_flag once;
    absl::StatusOr<Source> source;
  };

  std::mutex mutex_;
  // The last that was used is first.
  std::deque<std::shared_ptr<Entry>> entries_;
};

struct LoadedPerformer {
  Performer performer;
  absl::StatusOr<Source> source;
};

// LoadWantedClips for each that FindPerformers gives. The source is read once, and what its options name comes from
// `characters`.
absl::StatusOr<std::vector<LoadedPerformer>> LoadPerformers(Session& session, const std::string& text,
                                                            const v1::ImportOptions& options, SourceCache& characters);

}  // namespace keyreel
