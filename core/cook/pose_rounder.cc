#include "core/cook/pose_rounder.h"

#include <algorithm>
#include <cmath>

#include "core/cook/swing_twist.h"

namespace keyreel {
namespace {

constexpr int kNoPlace = -1;

// How long the repairs of one pose may go on, and the most steps by which each moves a number.
constexpr int kChoicesPerJoint = 60;
constexpr float kShake = 0.7F;

// A NaN, from a pose too large for float32, must count as a failure.
float Excess(float strain) { return strain <= 1 ? 0 : strain < 1e20F ? strain - 0.9F : 1e20F; }

}  // namespace

PoseRounder::PoseRounder(const Skeleton& skeleton, const Frames& frames, const ClipFit& fit, const Steps& steps,
                         float shell)
    : frames_(frames),
      fit_(fit),
      steps_(steps),
      shell_(shell),
      rig_(skeleton, shell, fit.scaled),
      places_(frames.joints),
      links_(frames.joints),
      choices_(frames.joints),
      saved_(frames.joints) {
  const int joints = static_cast<int>(frames.joints);
  std::vector<int> counts(joints, 1);
  for (int joint = joints - 1; joint >= 0; --joint) {
    if (skeleton.joints[joint].parent != Joint::kNoParent) counts[skeleton.joints[joint].parent] += counts[joint];
  }
  std::vector<int> next_child(joints);
  int next_top = 0;
  for (int joint = 0; joint < joints; ++joint) {
    const int parent = skeleton.joints[joint].parent;
    int& next = parent == Joint::kNoParent ? next_top : next_child[parent];
    const int place = places_[joint] = next;
    next += counts[joint];
    next_child[joint] = place + 1;
    links_[place] = {.joint = joint,
                     .parent = parent == Joint::kNoParent || steps.isolated(parent) ? kNoPlace : places_[parent],
                     .end = place + counts[joint],
                     .origin_axes = glm::mat3_cast(glm::normalize(fit.joints[joint].origin.rotation))};
  }
}

bool PoseRounder::Round(size_t sample, bool follows) {
  sample_ = sample;
  random_ = static_cast<uint32_t>(sample) * 2654435761U + 1;
  rig_.Pose(frames_.Pose(sample));
  rig_.Weigh(fit_.free);
  const int joints = static_cast<int>(links_.size());
  for (int place = 0; place < joints; ++place) {
    Prepare(place, follows && sample != frames_.anchor);
    Choose(place, true, 0);
  }
  int budget = kChoicesPerJoint * joints + 1000;
  for (int place = 0; place < joints; ++place) {
    if (choices_[place].strain <= 1) continue;
    if (!Repair(place, budget)) return false;
    // The repair may have passed the error to an earlier joint.
    place = -1;
  }
  return true;
}

void PoseRounder::Prepare(int place, bool follows) {
  Link& link = links_[place];
  const JointCode& code = steps_.code(link.joint);
  const Transform& local = frames_.At(sample_, link.joint);
  link.stays = follows && local.translation == frames_.At(sample_ - 1, link.joint).translation;
  link.faces = follows && local.rotation == frames_.At(sample_ - 1, link.joint).rotation;
  link.frozen = link.stays && link.faces && (link.parent == kNoPlace || links_[link.parent].frozen);
  link.previous = choices_[place].numbers;
  link.slides = code.steps[0] + code.steps[1] + code.steps[2] > 0;
  link.turns = code.steps[3] + code.steps[4] + code.steps[5] > 0;
  link.inverse_square = 1 / (steps_.allowance(link.joint) * steps_.allowance(link.joint));
  for (int axis = 0; axis < 3; ++axis) {
    const Grid grid{code.origin.scale[axis], code.steps[kScalePart + axis]};
    if (grid.step != 0) choices_[place].numbers[kScalePart + axis] = NearestOn(grid, local.scale[axis]);
  }
  PrepareTurn(link);
}

// Least squares for the three numbers, eliminated so that the twist, whose step is the coarsest, is rounded first.
void PoseRounder::PrepareTurn(Link& link) const {
  const PosedJoint& posed = rig_[link.joint];
  const float* const steps = &steps_.code(link.joint).steps[kRotationPart];
  link.turn = fit_.turns[sample_ * frames_.joints + link.joint];
  link.axes = posed.parent_axes * (link.origin_axes * SwingTwistAxes(link.turn));
  link.fixed_turn = glm::vec3(0);
  for (int axis = 0; axis < 3; ++axis) {
    if (steps[axis] != 0) continue;
    link.fixed_turn -= link.axes[axis] * link.turn[axis];
    link.axes[axis] = glm::vec3(0);
  }
  if (!link.turns) return;

  glm::vec3 stiffness;
  for (int axis = 0; axis < 3; ++axis) {
    link.by_turn[axis] = posed.load.Resist(link.axes[axis]);
    link.by_shift[axis] = glm::cross(link.axes[axis], posed.load.moment);
    // The extra keeps two axes that coincide from cancelling each other with huge turns.
    stiffness[axis] = 1.0005F * glm::dot(link.axes[axis], link.by_turn[axis]) + 1e-20F;
  }
  const float z_and_y = glm::dot(link.axes[1], link.by_turn[2]);
  const float z_and_twist = glm::dot(link.axes[0], link.by_turn[2]);
  const float over_z = 1 / stiffness.z;
  link.z_by_y = z_and_y * over_z;
  link.z_by_twist = z_and_twist * over_z;
  const float y_and_twist = glm::dot(link.axes[0], link.by_turn[1]) - link.z_by_y * z_and_twist;
  const float over_y = 1 / (stiffness.y - link.z_by_y * z_and_y);
  link.y_by_twist = y_and_twist * over_y;
  const float over_twist = 1 / (stiffness.x - link.z_by_twist * z_and_twist - link.y_by_twist * y_and_twist);
  for (glm::mat3* slopes : {&link.by_turn, &link.by_shift}) {
    glm::mat3& by = *slopes;
    by[1] -= link.z_by_y * by[2];
    by[0] = (by[0] - link.z_by_twist * by[2] - link.y_by_twist * by[1]) * over_twist;
    by[1] *= over_y;
    by[2] *= over_z;
  }
}

void PoseRounder::Choose(int place, bool keep, float shake) {
  const Link& link = links_[place];
  const PosedJoint& posed = rig_[link.joint];
  Choice& choice = choices_[place];
  choice.shift = glm::vec3(0);
  choice.turn = link.fixed_turn;
  if (link.parent != kNoPlace) {
    const Choice& parent = choices_[link.parent];
    choice.shift = parent.shift + glm::cross(parent.turn, posed.offset);
    choice.turn += parent.turn;
  }
  keep |= link.frozen;
  if (link.slides) {
    Slide(link, keep && link.stays, shake, choice);
  } else {
    const glm::vec3 off = steps_.code(link.joint).origin.translation - frames_.At(sample_, link.joint).translation;
    choice.shift += posed.slides * off;
  }
  if (link.turns) Turn(link, keep && link.faces, shake, choice);
  const glm::vec3 turn = choice.turn * shell_;
  const auto square = [&](int axis) {
    const glm::vec3 error = choice.shift + glm::cross(turn, posed.axes[axis]);
    return glm::dot(error, error);
  };
  choice.strain = std::max(square(0), std::max(square(1), square(2))) * link.inverse_square;
}

void PoseRounder::Slide(const Link& link, bool keep, float shake, Choice& choice) {
  const JointCode& code = steps_.code(link.joint);
  for (int axis = 0; axis < 3; ++axis) {
    const glm::vec3& slide = rig_[link.joint].slides[axis];
    const Grid grid{code.origin.translation[axis], code.steps[axis]};
    const float exact = frames_.At(sample_, link.joint).translation[axis];
    int32_t& number = choice.numbers[axis];
    number = link.previous[axis];
    if (grid.step != 0 && !keep) {
      // Under a parent that has shrunk to almost nothing, undoing an error would take a leap.
      const float most = 64 * grid.step;
      const float undo = std::clamp(glm::dot(choice.shift, slide) / (glm::dot(slide, slide) + 1e-30F), -most, most);
      number = NearestOn(grid, double{exact} - undo + (shake == 0 ? 0 : shake * Random() * grid.step));
    }
    choice.shift += slide * (ValueOn(grid, number) - exact);
  }
}

void PoseRounder::Turn(const Link& link, bool keep, float shake, Choice& choice) {
  const float* const steps = &steps_.code(link.joint).steps[kRotationPart];
  const auto round = [&](int axis, float follow) {
    if (steps[axis] == 0) return 0.0F;
    int32_t& number = choice.numbers[kRotationPart + axis];
    if (keep) {
      number = link.previous[kRotationPart + axis];
    } else {
      float undo = glm::dot(link.by_turn[axis], choice.turn) + glm::dot(link.by_shift[axis], choice.shift) + follow;
      if (shake != 0) undo += shake * Random() * steps[axis];
      number = NearestOn({0, steps[axis]}, double{link.turn[axis]} - std::clamp(undo, -1.0F, 1.0F));
    }
    return static_cast<float>(number) * steps[axis] - link.turn[axis];
  };
  const float twist = round(0, 0);
  const float y = round(1, link.y_by_twist * twist);
  const float z = round(2, link.z_by_twist * twist + link.z_by_y * y);
  choice.turn += link.axes * glm::vec3(twist, y, z);
}

bool PoseRounder::Repair(int place, int& budget) {
  constexpr size_t kLevels = 6;
  std::array<int, kLevels> chain{};
  size_t levels = 0;
  for (int at = place; at != kNoPlace && !links_[at].frozen && levels < kLevels; at = links_[at].parent) {
    if ((links_[at].slides || links_[at].turns) && !steps_.isolated(links_[at].joint)) chain[levels++] = at;
  }
  if (levels == 0 || sample_ == frames_.anchor) return false;
  // Nearer joints have fewer descendants to choose again, so they are tried first, and more often.
  for (size_t round = 0; budget > 0; ++round) {
    for (size_t level = 0; level < std::min(levels, 2 + round / 2); ++level) {
      budget -= Retry(chain[level], round % 2 == 0);
      if (choices_[place].strain <= 1) return true;
    }
  }
  return false;
}

int PoseRounder::Retry(int top, bool keep) {
  const int end = links_[top].end;
  float room = 0;
  for (int place = top; place < end; ++place) room += Excess(choices_[place].strain);
  for (int place = top; place < end; ++place) {
    saved_[place] = choices_[place];
    Choose(place, keep && place != top, place == top ? kShake : 0);
    room -= Excess(choices_[place].strain);
    if (room > 1e-3F) continue;
    std::copy(&saved_[top], &saved_[place] + 1, &choices_[top]);
    return place + 1 - top;
  }
  return end - top;
}

float PoseRounder::Random() {
  random_ = random_ * 1664525U + 1013904223U;
  return static_cast<float>(static_cast<int32_t>(random_)) * 0x1p-31F;
}

}  // namespace keyreel
