// Combining two edits of one clip. docs/reference/diff-and-merge.md has the rules.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "keyreel/model/clip.h"
#include "keyreel/v1/diff.pb.h"

namespace keyreel {

// Which side wins where both changed one thing. Each entry is the name of a conflict; or "joints", "curves", "events"
// or "settings"; or "all". The most exact entry counts, and what is not in conflict is merged whatever they say.
struct MergeChoices {
  std::vector<std::string> ours;
  std::vector<std::string> theirs;
};

struct Merged {
  // Meaningful only if there are no conflicts.
  Clip clip;
  // Those that the choices did not settle.
  std::vector<v1::Conflict> conflicts;
};

// The clip with what each of `ours` and `theirs` changed since `base`. All three must be valid on `skeleton`. Swapping
// the sides gives the same content, and a track that at most one side changed keeps its bits. Gives INVALID_ARGUMENT if
// the choices contradict each other or misname a conflict, or the result is not valid, and FAILED_PRECONDITION for a
// compressed clip.
absl::StatusOr<Merged> Merge(const Skeleton& skeleton, const Clip& base, const Clip& ours, const Clip& theirs,
                             const MergeChoices& choices = {});

// Such as: joint "Head" at 0.3-0.5 s; setting "loop". Past a few thousand bytes it counts the rest.
std::string ListConflicts(const std::vector<v1::Conflict>& conflicts);

}  // namespace keyreel
