#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/convert/importers.h"
#include "core/convert/parts.h"
#include "core/convert/scene.h"
#include "core/convert/timeline.h"
#include "core/formats/frame_rate.h"
#include "core/formats/matrices.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel::convert {
namespace {

// Assimp's own nodes, such as "<MD5_Root>" and "$dummy_root".
bool IsInvented(const aiNode& node) {
  const absl::string_view name = node.mName.C_Str();
  return absl::StartsWith(name, "$dummy") || (absl::StartsWith(name, "<") && absl::EndsWith(name, ">"));
}

void AddValue(const aiVector3D& value, std::vector<float>& values) {
  values.insert(values.end(), {value.x, value.y, value.z});
}

void AddValue(const aiQuaternion& value, std::vector<float>& values) {
  values.insert(values.end(), {value.x, value.y, value.z, value.w});
}

// Calls `visit` with each channel that has keys, and those keys.
template <typename Visit>
void ForEachTrack(const aiNodeAnim& node, const Visit& visit) {
  if (node.mNumPositionKeys > 0)
    visit(v1::CHANNEL_TRANSLATION, absl::MakeSpan(node.mPositionKeys, node.mNumPositionKeys));
  if (node.mNumRotationKeys > 0) visit(v1::CHANNEL_ROTATION, absl::MakeSpan(node.mRotationKeys, node.mNumRotationKeys));
  if (node.mNumScalingKeys > 0) visit(v1::CHANNEL_SCALE, absl::MakeSpan(node.mScalingKeys, node.mNumScalingKeys));
}

class SceneReader {
 public:
  SceneReader(const aiScene& source, Job& job) : source_(source), job_(job) { scene_.source = &source; }

  absl::StatusOr<Scene> Read() && {
    KEYREEL_RETURN_IF_ERROR(ReadNodes());
    // Assimp leaves these with Z up.
    if (job_.extension() == ".smd") scene_.axes = ZUpToYUp();
    for (const auto& [node, holder] : holders_) KEYREEL_RETURN_IF_ERROR(ReadObjects(node, *holder));
    for (const aiAnimation* animation : absl::MakeSpan(source_.mAnimations, source_.mNumAnimations)) {
      KEYREEL_RETURN_IF_ERROR(ReadClip(*animation));
    }
    if (source_.HasCameras() || source_.HasLights()) job_.Warn("cameras and lights are left out.");
    return std::move(scene_);
  }

 private:
  absl::Status ReadNodes() {
    const aiNode* root = source_.mRootNode;
    // The root that Assimp makes up holds the turn to Y up.
    if (IsInvented(*root))
      scene_.axes = glm::normalize(glm::dquat(Decompose(MatrixOf(root->mTransformation)).rotation));
    for (std::vector<std::pair<const aiNode*, int>> pending = {{root, kNoNode}}; !pending.empty();) {
      const auto [node, parent] = pending.back();
      pending.pop_back();
      const bool invented = IsInvented(*node);
      // Assimp draws the bones of an .md5anim, whatever it is told.
      const bool holds = node->mNumMeshes > 0 && job_.extension() != ".md5anim";
      const bool placed = !(invented && (node == root || node->mTransformation.IsIdentity()));
      const int index = static_cast<int>(scene_.nodes.size());
      if (placed || holds) {
        KEYREEL_RETURN_IF_ERROR(CheckCount(index + 1, kMaxJoints, "or more nodes"));
        const glm::dmat4 matrix = placed ? MatrixOf(node->mTransformation) : glm::dmat4(1);
        const SceneNode& added = scene_.nodes.emplace_back(
            SceneNode{invented ? (holds ? "mesh" : "") : ToText(node->mName), parent, Decompose(matrix)});
        if (LostShear(matrix, added.local)) job_.Warn("the shear of node " + Quoted(added.name) + " is lost.");
        by_name_[ToText(node->mName)].push_back(index);
        if (holds) holders_.emplace_back(index, node);
      }
      for (unsigned child = node->mNumChildren; child-- > 0;) {
        pending.emplace_back(node->mChildren[child], placed ? index : parent);
      }
    }
    return absl::OkStatus();
  }

  int FindNode(const std::string& name) {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) return kNoNode;
    if (found->second.size() > 1) {
      job_.Warn("several nodes are named " + Quoted(name) + ", so its keys and weights go to the first.");
    }
    return found->second.front();
  }

  absl::Status ReadObjects(int node, const aiNode& holder) {
    for (const unsigned index : absl::MakeSpan(holder.mMeshes, holder.mNumMeshes)) {
      if (index >= source_.mNumMeshes) return Invalid("a node names a mesh that it lacks. Export it again.");
      const aiMesh* mesh = source_.mMeshes[index];
      if (mesh->mNumAnimMeshes > 0) job_.Warn("morph targets are left out.");
      SceneObject& object = scene_.objects.emplace_back(SceneObject{.node = node, .meshes = {mesh}});
      for (const aiBone* bone : absl::MakeSpan(mesh->mBones, mesh->mNumBones)) {
        const std::string name = ToText(bone->mName);
        const int joint = FindNode(name);
        if (joint == kNoNode) {
          job_.Warn("the skin weights of " + Quoted(name) + " are left out, as no node has that name.");
        } else {
          object.bones.push_back({name, joint, MatrixOf(bone->mOffsetMatrix)});
        }
      }
    }
    return absl::OkStatus();
  }

  absl::Status ReadClip(const aiAnimation& animation) {
    SceneClip& clip = scene_.clips.emplace_back();
    clip.clip.name = ToText(animation.mName);
    clip.clip.name_is_provenance = clip.clip.name.empty();
    if (clip.clip.name.empty()) {
      clip.clip.name = source_.mNumAnimations == 1 ? job_.stem() : absl::StrCat("animation_", scene_.clips.size() - 1);
    }
    // An .smd has no rate, and Assimp makes one up.
    double ticks = job_.extension() == ".smd" ? 0 : animation.mTicksPerSecond;
    if (!(ticks > 1e-3 && ticks < 1e9)) {
      ticks = FrameRate().PerSecond();
      if (animation.mDuration > 0) job_.Warn("it does not say how fast it plays, so it is read at 30 frames a second.");
    }
    const absl::Span<aiNodeAnim* const> nodes(animation.mChannels, animation.mNumChannels);
    std::vector<std::vector<float>> times;
    double start = HUGE_VAL;
    double end = -HUGE_VAL;
    bool in_order = true;
    for (const aiNodeAnim* node : nodes) {
      ForEachTrack(*node, [&](v1::Channel, const auto keys) {
        std::vector<float>& own = times.emplace_back();
        for (const auto& key : keys) {
          const double time = key.mTime / ticks;
          in_order =
              in_order && std::abs(time) <= kMaxSeconds && (own.empty() || static_cast<float>(time) >= own.back());
          own.push_back(static_cast<float>(time));
        }
        // Assimp gives a channel that has no keys one at time 0.
        if (keys.size() == 1) return;
        start = std::min(start, keys.front().mTime / ticks);
        end = std::max(end, keys.back().mTime / ticks);
      });
    }
    if (!in_order) return Invalid("the keys of clip ", Quoted(clip.clip.name), " are out of order. Export it again.");
    if (start > end) start = end = 0;
    constexpr double kFastestFrames = 240;
    const auto stated = ticks > 1 && ticks <= kFastestFrames ? UsualFrameRate(1 / ticks, 1e-5 / ticks) : std::nullopt;
    const Timeline timeline(stated ? *stated : GuessFrameRate(times), start);
    timeline.Describe(end, clip.clip);
    for (const aiNodeAnim* node : nodes) ReadTracks(*node, timeline, ticks, clip);
    return absl::OkStatus();
  }

  void ReadTracks(const aiNodeAnim& channels, const Timeline& timeline, double ticks, SceneClip& clip) {
    const std::string name = ToText(channels.mNodeName);
    const int node = FindNode(name);
    if (node == kNoNode) return job_.Warn("the keys of " + Quoted(name) + " are left out, as no node has that name.");
    ForEachTrack(channels, [&](v1::Channel channel, const auto keys) {
      std::vector<double> times;
      std::vector<float> values;
      for (const auto& key : keys) {
        times.push_back(After(times, timeline.Place(key.mTime / ticks)));
        AddValue(key.mValue, values);
      }
      clip.tracks[{node, channel}] = MakeKeys(std::move(times), std::move(values), {}, clip.clip.frame_rate);
    });
  }

  const aiScene& source_;
  Job& job_;
  Scene scene_;
  absl::flat_hash_map<std::string, std::vector<int>> by_name_;
  std::vector<std::pair<int, const aiNode*>> holders_;
};

// Assimp takes what there is of these text formats without a word.
bool IsCutShort(absl::string_view text, const std::string& extension) {
  const bool md5 = absl::StartsWith(extension, ".md5");
  if (!md5 && extension != ".smd") return false;
  absl::string_view last;
  // Blocks that the header promises, less those that there are.
  int64_t missing = 0;
  for (absl::string_view line : absl::StrSplit(text, absl::ByAnyChar("\r\n"))) {
    line = absl::StripAsciiWhitespace(line.substr(0, line.find("//")));
    if (!line.empty()) last = line;
    uint32_t count = 0;
    if (absl::ConsumePrefix(&line, "numFrames") || absl::ConsumePrefix(&line, "numMeshes")) {
      if (absl::SimpleAtoi(line, &count)) missing += count;
    } else if ((absl::StartsWith(line, "frame") || absl::StartsWith(line, "mesh")) && absl::EndsWith(line, "{")) {
      --missing;
    }
  }
  return md5 ? last != "}" || missing > 0 : last != "end" || !absl::StrContains(text, "skeleton");
}

}  // namespace

absl::StatusOr<Document> ImportOtherFormat(absl::string_view bytes, Job& job) {
  absl::ConsumePrefix(&bytes, "\xEF\xBB\xBF");
  if (IsCutShort(bytes, job.extension())) return Invalid("it is cut short. Copy or export it again.");
  // After a bare LF, Assimp takes an MD5 header's next line for a value, and so misses the frame rate.
  std::string with_crlf;
  if (absl::StartsWith(job.extension(), ".md5")) {
    bytes = with_crlf = absl::StrReplaceAll(bytes, {{"\r\n", "\r\n"}, {"\r", "\r\n"}, {"\n", "\r\n"}});
  }
  KEYREEL_ASSIGN_OR_RETURN(const aiScene* source, job.Load(bytes));
  KEYREEL_ASSIGN_OR_RETURN(Scene scene, SceneReader(*source, job).Read());
  return ToDocument(std::move(scene), job);
}

}  // namespace keyreel::convert
