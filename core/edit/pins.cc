#include "core/edit/pins.h"

#include <cstddef>
#include <vector>

#include "core/model/reference_walk.h"
#include "keyreel/model/references.h"
#include "keyreel/model/settings.h"

namespace keyreel {
namespace {

std::string DigestOf(const Bundle& bundle) {
  Dependencies unused;
  return AddDependency(bundle, unused).digest();
}

bool DiffersOnlyInPreviewPin(const Dependency& older, const Dependency& newer) {
  const Bundle old_content = ToBundle(older, {});
  Bundle new_content = ToBundle(newer, {});
  const v1::Reference& old_pin = SettingsOf(old_content).preview_pose_asset();
  const v1::Reference& new_pin = SettingsOf(new_content).preview_pose_asset();
  if (!SameAsset(old_pin, new_pin) || old_pin.digest() == new_pin.digest()) return false;
  ChangeReferences(new_content, [&](v1::Reference& reference, Use use) {
    if (use == Use::kPreview) reference = old_pin;
    return absl::OkStatus();
  }).IgnoreError();
  return older.joint_count == newer.joint_count && DigestOf(old_content) == DigestOf(new_content);
}

}  // namespace

std::set<std::string> KeepSettledPins(const Bundle& before, Bundle& moved) {
  const std::vector<FoundReference> pins = FindReferences(before);
  std::set<std::string> kept;
  size_t next = 0;
  ChangeReferences(moved, [&](v1::Reference& reference, Use use) {
    const v1::Reference& old = *pins[next++].reference;
    if (use == Use::kPlayback &&
        (kept.contains(old.id()) ||
         DiffersOnlyInPreviewPin(*before.dependencies.at(old.digest()), *moved.dependencies.at(reference.digest())))) {
      reference = old;
      kept.insert(old.id());
    }
    return absl::OkStatus();
  }).IgnoreError();
  moved.dependencies.insert(before.dependencies.begin(), before.dependencies.end());
  return kept;
}

}  // namespace keyreel
