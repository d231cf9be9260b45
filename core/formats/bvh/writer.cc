#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <glm/geometric.hpp>

#include "core/formats/bvh/bvh.h"
#include "core/formats/bvh/hierarchy.h"
#include "core/formats/bvh/losses.h"
#include "core/formats/bvh/names.h"
#include "core/formats/bvh/numbers.h"
#include "core/formats/euler.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"

namespace keyreel {
namespace {

using Pose = std::vector<Transform>;

// Local poses that put every joint where the clip does, without scale.
class RigidPoses {
 public:
  RigidPoses(const Document& document, const Clip& clip)
      : skeleton_(document.skeleton),
        sampler_(skeleton_, clip),
        rate_(clip.frame_rate),
        scaled_(bvh::HasScale(document, 0)),
        rest_(RestPose(skeleton_)),
        world_(rest_.size()) {}

  bool scaled() const { return scaled_; }

  absl::Status Rest(Pose& pose) {
    pose = rest_;
    return RemoveScale(pose);
  }

  absl::Status At(size_t frame, Pose& pose) {
    pose = rest_;
    sampler_.SamplePose(rate_.Seconds(static_cast<int64_t>(frame)), absl::MakeSpan(pose));
    return RemoveScale(pose);
  }

 private:
  absl::Status RemoveScale(Pose& pose) {
    if (!scaled_) return absl::OkStatus();
    LocalToWorld(skeleton_, pose, absl::MakeSpan(world_));
    for (size_t index = 0; index < pose.size(); ++index) {
      const Joint& joint = skeleton_.joints[index];
      if (joint.parent == Joint::kNoParent) continue;
      const WorldTransform& parent = world_[joint.parent];
      const glm::dvec3 offset = glm::conjugate(parent.rotation) * (parent.basis * glm::dvec3(pose[index].translation));
      for (int axis = 0; axis < 3; ++axis) {
        const std::optional<float> length = bvh::ToFloat(offset[axis]);
        if (!length) return Invalid("scale puts joint ", Quoted(joint.name), " too far away to write. Reduce it.");
        pose[index].translation[axis] = *length;
      }
    }
    return absl::OkStatus();
  }

  const Skeleton& skeleton_;
  ClipSampler sampler_;
  FrameRate rate_;
  bool scaled_;
  Pose rest_;
  std::vector<WorldTransform> world_;
};

// A joint as it is written.
struct Node {
  int joint = 0;
  size_t depth = 0;
  bool leaf = false;
  bool end_site = false;
  bool has_position = false;
  // In the last frame written.
  glm::dvec3 angles{0};
};

bool IsEndSite(const Skeleton& skeleton, const Clip& clip, const Joint& leaf) {
  return leaf.parent != Joint::kNoParent && leaf.name == bvh::EndSiteName(skeleton.joints[leaf.parent].name) &&
         leaf.rest.rotation == Transform{}.rotation && !clip.tracks.contains({leaf.name, v1::CHANNEL_ROTATION});
}

// Depth first, which a skeleton need not be.
std::vector<Node> OrderNodes(const Skeleton& skeleton, const Clip& clip) {
  std::vector<std::vector<int>> children(skeleton.joints.size());
  std::vector<Node> waiting;
  for (int joint = static_cast<int>(skeleton.joints.size()) - 1; joint >= 0; --joint) {
    if (const int parent = skeleton.joints[joint].parent; parent == Joint::kNoParent) {
      waiting.push_back({.joint = joint, .has_position = true});
    } else {
      children[parent].push_back(joint);
    }
  }
  std::vector<Node> nodes;
  while (!waiting.empty()) {
    Node& node = nodes.emplace_back(waiting.back());
    waiting.pop_back();
    node.leaf = children[node.joint].empty();
    node.end_site = node.leaf && IsEndSite(skeleton, clip, skeleton.joints[node.joint]);
    for (const int child : children[node.joint]) waiting.push_back({.joint = child, .depth = node.depth + 1});
  }
  return nodes;
}

absl::StatusOr<size_t> CountFrames(const Document& document, const std::vector<Node>& nodes) {
  // Only a frame can say how joints are turned at rest.
  if (document.clips.empty()) return bvh::HasRestRotation(document.skeleton) ? 1 : 0;
  const Clip& clip = document.clips.front();
  const auto frames =
      static_cast<uint64_t>(std::ceil(clip.length * clip.frame_rate.PerSecond() - bvh::kFrameTolerance)) + 1;
  KEYREEL_RETURN_IF_ERROR(CheckCount(frames, kMaxKeysPerTrack, "frames to write"));
  const uint64_t joints = std::count_if(nodes.begin(), nodes.end(), [](const Node& node) { return !node.end_site; });
  KEYREEL_RETURN_IF_ERROR(CheckSize(frames * joints * kRotationWidth * sizeof(float), kMaxClipBytes,
                                    "a key for every joint at every frame"));
  return frames;
}

// Many programs expect position channels on the root alone, so only a joint that leaves its offset gets them.
absl::Status FindMovingJoints(RigidPoses& poses, const Pose& rest, size_t frames, std::vector<Node>& nodes) {
  // Removing scale rounds.
  const double tolerance = poses.scaled() ? 1e-6 : 0;
  Pose pose;
  for (size_t frame = 0; frame < frames; ++frame) {
    KEYREEL_RETURN_IF_ERROR(poses.At(frame, pose));
    for (Node& node : nodes) {
      const glm::dvec3 offset = rest[node.joint].translation;
      const glm::dvec3 place = pose[node.joint].translation;
      if (place == offset || glm::distance(place, offset) <= tolerance * glm::length(offset)) continue;
      node.has_position = true;
      node.end_site = false;
    }
  }
  return absl::OkStatus();
}

void AppendPosition(const glm::vec3& metres, double unit, std::string& out) {
  for (int axis = 0; axis < 3; ++axis) {
    if (axis > 0) out.push_back(' ');
    bvh::AppendLength(metres[axis], unit, out);
  }
}

void AppendLine(size_t depth, absl::string_view text, std::string& out) {
  // Or a long chain's text would grow with the square of its length.
  constexpr size_t kDeepestIndent = 32;
  out.append(std::min(depth, kDeepestIndent), '\t');
  absl::StrAppend(&out, text, "\n");
}

std::string HierarchyText(const Skeleton& skeleton, const Pose& rest, const std::vector<Node>& nodes, double unit) {
  // Programs expect each branch to finish with an End Site, but each one is a joint when it is read back.
  const size_t bare = std::count_if(nodes.begin(), nodes.end(), [](const Node& it) { return it.leaf && !it.end_site; });
  const bool add_end_sites = nodes.size() + bare <= kMaxJoints;
  std::string out = "HIERARCHY\n";
  size_t depth = 0;
  for (const Node& node : nodes) {
    while (depth > node.depth) AppendLine(--depth, "}", out);
    const std::string name = bvh::WritableName(skeleton.joints[node.joint].name);
    AppendLine(depth, node.end_site ? "End Site" : (depth == 0 ? "ROOT " : "JOINT ") + name, out);
    AppendLine(depth++, "{", out);
    std::string offset = "OFFSET ";
    AppendPosition(rest[node.joint].translation, unit, offset);
    AppendLine(depth, offset, out);
    if (node.end_site) continue;
    const absl::string_view first = node.has_position ? "6 Xposition Yposition Zposition" : "3";
    AppendLine(depth, absl::StrCat("CHANNELS ", first, " Zrotation Xrotation Yrotation"), out);
    if (node.leaf && add_end_sites) {
      for (const char* line : {"End Site", "{", "\tOFFSET 0 0 0", "}"}) AppendLine(depth, line, out);
    }
  }
  while (depth > 0) AppendLine(--depth, "}", out);
  return out;
}

void AppendRow(const Pose& pose, double unit, std::vector<Node>& nodes, std::string& out) {
  for (Node& node : nodes) {
    if (node.end_site) continue;
    if (node.has_position) {
      AppendPosition(pose[node.joint].translation, unit, out);
      out.push_back(' ');
    }
    node.angles = ZxyAngles(glm::dquat(pose[node.joint].rotation), node.angles);
    for (int channel = 0; channel < 3; ++channel) {
      bvh::AppendAngle(node.angles[channel], out);
      out.push_back(' ');
    }
  }
  out.back() = '\n';
}

}  // namespace

absl::Status WriteBvh(const Document& document, const WriteOptions& options, ByteSink& sink, Warnings& warnings) {
  if (document.clips.size() > 1) {
    return Invalid("a BVH file holds one clip, and there are ", document.clips.size(),
                   ". Pick one with --clip or --clip-index.");
  }
  const Clip clip = document.clips.empty() ? Clip{} : document.clips.front();
  const double unit = options.unit;
  std::vector<Node> nodes = OrderNodes(document.skeleton, clip);
  KEYREEL_ASSIGN_OR_RETURN(const size_t frames, CountFrames(document, nodes));
  RigidPoses poses(document, clip);
  Pose pose;
  KEYREEL_RETURN_IF_ERROR(poses.Rest(pose));
  KEYREEL_RETURN_IF_ERROR(FindMovingJoints(poses, pose, frames, nodes));

  std::string text = HierarchyText(document.skeleton, pose, nodes, unit);
  absl::StrAppend(&text, "MOTION\nFrames: ", frames, "\nFrame Time: ");
  bvh::AppendSeconds(clip.frame_rate.Seconds(1), text);
  text.push_back('\n');
  KEYREEL_RETURN_IF_ERROR(sink.Write(text));
  for (size_t frame = 0; frame < frames; ++frame) {
    KEYREEL_RETURN_IF_ERROR(poses.At(frame, pose));
    text.clear();
    AppendRow(pose, unit, nodes, text);
    KEYREEL_RETURN_IF_ERROR(sink.Write(text));
  }
  bvh::WarnOfLosses(document, warnings);
  return absl::OkStatus();
}

}  // namespace keyreel
