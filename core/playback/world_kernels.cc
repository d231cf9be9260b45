// Highway includes this file once for each instruction set.
#include <algorithm>
#include <array>

#include "keyreel/playback/world.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/playback/world_kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace keyreel::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr size_t kBlock = LocalPose::kLanes;
using ColumnTag = hn::CappedTag<float, 4>;

// Writes the nine entries of each rotation's matrix, column after column, with a block of joints for each entry.
HWY_INLINE void RotationMatrices(const float* x_plane, size_t stride, float* entries) {
  const hn::CappedTag<float, kBlock> tag;
  const auto one = hn::Set(tag, 1.0F);
  for (size_t lane = 0; lane < kBlock; lane += hn::Lanes(tag)) {
    const auto x = hn::Load(tag, x_plane + lane);
    const auto y = hn::Load(tag, x_plane + stride + lane);
    const auto z = hn::Load(tag, x_plane + 2 * stride + lane);
    const auto w = hn::Load(tag, x_plane + 3 * stride + lane);
    const auto square = hn::MulAdd(x, x, hn::MulAdd(y, y, hn::MulAdd(z, z, hn::Mul(w, w))));
    const auto twice = hn::Div(hn::Set(tag, 2.0F), square);
    const auto x2 = hn::Mul(x, twice);
    const auto y2 = hn::Mul(y, twice);
    const auto z2 = hn::Mul(z, twice);
    float* out = entries + lane;
    hn::Store(hn::NegMulAdd(y, y2, hn::NegMulAdd(z, z2, one)), tag, out);
    hn::Store(hn::MulAdd(x, y2, hn::Mul(w, z2)), tag, out + kBlock);
    hn::Store(hn::MulSub(x, z2, hn::Mul(w, y2)), tag, out + 2 * kBlock);
    hn::Store(hn::MulSub(x, y2, hn::Mul(w, z2)), tag, out + 3 * kBlock);
    hn::Store(hn::NegMulAdd(x, x2, hn::NegMulAdd(z, z2, one)), tag, out + 4 * kBlock);
    hn::Store(hn::MulAdd(y, z2, hn::Mul(w, x2)), tag, out + 5 * kBlock);
    hn::Store(hn::MulAdd(x, z2, hn::Mul(w, y2)), tag, out + 6 * kBlock);
    hn::Store(hn::MulSub(y, z2, hn::Mul(w, x2)), tag, out + 7 * kBlock);
    hn::Store(hn::NegMulAdd(x, x2, hn::NegMulAdd(y, y2, one)), tag, out + 8 * kBlock);
  }
}

// Rows of `matrix` times a vector whose numbers are `step` apart.
HWY_INLINE hn::Vec<ColumnTag> Times(const float* matrix, const float* vector, size_t step) {
  const ColumnTag tag;
  const auto first = hn::Mul(hn::LoadU(tag, matrix), hn::Set(tag, vector[0]));
  const auto second = hn::MulAdd(hn::LoadU(tag, matrix + 4), hn::Set(tag, vector[step]), first);
  return hn::MulAdd(hn::LoadU(tag, matrix + 8), hn::Set(tag, vector[2 * step]), second);
}

}  // namespace

// `scales` and `unscaled` are null if every joint takes the plain product. Entry 0 of `world` and `unscaled` is the
// origin, and `parents` counts from it.
void WorldKernel(const LocalPose& local, const int* parents, const v1::ScaleInheritance* modes, const glm::vec3* scales,
                 float* unscaled, float* world) {
  const ColumnTag tag;
  const size_t size = local.size();
  const size_t stride = local.stride();
  const float* planes = local.plane(0);
  alignas(kBlock * sizeof(float)) std::array<float, 9 * kBlock> rotations;
  for (size_t joint = 0; joint < size; ++joint) {
    if (joint % kBlock == 0) RotationMatrices(planes + LocalPose::kRx * stride + joint, stride, rotations.data());
    const float* rotation = rotations.data() + joint % kBlock;
    const float* parent = world + 16 * parents[joint];
    const bool plain = unscaled == nullptr || modes[joint] == v1::SCALE_INHERITANCE_UNSPECIFIED;
    const float* frame = plain ? parent : unscaled + 16 * parents[joint];
    const float* scale = scales == nullptr ? planes + LocalPose::kSx * stride + joint : &scales[joint + 1].x;
    const size_t scale_step = scales == nullptr ? stride : 1;
    const size_t at = 16 * (joint + 1);
    for (size_t row = 0; row < 4; row += hn::Lanes(tag)) {
      const auto x = Times(frame + row, rotation, kBlock);
      const auto y = Times(frame + row, rotation + 3 * kBlock, kBlock);
      const auto z = Times(frame + row, rotation + 6 * kBlock, kBlock);
      const auto position = hn::Add(Times(parent + row, planes + joint, stride), hn::LoadU(tag, parent + 12 + row));
      if (unscaled != nullptr) {
        hn::StoreU(x, tag, unscaled + at + row);
        hn::StoreU(y, tag, unscaled + at + 4 + row);
        hn::StoreU(z, tag, unscaled + at + 8 + row);
      }
      hn::StoreU(hn::Mul(x, hn::Set(tag, scale[0])), tag, world + at + row);
      hn::StoreU(hn::Mul(y, hn::Set(tag, scale[scale_step])), tag, world + at + 4 + row);
      hn::StoreU(hn::Mul(z, hn::Set(tag, scale[2 * scale_step])), tag, world + at + 8 + row);
      hn::StoreU(position, tag, world + at + 12 + row);
    }
  }
}

}  // namespace keyreel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include <glm/gtc/type_ptr.hpp>

namespace keyreel {

HWY_EXPORT(WorldKernel);

WorldMatrices::WorldMatrices(const Skeleton& skeleton) : matrices_(skeleton.joints.size() + 1, glm::mat4(1.0F)) {
  for (const Joint& joint : skeleton.joints) {
    parents_.push_back(joint.parent + 1);
    modes_.push_back(joint.scale_inheritance);
  }
  if (std::all_of(modes_.begin(), modes_.end(), [](auto mode) { return mode == v1::SCALE_INHERITANCE_UNSPECIFIED; })) {
    return;
  }
  unscaled_ = matrices_;
  own_scales_.assign(matrices_.size(), glm::vec3(1.0F));
  inherited_scales_ = own_scales_;
}

absl::Span<const glm::mat4> WorldMatrices::Compute(const LocalPose& local) {
  const bool plain = unscaled_.empty();
  const float* x = local.plane(LocalPose::kSx);
  const float* y = local.plane(LocalPose::kSy);
  const float* z = local.plane(LocalPose::kSz);
  for (size_t joint = 0; !plain && joint < parents_.size(); ++joint) {
    glm::vec3 inherited(1.0F);
    if (modes_[joint] == v1::SCALE_INHERITANCE_COMPONENTWISE) inherited = own_scales_[parents_[joint]];
    if (modes_[joint] == v1::SCALE_INHERITANCE_IGNORE_PARENT) inherited = inherited_scales_[parents_[joint]];
    inherited_scales_[joint + 1] = inherited;
    own_scales_[joint + 1] = inherited * glm::vec3(x[joint], y[joint], z[joint]);
  }
  const auto kernel = HWY_DYNAMIC_DISPATCH(WorldKernel);
  kernel(local, parents_.data(), modes_.data(), plain ? nullptr : own_scales_.data(),
         plain ? nullptr : glm::value_ptr(unscaled_[0]), glm::value_ptr(matrices_[0]));
  return absl::MakeConstSpan(matrices_).subspan(1);
}

}  // namespace keyreel
#endif
