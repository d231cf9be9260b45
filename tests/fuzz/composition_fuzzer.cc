// A composed asset's JSON, read and then played on two small clips.
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "core/formats/json/composition_json.h"
#include "core/formats/json/field_path.h"
#include "core/model/reference_walk.h"
#include "keyreel/model/references.h"
#include "keyreel/playback/player.h"

namespace keyreel {
namespace {

Bundle Slide(double length) {
  Clip clip{.length = length, .events = {{.name = "L", .sync_marker = true}, {.name = "dust", .duration = 0.5}}};
  clip.settings.set_enable_root_motion(true);
  clip.tracks[{"Hips", v1::CHANNEL_TRANSLATION}] = *Track::Create(3, {KeyTimes::Listed({0, 1}), {0, 0, 0, 1, 0, 0}});
  return {.skeleton = {.joints = {{"Hips"}}}, .clip = std::move(clip)};
}

void Play(Bundle bundle) {
  bundle.skeleton = Slide(0).skeleton;
  ChangeReferences(bundle, [&](v1::Reference& reference, Use /*use*/) {
    reference = AddDependency(Slide(static_cast<double>(reference.id().size() % 3) * 0.7), bundle.dependencies);
    return absl::OkStatus();
  }).IgnoreError();
  if (!Validate(bundle).ok()) return;
  absl::StatusOr<Player> player = Player::Create(bundle);
  if (!player.ok()) std::abort();
  for (const double seconds : {0.0, 0.3, 1.0, -0.5, 1e6, -1e6}) {
    for (size_t index = 0; index < player->parameter_names().size(); ++index) player->SetParameter(index, seconds);
    player->Advance(seconds);
    if (!std::isfinite(player->Evaluate().pose.Get(0).rotation.w)) std::abort();
  }
}

}  // namespace
}  // namespace keyreel

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const absl::string_view text(reinterpret_cast<const char*>(data), size);
  if (const auto parts = keyreel::SplitAssignment(text); parts.ok()) {
    keyreel::v1::Composition composition;
    keyreel::SetByPath(parts->first, parts->second, composition).IgnoreError();
  }
  absl::StatusOr<keyreel::Bundle> bundle = keyreel::ReadCompositionJson(keyreel::MemoryBytes(std::string(text)));
  if (bundle.ok()) keyreel::Play(*std::move(bundle));
  return 0;
}
