#include <algorithm>
#include <cmath>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "core/model/dependency_rules.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/model/references.h"
#include "keyreel/playback/player.h"

namespace keyreel {
namespace {

// Puts `target` in the place of the segment's clip, retimed so that each loop lasts as long as it did.
absl::Status Replace(const v1::Reference& target, Survey& survey, Dependencies& dependencies, v1::Segment& segment) {
  KEYREEL_ASSIGN_OR_RETURN(const Facts before, survey.Of(segment.clip()));
  KEYREEL_ASSIGN_OR_RETURN(Facts after, survey.Of(target));
  const double length = SpanOf(segment, before).length;
  const double pass = length / segment.loops();
  *segment.mutable_clip() = target;
  segment.clear_start();
  segment.clear_end();
  const Dependency& replacement = *dependencies.at(target.digest());
  if (pass == 0 || (after.length == 0 && !replacement.clip)) {
    segment.set_end(0);
    segment.set_gap(segment.gap() + length);
    return absl::OkStatus();
  }
  if (after.length == 0) {
    // No rate stretches a single pose, so a longer copy holds it.
    Bundle held = ToBundle(replacement, dependencies);
    after.length = held.clip->length = pass;
    *segment.mutable_clip() = AddDependency(held, dependencies, "", replacement.name);
  }
  const double natural = SpanOf(v1::Segment(), after).length;
  segment.set_rate(std::copysign(std::clamp(natural / pass, 1 / kMaxRate, kMaxRate), segment.rate()));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Bundle> FlattenChildMontage(const Bundle& bundle) {
  if (!bundle.composition || !bundle.composition->has_child_montage()) return bundle;
  KEYREEL_RETURN_IF_ERROR(CheckComplete(bundle));
  const v1::ChildMontage& child = bundle.composition->child_montage();
  absl::flat_hash_map<std::string, const v1::Reference*> targets;
  for (const v1::AssetMapping& row : child.asset_mapping_table()) targets[row.source().digest()] = &row.target();
  const auto montage =
      std::make_shared<v1::Composition>(*bundle.dependencies.at(child.parent_asset().digest())->composition);
  Bundle flat = bundle;
  Survey survey(bundle.dependencies);
  for (v1::Slot& slot : *montage->mutable_montage()->mutable_slots()) {
    for (v1::Segment& segment : *slot.mutable_segments()) {
      const auto target = targets.find(segment.clip().digest());
      if (target != targets.end())
        KEYREEL_RETURN_IF_ERROR(Replace(*target->second, survey, flat.dependencies, segment));
    }
  }
  flat.composition = montage;
  DropUnusedDependencies(flat);
  return flat;
}

}  // namespace keyreel
