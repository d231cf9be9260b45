// Where a character travels and faces. keyreel/edit/keys.h has the rules that every edit keeps.
//
// The ground is the plane Y = 0, and forward is the way that the rest pose faces. A `joint` that is empty means the
// root_joint setting, or else the highest joint that travels, and among siblings the one with the most under it. If
// that never tilts, the hips under it say which way the character faces. The joints that are changed follow their new
// motion within 0.1 mm and 0.01 degrees, between keys too.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "keyreel/model/bundle.h"

namespace keyreel {

struct AddRootOptions {
  // A new joint, which goes above the hips and their siblings that travel; or the hips' parent, which keeps its height.
  std::string name = "root";
  // The hips.
  std::string joint;
  // Whether the root takes their turning about the vertical too.
  bool turning = false;
};

// Makes a root follow the hips along the ground, and sets root_joint to it. Every other joint stays where it was in the
// world, at rest and throughout the clip, so the mesh and the sockets do too. The bundle must have a clip.
absl::StatusOr<Bundle> AddRoot(const Bundle& bundle, const AddRootOptions& options = {});

struct InPlaceOptions {
  std::string joint;
  // Whether to take out turning about the vertical too.
  bool turning = false;
  // Takes out only the steady motion from the first pose to the last, so that a cycle keeps its sway.
  bool keep_sway = false;
};

// Holds the joint over the spot where it starts. Whatever else travels, such as a prop, keeps its place beside it.
absl::StatusOr<Clip> PlayInPlace(const Clip& clip, const Skeleton& skeleton, const InPlaceOptions& options = {});

struct OriginOptions {
  std::string joint;
  // Whether to turn the clip too.
  bool face_forward = true;
};

// Moves and turns the whole motion, so that it starts with the joint over the origin.
absl::StatusOr<Clip> StartAtOrigin(const Clip& clip, const Skeleton& skeleton, const OriginOptions& options = {});

}  // namespace keyreel
