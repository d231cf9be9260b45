// Drives a character by ID: it stands, walks, speeds up to a run, plays a montage and stands again.
// It uses the same server as the keyreel command. make-assets.sh, beside this file, puts three assets there to try.
#include <algorithm>
#include <cstdio>
#include <iostream>
#include <string>
#include <vector>

#include "keyreel/playback/animator.h"
#include "keyreel/playback/world.h"
#include "keyreel/sdk/client_source.h"

namespace {

constexpr int kFramesASecond = 60;

struct Moves {
  keyreel::AnimationTrack* idle;
  keyreel::AnimationTrack* gait;
  keyreel::AnimationTrack* montage;
};

// What a player's input would do.
void Steer(int frame, const Moves& moves) {
  if (frame == 0) moves.idle->Play(0);
  if (frame == 1 * kFramesASecond) moves.gait->Play(0.25);
  moves.gait->player().SetParameter(0, std::clamp(frame / double{kFramesASecond} - 3, 0.0, 1.0));
  if (frame == 5 * kFramesASecond) moves.montage->Play(0);
  if (frame == 7 * kFramesASecond) moves.gait->Stop(0.25);
}

void Drive(keyreel::Animator& animator, const Moves& moves) {
  keyreel::WorldMatrices world(animator.skeleton());
  keyreel::RootMotion place;
  glm::dvec3 a_second_ago(0);
  for (int frame = 0; frame < 9 * kFramesASecond; ++frame) {
    Steer(frame, moves);
    const keyreel::AnimatorStep& step = animator.Advance(1.0 / kFramesASecond);
    place = keyreel::Then(place, step.root_motion);
    for (const keyreel::TrackEvent& event : step.events) {
      if (event.track == moves.montage)
        std::printf("%.2f s: %s\n", frame / double{kFramesASecond}, event.fired.event->name.c_str());
    }
    // A game would skin its mesh with these.
    const absl::Span<const glm::mat4> joints = world.Compute(animator.pose());
    if ((frame + 1) % kFramesASecond != 0) continue;
    std::printf("second %d: %.2f m/s, %s %.1f m up\n", (frame + 1) / kFramesASecond,
                glm::distance(place.position, a_second_ago), animator.skeleton().joints.back().name.c_str(),
                joints.back()[3].y);
    a_second_ago = place.position;
  }
}

absl::Status Run(const std::vector<std::string>& ids) {
  const absl::StatusOr<keyreel::ClientOptions> options = keyreel::LoadClientOptions();
  if (!options.ok()) return options.status();
  const keyreel::Client client(*options);
  const absl::StatusOr<keyreel::Asset> character = client.Get(ids[0], {.mesh = false});
  if (!character.ok()) return character.status();

  // With a platform, the server sends compressed clips.
  keyreel::Animator animator(character->bundle.skeleton, keyreel::NewClientSource(client, "default"));
  std::vector<keyreel::AnimationTrack*> tracks;
  for (const std::string& id : ids) {
    const absl::StatusOr<keyreel::AnimationTrack*> track = animator.Load(id);
    if (!track.ok()) return track.status();
    tracks.push_back(*track);
  }
  const Moves moves{tracks[0], tracks[1], tracks[2]};
  if (moves.gait->player().parameter_names().empty())
    return absl::InvalidArgumentError(ids[1] + " is not a blend space.");
  moves.idle->set_priority(keyreel::v1::PRIORITY_IDLE);
  moves.idle->set_looped(true);
  moves.gait->set_priority(keyreel::v1::PRIORITY_MOVEMENT);
  Drive(animator, moves);
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "Usage: character IDLE GAIT MONTAGE\n";
    return 2;
  }
  const absl::Status status = Run({argv + 1, argv + argc});
  if (!status.ok()) std::cerr << "error: " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
