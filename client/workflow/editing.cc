#include "client/workflow/editing.h"

#include <cmath>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "core/edit/travellers.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/model/asset.h"

namespace keyreel {
namespace {

absl::Status Apply(Session& session, const std::string& about, const Edit& edit, Bundle& bundle) {
  if (!bundle.clip && !edit.kind->makes_mesh) {
    return Invalid(about, ": it is ", TypeWords(TypeOf(bundle)), ", and only a clip has keys to edit.",
                   bundle.composition ? " keyreel bake makes one of it." : "");
  }
  std::vector<std::string> warnings;
  const absl::Status status = edit.kind->apply(edit.arguments, bundle, warnings);
  if (IsUsageError(status)) return UsageError(absl::StrCat(edit.kind->name, ": ", status.message()));
  if (!status.ok() && edit.arguments.names_frame() && bundle.clip && bundle.clip->first_frame != 0) {
    return About(about, absl::Status(status.code(), absl::StrCat(status.message(), " The clip starts on frame ",
                                                                 bundle.clip->first_frame, ".")));
  }
  KEYREEL_RETURN_IF_ERROR(About(about, status));
  session.WarnAll(warnings, about);
  return absl::OkStatus();
}

v1::RecipeStep StepOf(const Edit& edit, const Clip& clip) {
  v1::RecipeStep step;
  for (const std::string& word : edit.words) step.mutable_edit()->add_words(ToUtf8(word));
  // The setting is no step, so the take will not have it.
  const bool takes_joint = absl::c_any_of(edit.kind->parameters, [](const auto& it) { return it.name == "joint"; });
  if (takes_joint && !edit.arguments.Has("joint") && !clip.settings.root_joint().empty())
    step.mutable_edit()->add_words("joint=" + clip.settings.root_joint());
  return step;
}

}  // namespace

absl::StatusOr<Changed> ApplyEdits(Session& session, const LoadedBundle& source, const std::vector<Edit>& edits) {
  Changed changed{.bundle = source.bundle, .summary = "edit"};
  for (const Edit& edit : edits) {
    if (edit.kind->replays && changed.bundle.clip) changed.steps.push_back(StepOf(edit, *changed.bundle.clip));
    const std::string place = edits.size() == 1 ? "" : absl::StrCat(" (edit ", &edit - edits.data() + 1, ")");
    KEYREEL_RETURN_IF_ERROR(
        Apply(session, absl::StrCat(source.label, ": ", edit.kind->name, place), edit, changed.bundle));
    absl::StrAppend(&changed.summary, " ", absl::StrJoin(edit.words, " "));
  }
  return changed;
}

void WarnOfTiltingRoot(Session& session, const std::string& label, const Bundle& before, const Bundle& after,
                       absl::string_view remedy) {
  constexpr double kLevelDegrees = 1.5;
  if (!after.clip || !after.clip->settings.enable_root_motion()) return;
  const std::string root = RootJoint(*after.clip, after.skeleton);
  if (before.clip->settings.enable_root_motion() && RootJoint(*before.clip, before.skeleton) == root) return;
  const double degrees = RootTilt(*after.clip, after.skeleton);
  if (degrees < kLevelDegrees) return;
  session.Warn(absl::StrCat(label, ": its root, ", Quoted(root), ", tilts by up to ", std::lround(degrees),
                            " degrees, so root motion will tip the character and lift it off the ground. ", remedy,
                            " gives it a root that stays level."));
}

}  // namespace keyreel
