#include "core/edit/editable.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "core/edit/keyframe_list.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

template <typename Named>
absl::StatusOr<size_t> IndexOfName(absl::string_view thing, const std::vector<Named>& all, const std::string& name) {
  std::vector<std::string> known;
  for (const Named& one : all) {
    if (one.name == name) return known.size();
    known.push_back(one.name);
  }
  return NoSuchName(thing, name, known);
}

}  // namespace

absl::Status CheckEditable(const Clip& clip) {
  if (!clip.compressed) return absl::OkStatus();
  return absl::FailedPreconditionError("the clip is compressed, so it has no keys to edit. Edit its source instead.");
}

absl::Status CheckEditTime(double seconds) {
  if (std::abs(seconds) <= kMaxSeconds) return absl::OkStatus();
  return Invalid(seconds, " s is not a usable time. Give one within ", kMaxSeconds, " s of zero.");
}

absl::Status CheckWithin(const Clip& clip, double seconds) {
  if (seconds >= -kKeyTolerance && seconds <= clip.length + kKeyTolerance) return absl::OkStatus();
  return Invalid(seconds, " s is outside the clip. Give a time from 0 to ", clip.length, " s.");
}

std::string ExactTime(double seconds) { return absl::StrFormat("%.15g", std::round(seconds * 1e7) / 1e7); }

absl::Status NoSuchName(absl::string_view thing, absl::string_view name, const std::vector<std::string>& known) {
  return Invalid("there is no ", thing, " named ", Quoted(name), ". ",
                 known.empty() ? "The clip has none." : "The nearest is " + Quoted(Nearest(name, known)) + ".");
}

absl::StatusOr<int> JointToEdit(const Skeleton& skeleton, const std::string& name) {
  KEYREEL_ASSIGN_OR_RETURN(const size_t index, IndexOfName("joint", skeleton.joints, name));
  return static_cast<int>(index);
}

absl::StatusOr<size_t> LayerToEdit(const Clip& clip, const std::string& name) {
  return IndexOfName("key layer", clip.layers, name);
}

void KeepRootJoint(const Clip& before, const Skeleton& skeleton, Clip& clip) {
  if (!clip.settings.enable_root_motion() && !clip.settings.force_root_lock()) return;
  if (!clip.settings.root_joint().empty()) return;
  const std::string root = RootJoint(before, skeleton);
  if (root != RootJoint(clip, skeleton)) clip.settings.set_root_joint(root);
}

absl::StatusOr<Clip> FinishEdit(const Clip& before, const Skeleton& skeleton, Clip clip) {
  FollowKeys(before, clip);
  KEYREEL_RETURN_IF_ERROR(Validate(clip, skeleton));
  KeepRootJoint(before, skeleton, clip);
  return clip;
}

}  // namespace keyreel
