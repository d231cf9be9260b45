#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "absl/types/span.h"
#include "keyreel/model/transform.h"

namespace keyreel {

// Each joint's transform relative to its parent, with one array for each of the ten numbers, so that vector
// instructions work on many joints at once. Assigning one to another of the same size does not allocate.
class LocalPose {
 public:
  enum Plane { kTx, kTy, kTz, kRx, kRy, kRz, kRw, kSx, kSy, kSz, kPlanes };
  // Each plane starts on a multiple of this many floats, and is padded to one with identity transforms.
  static constexpr size_t kLanes = 16;

  LocalPose() = default;
  // Every transform is the identity.
  explicit LocalPose(size_t joints);
  explicit LocalPose(absl::Span<const Transform> transforms);

  size_t size() const { return size_; }
  // The floats from one plane to the next.
  size_t stride() const { return (size_ + kLanes - 1) / kLanes * kLanes; }

  float* plane(int plane) { return reinterpret_cast<float*>(blocks_.data()) + plane * stride(); }
  const float* plane(int plane) const { return reinterpret_cast<const float*>(blocks_.data()) + plane * stride(); }

  Transform Get(size_t joint) const {
    const auto at = [&](Plane which) { return plane(which)[joint]; };
    return {{at(kTx), at(kTy), at(kTz)}, {at(kRw), at(kRx), at(kRy), at(kRz)}, {at(kSx), at(kSy), at(kSz)}};
  }

  void Set(size_t joint, const Transform& transform) {
    const auto& [t, r, s] = transform;
    int which = 0;
    for (const float number : {t.x, t.y, t.z, r.x, r.y, r.z, r.w, s.x, s.y, s.z}) plane(which++)[joint] = number;
  }

  std::vector<Transform> ToTransforms() const;

 private:
  struct alignas(kLanes * sizeof(float)) Block {
    std::array<float, kLanes> lanes{};
  };

  size_t size_ = 0;
  std::vector<Block> blocks_;
};

}  // namespace keyreel
