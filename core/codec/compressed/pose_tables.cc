#include <algorithm>
#include <cmath>

#include "core/codec/compressed/kernels.h"

namespace keyreel {
namespace {

using GroupCodes = std::array<JointCode, kGroupJoints>;

// `numbers` gives the same count of them for each joint.
template <typename Numbers>
void AddLanes(const GroupCodes& joints, PoseTables& tables, Numbers numbers) {
  for (size_t which = 0; which < numbers(joints[0]).size(); ++which) {
    PoseTables::Lanes& lanes = tables.lanes.emplace_back();
    for (size_t lane = 0; lane < kGroupJoints; ++lane) lanes.numbers[lane] = numbers(joints[lane])[which];
  }
}

std::array<float, 3> NumbersOf(const glm::vec3& vector) { return {vector.x, vector.y, vector.z}; }
std::array<float, 4> NumbersOf(const glm::quat& rotation) { return {rotation.x, rotation.y, rotation.z, rotation.w}; }

// Spelled out, as GLM's own arithmetic may come from a unit that was compiled with fused operations.
std::array<float, 4> StillRotation(const JointCode& joint) {
  const auto [ax, ay, az, aw] = NumbersOf(joint.origin.rotation);
  const auto [bx, by, bz, bw] = NumbersOf(joint.axes);
  std::array<float, 4> product = {aw * bx + ax * bw + ay * bz - az * by, aw * by + ay * bw + az * bx - ax * bz,
                                  aw * bz + az * bw + ax * by - ay * bx, aw * bw - ax * bx - ay * by - az * bz};
  double square = 0;
  for (const double number : product) square += number * number;
  for (float& number : product) number = static_cast<float>(number / std::sqrt(square));
  return product;
}

PoseTables::Group Describe(const GroupCodes& joints) {
  PoseTables::Group group;
  for (size_t lane = 0; lane < kGroupJoints; ++lane) {
    group.scaled |= joints[lane].origin.scale != Transform().scale;
    for (int part = 0; part < kParts; ++part) {
      if (joints[lane].steps[part] == 0) continue;
      group.masks[part] |= static_cast<uint16_t>(1 << lane);
      ++group.channels;
      group.turns |= part >= kRotationPart && part < kScalePart;
      group.scaled |= part >= kScalePart;
    }
  }
  return group;
}

}  // namespace

PoseTables MakePoseTables(const StreamHead& head) {
  PoseTables tables;
  uint32_t channels = 0;
  for (size_t first = 0; first < head.joints.size(); first += kGroupJoints) {
    GroupCodes joints;
    const size_t count = std::min(kGroupJoints, head.joints.size() - first);
    std::copy_n(&head.joints[first], count, joints.begin());
    PoseTables::Group& group = tables.groups.emplace_back(Describe(joints));
    group.joints = static_cast<uint8_t>(count);
    group.first_channel = channels;
    group.first_lanes = static_cast<uint32_t>(tables.lanes.size());
    channels += group.channels;
    AddLanes(joints, tables, [](const JointCode& joint) { return NumbersOf(joint.origin.translation); });
    if (group.turns) {
      AddLanes(joints, tables, [](const JointCode& joint) { return NumbersOf(joint.origin.rotation); });
      AddLanes(joints, tables, [](const JointCode& joint) { return NumbersOf(joint.axes); });
    } else {
      AddLanes(joints, tables, StillRotation);
    }
    if (group.scaled) AddLanes(joints, tables, [](const JointCode& joint) { return NumbersOf(joint.origin.scale); });
  }
  return tables;
}

}  // namespace keyreel
