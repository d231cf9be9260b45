// Swapping a clip's left and right. Skeletons and clips must be valid.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "keyreel/model/clip.h"
#include "keyreel/model/skeleton.h"
#include "keyreel/v1/skeleton.pb.h"

namespace keyreel {

// A table named "default". Joints are paired by the side in their names (Left, _l, .L and so on) or else by where they
// rest, and the axis is the one that the pairs lie along. With `clip`, its curves and events are paired by name too.
v1::MirrorTable GuessMirrorTable(const Skeleton& skeleton, const Clip* clip = nullptr);

// The skeleton's table of that name, or NOT_FOUND. For an empty name, its first table, or a guess if it has none.
absl::StatusOr<v1::MirrorTable> ChooseMirrorTable(const Skeleton& skeleton, const Clip& clip,
                                                  absl::string_view name = "");

// Each joint in `table` takes the mirror image of its partner's change from rest, whatever the axes of the two. Key
// times, easings and layers are kept, and mirroring twice changes nothing but rounding. What may not come out as a
// mirror image gets a line in `warnings`. Gives INVALID_ARGUMENT if the table does not fit the skeleton.
absl::StatusOr<Clip> Mirror(const Clip& clip, const Skeleton& skeleton, const v1::MirrorTable& table,
                            std::vector<std::string>* warnings = nullptr);

}  // namespace keyreel
