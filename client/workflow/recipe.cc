#include "client/workflow/recipe.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "client/workflow/editing.h"
#include "client/workflow/retargeting.h"
#include "core/edit/joint_match.h"
#include "core/edit/recut.h"
#include "core/model/id.h"
#include "core/model/recipe_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/bind.h"

namespace keyreel {
namespace {

// Its words are this, the ID of the new skeleton, and then OLD=NEW for each joint that was renamed, or OLD for one
// that was removed.
constexpr absl::string_view kMigrate = "migrate";

bool IsMigration(const v1::RecipeStep& step) {
  return step.edit().words_size() >= 2 && step.edit().words(0) == kMigrate;
}

JointChanges ChangesIn(const v1::RecipeStep& step) {
  JointChanges changes;
  for (int index = 2; index < step.edit().words_size(); ++index) {
    const std::string& word = step.edit().words(index);
    if (const absl::StatusOr<JointRenames> pair = ParseRenames({word}); pair.ok()) {
      changes.renames.insert(pair->begin(), pair->end());
    } else {
      changes.removals.push_back(word);
    }
  }
  return changes;
}

// A recipe comes from the server, and so must not name a file on this machine.
absl::Status CheckVersionId(const std::string& text) {
  const absl::StatusOr<AssetId> id = ParseId(text);
  if (id.ok() && id->kind == AssetId::Kind::kNumber && !IsFile(text)) return absl::OkStatus();
  return Invalid("a step names the skeleton ", Quoted(text), ", which is no ID. Cut it again with --replace.");
}

class Follower {
 public:
  Follower(Session& session, const std::string& label, const v1::Recipe& recipe, SourceCache& cache)
      : session_(session), recipe_(recipe), cache_(cache), clip_{label} {}

  absl::StatusOr<Changed> Run() {
    KEYREEL_RETURN_IF_ERROR(About(clip_.label, Cut()));
    for (step_ = 0; step_ < recipe_.steps_size(); ++step_) {
      const v1::RecipeStep& step = recipe_.steps(step_);
      KEYREEL_RETURN_IF_ERROR(step.has_retarget() ? Retarget(step.retarget())
                              : IsMigration(step) ? About(clip_.label, Migrate(step))
                                                  : Edit(step.edit()));
    }
    return Changed{.bundle = std::move(clip_.bundle), .skeleton = skeleton_, .recipe = recipe_};
  }

 private:
  absl::Status Cut() {
    KEYREEL_RETURN_IF_ERROR(ValidateRecipe(recipe_));
    KEYREEL_RETURN_IF_ERROR(CheckVersionId(recipe_.take()));
    KEYREEL_ASSIGN_OR_RETURN(const Source take, About("its take", cache_.Load(session_, recipe_.take())));
    KEYREEL_ASSIGN_OR_RETURN(clip_.bundle, OnlyBundle(take));
    Bundle& bundle = clip_.bundle;
    if (!bundle.clip || !take.info) return Invalid("its take, ", recipe_.take(), ", is not a clip.");
    KEYREEL_ASSIGN_OR_RETURN(bundle.clip,
                             CutFromTake(*bundle.clip, bundle.skeleton, recipe_.first_frame(), recipe_.last_frame()));
    // The server lends a skeleton's mesh by itself, but a step may make a skeleton that needs it.
    if (take.info->mesh().empty() && recipe_.steps().empty()) bundle.mesh = nullptr;
    skeleton_ = take.info->id();
    return absl::OkStatus();
  }

  // A new solve may have the names that a later step gives.
  std::string PresentName(std::string joint) const {
    const JointIndex joints = IndexJoints(clip_.bundle.skeleton);
    for (int later = step_; later < recipe_.steps_size() && !joints.contains(joint); ++later) {
      if (IsMigration(recipe_.steps(later)))
        joint = std::string(NewName(ChangesIn(recipe_.steps(later)).renames, joint));
    }
    return joint;
  }

  absl::Status Edit(const v1::EditStep& step) {
    std::vector<std::string> words(step.words().begin(), step.words().end());
    for (std::string& word : words) {
      if (absl::string_view joint = word; absl::ConsumePrefix(&joint, "joint="))
        word = "joint=" + PresentName(std::string(joint));
    }
    KEYREEL_ASSIGN_OR_RETURN(const auto edits, About(clip_.label, ParseEdits(words)));
    KEYREEL_ASSIGN_OR_RETURN(Changed changed, ApplyEdits(session_, clip_, edits));
    if (!changed.bundle.clip)
      return Invalid(clip_.label, ": one of its steps leaves no clip. Cut it again with --replace.");
    if (changed.bundle.skeleton.joints != clip_.bundle.skeleton.joints) skeleton_.clear();
    clip_.bundle = std::move(changed.bundle);
    return absl::OkStatus();
  }

  absl::Status Retarget(const v1::RetargetStep& step) {
    if (step.to().empty() || NamesSource(step.to()))
      KEYREEL_RETURN_IF_ERROR(About(clip_.label, CheckVersionId(step.to())));
    KEYREEL_ASSIGN_OR_RETURN(const LoadedBundle target,
                             About(clip_.label, LoadCharacter(session_, step.to(), {}, cache_)));
    std::optional<JointMap> map;
    if (!step.joint_map().empty()) {
      KEYREEL_ASSIGN_OR_RETURN(JointMap pairs, About(clip_.label, ParseJointMap(step.joint_map())));
      for (JointPair& pair : pairs) pair.source = PresentName(pair.source);
      map = std::move(pairs);
    }
    KEYREEL_ASSIGN_OR_RETURN(Changed changed,
                             RetargetTo(session_, clip_.label + " to " + step.to(), clip_, target, map));
    clip_.bundle = std::move(changed.bundle);
    skeleton_ = changed.skeleton;
    return absl::OkStatus();
  }

  absl::Status Migrate(const v1::RecipeStep& step) {
    const std::string& id = step.edit().words(1);
    KEYREEL_RETURN_IF_ERROR(CheckVersionId(id));
    KEYREEL_ASSIGN_OR_RETURN(LoadedBundle target, LoadCharacter(session_, id, {}, cache_));
    Bundle& bundle = clip_.bundle;
    const Skeleton& after = target.bundle.skeleton;
    JointChanges changes = ChangesIn(step);
    const JointIndex joints = IndexJoints(bundle.skeleton);
    // A newer take, or a solve on the new skeleton, has been through it already.
    const auto lacks = [&](const auto& pair) { return !joints.contains(pair.first); };
    if (absl::c_any_of(changes.renames, lacks) ||
        (CheckFit(after, bundle.skeleton).ok() && SameRest(after, bundle.skeleton))) {
      changes.renames.clear();
    }
    const JointIndex new_joints = IndexJoints(after);
    std::erase_if(changes.removals, [&](const std::string& name) {
      return !joints.contains(name) || (changes.renames.empty() && new_joints.contains(name));
    });
    if (changes.renames.empty() && changes.removals.empty() &&
        absl::c_any_of(bundle.skeleton.joints, [&](const Joint& it) { return !new_joints.contains(it.name); })) {
      // It has been through a later one too.
      return absl::OkStatus();
    }
    KEYREEL_ASSIGN_OR_RETURN(const Migration migration, Migration::Create(bundle.skeleton, changes, after));
    std::vector<std::string> warnings;
    KEYREEL_ASSIGN_OR_RETURN(bundle.clip, migration.Carry(bundle.clip.value_or(Clip()), bundle.skeleton, warnings));
    session_.WarnAll(warnings, clip_.label);
    bundle.skeleton = after;
    bundle.mesh = target.bundle.mesh;
    skeleton_ = id;
    return absl::OkStatus();
  }

  Session& session_;
  const v1::Recipe& recipe_;
  SourceCache& cache_;
  LoadedBundle clip_;
  // The ID of a stored version that is on the clip's skeleton, or empty.
  std::string skeleton_;
  int step_ = 0;
};

}  // namespace

absl::StatusOr<Changed> FollowRecipe(Session& session, const std::string& label, const v1::Recipe& recipe,
                                     SourceCache& cache) {
  return Follower(session, label, recipe, cache).Run();
}

v1::RecipeStep MigrationStep(const Migration& migration, const std::string& skeleton) {
  v1::RecipeStep step;
  v1::EditStep& edit = *step.mutable_edit();
  edit.add_words(std::string(kMigrate));
  edit.add_words(skeleton);
  for (const auto& [old_name, new_name] : migration.renames()) edit.add_words(absl::StrCat(old_name, "=", new_name));
  for (const std::string& name : migration.removed()) edit.add_words(name);
  return step;
}

std::string StepWords(const v1::RecipeStep& step) {
  if (IsMigration(step)) return "migrate to " + step.edit().words(1);
  if (!step.has_retarget()) return absl::StrJoin(step.edit().words(), " ");
  return absl::StrCat("retarget to ", step.retarget().to(), step.retarget().joint_map().empty() ? "" : " by a map");
}

}  // namespace keyreel
