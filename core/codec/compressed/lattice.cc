#include "core/codec/compressed/lattice.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

// A joint's flags, after one bit for each part that has a step.
constexpr int kTrackedShift = kParts;
constexpr int kRotationFormShift = 12;
constexpr int kAxesFormShift = 14;
constexpr uint32_t kHasTranslation = 1 << 16;
constexpr uint32_t kHasScale = 1 << 17;
constexpr uint32_t kHasStart = 1 << 18;
constexpr uint32_t kAllFlags = (1 << 19) - 1;

enum Form : uint32_t { kIdentity, kBytes, kShorts, kFloats };

template <typename T>
constexpr float kUnit = 1 << (8 * sizeof(T) - 1);

template <typename T>
bool Fits(const glm::quat& rotation) {
  return std::ranges::all_of(std::array{rotation.x, rotation.y, rotation.z, rotation.w}, [](float number) {
    return std::abs(number) < 1 && number * kUnit<T> == std::trunc(number * kUnit<T>);
  });
}

Form FormOf(const glm::quat& rotation) {
  if (rotation == Transform().rotation) return kIdentity;
  if (Fits<int8_t>(rotation)) return kBytes;
  return Fits<int16_t>(rotation) ? kShorts : kFloats;
}

void PutRotation(const glm::quat& rotation, std::string& out) {
  const Form form = FormOf(rotation);
  for (const float number : {rotation.x, rotation.y, rotation.z, rotation.w}) {
    if (form == kBytes) PutNumber(static_cast<int8_t>(number * kUnit<int8_t>), out);
    if (form == kShorts) PutNumber(static_cast<int16_t>(number * kUnit<int16_t>), out);
    if (form == kFloats) PutNumber(number, out);
  }
}

absl::StatusOr<float> ReadFloat(FieldReader& fields) {
  KEYREEL_ASSIGN_OR_RETURN(const float number, fields.Number<float>());
  if (!std::isfinite(number)) return Invalid("a number is not finite.");
  return number;
}

template <typename T>
absl::StatusOr<float> ReadFraction(FieldReader& fields) {
  KEYREEL_ASSIGN_OR_RETURN(const T number, fields.Number<T>());
  return static_cast<float>(number) / kUnit<T>;
}

absl::Status ReadRotation(FieldReader& fields, uint32_t form, glm::quat& rotation) {
  if (form == kIdentity) return absl::OkStatus();
  const auto read = form == kBytes ? ReadFraction<int8_t> : form == kShorts ? ReadFraction<int16_t> : ReadFloat;
  for (float* number : {&rotation.x, &rotation.y, &rotation.z, &rotation.w}) {
    KEYREEL_ASSIGN_OR_RETURN(*number, read(fields));
  }
  const float square = glm::dot(rotation, rotation);
  return square >= 0.5F && square <= 2 ? absl::OkStatus() : Invalid("a rotation is far from unit length.");
}

void PutVector(const glm::vec3& vector, std::string& out) {
  for (int axis = 0; axis < 3; ++axis) PutNumber(vector[axis], out);
}

absl::Status ReadVector(FieldReader& fields, glm::vec3& vector) {
  for (int axis = 0; axis < 3; ++axis) {
    KEYREEL_ASSIGN_OR_RETURN(vector[axis], ReadFloat(fields));
  }
  return absl::OkStatus();
}

void PutStep(float step, std::string& out) {
  PutNumber(static_cast<uint16_t>(std::bit_cast<uint32_t>(step) >> 16), out);
}

absl::StatusOr<float> ReadStep(FieldReader& fields) {
  KEYREEL_ASSIGN_OR_RETURN(const uint16_t bits, fields.Number<uint16_t>());
  const auto step = std::bit_cast<float>(uint32_t{bits} << 16);
  if (bits != 0 && !(std::isnormal(step) && step > 0)) return Invalid("a step is not a positive number.");
  return step;
}

absl::StatusOr<double> ReadTime(FieldReader& fields, double earliest, double latest) {
  KEYREEL_ASSIGN_OR_RETURN(const double time, fields.Number<double>());
  if (!(time >= earliest && time <= latest)) return Invalid("a time is out of order, or outside the clip.");
  return time;
}

void PutTimeline(const Timeline& timeline, std::string& out) {
  PutNumber(timeline.length, out);
  PutVarint(timeline.frames, out);
  PutVarint(timeline.rate ? timeline.rate->numerator : 0, out);
  if (timeline.rate) PutVarint(timeline.rate->denominator, out);
  PutVarint(2 * timeline.extras.size() + (timeline.stepped ? 1 : 0), out);
  for (const double time : timeline.extras) PutNumber(time, out);
}

// Every frame but the last is before the end, and one more would not be.
bool FramesFillLength(const Timeline& timeline) {
  if (timeline.frames <= 1) return timeline.frames == 1 && timeline.length <= kSampleTolerance;
  if (timeline.length <= kSampleTolerance) return false;
  return !timeline.rate || (timeline.rate->Seconds(timeline.frames - 2) < timeline.length &&
                            timeline.rate->Seconds(timeline.frames) >= timeline.length);
}

absl::StatusOr<Timeline> ReadTimeline(FieldReader& fields) {
  Timeline timeline;
  KEYREEL_ASSIGN_OR_RETURN(timeline.length, ReadTime(fields, 0, kMaxSeconds));
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t frames, fields.Varint(kMaxKeysPerTrack));
  timeline.frames = static_cast<uint32_t>(frames);
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t numerator, fields.Varint(UINT32_MAX));
  if (numerator != 0) {
    KEYREEL_ASSIGN_OR_RETURN(const uint64_t denominator, fields.Varint(UINT32_MAX));
    if (denominator == 0) return Invalid("its frame rate has a zero in it.");
    timeline.rate = {static_cast<uint32_t>(numerator), static_cast<uint32_t>(denominator)};
  }
  if (!FramesFillLength(timeline)) return Invalid("its frames do not fill its length.");
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t extras, fields.Varint(frames == 1 ? 1 : 2 * kMaxKeysPerTrack));
  timeline.stepped = extras % 2 == 1;
  for (double time = 0; timeline.extras.size() < extras / 2; timeline.extras.push_back(time)) {
    KEYREEL_ASSIGN_OR_RETURN(time, ReadTime(fields, time, timeline.length));
  }
  return timeline;
}

void PutJoint(const JointCode& joint, std::string& out) {
  uint32_t flags = FormOf(joint.origin.rotation) << kRotationFormShift | FormOf(joint.axes) << kAxesFormShift;
  for (int part = 0; part < kParts; ++part) flags |= joint.steps[part] != 0 ? 1 << part : 0;
  for (int kind = 0; kind < 3; ++kind) flags |= joint.tracked[kind] ? 1 << (kTrackedShift + kind) : 0;
  if (joint.origin.translation != Transform().translation) flags |= kHasTranslation;
  if (joint.origin.scale != Transform().scale) flags |= kHasScale;
  if (joint.start != 0) flags |= kHasStart;
  PutVarint(flags, out);
  if ((flags & kHasTranslation) != 0) PutVector(joint.origin.translation, out);
  PutRotation(joint.origin.rotation, out);
  PutRotation(joint.axes, out);
  if ((flags & kHasScale) != 0) PutVector(joint.origin.scale, out);
  if ((flags & kHasStart) != 0) PutNumber(joint.start, out);
  for (const float step : joint.steps) {
    if (step != 0) PutStep(step, out);
  }
}

absl::StatusOr<JointCode> ReadJoint(FieldReader& fields) {
  JointCode joint;
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t flags, fields.Varint(kAllFlags));
  for (int kind = 0; kind < 3; ++kind) joint.tracked[kind] = (flags >> (kTrackedShift + kind) & 1) != 0;
  if ((flags & kHasTranslation) != 0) KEYREEL_RETURN_IF_ERROR(ReadVector(fields, joint.origin.translation));
  KEYREEL_RETURN_IF_ERROR(ReadRotation(fields, flags >> kRotationFormShift & 3, joint.origin.rotation));
  KEYREEL_RETURN_IF_ERROR(ReadRotation(fields, flags >> kAxesFormShift & 3, joint.axes));
  if ((flags & kHasScale) != 0) KEYREEL_RETURN_IF_ERROR(ReadVector(fields, joint.origin.scale));
  if ((flags & kHasStart) != 0) {
    KEYREEL_ASSIGN_OR_RETURN(joint.start, ReadTime(fields, 0, kMaxSeconds));
  }
  for (int part = 0; part < kParts; ++part) {
    if ((flags >> part & 1) == 0) continue;
    KEYREEL_ASSIGN_OR_RETURN(joint.steps[part], ReadStep(fields));
  }
  return joint;
}

absl::StatusOr<CurveCode> ReadCurve(FieldReader& fields) {
  CurveCode curve;
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t size, fields.Varint(kMaxNameBytes));
  KEYREEL_ASSIGN_OR_RETURN(const absl::string_view name, fields.Bytes(size));
  KEYREEL_RETURN_IF_ERROR(ValidateLabel("curve", name));
  curve.name = std::string(name);
  KEYREEL_ASSIGN_OR_RETURN(curve.origin, ReadFloat(fields));
  KEYREEL_ASSIGN_OR_RETURN(curve.step, ReadStep(fields));
  return curve;
}

}  // namespace

std::vector<PoseChannel> PoseChannels(const StreamHead& head) {
  std::vector<PoseChannel> channels;
  for (size_t first = 0; first < head.joints.size(); first += kGroupJoints) {
    for (int part = 0; part < kParts; ++part) {
      for (size_t joint = first; joint < std::min(first + kGroupJoints, head.joints.size()); ++joint) {
        if (head.joints[joint].steps[part] != 0) channels.push_back({static_cast<uint32_t>(joint), part});
      }
    }
  }
  return channels;
}

float StorableStep(float step) {
  return std::bit_cast<float>(std::bit_cast<uint32_t>(std::clamp(step, 0x1p-100F, 0x1p100F)) & 0xFFFF0000U);
}

uint64_t RawBytes(uint64_t samples, uint64_t joints, uint64_t curves) {
  return samples * (joints * sizeof(Transform) + curves * sizeof(float));
}

absl::Status CheckStreamSize(uint64_t samples, uint64_t joints, uint64_t curves) {
  KEYREEL_RETURN_IF_ERROR(CheckCount(samples, kMaxKeysPerTrack, "frames"));
  return CheckSize(RawBytes(samples, joints, curves), kMaxClipBytes, "the clip, with a key at every frame,");
}

void PutHead(const StreamHead& head, std::string& out) {
  PutTimeline(head.timeline, out);
  PutVarint(head.joints.size(), out);
  PutVarint(head.curves.size(), out);
  for (const JointCode& joint : head.joints) PutJoint(joint, out);
  for (const CurveCode& curve : head.curves) {
    PutVarint(curve.name.size(), out);
    out += curve.name;
    PutNumber(curve.origin, out);
    PutStep(curve.step, out);
  }
}

absl::StatusOr<StreamHead> ReadHead(FieldReader& fields) {
  StreamHead head;
  KEYREEL_ASSIGN_OR_RETURN(head.timeline, ReadTimeline(fields));
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t joints, fields.Varint(kMaxJoints));
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t curves, fields.Varint(kMaxCurves));
  if (joints == 0) return Invalid("it has no joints.");
  KEYREEL_RETURN_IF_ERROR(CheckStreamSize(head.timeline.samples(), joints, curves));
  while (head.joints.size() < joints) {
    KEYREEL_ASSIGN_OR_RETURN(head.joints.emplace_back(), ReadJoint(fields));
  }
  while (head.curves.size() < curves) {
    KEYREEL_ASSIGN_OR_RETURN(CurveCode curve, ReadCurve(fields));
    if (!head.curves.empty() && head.curves.back().name >= curve.name) return Invalid("its curves are out of order.");
    head.curves.push_back(std::move(curve));
  }
  return head;
}

}  // namespace keyreel
