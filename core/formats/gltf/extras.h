// What glTF has no place for, carried under "keyreel" in its objects' extras.
#pragma once

#include <optional>
#include <string>

#include "absl/types/span.h"
#include "core/formats/gltf/json.h"
#include "core/model/canonical.h"
#include "keyreel/model/clip.h"
#include "keyreel/model/skeleton.h"

namespace keyreel::gltf {

class Input;

inline constexpr absl::string_view kGenerator = "Keyreel";
inline constexpr int kExtrasVersion = 1;

// Null if `object` has none.
const Json& OurExtras(const Json& object);
Json& MakeOurExtras(Json& object);

// A hash of everything that was written in place of something that glTF cannot play. While it still matches, nobody
// has edited those stand-ins, so the originals may replace them.
class Fingerprint {
 public:
  // Starts with the rest pose that the nodes hold.
  explicit Fingerprint(const Skeleton& as_written);

  void AddStandIn(size_t animation, absl::Span<const float> times, absl::Span<const float> values);
  // In hexadecimal.
  std::string Finish();

 private:
  CanonicalHash hash_{"keyreel.gltf.1"};
};

// The clip that an animation's extras describe, which has curves but no tracks. What is malformed, or names a joint
// that is gone, is left out with a warning. Its curve kinds include unspecified ones, and those of curves that channels
// hold.
std::optional<Clip> ReadClipExtras(Input& input, size_t animation, const JointIndex& joints);

// Gives `skeleton` the sockets that the scene's extras describe and, if the fingerprint is `intact`, all the rest.
void ReadSkeletonExtras(Input& input, bool intact, Skeleton& skeleton);

}  // namespace keyreel::gltf
