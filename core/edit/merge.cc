#include "keyreel/edit/merge.h"

#include "core/edit/editable.h"
#include "core/edit/merge_parts.h"
#include "core/platform/status.h"

namespace keyreel {

absl::StatusOr<Merged> Merge(const Skeleton& skeleton, const Clip& base, const Clip& ours, const Clip& theirs,
                             const MergeChoices& choices) {
  for (const Clip* clip : {&base, &ours, &theirs}) KEYREEL_RETURN_IF_ERROR(CheckEditable(*clip));
  KEYREEL_ASSIGN_OR_RETURN(Referee referee, Referee::Create({base.length, ours.length, theirs.length}, choices));
  const Clips clips{&base, &ours, &theirs};
  Merged merged;
  do {
    merged.clip = Clip();
    MergeFields(clips, referee, merged.clip);
    KEYREEL_RETURN_IF_ERROR(MergeKeys(skeleton, clips, referee, merged.clip));
    MergeEvents(clips, referee, merged.clip);
    MergeKeyframes(clips, referee, merged.clip);
  } while (referee.UndoRetime());
  KEYREEL_RETURN_IF_ERROR(referee.CheckChoices(skeleton));
  merged.conflicts = referee.TakeConflicts();
  if (merged.conflicts.empty()) KEYREEL_RETURN_IF_ERROR(About("the merged clip", Validate(merged.clip, skeleton)));
  return merged;
}

}  // namespace keyreel
