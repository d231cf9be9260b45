// Plays a .keyreel file as a game would, with no network, and prints where its second joint starts.
#include <iomanip>
#include <iostream>
#include <vector>

#include "keyreel/codec/keyreel_file.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const absl::StatusOr<keyreel::Bundle> bundle = keyreel::ReadKeyreelFile(argv[1]);
  if (!bundle.ok()) {
    std::cerr << bundle.status() << "\n";
    return 1;
  }
  std::vector<keyreel::Transform> pose = keyreel::RestPose(bundle->skeleton);
  keyreel::ClipSampler(bundle->skeleton, *bundle->clip).SamplePose(0, absl::MakeSpan(pose));
  std::vector<keyreel::WorldTransform> world(pose.size());
  keyreel::LocalToWorld(bundle->skeleton, pose, absl::MakeSpan(world));
  std::cout << bundle->skeleton.joints[1].name << " at " << std::setprecision(1) << world[1].position.y << " m\n";
  return 0;
}
