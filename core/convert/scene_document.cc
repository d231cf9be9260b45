#include <algorithm>
#include <numeric>

#include "core/convert/scene.h"
#include "core/convert/scene_mesh.h"
#include "core/formats/bind_pose.h"
#include "core/formats/gltf/playable.h"
#include "core/formats/matrices.h"
#include "core/formats/node_names.h"
#include "core/model/text.h"
#include "core/model/unique_names.h"
#include "core/platform/status.h"

namespace keyreel::convert {
namespace {

// A node is a joint unless it stands still and only holds a skinned mesh, a camera or a light.
std::vector<NodeToName> ChooseJoints(const Scene& scene) {
  std::vector<NodeToName> nodes;
  nodes.reserve(scene.nodes.size());
  for (const SceneNode& node : scene.nodes) nodes.push_back({node.name, node.parent, !node.device, false});
  std::vector<bool> moves(nodes.size());
  for (const SceneObject& object : scene.objects) {
    if (!object.bones.empty()) nodes[object.node].joint = false;
    for (const Bone& bone : object.bones) moves[bone.node] = nodes[bone.node].in_skin = true;
  }
  for (const SceneObject& object : scene.objects) {
    if (object.bones.empty()) nodes[object.node].joint = true;
  }
  for (const SceneClip& clip : scene.clips) {
    for (const auto& [target, keys] : clip.tracks) moves[target.first] = true;
  }
  for (size_t node = 0; node < nodes.size(); ++node) {
    if (const int parent = nodes[node].parent; parent != kNoNode) {
      nodes[parent].joint = true;
      if (moves[parent]) moves[node] = true;
    }
    if (moves[node]) nodes[node].joint = true;
  }
  return nodes;
}

// A shape's name alone names its curve, unless another shape in the scene has it too.
std::vector<std::vector<std::string>> NameCurves(const Scene& scene, const std::vector<std::string>& names) {
  absl::flat_hash_map<std::string, int> users;
  for (const SceneObject& object : scene.objects) {
    for (const SceneShape& shape : object.shapes) ++users[shape.name];
  }
  UniqueNames unique;
  for (const auto& [name, count] : users) {
    if (count == 1) unique.Reserve(name);
  }
  std::vector<std::vector<std::string>> curves;
  for (const SceneObject& object : scene.objects) {
    std::vector<std::string>& own = curves.emplace_back();
    for (const SceneShape& shape : object.shapes) {
      own.push_back(users[shape.name] == 1 ? shape.name : unique.Take(names[object.node] + "." + shape.name));
    }
  }
  return curves;
}

Naming Name(const Scene& scene) {
  const std::vector<NodeToName> nodes = ChooseJoints(scene);
  std::vector<int> order(nodes.size());
  std::iota(order.begin(), order.end(), 0);
  Naming naming{.names = UniqueNodeNames(nodes, order)};
  int joints = 0;
  for (const NodeToName& node : nodes) naming.joints.push_back(node.joint ? joints++ : Joint::kNoParent);
  naming.curves = NameCurves(scene, naming.names);
  return naming;
}

// The unit goes into every translation, so that no joint is scaled by it. The axes turn the joints at the top.
void Convert(const Scene& scene, int node, v1::Channel channel, absl::Span<float> values) {
  const glm::dquat turn = scene.nodes[node].parent == kNoNode ? scene.axes : glm::dquat(1, 0, 0, 0);
  for (size_t at = 0; channel == v1::CHANNEL_TRANSLATION && at < values.size(); at += kVectorWidth) {
    const glm::vec3 moved = turn * (scene.unit * glm::dvec3(values[at], values[at + 1], values[at + 2]));
    for (int axis = 0; axis < kVectorWidth; ++axis) values[at + axis] = moved[axis];
  }
  for (size_t at = 0; channel == v1::CHANNEL_ROTATION && at < values.size(); at += kRotationWidth) {
    const glm::quat turned(turn * glm::dquat(values[at + 3], values[at], values[at + 1], values[at + 2]));
    std::copy_n(std::array{turned.x, turned.y, turned.z, turned.w}.begin(), kRotationWidth, &values[at]);
  }
}

Transform ConvertedLocal(const Scene& scene, int node) {
  const Transform& local = scene.nodes[node].local;
  std::vector<float> t = gltf::PartOf(local, v1::CHANNEL_TRANSLATION);
  std::vector<float> r = gltf::PartOf(local, v1::CHANNEL_ROTATION);
  Convert(scene, node, v1::CHANNEL_TRANSLATION, absl::MakeSpan(t));
  Convert(scene, node, v1::CHANNEL_ROTATION, absl::MakeSpan(r));
  return {{t[0], t[1], t[2]}, {r[3], r[0], r[1], r[2]}, local.scale};
}

Skeleton HeldSkeleton(const Scene& scene, const Naming& naming) {
  Skeleton skeleton;
  for (int node = 0; node < std::ssize(scene.nodes); ++node) {
    if (naming.joints[node] == Joint::kNoParent) continue;
    const int parent = scene.nodes[node].parent;
    skeleton.joints.push_back({naming.names[node], parent == kNoNode ? Joint::kNoParent : naming.joints[parent],
                               ConvertedLocal(scene, node)});
  }
  return skeleton;
}

std::vector<SkinBindings> Skins(const Scene& scene, const Naming& naming) {
  std::vector<glm::dmat4> world;
  world.reserve(scene.nodes.size());
  for (const SceneNode& node : scene.nodes) {
    world.push_back((node.parent == kNoNode ? glm::dmat4(1) : world[node.parent]) * ToMatrix(node.local));
  }
  const glm::dmat4 turn = glm::mat4_cast(scene.axes);
  std::vector<SkinBindings> skins;
  for (const SceneObject& object : scene.objects) {
    SkinBindings& skin = skins.emplace_back();
    skin.mesh_world = turn * InMetres(scene, world[object.node]) * glm::transpose(turn);
    for (const Bone& bone : object.bones) {
      if (IsUsable(bone.inverse_bind)) skin.bindings.push_back({naming.joints[bone.node], InverseBind(scene, bone)});
    }
  }
  return skins;
}

absl::StatusOr<Clip> BuildClip(const Scene& scene, const Naming& naming, SceneClip& source) {
  Clip clip = source.clip;
  for (auto& [target, keys] : source.tracks) {
    const auto [node, channel] = target;
    Convert(scene, node, channel, absl::MakeSpan(keys.values));
    const std::string what = absl::StrCat("the ", ChannelName(channel), " of node ", Quoted(naming.names[node]));
    TrackPtr& track = clip.tracks[{naming.names[node], channel}];
    KEYREEL_ASSIGN_OR_RETURN(track, About(what, Track::Create(WidthOf(channel), std::move(keys))));
  }
  for (auto& [target, keys] : source.weights) {
    const std::string& curve = naming.curves[target.first][target.second];
    KEYREEL_ASSIGN_OR_RETURN(clip.curves[curve],
                             About("morph " + Quoted(curve), Track::Create(kCurveWidth, std::move(keys))));
    clip.curve_kinds[curve] = v1::CURVE_KIND_MORPH;
  }
  return clip;
}

}  // namespace

glm::dmat4 ToKeyreel(const Scene& scene) { return glm::dmat4(scene.unit * glm::mat3_cast(scene.axes)); }

glm::dmat4 InMetres(const Scene& scene, glm::dmat4 matrix) {
  matrix[3] = glm::dvec4(glm::dvec3(matrix[3]) * scene.unit, 1);
  return matrix;
}

absl::StatusOr<Document> ToDocument(Scene scene, Job& job) {
  if (!job.request().convert_unit) scene.unit = 1;
  if (!job.request().convert_axes) scene.axes = glm::dquat(1, 0, 0, 0);
  if (std::any_of(scene.nodes.begin(), scene.nodes.end(), [](const SceneNode& node) { return node.device; })) {
    job.Warn("cameras and lights are left out.");
  }
  const Naming naming = Name(scene);
  const Skeleton held = HeldSkeleton(scene, naming);
  if (held.joints.empty())
    return Invalid("it has no nodes to make a skeleton of. Export it with its objects selected.");
  KEYREEL_RETURN_IF_ERROR(Validate(held));
  Document document{.skeleton = WithBindPose(held, Skins(scene, naming))};
  KEYREEL_ASSIGN_OR_RETURN(const auto held_keys, HeldPoseKeys(held, document.skeleton));
  bool kept = held_keys.empty();
  for (SceneClip& source : scene.clips) {
    const std::string label = "clip " + Quoted(source.clip.name);
    KEYREEL_ASSIGN_OR_RETURN(Clip clip, About(label, BuildClip(scene, naming, source)));
    if (!IsEmpty(clip)) clip.tracks.insert(held_keys.begin(), held_keys.end());
    kept = kept || !IsEmpty(clip);
    KEYREEL_RETURN_IF_ERROR(Validate(clip, document.skeleton));
    document.clips.push_back(std::move(clip));
  }
  if (!kept) job.Warn("its joints are posed, but it has no clip to keep that in, so they take their bind pose.");
  if (job.request().mesh) {
    KEYREEL_ASSIGN_OR_RETURN(document.mesh, BuildMesh(scene, naming, document.skeleton, job));
  }
  return document;
}

}  // namespace keyreel::convert
