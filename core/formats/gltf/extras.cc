#include "core/formats/gltf/extras.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "core/formats/gltf/input.h"
#include "core/model/clip_rules.h"
#include "core/model/messages.h"
#include "core/model/settings_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel::gltf {
namespace {

// Reads a member at a time, so that a malformed one costs only itself.
void ReadLeniently(Input& input, const std::string& owner, const Json& extras, google::protobuf::Message& message) {
  const std::unique_ptr<google::protobuf::Message> part(message.New());
  if (!extras.is_object()) return input.Warn(absl::StrCat("the Keyreel extras of ", owner, " are not an object."));
  if (JsonToMessage(extras, false, message).ok()) return;
  message.Clear();
  for (const auto& [name, value] : extras.get_ref<const Json::object_t&>()) {
    Json member;
    member[name] = value;
    const absl::Status status = JsonToMessage(member, false, *part);
    if (!status.ok()) {
      input.Warn(absl::StrCat("part of the Keyreel extras of ", owner, " is left out: ", status.message(), "."));
    }
    if (status.ok() || JsonToMessage(member, true, *part).ok()) message.MergeFrom(*part);
  }
}

// Resets one part of `clip` if it is not valid.
template <typename T>
absl::Status Vet(T Clip::*part, Clip& clip, const JointIndex& joints) {
  Clip alone;
  std::swap(alone.*part, clip.*part);
  KEYREEL_RETURN_IF_ERROR(ValidateClipOutline(alone, joints));
  std::swap(alone.*part, clip.*part);
  return absl::OkStatus();
}

absl::Status AddCurve(const v1::Curve& curve, Clip& clip) {
  KEYREEL_RETURN_IF_ERROR(ValidateLabel("curve", curve.name()));
  if (v1::CurveKind_IsValid(curve.kind())) clip.curve_kinds[curve.name()] = curve.kind();
  if (!curve.has_keys()) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(
      TrackPtr track, About("curve " + Quoted(curve.name()), FromMessage(curve.keys(), kCurveWidth, clip.frame_rate)));
  clip.curves[curve.name()] = std::move(track);
  return absl::OkStatus();
}

bool HaveSameHierarchy(const Skeleton& a, const Skeleton& b) {
  return std::equal(a.joints.begin(), a.joints.end(), b.joints.begin(), b.joints.end(),
                    [](const Joint& x, const Joint& y) { return x.name == y.name && x.parent == y.parent; });
}

}  // namespace

const Json& OurExtras(const Json& object) { return Member(Member(object, "extras"), "keyreel"); }

Json& MakeOurExtras(Json& object) { return object["extras"]["keyreel"]; }

Fingerprint::Fingerprint(const Skeleton& as_written) {
  for (const Joint& joint : as_written.joints) {
    const auto& [t, r, s] = joint.rest;
    hash_.AddText(joint.name);
    hash_.AddNumbers<float>({t.x, t.y, t.z, r.x, r.y, r.z, r.w, s.x, s.y, s.z});
  }
}

void Fingerprint::AddStandIn(size_t animation, absl::Span<const float> times, absl::Span<const float> values) {
  hash_.AddNumber<uint64_t>(animation);
  hash_.AddNumbers(times);
  hash_.AddNumbers(values);
}

std::string Fingerprint::Finish() { return absl::BytesToHexString(hash_.Finish()); }

std::optional<Clip> ReadClipExtras(Input& input, size_t animation, const JointIndex& joints) {
  const Json& extras = OurExtras(input.Item("animations", animation));
  if (extras.is_null()) return std::nullopt;
  const std::string owner = absl::StrCat("animation ", animation);
  v1::Clip message;
  ReadLeniently(input, owner, extras, message);
  const auto note = [&](const absl::Status& status) {
    if (status.ok()) return;
    input.Warn(absl::StrCat("part of the Keyreel extras of ", owner, " is left out: ", status.message()));
  };
  Clip clip = FromOutline(message);
  std::stable_sort(clip.events.begin(), clip.events.end(),
                   [](const Event& a, const Event& b) { return a.time < b.time; });
  if (!clip.settings.root_joint().empty() && !joints.contains(clip.settings.root_joint())) {
    note(Invalid("the root joint ", Quoted(clip.settings.root_joint()), " is no longer in the file."));
    clip.settings.clear_root_joint();
  }
  clip.complete = clip.complete && input.ours();
  note(Vet(&Clip::length, clip, joints));
  note(Vet(&Clip::frame_rate, clip, joints));
  note(Vet(&Clip::first_frame, clip, joints));
  note(Vet(&Clip::timecode, clip, joints));
  note(Vet(&Clip::settings, clip, joints));
  note(Vet(&Clip::events, clip, joints));
  note(Vet(&Clip::keyframes, clip, joints));
  note(Vet(&Clip::attributes, clip, joints));
  note(Vet(&Clip::layers, clip, joints));
  for (const v1::Curve& curve : message.curves()) note(AddCurve(curve, clip));
  return clip;
}

void ReadSkeletonExtras(Input& input, bool intact, Skeleton& skeleton) {
  const Json& extras = OurExtras(input.Item("scenes", std::max(input.model().defaultScene, 0)));
  if (extras.is_null()) return;
  v1::Skeleton message;
  ReadLeniently(input, "the scene", extras, message);
  absl::StatusOr<Skeleton> said = FromMessage(message);
  if (!said.ok()) {
    return input.Warn(absl::StrCat("the Keyreel extras of the scene are left out: ", said.status().message()));
  }
  if (intact && HaveSameHierarchy(*said, skeleton)) {
    skeleton = *std::move(said);
    return;
  }
  const JointIndex joints = IndexJoints(skeleton);
  for (Socket& socket : said->sockets) {
    if (joints.contains(socket.joint)) {
      skeleton.sockets.push_back(std::move(socket));
    } else {
      input.Warn(absl::StrCat("socket ", Quoted(socket.name), " is left out, as its joint is no longer in the file."));
    }
  }
  if (const absl::Status fits = ValidateSettings(said->settings, joints); fits.ok()) {
    skeleton.settings = said->settings;
  } else {
    input.Warn(absl::StrCat("the skeleton's settings are left out: ", fits.message()));
  }
  skeleton.placeholder = said->placeholder && std::all_of(skeleton.joints.begin(), skeleton.joints.end(),
                                                          [](const Joint& joint) { return joint.rest == Transform{}; });
}

}  // namespace keyreel::gltf
