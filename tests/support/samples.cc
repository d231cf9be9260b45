#include "tests/support/samples.h"

#include <algorithm>
#include <cmath>

#include "core/model/messages.h"
#include "tests/support/matchers.h"

namespace keyreel {
namespace {

template <typename Map>
bool SameTracks(const Map& a, const Map& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const auto& x, const auto& y) {
    return x.first == y.first && ToMessage(*x.second).SerializeAsString() == ToMessage(*y.second).SerializeAsString();
  });
}

std::string OutlineBytes(Clip clip) {
  clip.complete = false;
  return ToOutline(clip).SerializeAsString();
}

}  // namespace

TrackPtr MakeTrack(int width, std::vector<double> times, std::vector<float> values, std::vector<v1::Easing> easings) {
  return Must(Track::Create(width, {KeyTimes::Listed(std::move(times)), std::move(values), std::move(easings)}));
}

Skeleton ArmSkeleton() {
  const Transform up{.translation = {0, 1, 0}};
  return {.joints = {{"Root", Joint::kNoParent, {}}, {"Arm", 0, up}, {"Hand", 1, up}}};
}

MeshPtr TriangleMesh() {
  v1::Mesh mesh;
  v1::MeshPart& part = *mesh.add_parts();
  part.set_name("Body");
  part.set_skin(0);
  part.set_material(0);
  part.add_morphs()->set_name("Smile");
  part.mutable_morphs(0)->set_curve("Smile");
  v1::Geometry& geometry = *part.mutable_geometry();
  for (const float number : {0.F, 0.F, 0.F, 1.F, 0.F, 0.F, 0.F, 2.F, 0.F}) geometry.add_positions(number);
  v1::UvSet& uv = *geometry.add_uv_sets();
  v1::MorphDeltas& smile = *geometry.add_morphs();
  for (int vertex = 0; vertex < 3; ++vertex) {
    for (const float number : {0.F, 0.F, 0.5F}) smile.add_positions(number);
    for (const float number : {0.25F, 0.75F}) uv.add_values(number);
    for (const float weight : {1.F, 0.F, 0.F, 0.F}) geometry.add_weights(weight);
    for (const int joint : {vertex / 2, 0, 0, 0}) geometry.add_joints(joint);
  }
  v1::Skin& skin = *mesh.add_skins();
  for (const char* joint : {"Root", "Arm"}) {
    const auto height = static_cast<float>(skin.joints_size());
    skin.add_joints(joint);
    for (const float number : {1.F, 0.F, 0.F, 0.F, 0.F, 1.F, 0.F, 0.F, 0.F, 0.F, 1.F, 0.F, 0.F, 0 - height, 0.F, 1.F}) {
      skin.add_inverse_bind_matrices(number);
    }
  }
  mesh.add_materials()->mutable_base_color_texture();
  v1::Image& image = *mesh.add_images();
  image.set_mime_type("image/png");
  image.set_data("\x89PNG\r\n\x1a\n and then no picture");
  return Must(Mesh::Create(std::move(mesh)));
}

Bundle WaveBundle(float degrees) {
  const float half = glm::radians(degrees) / 2;
  Clip clip{.name = "Wave", .length = 1};
  clip.tracks[{"Root", v1::CHANNEL_TRANSLATION}] = MakeTrack(kVectorWidth, {0, 1}, {0, 0, 0, 1, 0, 0});
  clip.tracks[{"Arm", v1::CHANNEL_ROTATION}] =
      MakeTrack(kRotationWidth, {0, 1}, {0, 0, 0, 1, 0, 0, std::sin(half), std::cos(half)});
  return {.skeleton = ArmSkeleton(), .clip = std::move(clip)};
}

std::string Difference(const Bundle& a, const Bundle& b) {
  if (ToMessage(a.skeleton).SerializeAsString() != ToMessage(b.skeleton).SerializeAsString()) return "the skeleton";
  if (!a.mesh != !b.mesh || (a.mesh && a.mesh->data().SerializeAsString() != b.mesh->data().SerializeAsString())) {
    return "the mesh";
  }
  if (!a.clip || !b.clip) return a.clip || b.clip ? "whether there is a clip" : "";
  if (OutlineBytes(*a.clip) != OutlineBytes(*b.clip)) return "the clip's outline";
  if (!SameTracks(a.clip->tracks, b.clip->tracks)) return "the tracks";
  if (a.clip->curve_kinds != b.clip->curve_kinds) return "the kinds of the curves";
  return SameTracks(a.clip->curves, b.clip->curves) ? "" : "the curves";
}

std::vector<std::string> JointNames(const Document& document) {
  std::vector<std::string> names;
  names.reserve(document.skeleton.joints.size());
  for (const Joint& joint : document.skeleton.joints) names.push_back(joint.name);
  return names;
}

}  // namespace keyreel
