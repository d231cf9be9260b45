// Chooses the whole numbers of one pose.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/cook/frames.h"
#include "core/cook/joint_fit.h"
#include "core/cook/posed_rig.h"
#include "core/cook/steps.h"

namespace keyreel {

// Goes down the skeleton, and rounds each joint so as to undo what its ancestors got wrong. Where a shell is still too
// far off, it tries other roundings of the joints above. Errors are small, so they are worked out to first order.
class PoseRounder {
 public:
  // The arguments must outlive it. `steps` may change between calls.
  PoseRounder(const Skeleton& skeleton, const Frames& frames, const ClipFit& fit, const Steps& steps, float shell);

  // Gives whether every joint is within its allowance. `follows` says that the last call was for the sample before,
  // with the same steps, so that what holds still can keep its numbers.
  bool Round(size_t sample, bool follows);

  const std::array<int32_t, kParts>& numbers(size_t joint) const { return choices_[places_[joint]].numbers; }
  // Its error over its allowance.
  float Strain(size_t joint) const { return std::sqrt(choices_[places_[joint]].strain); }

 private:
  // What a joint's choice depends on in this pose.
  struct Link {
    int joint = 0;
    // Places in the order of a walk down the skeleton, in which a joint's descendants follow it up to `end`.
    int parent = 0;
    int end = 0;
    glm::mat3 origin_axes{1.0F};
    bool slides = false;
    bool turns = false;

    // Its translation and its rotation are those of the sample before.
    bool stays = false;
    bool faces = false;
    // So are its ancestors'.
    bool frozen = false;
    float inverse_square = 0;
    glm::vec3 turn{0.0F};
    // For each number of the rotation: its axis, or zero if it has no channel; and the slope of the squared error.
    glm::mat3 axes{0.0F};
    glm::mat3 by_turn{0.0F};
    glm::mat3 by_shift{0.0F};
    // From the numbers that have no channel.
    glm::vec3 fixed_turn{0.0F};
    // How the best value of a number follows the rounding of those before it.
    float y_by_twist = 0;
    float z_by_twist = 0;
    float z_by_y = 0;
    std::array<int32_t, kParts> previous{};
  };

  struct Choice {
    std::array<int32_t, kParts> numbers{};
    // Its error in world space.
    glm::vec3 shift{0.0F};
    glm::vec3 turn{0.0F};
    // The square of its error over its allowance.
    float strain = 0;
  };

  void Prepare(int place, bool follows);
  void PrepareTurn(Link& link) const;
  // `shake` is how many steps at most to add at random before rounding.
  void Choose(int place, bool keep, float shake);
  void Slide(const Link& link, bool keep, float shake, Choice& choice);
  void Turn(const Link& link, bool keep, float shake, Choice& choice);
  bool Repair(int place, int& budget);
  // Chooses again from `top` down, and keeps that only if it is better. Gives the number of joints that it chose.
  int Retry(int top, bool keep);
  // From -1 to 1.
  float Random();

  const Frames& frames_;
  const ClipFit& fit_;
  const Steps& steps_;
  float shell_;
  PosedRig rig_;
  std::vector<int> places_;
  std::vector<Link> links_;
  std::vector<Choice> choices_;
  std::vector<Choice> saved_;
  size_t sample_ = 0;
  uint32_t random_ = 1;
};

}  // namespace keyreel
