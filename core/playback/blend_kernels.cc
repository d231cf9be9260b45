// Highway includes this file once for each instruction set.
#include <algorithm>
#include <array>

#include "keyreel/playback/blend.h"

// Vectors whose size is unknown when compiling cannot be members of a struct.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/playback/blend_kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace keyreel::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, LocalPose::kLanes>;
using Floats = hn::Vec<Tag>;
constexpr Tag kTag;
constexpr size_t kWidth = hn::MaxLanes(kTag);
constexpr std::array<size_t, 6> kLinearPlanes = {LocalPose::kTx, LocalPose::kTy, LocalPose::kTz,
                                                 LocalPose::kSx, LocalPose::kSy, LocalPose::kSz};

struct Rotations {
  Floats x, y, z, w;
};

// `at` points into a pose's first plane.
HWY_INLINE Rotations LoadRotations(const float* at, size_t stride) {
  return {hn::Load(kTag, at + LocalPose::kRx * stride), hn::Load(kTag, at + LocalPose::kRy * stride),
          hn::Load(kTag, at + LocalPose::kRz * stride), hn::Load(kTag, at + LocalPose::kRw * stride)};
}

HWY_INLINE void StoreRotations(const Rotations& q, float* at, size_t stride) {
  hn::Store(q.x, kTag, at + LocalPose::kRx * stride);
  hn::Store(q.y, kTag, at + LocalPose::kRy * stride);
  hn::Store(q.z, kTag, at + LocalPose::kRz * stride);
  hn::Store(q.w, kTag, at + LocalPose::kRw * stride);
}

HWY_INLINE Rotations Identities() { return {hn::Zero(kTag), hn::Zero(kTag), hn::Zero(kTag), hn::Set(kTag, 1.0F)}; }

HWY_INLINE Floats Dot(const Rotations& a, const Rotations& b) {
  return hn::MulAdd(a.x, b.x, a.y * b.y) + hn::MulAdd(a.z, b.z, a.w * b.w);
}

HWY_INLINE Rotations Scaled(const Rotations& q, Floats by) { return {q.x * by, q.y * by, q.z * by, q.w * by}; }

HWY_INLINE Rotations Choose(hn::Mask<Tag> which, const Rotations& yes, const Rotations& no) {
  return {hn::IfThenElse(which, yes.x, no.x), hn::IfThenElse(which, yes.y, no.y), hn::IfThenElse(which, yes.z, no.z),
          hn::IfThenElse(which, yes.w, no.w)};
}

// sum + weight * q, where q changes sign if it points away from `guide`.
HWY_INLINE Rotations AddAligned(const Rotations& sum, const Rotations& q, Floats weight, const Rotations& guide) {
  const Floats by = hn::IfThenElse(Dot(guide, q) < hn::Zero(kTag), hn::Neg(weight), weight);
  return {hn::MulAdd(q.x, by, sum.x), hn::MulAdd(q.y, by, sum.y), hn::MulAdd(q.z, by, sum.z),
          hn::MulAdd(q.w, by, sum.w)};
}

HWY_INLINE Rotations Normalized(const Rotations& q) { return Scaled(q, hn::Set(kTag, 1.0F) / hn::Sqrt(Dot(q, q))); }

HWY_INLINE Rotations Lerp(const Rotations& from, const Rotations& to, Floats weight) {
  return AddAligned(Scaled(from, hn::Set(kTag, 1.0F) - weight), to, weight, from);
}

HWY_INLINE Rotations Product(const Rotations& a, const Rotations& b) {
  return {hn::MulAdd(a.w, b.x, a.x * b.w) + hn::MulSub(a.y, b.z, a.z * b.y),
          hn::MulAdd(a.w, b.y, a.y * b.w) + hn::MulSub(a.z, b.x, a.x * b.z),
          hn::MulAdd(a.w, b.z, a.z * b.w) + hn::MulSub(a.x, b.y, a.y * b.x),
          hn::MulSub(a.w, b.w, a.x * b.x) - hn::MulAdd(a.y, b.y, a.z * b.z)};
}

// The padding gets no weight, which keeps it the identity.
HWY_INLINE Floats Weights(float weight, absl::Span<const float> joint_weights, size_t first, size_t size) {
  const Floats all = hn::Set(kTag, weight);
  if (joint_weights.empty()) return hn::IfThenElseZero(hn::FirstN(kTag, std::min(kWidth, size - first)), all);
  if (first + kWidth <= size) return all * hn::LoadU(kTag, joint_weights.data() + first);
  std::array<float, kWidth> last{};
  std::copy(joint_weights.begin() + first, joint_weights.begin() + size, last.begin());
  return all * hn::LoadU(kTag, last.data());
}

}  // namespace

void BlendKernel(const LocalPose& target, float weight, LocalPose& pose, absl::Span<const float> joint_weights) {
  const size_t size = pose.size();
  const size_t stride = pose.stride();
  const float* in = target.plane(0);
  float* out = pose.plane(0);
  for (size_t first = 0; first < size; first += kWidth, in += kWidth, out += kWidth) {
    const Floats w = Weights(weight, joint_weights, first, size);
    const auto none = w == hn::Zero(kTag);
    const auto full = w == hn::Set(kTag, 1.0F);
    for (const size_t plane : kLinearPlanes) {
      const Floats from = hn::Load(kTag, out + plane * stride);
      const Floats to = hn::Load(kTag, in + plane * stride);
      const Floats between = hn::MulAdd(to - from, w, from);
      hn::Store(hn::IfThenElse(none, from, hn::IfThenElse(full, to, between)), kTag, out + plane * stride);
    }
    const Rotations from = LoadRotations(out, stride);
    const Rotations to = LoadRotations(in, stride);
    StoreRotations(Choose(none, from, Choose(full, to, Normalized(Lerp(from, to, w)))), out, stride);
  }
}

void AccumulateKernel(const LocalPose& pose, float weight, LocalPose& sum, absl::Span<const float> joint_weights) {
  const size_t size = sum.size();
  const size_t stride = sum.stride();
  const float* in = pose.plane(0);
  float* out = sum.plane(0);
  for (size_t first = 0; first < size; first += kWidth, in += kWidth, out += kWidth) {
    const Floats w = Weights(weight, joint_weights, first, size);
    const auto none = w == hn::Zero(kTag);
    for (const size_t plane : kLinearPlanes) {
      const Floats before = hn::Load(kTag, out + plane * stride);
      const Floats after = hn::MulAdd(hn::Load(kTag, in + plane * stride), w, before);
      hn::Store(hn::IfThenElse(none, before, after), kTag, out + plane * stride);
    }
    const Rotations before = LoadRotations(out, stride);
    StoreRotations(Choose(none, before, AddAligned(before, LoadRotations(in, stride), w, before)), out, stride);
  }
}

void NormalizeKernel(LocalPose& pose) {
  const size_t size = pose.size();
  const size_t stride = pose.stride();
  // What rounding leaves in the squared length of a rotation that was normalised.
  const Floats rounding = hn::Set(kTag, 5e-7F);
  const Floats smallest = hn::Set(kTag, 1e-36F);
  float* out = pose.plane(0);
  for (size_t first = 0; first < size; first += kWidth, out += kWidth) {
    const Rotations q = LoadRotations(out, stride);
    const Floats square = Dot(q, q);
    const Rotations unit = Choose(square < smallest, Identities(), Normalized(q));
    StoreRotations(Choose(hn::Abs(square - hn::Set(kTag, 1.0F)) < rounding, q, unit), out, stride);
  }
}

void MakeAdditiveKernel(const LocalPose& base, LocalPose& pose) {
  const size_t size = pose.size();
  const size_t stride = pose.stride();
  const float* in = base.plane(0);
  float* out = pose.plane(0);
  for (size_t first = 0; first < size; first += kWidth, in += kWidth, out += kWidth) {
    for (size_t axis = 0; axis < 3; ++axis) {
      const size_t translation = (LocalPose::kTx + axis) * stride;
      hn::Store(hn::Load(kTag, out + translation) - hn::Load(kTag, in + translation), kTag, out + translation);
      const size_t scale = (LocalPose::kSx + axis) * stride;
      const Floats divisor = hn::Load(kTag, in + scale);
      hn::Store(hn::IfThenZeroElse(divisor == hn::Zero(kTag), hn::Load(kTag, out + scale) / divisor), kTag,
                out + scale);
    }
    const Rotations b = LoadRotations(in, stride);
    const Rotations inverse = {hn::Neg(b.x), hn::Neg(b.y), hn::Neg(b.z), b.w};
    StoreRotations(Normalized(Product(LoadRotations(out, stride), inverse)), out, stride);
  }
}

void ApplyAdditiveKernel(const LocalPose& additive, float weight, LocalPose& pose,
                         absl::Span<const float> joint_weights) {
  const size_t size = pose.size();
  const size_t stride = pose.stride();
  const Floats one = hn::Set(kTag, 1.0F);
  const float* in = additive.plane(0);
  float* out = pose.plane(0);
  for (size_t first = 0; first < size; first += kWidth, in += kWidth, out += kWidth) {
    const Floats w = Weights(weight, joint_weights, first, size);
    const auto none = w == hn::Zero(kTag);
    for (size_t axis = 0; axis < 3; ++axis) {
      const size_t translation = (LocalPose::kTx + axis) * stride;
      const Floats t = hn::Load(kTag, out + translation);
      hn::Store(hn::IfThenElse(none, t, hn::MulAdd(hn::Load(kTag, in + translation), w, t)), kTag, out + translation);
      const size_t scale = (LocalPose::kSx + axis) * stride;
      const Floats s = hn::Load(kTag, out + scale);
      hn::Store(hn::IfThenElse(none, s, s * hn::MulAdd(hn::Load(kTag, in + scale), w, one - w)), kTag, out + scale);
    }
    const Rotations q = LoadRotations(out, stride);
    // Normalising the product also normalises the lerp.
    const Rotations turned = Normalized(Product(Lerp(Identities(), LoadRotations(in, stride), w), q));
    StoreRotations(Choose(none, q, turned), out, stride);
  }
}

}  // namespace keyreel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keyreel {
namespace {

HWY_EXPORT(BlendKernel);
HWY_EXPORT(AccumulateKernel);
HWY_EXPORT(NormalizeKernel);
HWY_EXPORT(MakeAdditiveKernel);
HWY_EXPORT(ApplyAdditiveKernel);

class RotationPlanes {
 public:
  explicit RotationPlanes(LocalPose& pose) : x_(pose.plane(LocalPose::kRx)), stride_(pose.stride()) {}

  glm::quat Get(size_t joint) const {
    return {x_[joint + 3 * stride_], x_[joint], x_[joint + stride_], x_[joint + 2 * stride_]};
  }

  void Set(size_t joint, const glm::quat& rotation) const {
    x_[joint] = rotation.x;
    x_[joint + stride_] = rotation.y;
    x_[joint + 2 * stride_] = rotation.z;
    x_[joint + 3 * stride_] = rotation.w;
  }

 private:
  float* x_;
  size_t stride_;
};

void RotationsToMeshSpace(const Skeleton& skeleton, LocalPose& pose) {
  const RotationPlanes rotations(pose);
  for (size_t joint = 0; joint < pose.size(); ++joint) {
    const int parent = skeleton.joints[joint].parent;
    if (parent != Joint::kNoParent) rotations.Set(joint, rotations.Get(parent) * rotations.Get(joint));
  }
}

// Children go first, while their parents are still in mesh space.
void RotationsToLocalSpace(const Skeleton& skeleton, LocalPose& pose) {
  const RotationPlanes rotations(pose);
  for (size_t joint = pose.size(); joint-- > 0;) {
    const int parent = skeleton.joints[joint].parent;
    if (parent != Joint::kNoParent) rotations.Set(joint, glm::conjugate(rotations.Get(parent)) * rotations.Get(joint));
  }
  NormalizeRotations(pose);
}

}  // namespace

void BlendPose(const LocalPose& target, float weight, LocalPose& pose, absl::Span<const float> joint_weights) {
  HWY_DYNAMIC_DISPATCH(BlendKernel)(target, weight, pose, joint_weights);
}

void ClearSum(LocalPose& sum) {
  // Adding to minus zero keeps the bits of any number, while plus zero would change those of minus zero.
  for (int plane = 0; plane < LocalPose::kPlanes; ++plane) std::fill_n(sum.plane(plane), sum.size(), -0.0F);
}

void AccumulatePose(const LocalPose& pose, float weight, LocalPose& sum, absl::Span<const float> joint_weights) {
  HWY_DYNAMIC_DISPATCH(AccumulateKernel)(pose, weight, sum, joint_weights);
}

void NormalizeRotations(LocalPose& pose) { HWY_DYNAMIC_DISPATCH(NormalizeKernel)(pose); }

void MakeAdditive(const LocalPose& base, LocalPose& pose) { HWY_DYNAMIC_DISPATCH(MakeAdditiveKernel)(base, pose); }

void ApplyAdditive(const LocalPose& additive, float weight, LocalPose& pose, absl::Span<const float> joint_weights) {
  HWY_DYNAMIC_DISPATCH(ApplyAdditiveKernel)(additive, weight, pose, joint_weights);
}

void MakeMeshSpaceAdditive(const Skeleton& skeleton, const LocalPose& base, LocalPose& pose, LocalPose& scratch) {
  scratch = base;
  RotationsToMeshSpace(skeleton, scratch);
  RotationsToMeshSpace(skeleton, pose);
  MakeAdditive(scratch, pose);
}

void ApplyMeshSpaceAdditive(const Skeleton& skeleton, const LocalPose& additive, float weight, LocalPose& pose,
                            absl::Span<const float> joint_weights) {
  if (weight == 0) return;
  RotationsToMeshSpace(skeleton, pose);
  ApplyAdditive(additive, weight, pose, joint_weights);
  RotationsToLocalSpace(skeleton, pose);
}

}  // namespace keyreel
#endif
