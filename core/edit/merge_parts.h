// The parts of a merge. Each fills in its share of `result`, and tells `referee` of its conflicts.
#pragma once

#include "absl/status/status.h"
#include "core/edit/referee.h"
#include "keyreel/model/clip.h"

namespace keyreel {

using Clips = Sides<const Clip*>;

// Its length, settings, attributes and single values.
void MergeFields(const Clips& clips, Referee& referee, Clip& result);

// Its tracks, key layers and curves, after MergeFields.
absl::Status MergeKeys(const Skeleton& skeleton, const Clips& clips, Referee& referee, Clip& result);

void MergeEvents(const Clips& clips, Referee& referee, Clip& result);

// Its keyframe list, after all the rest.
void MergeKeyframes(const Clips& clips, Referee& referee, Clip& result);

}  // namespace keyreel
