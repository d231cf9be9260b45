#include "core/codec/compressed/kernels.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "keyreel/model/local_pose.h"

// Vectors of unknown length cannot be members or array elements. Processors that have them have NEON too.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/codec/compressed/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/codec/compressed/channel_kernels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keyreel::HWY_NAMESPACE {
namespace {

struct Quaternions {
  Floats x, y, z, w;
};

HWY_INLINE Floats LoadLanes(const PoseTables::Lanes& lanes, size_t lane) {
  return hn::Load(kFloats, &lanes.numbers[lane]);
}

HWY_INLINE Quaternions LoadQuaternions(const PoseTables::Lanes* lanes, size_t lane) {
  return {LoadLanes(lanes[0], lane), LoadLanes(lanes[1], lane), LoadLanes(lanes[2], lane), LoadLanes(lanes[3], lane)};
}

HWY_INLINE Quaternions Product(const Quaternions& a, const Quaternions& b) {
  return {(a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y), (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
          (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x), (a.w * b.w - a.x * b.x) - (a.y * b.y + a.z * b.z)};
}

HWY_INLINE Floats Dot(const Quaternions& a, const Quaternions& b) {
  return (a.x * b.x + a.y * b.y) + (a.z * b.z + a.w * b.w);
}

// A swing about Y and Z after a twist about X, each given by twice the tangent of a quarter of its angle. That takes
// no trigonometry and no root: the result's length is `length`.
HWY_INLINE Quaternions SwingTwist(Floats twist, Floats y, Floats z, Floats& length) {
  const Floats one = hn::Set(kFloats, 1);
  const Floats quarter = hn::Set(kFloats, 0.25F);
  const Floats swing_square = (y * y + z * z) * quarter;
  const Floats twist_square = twist * twist * quarter;
  const Floats swing_w = one - swing_square;
  const Floats twist_w = one - twist_square;
  length = (one + swing_square) * (one + twist_square);
  return {swing_w * twist, y * twist_w + z * twist, z * twist_w - y * twist, swing_w * twist_w};
}

// Along the shorter arc, and not of unit length. Equal ends give exactly that rotation, so a hold does not tremble.
HWY_INLINE Quaternions Turn(const Pair& twist, const Pair& y, const Pair& z, Floats fraction, Floats bend) {
  Floats from_length;
  Floats to_length;
  const Quaternions from = SwingTwist(twist.from, y.from, z.from, from_length);
  const Quaternions to = SwingTwist(twist.to, y.to, z.to, to_length);
  const Floats dot = Dot(from, to);
  const Floats ratio = hn::CopySignToAbs(from_length / to_length, dot);
  // A chord is travelled unevenly. This cubic in the fraction evens it out, to within 0.6 degrees over a half turn.
  const Floats gap = hn::Set(kFloats, 1) - hn::Abs(dot) / (from_length * to_length);
  const Floats along = fraction + bend * gap * (hn::Set(kFloats, 2.0F / 3) + hn::Set(kFloats, 0.25F) * gap);
  return {from.x + (to.x * ratio - from.x) * along, from.y + (to.y * ratio - from.y) * along,
          from.z + (to.z * ratio - from.z) * along, from.w + (to.w * ratio - from.w) * along};
}

HWY_INLINE void Fill(Floats value, float* HWY_RESTRICT plane) {
#pragma GCC unroll 4
  for (size_t lane = 0; lane < kGroupJoints; lane += kLanes) hn::Store(value, kFloats, plane + lane);
}

HWY_INLINE void Copy(const PoseTables::Lanes& lanes, float* HWY_RESTRICT plane) {
#pragma GCC unroll 4
  for (size_t lane = 0; lane < kGroupJoints; lane += kLanes) hn::Store(LoadLanes(lanes, lane), kFloats, plane + lane);
}

// The channels of one part of a group, which `values` moves on past.
HWY_INLINE Spreader NextPart(unsigned mask, const float*& values) {
  return Spreader(std::exchange(values, values + hwy::PopCount(mask)));
}

HWY_INLINE void StoreQuaternions(const Quaternions& q, float* HWY_RESTRICT planes, size_t stride) {
  hn::Store(q.x, kFloats, planes);
  hn::Store(q.y, kFloats, planes + stride);
  hn::Store(q.z, kFloats, planes + 2 * stride);
  hn::Store(q.w, kFloats, planes + 3 * stride);
}

HWY_INLINE Quaternions LoadQuaternions(const float* planes, size_t stride) {
  return {hn::Load(kFloats, planes), hn::Load(kFloats, planes + stride), hn::Load(kFloats, planes + 2 * stride),
          hn::Load(kFloats, planes + 3 * stride)};
}

// Narrow vectors stop short of the padding.
HWY_INLINE size_t LanesOf(const PoseTables::Group& group) { return kLanes == kGroupJoints ? kLanes : group.joints; }

// How far a translation or a scale is from its origin, on the axes that have channels.
HWY_INLINE void WriteOffsets(const PoseTables::Group& group, int part, Floats fraction, const float*& values,
                             float* HWY_RESTRICT planes, size_t stride) {
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    const unsigned mask = group.masks[part + axis];
    if (mask == 0) continue;
    Spreader spreader = NextPart(mask, values);
    for (size_t lane = 0; lane < LanesOf(group); lane += kLanes) {
      const Pair pair = spreader.Take(mask >> lane);
      hn::Store(pair.from + (pair.to - pair.from) * fraction, kFloats, planes + axis * stride + lane);
    }
  }
}

HWY_INLINE void AddOrigins(const PoseTables::Group& group, int part, const PoseTables::Lanes* origins,
                           float* HWY_RESTRICT planes, size_t stride) {
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis, planes += stride) {
    if (group.masks[part + axis] == 0) {
      Copy(origins[axis], planes);
      continue;
    }
    for (size_t lane = 0; lane < LanesOf(group); lane += kLanes) {
      hn::Store(LoadLanes(origins[axis], lane) + hn::Load(kFloats, planes + lane), kFloats, planes + lane);
    }
  }
}

// Writes what the channels say: offsets and turns.
HWY_INLINE void WriteChanges(const Rows& rows, absl::Span<const PoseTables::Group> groups, SamplePlace place,
                             float* HWY_RESTRICT planes, size_t stride) {
  ChannelWindow window(rows, place);
  const Floats fraction = hn::Set(kFloats, place.fraction);
  const Floats bend = hn::Set(kFloats, place.fraction * (place.fraction - 0.5F) * (place.fraction - 1));
  for (const PoseTables::Group& group : groups) {
    const float* values = window.Reach(group.first_channel, group.channels);
    WriteOffsets(group, kTranslationPart, fraction, values, planes, stride);
    if (group.turns) {
      const uint16_t* const masks = &group.masks[kRotationPart];
      Spreader twists = NextPart(masks[0], values);
      Spreader ys = NextPart(masks[1], values);
      Spreader zs = NextPart(masks[2], values);
      for (size_t lane = 0; lane < LanesOf(group); lane += kLanes) {
        StoreQuaternions(
            Turn(twists.Take(masks[0] >> lane), ys.Take(masks[1] >> lane), zs.Take(masks[2] >> lane), fraction, bend),
            planes + LocalPose::kRx * stride + lane, stride);
      }
    }
    if (group.scaled) WriteOffsets(group, kScalePart, fraction, values, planes + LocalPose::kSx * stride, stride);
    planes += kGroupJoints;
  }
}

// Makes transforms of those.
HWY_INLINE void ApplyOrigins(absl::Span<const PoseTables::Group> groups, const PoseTables::Lanes* lanes,
                             float* HWY_RESTRICT planes, size_t stride) {
  for (const PoseTables::Group& group : groups) {
    AddOrigins(group, kTranslationPart, lanes, planes, stride);
    lanes += 3;
    float* const rotations = planes + LocalPose::kRx * stride;
    if (group.turns) {
      for (size_t lane = 0; lane < LanesOf(group); lane += kLanes) {
        const Quaternions turn = LoadQuaternions(rotations + lane, stride);
        const Quaternions whole =
            Product(Product(LoadQuaternions(lanes, lane), turn), LoadQuaternions(lanes + 4, lane));
        const Floats shrink = hn::Set(kFloats, 1) / hn::Sqrt(Dot(whole, whole));
        StoreQuaternions({whole.x * shrink, whole.y * shrink, whole.z * shrink, whole.w * shrink}, rotations + lane,
                         stride);
      }
      lanes += 8;
    } else {
      for (int plane = 0; plane < 4; ++plane) Copy(*lanes++, rotations + plane * stride);
    }
    float* const scales = planes + LocalPose::kSx * stride;
    if (group.scaled) {
      AddOrigins(group, kScalePart, lanes, scales, stride);
      lanes += 3;
    } else {
#pragma GCC unroll 3
      for (int plane = 0; plane < 3; ++plane) Fill(hn::Set(kFloats, 1), scales + plane * stride);
    }
    planes += kGroupJoints;
  }
}

}  // namespace

// Two passes make shorter chains of arithmetic, of which a processor runs more at once. They also give `lanes` time to
// reach the cache.
void SampleGroupsOn(const Rows& rows, absl::Span<const PoseTables::Group> groups, const PoseTables::Lanes* lanes,
                    SamplePlace place, float* HWY_RESTRICT planes, size_t stride) {
  WriteChanges(rows, groups, place, planes, stride);
  ApplyOrigins(groups, lanes + groups.front().first_lanes, planes, stride);
}

void AddChannelsOn(const Rows& rows, SamplePlace place, const uint32_t* targets, float* values) {
  ChannelWindow window(rows, place);
  for (size_t channel = 0; channel < rows.channels; ++channel) {
    const float* from = window.Reach(channel, 1);
    values[targets[channel]] += *from + (from[kWindowFloats] - *from) * place.fraction;
  }
}

}  // namespace keyreel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keyreel {

HWY_EXPORT(SampleGroupsOn);
HWY_EXPORT(AddChannelsOn);

void SampleGroups(const Rows& rows, absl::Span<const PoseTables::Group> groups, const PoseTables::Lanes* lanes,
                  SamplePlace place, float* planes, size_t stride) {
  HWY_DYNAMIC_DISPATCH(SampleGroupsOn)(rows, groups, lanes, place, planes, stride);
}

void AddChannels(const Rows& rows, SamplePlace place, const uint32_t* targets, float* values) {
  HWY_DYNAMIC_DISPATCH(AddChannelsOn)(rows, place, targets, values);
}

}  // namespace keyreel
#endif
