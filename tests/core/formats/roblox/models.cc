#include "tests/core/formats/roblox/models.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "core/formats/roblox/binary.h"
#include "core/formats/roblox/xml.h"
#include "keyreel/playback/sampler.h"
#include "tests/support/matchers.h"

namespace keyreel::models {
namespace {

using roblox::Instance;

bool Same(const roblox::Value& a, const roblox::Value& b) {
  const auto* x = std::get_if<roblox::CFrame>(&a);
  const auto* y = std::get_if<roblox::CFrame>(&b);
  if (x == nullptr || y == nullptr) return a == b;
  const auto near = [](float p, float q) { return std::abs(p - q) <= 1e-4; };
  return glm::distance(x->position, y->position) <= 1e-4 &&
         std::equal(x->rows.begin(), x->rows.end(), y->rows.begin(), near);
}

std::string Differs(Instance a, Instance b, const std::string& above) {
  const std::string path = above + "/" + a.name();
  if (a.class_name != b.class_name || a.name() != b.name()) return path + " is " + b.class_name + " " + b.name();
  for (const auto& [one, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    for (const auto& [name, value] : one->properties) {
      const roblox::Value* found = other->Find(name);
      const roblox::Value absent = name == "Priority" ? roblox::Token{2} : roblox::DefaultValue(name, value);
      if (name != "Name" && !Same(value, found == nullptr ? absent : *found)) return absl::StrCat(path, ".", name);
    }
  }
  if (a.children.size() != b.children.size()) return absl::StrCat(path, " has ", b.children.size(), " children");
  const auto order = [](const Instance& it) { return it.class_name == "Keyframe" ? it.Get<float>("Time") : HUGE_VALF; };
  for (Instance* it : {&a, &b}) {
    std::stable_sort(it->children.begin(), it->children.end(),
                     [&](const Instance& x, const Instance& y) { return order(x) < order(y); });
  }
  for (size_t at = 0; at < a.children.size(); ++at) {
    std::string difference = Differs(std::move(a.children[at]), std::move(b.children[at]), path);
    if (!difference.empty()) return difference;
  }
  return "";
}

}  // namespace

std::string Item(const std::string& kind, const std::string& name, const std::string& properties,
                 const std::string& children) {
  return absl::StrFormat("<Item class=\"%s\" referent=\"%s\"><Properties>%s%s</Properties>\n%s</Item>\n", kind, name,
                         Field("string", "Name", name), properties, children);
}

std::string Field(const std::string& type, const std::string& name, const std::string& text) {
  return absl::StrFormat("<%s name=\"%s\">%s</%s>", type, name, text, type);
}

std::string CFrameField(const std::string& name, const glm::dvec3& studs, const Rows& rows) {
  std::string text = absl::StrFormat("<X>%.9g</X><Y>%.9g</Y><Z>%.9g</Z>", studs.x, studs.y, studs.z);
  for (int at = 0; at < 9; ++at)
    absl::StrAppendFormat(&text, "<R%1$d%2$d>%3$.9g</R%1$d%2$d>", at / 3, at % 3, rows[at]);
  return Field("CoordinateFrame", name, text);
}

std::string EasingFields(int style, int direction) {
  return Field("token", "EasingStyle", absl::StrCat(style)) +
         Field("token", "EasingDirection", absl::StrCat(direction));
}

std::string PoseItem(const std::string& name, const glm::dvec3& studs, const std::string& children,
                     const std::string& properties, const Rows& rows) {
  return Item("Pose", name, CFrameField("CFrame", studs, rows) + properties, children);
}

std::string Holder(const std::string& name, const std::string& children) {
  return Item("Pose", name, Field("float", "Weight", "0"), children);
}

std::string KeyframeItem(double time, const std::string& children, const std::string& name) {
  return Item("Keyframe", name, Field("float", "Time", absl::StrFormat("%.9g", time)), children);
}

std::string Sequence(const std::string& children, const std::string& name, const std::string& properties) {
  return Item("KeyframeSequence", name, properties, children);
}

std::string File(const std::string& items) { return "<roblox version=\"4\">\n" + items + "</roblox>\n"; }

ReadOptions WithRig(const std::string& rig) {
  ReadOptions options;
  options.import.set_rig(rig);
  return options;
}

absl::StatusOr<Document> Read(const std::string& bytes, const ReadOptions& options, Warnings* warnings) {
  Warnings ignored;
  return ReadRoblox(MemoryBytes(bytes), "file.rbxm", options, warnings == nullptr ? ignored : *warnings);
}

std::string Write(Writer writer, const Document& document, Warnings* warnings) {
  Warnings ignored;
  MemoryBytes bytes;
  Must(writer(document, {}, bytes, warnings == nullptr ? ignored : *warnings));
  return bytes.bytes();
}

WorldTransform WorldOf(const Document& document, const std::string& joint, double time) {
  std::vector<Transform> pose = RestPose(document.skeleton);
  if (!document.clips.empty()) ClipSampler(document.skeleton, document.clips[0]).SamplePose(time, absl::MakeSpan(pose));
  std::vector<WorldTransform> world(pose.size());
  LocalToWorld(document.skeleton, pose, absl::MakeSpan(world));
  return world[IndexJoints(document.skeleton).at(joint)];
}

double StudsFrom(const Document& document, const std::string& joint, double time, const glm::dvec3& studs) {
  return glm::distance(WorldOf(document, joint, time).position / 0.28, studs);
}

std::vector<Instance> Instances(const std::string& bytes) {
  Warnings warnings;
  const MemoryBytes source(bytes);
  return Must(absl::StartsWith(bytes, "<roblox!") ? roblox::ReadBinary(source, warnings) : roblox::ReadXml(source));
}

std::string TreeDifference(const std::string& wanted, const std::string& got) {
  return Differs({.children = Instances(wanted)}, {.children = Instances(got)}, "");
}

}  // namespace keyreel::models
