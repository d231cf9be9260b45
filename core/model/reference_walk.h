// Finding references by reflection, wherever a message holds them.
#pragma once

#include <string>
#include <vector>

#include <google/protobuf/message.h>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "keyreel/model/bundle.h"
#include "keyreel/v1/values.pb.h"

namespace keyreel {

// What a reference is for.
enum class Use {
  // What holds it cannot play without it.
  kPlayback,
  // preview_pose_asset: it comes with the asset that holds it, but not with others that use that one.
  kPreview,
  // retarget_source_asset, or a prop's mesh: a mesh or a skeleton, which is never fetched with it.
  kRecord,
};

struct FoundReference {
  const v1::Reference* reference;
  Use use;
};

// In the order of the fields. They point into `message`.
std::vector<FoundReference> FindReferences(const google::protobuf::Message& message);
// Those of its clip or composition.
std::vector<FoundReference> FindReferences(const Bundle& bundle);
std::vector<FoundReference> FindReferences(const Dependency& dependency);

// Stops at the first error.
using ReferenceChange = absl::FunctionRef<absl::Status(v1::Reference&, Use)>;
absl::Status ChangeReferences(google::protobuf::Message& message, ReferenceChange change);
absl::Status ChangeReferences(Bundle& bundle, ReferenceChange change);

// Calls `visit` once for each digest that the bundle needs, however deep, with null if it lacks that dependency.
// Without `previews`, it leaves out the bundle's preview pose asset.
void WalkDependencies(const Bundle& bundle, bool previews,
                      absl::FunctionRef<void(const v1::Reference&, const Dependency*)> visit);

// What a message calls it: its asset's name and version if those are known, or else its ID.
std::string Describe(const v1::Reference& reference, const Dependencies& dependencies);

// Whether both have IDs, and those are versions of one asset.
bool SameAsset(const v1::Reference& a, const v1::Reference& b);

}  // namespace keyreel
