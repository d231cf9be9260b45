// A compressed clip as whole numbers, which both layouts store exactly. docs/formats/krc.md defines each part.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/codec/compressed/timeline.h"
#include "core/codec/fields.h"
#include "keyreel/model/transform.h"

namespace keyreel {

// The nine numbers of a joint start at these places. A rotation's are its twist, then its two of swing.
inline constexpr int kTranslationPart = 0;
inline constexpr int kRotationPart = 3;
inline constexpr int kScalePart = 6;
inline constexpr int kParts = 9;

// Joints are sampled this many at a time.
inline constexpr size_t kGroupJoints = 16;

// Either side of zero.
inline constexpr int32_t kMaxLatticeValue = 1 << 29;

// A number is its origin plus a whole number of steps. One whose step is 0 never changes, and has no channel.
struct JointCode {
  // The rotation is origin.rotation * swing * twist * axes, normalised.
  Transform origin;
  glm::quat axes{1.0F, 0.0F, 0.0F, 0.0F};
  std::array<float, kParts> steps{};
  // Whether the source had a track for the translation, the rotation and the scale.
  std::array<bool, 3> tracked{};
  // When the first of those starts. 0 is from the beginning.
  double start = 0;
};

struct CurveCode {
  std::string name;
  float origin = 0;
  float step = 0;
};

struct StreamHead {
  Timeline timeline;
  std::vector<JointCode> joints;
  // Ordered by name.
  std::vector<CurveCode> curves;
};

// One value for each sample.
using Channel = std::vector<int32_t>;

struct Lattice {
  StreamHead head;
  // In the order of PoseChannels.
  std::vector<Channel> poses;
  // For the curves that have a step.
  std::vector<Channel> curves;
};

struct PoseChannel {
  uint32_t joint;
  int part;
};

// The numbers that have a step: by group, then by part, then by joint.
std::vector<PoseChannel> PoseChannels(const StreamHead& head);

// The largest step that a stream can hold and that is no more than `step`.
float StorableStep(float step);

// What the samples would take as float32: 40 bytes a joint and 4 a curve.
uint64_t RawBytes(uint64_t samples, uint64_t joints, uint64_t curves);

// Refuses a clip that would be too large to decompress.
absl::Status CheckStreamSize(uint64_t samples, uint64_t joints, uint64_t curves);

void PutHead(const StreamHead& head, std::string& out);
absl::StatusOr<StreamHead> ReadHead(FieldReader& fields);

}  // namespace keyreel
