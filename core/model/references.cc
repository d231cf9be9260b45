#include "keyreel/model/references.h"

#include "core/model/dependency_rules.h"
#include "core/model/digests.h"
#include "core/model/manifest.h"
#include "core/model/reference_walk.h"
#include "core/model/sha256.h"
#include "core/platform/status.h"

namespace keyreel {

v1::Reference AddDependency(const Bundle& part, Dependencies& dependencies, const std::string& id,
                            const std::string& name) {
  Bundle alone = part;
  alone.dependencies.clear();
  const v1::Manifest manifest = Split(alone).manifest;
  v1::Reference reference;
  reference.set_id(id);
  reference.set_digest(Hex(AssetDigest(manifest, TypeOf(manifest))));
  dependencies.emplace(reference.digest(), std::make_shared<const Dependency>(
                                               Dependency{.id = id,
                                                          .name = name,
                                                          .skeleton = std::make_shared<const Skeleton>(part.skeleton),
                                                          .joint_count = part.skeleton.joints.size(),
                                                          .mesh_digest = manifest.clip().mesh_digest(),
                                                          .clip = part.clip,
                                                          .composition = part.composition}));
  dependencies.insert(part.dependencies.begin(), part.dependencies.end());
  return reference;
}

Bundle ToBundle(const Dependency& dependency, const Dependencies& dependencies) {
  Bundle bundle{*dependency.skeleton, nullptr, dependency.clip, dependency.composition, dependencies};
  DropUnusedDependencies(bundle);
  return bundle;
}

void DropUnusedDependencies(Bundle& bundle) {
  Dependencies used;
  WalkDependencies(bundle, true, [&](const v1::Reference& reference, const Dependency* dependency) {
    if (dependency != nullptr) used.insert(*bundle.dependencies.find(reference.digest()));
  });
  bundle.dependencies = std::move(used);
}

absl::Status CheckComplete(const Bundle& bundle) {
  absl::Status status;
  WalkDependencies(bundle, false, [&](const v1::Reference& reference, const Dependency* dependency) {
    if (dependency == nullptr) status.Update(MissingDependency(reference));
  });
  return status;
}

absl::StatusOr<double> LengthOf(const Bundle& bundle) {
  if (!bundle.composition) return bundle.clip ? bundle.clip->length : 0;
  KEYREEL_ASSIGN_OR_RETURN(const Facts facts, Survey(bundle.dependencies).Of(*bundle.composition));
  return facts.length;
}

}  // namespace keyreel
