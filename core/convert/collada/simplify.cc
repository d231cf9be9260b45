#include "core/convert/collada/simplify.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace keyreel::convert::collada {
namespace {

std::string UrlOf(Element element) { return absl::StrCat("#", element.attribute("id").value()); }

Element AddStandIn(const std::string& id, Element scene) {
  Element node = scene.append_child("node");
  node.append_attribute("id") = id.c_str();
  return node;
}

// Checks what Assimp would use as indices unseen. It also misreads the joint -1, which stands for no joint.
absl::Status CleanWeights(const File& file, Element skin, Job& job) {
  const Element weights = skin.child("vertex_weights");
  KEYREEL_ASSIGN_OR_RETURN(const Element source, file.Input(weights, "JOINT"));
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<double> counts, file.Numbers(weights.child("vcount")));
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<double> pairs, file.Numbers(weights.child("v")));
  const auto joints = static_cast<double>(File::ReadNames(source).size());
  std::vector<int64_t> kept_counts;
  std::vector<int64_t> kept_pairs;
  size_t at = 0;
  for (const double count : counts) {
    int64_t& kept = kept_counts.emplace_back();
    for (int pair = 0; pair < count; ++pair, at += 2) {
      if (at + 1 >= pairs.size() || pairs[at] >= joints || !(pairs[at + 1] >= 0 && pairs[at + 1] <= UINT32_MAX)) {
        return file.Fault(weights, "the skin weights of vertex ", kept_counts.size() - 1, " are damaged.");
      }
      if (pairs[at] < 0) continue;
      kept_pairs.insert(kept_pairs.end(), {static_cast<int64_t>(pairs[at]), static_cast<int64_t>(pairs[at + 1])});
      ++kept;
    }
  }
  if (kept_pairs.size() == at) return absl::OkStatus();
  job.Warn("skin weights on the bind shape, rather than on a joint, are left out.");
  weights.child("vcount").text() = absl::StrJoin(kept_counts, " ").c_str();
  weights.child("v").text() = absl::StrJoin(kept_pairs, " ").c_str();
  return absl::OkStatus();
}

}  // namespace

std::string StandIn(size_t object) { return absl::StrCat("keyreel object ", object); }

std::string StandIn(size_t object, size_t shape) { return absl::StrCat(StandIn(object), " shape ", shape); }

absl::Status Simplify(const File& file, const std::vector<Object>& objects, Job& job) {
  Element root = file.root();
  std::vector<Element> unwanted;
  for (const Element child : root.children()) {
    constexpr std::array<absl::string_view, 4> kWanted = {"library_images", "library_effects", "library_materials",
                                                          "library_geometries"};
    if (std::find(kWanted.begin(), kWanted.end(), child.name()) == kWanted.end()) unwanted.push_back(child);
  }
  Element controllers = root.append_child("library_controllers");
  Element scene = root.append_child("library_visual_scenes").append_child("visual_scene");
  scene.append_attribute("id") = "keyreel scene";
  root.append_child("scene").append_child("instance_visual_scene").append_attribute("url") = "#keyreel scene";
  for (size_t index = 0; index < objects.size(); ++index) {
    const Object& object = objects[index];
    Element instance = AddStandIn(StandIn(index), scene).append_copy(object.instance);
    instance.attribute("url") = UrlOf(object.skin ? object.skin : object.geometry).c_str();
    if (object.skin && object.skin.parent() != controllers) {
      Element skin = controllers.append_move(object.skin).child("skin");
      KEYREEL_RETURN_IF_ERROR(CleanWeights(file, skin, job));
      skin.attribute("source") = UrlOf(object.geometry).c_str();
    }
    for (size_t shape = 0; shape < object.targets.size(); ++shape) {
      AddStandIn(StandIn(index, shape), scene).append_child("instance_geometry").append_attribute("url") =
          UrlOf(object.targets[shape]).c_str();
    }
  }
  for (const Element child : unwanted) root.remove_child(child);
  return absl::OkStatus();
}

}  // namespace keyreel::convert::collada
