// Plays a .keyreel file as a game would, with no network, and prints where its second joint starts.
#include <iomanip>
#include <iostream>

#include "keyreel/codec/keyreel_file.h"
#include "keyreel/playback/animator.h"
#include "keyreel/playback/world.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const absl::StatusOr<keyreel::Bundle> bundle = keyreel::ReadKeyreelFile(argv[1]);
  if (!bundle.ok()) {
    std::cerr << bundle.status() << "\n";
    return 1;
  }
  keyreel::Animator animator(bundle->skeleton, nullptr);
  const absl::StatusOr<keyreel::AnimationTrack*> track = animator.Load(*bundle);
  if (!track.ok()) return 1;
  (*track)->Play(0);
  animator.Advance(0);
  const float height = keyreel::WorldMatrices(bundle->skeleton).Compute(animator.pose())[1][3].y;
  std::cout << bundle->skeleton.joints[1].name << " at " << std::setprecision(1) << height << " m\n";
  return 0;
}
