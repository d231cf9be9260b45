// Making the clips of a cut list, and making them again from a new solve. docs/reference/libraries.md has the rules.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/workflow/changes.h"
#include "client/workflow/source_cache.h"
#include "core/formats/cut_list.h"
#include "keyreel/edit/merge.h"

namespace keyreel {

// The cut as its recipe makes it from the newest version of its take. `cut` must have a recipe.
absl::StatusOr<Changed> UpdateCut(Session& session, const LoadedBundle& cut, const MergeChoices& choices,
                                  SourceCache& cache);

class Cutter {
 public:
  struct Options {
    // Where the clips go. The default is under the take's name.
    std::string folder;
    std::optional<FrameRate> timecode_rate;
    // Starts each afresh, whatever has its name.
    bool replace = false;
    MergeChoices choices;
    std::string message;
  };

  explicit Cutter(Options options) : options_(std::move(options)) {}

  // Comes first. A list that cannot be read, or gives a name twice, is an error.
  absl::Status Prepare(Session& session, const std::string& take, const std::string& list);

  size_t size() const { return list_.rows.size(); }
  // Such as cuts.csv:3.
  std::string PlaceOf(size_t row) const;

  // A cut that exists keeps its steps, and is as UpdateCut makes it. Any thread may call it.
  absl::StatusOr<PlannedUpload> PlanRow(Session& session, size_t row);

 private:
  absl::StatusOr<std::string> NameOf(const CutRow& row) const;
  absl::StatusOr<PlannedUpload> Cut(Session& session, const CutRow& row);

  const Options options_;
  std::string path_;
  CutList list_;
  v1::VersionInfo take_;
  // Without keys.
  Clip numbering_;
  SourceCache cache_;
};

}  // namespace keyreel
