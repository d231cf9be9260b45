#include "core/formats/gltf/hierarchy.h"

#include <algorithm>

#include <glm/gtc/type_ptr.hpp>

#include "absl/container/flat_hash_map.h"
#include "core/formats/gltf/extras.h"
#include "core/formats/matrices.h"
#include "core/formats/node_names.h"
#include "core/model/text.h"
#include "core/model/unique_names.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel::gltf {
namespace {

class HierarchyReader {
 public:
  explicit HierarchyReader(Input& input)
      : input_(input), model_(input.model()), uses_(model_.nodes.size()), nodes_(result_.nodes) {
    nodes_.resize(model_.nodes.size());
  }

  absl::StatusOr<Hierarchy> Read() && {
    KEYREEL_RETURN_IF_ERROR(LinkParents());
    FindUses();
    KEYREEL_RETURN_IF_ERROR(Order());
    for (const int node : result_.order) ReadTransform(node);
    ChooseJoints();
    NameNodes();
    KEYREEL_RETURN_IF_ERROR(BuildSkeleton());
    KEYREEL_RETURN_IF_ERROR(NameMorphs());
    return std::move(result_);
  }

 private:
  struct Use {
    bool in_skin = false;
    bool animated = false;
    bool helper = false;
    bool joint = false;
  };

  std::string Label(int node) const {
    const std::string& name = model_.nodes[node].name;
    return absl::StrCat("node ", node, name.empty() ? "" : absl::StrCat(" (", Quoted(name), ")"));
  }

  absl::Status LinkParents() {
    for (int node = 0; node < std::ssize(nodes_); ++node) {
      for (const int child : model_.nodes[node].children) {
        const int other = std::exchange(nodes_[child].parent, node);
        if (other == Node::kNone) continue;
        return Invalid(Label(child), " is a child of both ", Label(other), " and ", Label(node),
                       ". A node has one parent, and the hierarchy no cycle: export the file again.");
      }
    }
    return absl::OkStatus();
  }

  void FindUses() {
    for (const tinygltf::Skin& skin : model_.skins) {
      for (const int joint : skin.joints) uses_[joint].in_skin = true;
    }
    for (const tinygltf::Animation& animation : model_.animations) {
      for (const tinygltf::AnimationChannel& channel : animation.channels) {
        if (channel.target_node >= 0 && channel.target_path != "weights") uses_[channel.target_node].animated = true;
      }
    }
  }

  // Appends a tree, depth first.
  void Walk(int top, std::vector<int>& order) const {
    for (std::vector<int> pending = {top}; !pending.empty();) {
      const std::vector<int>& children = model_.nodes[order.emplace_back(pending.back())].children;
      pending.pop_back();
      pending.insert(pending.end(), children.rbegin(), children.rend());
    }
  }

  // The node at the top of each node's tree.
  absl::StatusOr<std::vector<int>> FindTops() const {
    std::vector<int> tops(nodes_.size(), Node::kNone);
    for (int top = 0; top < std::ssize(nodes_); ++top) {
      if (nodes_[top].parent != Node::kNone) continue;
      std::vector<int> tree;
      Walk(top, tree);
      for (const int node : tree) tops[node] = top;
    }
    const auto lost = std::find(tops.begin(), tops.end(), Node::kNone);
    if (lost == tops.end()) return tops;
    auto node = static_cast<int>(lost - tops.begin());
    // It may only hang from the cycle.
    for (size_t step = 0; step < nodes_.size(); ++step) node = nodes_[node].parent;
    return Invalid(Label(node), " is its own ancestor. Break the cycle in the hierarchy.");
  }

  // Takes the scene's trees, and any others that a skin or an animation needs.
  absl::Status Order() {
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<int> tops, FindTops());
    std::vector<bool> walked(nodes_.size());
    const auto take = [&](int node) {
      if (!walked[tops[node]]) Walk(tops[node], result_.order);
      walked[tops[node]] = true;
    };
    if (!model_.scenes.empty()) {
      for (const int node : model_.scenes[std::max(model_.defaultScene, 0)].nodes) take(node);
    }
    const bool no_scene = result_.order.empty();
    for (int node = 0; node < std::ssize(nodes_); ++node) {
      if (no_scene || uses_[node].in_skin || uses_[node].animated) take(node);
    }
    if (const size_t left = nodes_.size() - result_.order.size(); left > 0) {
      input_.Warn(absl::StrCat("nodes outside the default scene are left out (", left, " of them)."));
    }
    if (input_.ours()) RestoreWrittenOrder();
    return absl::OkStatus();
  }

  bool IsMarkedAsHelper(int node) const {
    return input_.ours() && Member(OurExtras(input_.Item("nodes", node)), "helper") == true;
  }

  // Keyreel writes a skeleton's joints in their own order, which need not be depth first, and any root above them last.
  void RestoreWrittenOrder() {
    std::vector<int> ranks(nodes_.size());
    for (const int node : result_.order) {
      const int parent = nodes_[node].parent;
      ranks[node] = parent == Node::kNone && IsMarkedAsHelper(node) ? -1 : node;
      if (parent != Node::kNone && ranks[parent] > node) return;
    }
    std::stable_sort(result_.order.begin(), result_.order.end(), [&](int a, int b) { return ranks[a] < ranks[b]; });
  }

  void ReadTransform(int node) {
    const tinygltf::Node& it = model_.nodes[node];
    Transform& local = nodes_[node].local;
    if (!it.matrix.empty()) {
      const glm::dmat4 matrix = glm::make_mat4(it.matrix.data());
      local = Decompose(matrix);
      if (LostShear(matrix, local)) input_.Warn(absl::StrCat("the shear in the matrix of ", Label(node), " is lost."));
    }
    const auto vector = [](const std::vector<double>& numbers) {
      return glm::vec3(numbers[0], numbers[1], numbers[2]);
    };
    if (!it.translation.empty()) local.translation = vector(it.translation);
    if (!it.rotation.empty()) local.rotation = glm::quat(static_cast<float>(it.rotation[3]), vector(it.rotation));
    if (!it.scale.empty()) local.scale = vector(it.scale);
  }

  void ChooseJoints() {
    std::vector<bool> moves(nodes_.size());
    for (const int node : result_.order) {
      const Json& json = input_.Item("nodes", node);
      const tinygltf::Node& it = model_.nodes[node];
      Use& use = uses_[node];
      const int parent = nodes_[node].parent;
      moves[node] = use.animated || use.in_skin || (parent != Node::kNone && moves[parent]);
      const bool device = json.contains("camera") || Member(json, "extensions").contains("KHR_lights_punctual");
      if (device) input_.Warn("cameras and lights are left out.");
      const bool only_holds = it.mesh >= 0 ? it.skin >= 0 : device;
      use.helper = IsMarkedAsHelper(node) && !use.animated && nodes_[node].local == Transform{};
      use.joint = !use.helper && (moves[node] || !it.children.empty() || !only_holds);
    }
  }

  void NameNodes() {
    std::vector<NodeToName> given;
    given.reserve(nodes_.size());
    for (size_t node = 0; node < nodes_.size(); ++node) {
      given.push_back({model_.nodes[node].name, nodes_[node].parent, uses_[node].joint, uses_[node].in_skin});
    }
    std::vector<std::string> names = UniqueNodeNames(given, result_.order);
    for (const int node : result_.order) nodes_[node].name = std::move(names[node]);
  }

  absl::Status BuildSkeleton() {
    std::vector<Joint>& joints = result_.skeleton.joints;
    for (const int index : result_.order) {
      Node& node = nodes_[index];
      const int above = node.parent == Node::kNone ? Joint::kNoParent : nodes_[node.parent].joint;
      if (uses_[index].helper) node.joint = above;
      if (uses_[index].joint) {
        node.joint = static_cast<int>(joints.size());
        joints.push_back({node.name, above, node.local});
      }
      if (uses_[index].in_skin && node.joint == Node::kNone) {
        return Invalid(Label(index), " is in a skin, but its extras say that it is no joint. Remove those extras.");
      }
    }
    if (joints.empty()) return Invalid("it has no nodes to make a skeleton of. Export it with its objects selected.");
    return Validate(result_.skeleton);
  }

  // A shape's name alone names its curve, unless another shape in the scene has it too.
  absl::Status NameMorphs() {
    absl::flat_hash_map<std::string, int> users;
    for (const int node : result_.order) {
      const int mesh = model_.nodes[node].mesh;
      if (mesh < 0) continue;
      size_t count = 0;
      for (const auto& primitive : model_.meshes[mesh].primitives) count = std::max(count, primitive.targets.size());
      KEYREEL_RETURN_IF_ERROR(CheckCount(count, kMaxCurves, "morph targets in one mesh"));
      KEYREEL_RETURN_IF_ERROR(input_.Spend(model_.meshes[mesh].primitives.size() * sizeof(tinygltf::Primitive)));
      const Json& names = Member(Member(input_.Item("meshes", mesh), "extras"), "targetNames");
      for (size_t target = 0; target < count; ++target) {
        const std::string& name = nodes_[node].morphs.emplace_back(TextOf(Element(names, target)));
        KEYREEL_RETURN_IF_ERROR(input_.Spend(4 * (sizeof(std::string) + name.size() + nodes_[node].name.size())));
        ++users[name];
      }
    }
    UniqueNames curves;
    for (const auto& [name, count] : users) {
      if (count == 1) curves.Reserve(name);
    }
    for (const int index : result_.order) {
      Node& node = nodes_[index];
      const Json& given = Member(OurExtras(input_.Item("nodes", index)), "curves");
      for (const std::string& morph : node.morphs) {
        const size_t target = node.curves.size();
        std::string curve = Elements(given).size() == node.morphs.size() ? TextOf(given[target]) : "";
        if (curve.empty() && morph.empty()) curve = curves.Take(absl::StrCat(node.name, "[", target, "]"));
        if (curve.empty()) curve = users[morph] == 1 ? morph : curves.Take(absl::StrCat(node.name, ".", morph));
        node.curves.push_back(std::move(curve));
      }
    }
    return absl::OkStatus();
  }

  Input& input_;
  const tinygltf::Model& model_;
  std::vector<Use> uses_;
  Hierarchy result_;
  std::vector<Node>& nodes_;
};

}  // namespace

absl::StatusOr<Hierarchy> ReadHierarchy(Input& input) { return HierarchyReader(input).Read(); }

}  // namespace keyreel::gltf
