#include "core/convert/collada/nodes.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "absl/strings/match.h"
#include "core/formats/matrices.h"
#include "core/model/text.h"
#include "keyreel/model/limits.h"

namespace keyreel::convert::collada {
namespace {

struct StepType {
  absl::string_view tag;
  Step::Kind kind;
  size_t numbers;
};

constexpr std::array<StepType, 5> kStepTypes = {{
    {"translate", Step::Kind::kTranslate, 3},
    {"rotate", Step::Kind::kRotate, 4},
    {"scale", Step::Kind::kScale, 3},
    {"matrix", Step::Kind::kMatrix, 16},
    {"lookat", Step::Kind::kLookAt, 9},
}};

glm::dmat4 MatrixOf(const Step& step) {
  const double* numbers = step.numbers.data();
  const glm::dvec3 vector = glm::make_vec3(numbers);
  switch (step.kind) {
    case Step::Kind::kTranslate:
      return glm::translate(glm::dmat4(1), vector);
    case Step::Kind::kRotate:
      // Autodesk's exporter writes no turn as 0 0 0 0.
      return glm::length(vector) > 0 ? glm::rotate(glm::dmat4(1), glm::radians(numbers[3]), vector) : glm::dmat4(1);
    case Step::Kind::kScale:
      return glm::scale(glm::dmat4(1), vector);
    case Step::Kind::kMatrix:
      return RowMajor(numbers);
    case Step::Kind::kLookAt:
      break;
  }
  const glm::dmat4 view = glm::lookAt(vector, glm::make_vec3(numbers + 3), glm::make_vec3(numbers + 6));
  return IsUsable(view) ? glm::inverse(view) : glm::translate(glm::dmat4(1), vector);
}

absl::Status ReadSpace(const File& file, Scene& scene) {
  const Element asset = file.root().child("asset");
  if (const pugi::xml_attribute metres = asset.child("unit").attribute("meter")) {
    if (!ParseNumber(metres.value(), scene.unit) || !(scene.unit >= 1e-9 && scene.unit <= 1e9)) {
      return file.Fault(asset.child("unit"), "its unit is ", Quoted(metres.value()), " metres, which is not usable.");
    }
  }
  const absl::string_view up = asset.child("up_axis").text().get();
  if (absl::EqualsIgnoreCase(up, "Z_UP")) {
    scene.axes = ZUpToYUp();
  } else if (absl::EqualsIgnoreCase(up, "X_UP")) {
    scene.axes = glm::angleAxis(glm::half_pi<double>(), glm::dvec3(0, 0, 1));
  } else if (!up.empty() && !absl::EqualsIgnoreCase(up, "Y_UP")) {
    return file.Fault(asset.child("up_axis"), "its up axis is ", Quoted(up), ", and not X_UP, Y_UP or Z_UP.");
  }
  return absl::OkStatus();
}

absl::StatusOr<Element> FindScene(const File& file, Job& job) {
  const Element first = file.root().child("library_visual_scenes").child("visual_scene");
  if (first.next_sibling("visual_scene")) job.Warn("scenes other than its main one are left out.");
  if (const Element chosen = file.root().child("scene").child("instance_visual_scene")) {
    return file.Follow(chosen, "url", "visual_scene");
  }
  if (first) return first;
  return Invalid("it has no scene. Export it with its objects selected.");
}

absl::StatusOr<std::vector<Step>> ReadSteps(const File& file, Element node, Job& job) {
  std::vector<Step> steps;
  for (const Element child : node.children()) {
    if (Is(child, "skew")) job.Warn("the skew of node " + Quoted(NameOf(node)) + " is lost.");
    for (const StepType& type : kStepTypes) {
      if (!Is(child, type.tag)) continue;
      KEYREEL_ASSIGN_OR_RETURN(std::vector<double> numbers, file.Numbers(child));
      if (numbers.size() != type.numbers) {
        return file.Fault(child, "<", type.tag, "> has ", numbers.size(), " numbers, and needs ", type.numbers, ".");
      }
      steps.push_back({type.kind, child.attribute("sid").value(), std::move(numbers)});
    }
  }
  return steps;
}

using Pending = std::vector<std::pair<Element, int>>;

// Last first, so that they are taken in order.
void PushChildren(const File& file, Element owner, int index, Pending& pending, Job& job) {
  for (Element child = owner.last_child(); child; child = child.previous_sibling()) {
    if (Is(child, "node")) pending.emplace_back(child, index);
    if (!Is(child, "instance_node")) continue;
    const absl::string_view url = child.attribute("url").value();
    if (const Element used = file.Find(url, "node")) {
      pending.emplace_back(used, index);
    } else {
      job.Warn("the node " + Quoted(url) + " is left out, as it is not in this file.");
    }
  }
}

}  // namespace

absl::StatusOr<std::vector<Node>> ReadNodes(const File& file, Scene& scene, Job& job) {
  KEYREEL_RETURN_IF_ERROR(ReadSpace(file, scene));
  KEYREEL_ASSIGN_OR_RETURN(const Element top, FindScene(file, job));
  std::vector<Node> nodes;
  Pending pending;
  // The last node that each element made.
  std::map<Element, int> latest;
  // The nodes from the top down to the last.
  std::vector<int> path;
  for (PushChildren(file, top, kNoNode, pending, job); !pending.empty();) {
    const auto [element, parent] = pending.back();
    pending.pop_back();
    if (nodes.size() + pending.size() >= kMaxJoints)
      return file.Fault(element, "it has more than ", kMaxJoints, " nodes.");
    const int index = static_cast<int>(nodes.size());
    while (!path.empty() && path.back() != parent) path.pop_back();
    const int earlier = std::exchange(latest.try_emplace(element, kNoNode).first->second, index);
    if (std::binary_search(path.begin(), path.end(), earlier)) {
      return file.Fault(element, "node ", Quoted(NameOf(element)), " holds itself.");
    }
    path.push_back(index);
    Node& node = nodes.emplace_back(Node{.element = element, .end = index + 1});
    KEYREEL_ASSIGN_OR_RETURN(node.steps, ReadSteps(file, element, job));
    std::string name = NameOf(element);
    if (name.empty()) name = ToUtf8(element.attribute("sid").value());
    bool sheared = false;
    const bool device = element.child("instance_camera") || element.child("instance_light");
    scene.nodes.push_back({name, parent, Compose(node.steps, sheared), device});
    if (sheared) job.Warn("the shear of node " + Quoted(name) + " is lost.");
    PushChildren(file, element, index, pending, job);
  }
  for (size_t node = nodes.size(); node-- > 0;) {
    if (const int parent = scene.nodes[node].parent; parent != kNoNode) {
      nodes[parent].end = std::max(nodes[parent].end, nodes[node].end);
    }
  }
  return nodes;
}

Transform Compose(absl::Span<const Step> steps, bool& sheared) {
  glm::dmat4 matrix(1);
  // A matrix cannot say which axis is mirrored, nor how a node with no size is turned, but its steps can.
  glm::dvec3 scale(1);
  size_t count = steps.size();
  for (; count > 0 && steps[count - 1].kind == Step::Kind::kScale; --count) {
    scale *= glm::make_vec3(steps[count - 1].numbers.data());
  }
  for (const Step& step : steps.first(count)) matrix *= MatrixOf(step);
  Transform transform = Decompose(matrix);
  sheared = sheared || LostShear(matrix, transform);
  transform.scale *= glm::vec3(scale);
  return transform;
}

glm::dmat4 RowMajor(const double* numbers) { return glm::transpose(glm::make_mat4(numbers)); }

}  // namespace keyreel::convert::collada
