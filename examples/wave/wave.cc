// Makes a clip from Keyframes and Poses, previews it, uploads it as demo/wave and fetches it.
// It uses the same server as the keyreel command: set KEYREEL_SERVER for another.
#include <iostream>
#include <string>
#include <vector>

#include "keyreel/edit/keyframes.h"
#include "keyreel/sdk/client.h"

namespace {

keyreel::Keyframe ArmAt(double seconds, float degrees) {
  const keyreel::Pose arm{.name = "RightArm",
                          .delta = {.rotation = glm::angleAxis(glm::radians(degrees), glm::vec3(0, 0, 1))},
                          .easing = keyreel::v1::EASING_ROBLOX_CUBIC_V2_IN_OUT};
  // With a weight of 0, the torso is only the way to the arm, and other clips are free to move it.
  return {.time = seconds, .poses = {{.name = "Torso", .weight = 0, .children = {arm}}}};
}

absl::Status Show(const keyreel::Client& client, const std::string& id) {
  const absl::StatusOr<keyreel::Asset> asset = client.Get(id);
  if (!asset.ok()) return asset.status();
  const auto keyframes = keyreel::ToKeyframes(*asset->bundle.clip, asset->bundle.skeleton);
  if (!keyframes.ok()) return keyframes.status();
  std::cout << id << " has the arm at";
  for (const keyreel::Keyframe& keyframe : *keyframes) {
    std::cout << " " << glm::degrees(glm::angle(keyframe.poses[0].children[0].delta.rotation));
  }
  std::cout << " degrees\n";
  return absl::OkStatus();
}

absl::Status Run() {
  std::vector<keyreel::Keyframe> keyframes = {ArmAt(0, 110), ArmAt(0.4, 160), ArmAt(0.8, 110)};
  keyframes[1].markers = {{.name = "Hello"}};
  absl::StatusOr<keyreel::Bundle> wave = keyreel::FromKeyframes(keyframes);
  if (!wave.ok()) return wave.status();
  wave->clip->name = "Wave";
  wave->clip->settings.set_loop(true);

  const absl::StatusOr<keyreel::ClientOptions> options = keyreel::LoadClientOptions();
  if (!options.ok()) return options.status();
  const keyreel::Client client(*options);

  const auto preview = client.RegisterPreview(*wave);
  if (!preview.ok()) return preview.status();
  if (absl::Status shown = Show(client, preview->id()); !shown.ok()) return shown;

  const auto receipt = client.Upload(*wave, "demo/wave");
  if (!receipt.ok()) return receipt.status();
  return Show(client, receipt->info().id());
}

}  // namespace

int main() {
  const absl::Status status = Run();
  if (!status.ok()) std::cerr << "error: " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
