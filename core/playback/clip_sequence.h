// A clip with its settings in effect.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/playback/sequence.h"
#include "core/playback/stage.h"

namespace keyreel::playback {

// What every playing of one clip on one stage shares.
class StagedClip;

// `clip` is valid on `own`. `base` is what its ref_pose_seq refers to, or null if it has none.
absl::StatusOr<std::shared_ptr<StagedClip>> StageClip(const Skeleton& own, const Clip& clip, const Dependency* base,
                                                      Stage& stage);

std::unique_ptr<Sequence> NewClipSequence(std::shared_ptr<StagedClip> clip);

}  // namespace keyreel::playback
