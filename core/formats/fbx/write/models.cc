#include "core/formats/fbx/write/models.h"

#include "core/formats/euler.h"
#include "core/formats/fbx/own_properties.h"
#include "core/formats/fbx/write/user_properties.h"

namespace keyreel::fbx_writer {
namespace {

int32_t InheritType(v1::ScaleInheritance inheritance) {
  if (inheritance == v1::SCALE_INHERITANCE_COMPONENTWISE) return 0;
  return inheritance == v1::SCALE_INHERITANCE_IGNORE_PARENT ? 2 : 1;
}

const char* KindName(NodeKind kind) {
  if (kind == NodeKind::kLimb) return "LimbNode";
  return kind == NodeKind::kNull ? "Null" : "Mesh";
}

Id WriteModel(const Node& node, Objects& objects) {
  Records& records = objects.records();
  const Id id = objects.Open("Model", node.joint.name, "Model", KindName(node.kind));
  records.Leaf("Version", 232);
  records.Open("Properties70");
  records.Property("RotationActive", "bool", "", "", 1);
  records.Property("InheritType", "enum", "", "", InheritType(node.joint.scale_inheritance));
  records.Property("DefaultAttributeIndex", "int", "Integer", "", 0);
  for (const v1::Channel channel : {v1::CHANNEL_TRANSLATION, v1::CHANNEL_ROTATION, v1::CHANNEL_SCALE}) {
    records.Property(PropertyOf(channel), PropertyOf(channel), "", "A+", RestValue(node.joint, channel));
  }
  if (node.part != nullptr) records.Property(kPartNameProperty, "KString", "", "", node.part->name());
  for (const UserProperty& property : node.properties) WriteUserProperty(property, records);
  records.Close();
  records.Leaf("Shading", Letter{'T'});
  records.Leaf("Culling", "CullingOff");
  records.Close();
  return id;
}

// This, rather than the Model's kind, is what makes a node a bone for Autodesk's programs.
Id WriteNodeAttribute(const Node& node, Objects& objects) {
  const Id id = objects.Open("NodeAttribute", node.joint.name, "NodeAttribute", KindName(node.kind));
  objects.records().Leaf("TypeFlags", node.kind == NodeKind::kLimb ? "Skeleton" : "Null");
  objects.records().Close();
  return id;
}

void WriteBindPose(const Layout& layout, const std::vector<Id>& models, Objects& objects) {
  Records& records = objects.records();
  objects.Open("Pose", "BindPose", "Pose", "BindPose");
  records.Leaf("Type", "BindPose");
  records.Leaf("Version", 100);
  records.Leaf("NbPoseNodes", static_cast<int32_t>(models.size()));
  for (size_t node = 0; node < models.size(); ++node) {
    records.Open("PoseNode");
    records.Leaf("Node", models[node]);
    records.Leaf("Matrix", InCentimetres(layout.nodes[node].bind, layout.nodes[node].nudge));
    records.Close();
  }
  records.Close();
}

}  // namespace

const char* PropertyOf(v1::Channel channel) {
  if (channel == v1::CHANNEL_TRANSLATION) return "Lcl Translation";
  return channel == v1::CHANNEL_ROTATION ? "Lcl Rotation" : "Lcl Scaling";
}

glm::dvec3 RestValue(const Joint& joint, v1::Channel channel) {
  if (channel == v1::CHANNEL_TRANSLATION) return glm::dvec3(joint.rest.translation) * kCentimetres;
  if (channel == v1::CHANNEL_SCALE) return joint.rest.scale;
  return XyzAngles(glm::dquat(joint.rest.rotation), glm::dvec3(0));
}

std::vector<Id> WriteModels(const Layout& layout, Objects& objects) {
  std::vector<Id> models;
  for (const Node& node : layout.nodes) {
    const Id id = models.emplace_back(WriteModel(node, objects));
    objects.Connect(id, node.joint.parent == Joint::kNoParent ? kSceneRoot : models[node.joint.parent]);
    if (node.kind != NodeKind::kMesh) objects.Connect(WriteNodeAttribute(node, objects), id);
  }
  WriteBindPose(layout, models, objects);
  return models;
}

}  // namespace keyreel::fbx_writer
