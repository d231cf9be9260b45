#include "core/formats/shipping/settings_file.h"

#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "core/edit/segment_edits.h"
#include "core/platform/status.h"
#include "keyreel/playback/player.h"

namespace keyreel {
namespace {

constexpr int kSettingsVersion = 1;

Json EventToJson(const Event& event, double length) {
  return {{"name", event.name},
          {"time", event.time},
          {"normalized_time", length > 0 ? event.time / length : 0},
          {"duration", event.duration},
          {"value", event.value},
          {"sync_marker", event.sync_marker},
          {"min_weight", event.min_weight},
          {"fires_on_followers", event.fires_on_followers}};
}

Json SocketToJson(const Socket& socket, const FileSpace& space) {
  const glm::vec3 position = socket.offset.translation * (space.centimetres ? 100.0F : 1.0F);
  const glm::quat& rotation = socket.offset.rotation;
  const glm::vec3& scale = socket.offset.scale;
  return {{"name", socket.name},
          {"joint", socket.joint},
          {"translation", {position.x, position.y, position.z}},
          {"rotation", {rotation.x, rotation.y, rotation.z, rotation.w}},
          {"scale", {scale.x, scale.y, scale.z}}};
}

}  // namespace

absl::StatusOr<Json> SectionsToJson(const Bundle& bundle) {
  Json sections = Json::array();
  if (!bundle.composition) return sections;
  KEYREEL_ASSIGN_OR_RETURN(const Bundle flat, FlattenChildMontage(bundle));
  if (!flat.composition->has_montage()) return sections;
  const v1::Montage& montage = flat.composition->montage();
  KEYREEL_ASSIGN_OR_RETURN(const auto places, PlaceSegments(montage.slots(0).segments(), flat.dependencies));
  std::vector<v1::Section> ordered(montage.sections().begin(), montage.sections().end());
  absl::c_stable_sort(ordered, [&](const v1::Section& a, const v1::Section& b) {
    return SectionStart(a, places) < SectionStart(b, places);
  });
  for (const v1::Section& section : ordered)
    sections.push_back({{"name", section.name()}, {"time", SectionStart(section, places)}, {"next", section.next()}});
  return sections;
}

Json ClipToJson(const NamedBundle& clip, const Json& sections) {
  const Clip& motion = *clip.bundle.clip;
  Json events = Json::array();
  for (const Event& event : motion.events) events.push_back(EventToJson(event, motion.length));
  return {{"name", clip.name},
          {"animation", motion.name},
          {"duration", motion.length},
          {"frame_rate", motion.frame_rate.PerSecond()},
          {"loop", motion.settings.loop()},
          {"root_joint", RootJoint(motion, clip.bundle.skeleton)},
          {"events", std::move(events)},
          {"sections", sections},
          {"settings", SettingsToJson(motion.settings, clip.bundle.dependencies)}};
}

std::string SettingsText(const std::string& engine, const FileSpace& space, const Skeleton& skeleton,
                         const Json& clips) {
  Json sockets = Json::array();
  for (const Socket& socket : skeleton.sockets) sockets.push_back(SocketToJson(socket, space));
  const Json file = {{"keyreel_export", kSettingsVersion},
                     {"engine", engine},
                     {"unit", space.centimetres ? 0.01 : 1.0},
                     {"up", space.z_up ? "+Z" : "+Y"},
                     {"front", space.z_up ? "-Y" : "+Z"},
                     {"sockets", std::move(sockets)},
                     {"clips", clips}};
  return file.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace keyreel
