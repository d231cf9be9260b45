#include "core/convert/collada/controllers.h"

#include <algorithm>
#include <array>

#include "absl/strings/strip.h"
#include "core/model/text.h"
#include "keyreel/model/limits.h"

namespace keyreel::convert::collada {
namespace {

class ObjectReader {
 public:
  ObjectReader(const File& file, const std::vector<Node>& nodes, const Scene& scene, Job& job)
      : file_(file), nodes_(nodes), scene_(scene), job_(job) {
    for (const Element library : file.root().children("library_controllers")) {
      for (const Element controller : library.children("controller")) {
        const Element morph = controller.child("morph");
        if (morph) morphs_.try_emplace(file.Find(morph.attribute("source").value(), "geometry"), morph);
      }
    }
    for (int node = 0; node < std::ssize(nodes); ++node) {
      by_sid_[nodes[node].element.attribute("sid").value()].push_back(node);
      by_id_[nodes[node].element.attribute("id").value()].push_back(node);
      by_name_[nodes[node].element.attribute("name").value()].push_back(node);
    }
  }

  // Leaves `object` without geometry if there is none to read.
  absl::Status Read(Object& object, SceneObject& held) {
    absl::string_view url = object.instance.attribute("url").value();
    Element controller = Is(object.instance, "instance_controller") ? file_.Find(url, "controller") : Element();
    if (const Element skin = controller.child("skin")) {
      object.skin = controller;
      KEYREEL_RETURN_IF_ERROR(ReadSkin(skin, object.instance, held));
      url = skin.attribute("source").value();
      controller = file_.Find(url, "geometry") ? Element() : file_.Find(url, "controller");
    }
    Element morph = controller.child("morph");
    if (morph) url = morph.attribute("source").value();
    object.geometry = file_.Find(url, "geometry");
    if (!object.geometry.child("mesh")) {
      object.geometry = Element();
      job_.Warn("the geometry " + Quoted(url) + " is left out, as it is not a mesh in this file.");
      return absl::OkStatus();
    }
    // Blender writes a mesh's shape keys as a controller that nothing refers to.
    if (!morph) morph = morphs_[object.geometry];
    return morph ? ReadMorph(morph, object, held) : absl::OkStatus();
  }

 private:
  using NodesByText = absl::flat_hash_map<std::string, std::vector<int>>;

  // The use of that node which is nearest to the object, for scenes that use a whole character several times.
  std::vector<int> FindSkeletons(Element instance, int holder) const {
    std::vector<int> tops;
    for (const Element skeleton : instance.children("skeleton")) {
      const auto found = by_id_.find(absl::StripPrefix(skeleton.text().get(), "#"));
      if (found == by_id_.end()) continue;
      const auto ancestor = [&](int top) {
        int above = holder;
        while (above != kNoNode && !(above <= top && top < nodes_[above].end)) above = scene_.nodes[above].parent;
        return above;
      };
      tops.push_back(*std::max_element(found->second.begin(), found->second.end(),
                                       [&](int a, int b) { return ancestor(a) < ancestor(b); }));
    }
    return tops;
  }

  // A skin names joints by their `sid` under its skeletons, though some exporters use `id` or `name`.
  int FindJoint(const std::string& name, const std::vector<int>& tops, bool by_id) const {
    const std::array<const NodesByText*, 3> tables = {by_id ? &by_id_ : &by_sid_, by_id ? &by_sid_ : &by_id_,
                                                      &by_name_};
    int elsewhere = kNoNode;
    for (const NodesByText* table : tables) {
      const auto found = table->find(name);
      if (found == table->end()) continue;
      for (const int top : tops) {
        const auto node = std::lower_bound(found->second.begin(), found->second.end(), top);
        if (node != found->second.end() && *node < nodes_[top].end) return *node;
      }
      if (elsewhere == kNoNode) elsewhere = found->second.front();
    }
    return elsewhere;
  }

  absl::Status ReadSkin(Element skin, Element instance, SceneObject& held) {
    if (const Element shape = skin.child("bind_shape_matrix")) {
      KEYREEL_ASSIGN_OR_RETURN(const std::vector<double> numbers, file_.Numbers(shape));
      if (numbers.size() != 16)
        return file_.Fault(shape, "a bind shape has ", numbers.size(), " numbers, and needs 16.");
      held.bind_shape = RowMajor(numbers.data());
    }
    KEYREEL_ASSIGN_OR_RETURN(const Element joints, file_.Input(skin.child("joints"), "JOINT"));
    KEYREEL_ASSIGN_OR_RETURN(const Element source, file_.Input(skin.child("joints"), "INV_BIND_MATRIX"));
    KEYREEL_ASSIGN_OR_RETURN(const Table matrices, file_.ReadTable(source));
    const std::vector<std::string> names = File::ReadNames(joints);
    if (matrices.numbers.size() != 16 * names.size()) {
      return file_.Fault(skin, "a skin has ", names.size(), " joints, but ", matrices.numbers.size() / 16,
                         " inverse bind matrices.");
    }
    const std::vector<int> tops = FindSkeletons(instance, held.node);
    for (size_t at = 0; at < names.size(); ++at) {
      const int node = FindJoint(names[at], tops, !joints.child("IDREF_array").empty());
      if (node == kNoNode) {
        job_.Warn("the skin weights of " + Quoted(names[at]) + " are left out, as the scene has no such joint.");
      } else {
        held.bones.push_back({ToUtf8(names[at]), node, RowMajor(&matrices.numbers[16 * at])});
      }
    }
    return absl::OkStatus();
  }

  absl::Status ReadMorph(Element morph, Object& object, SceneObject& held) {
    KEYREEL_ASSIGN_OR_RETURN(const Element targets, file_.Input(morph.child("targets"), "MORPH_TARGET"));
    KEYREEL_ASSIGN_OR_RETURN(object.weights, file_.Input(morph.child("targets"), "MORPH_WEIGHT"));
    KEYREEL_ASSIGN_OR_RETURN(const Table weights, file_.ReadTable(object.weights));
    const std::vector<std::string> ids = File::ReadNames(targets);
    KEYREEL_RETURN_IF_ERROR(CheckCount(ids.size(), kMaxCurves, "morph targets in one mesh"));
    const bool relative = absl::string_view(morph.attribute("method").value()) == "RELATIVE";
    for (size_t at = 0; at < ids.size(); ++at) {
      const Element target = object.targets.emplace_back(file_.Find(ids[at], "geometry"));
      if (!target) return file_.Fault(targets, "the morph target ", Quoted(ids[at]), " is not in this file.");
      const auto weight = static_cast<float>(at < weights.numbers.size() ? weights.numbers[at] : 0);
      held.shapes.push_back({.name = NameOf(target), .default_weight = weight, .relative = relative});
    }
    return absl::OkStatus();
  }

  const File& file_;
  const std::vector<Node>& nodes_;
  const Scene& scene_;
  Job& job_;
  NodesByText by_sid_;
  NodesByText by_id_;
  NodesByText by_name_;
  // By the geometry that they change.
  std::map<Element, Element> morphs_;
};

}  // namespace

absl::StatusOr<std::vector<Object>> ReadObjects(const File& file, const std::vector<Node>& nodes, Scene& scene,
                                                Job& job) {
  ObjectReader reader(file, nodes, scene, job);
  std::vector<Object> objects;
  for (int node = 0; node < std::ssize(nodes); ++node) {
    for (const Element child : nodes[node].element.children()) {
      if (!Is(child, "instance_geometry") && !Is(child, "instance_controller")) continue;
      KEYREEL_RETURN_IF_ERROR(CheckCount(objects.size() + 1, kMaxMeshItems, "or more parts in the mesh"));
      Object object{.instance = child};
      SceneObject held{.node = node};
      KEYREEL_RETURN_IF_ERROR(reader.Read(object, held));
      if (!object.geometry) continue;
      objects.push_back(std::move(object));
      scene.objects.push_back(std::move(held));
    }
  }
  return objects;
}

}  // namespace keyreel::convert::collada
