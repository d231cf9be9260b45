#include "core/edit/composition_edits.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "core/edit/graph_edits.h"
#include "core/edit/segment_edits.h"
#include "core/model/messages.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Calls `rename` for each entry that has kept its place but has a name that is new.
template <typename List, typename Rename>
void ForEachRenamed(const List& before, const List& after, Rename rename) {
  if (before.size() != after.size()) return;
  for (int index = 0; index < before.size(); ++index) {
    const std::string& old = before[index].name();
    if (old == after[index].name() || FreeName(after, old) != old) continue;
    rename(old, std::string(after[index].name()));
  }
}

void RenameSection(const std::string& from, const std::string& to, v1::Composition& composition) {
  for (v1::Section& section : *composition.mutable_montage()->mutable_sections()) {
    if (section.next() == from) section.set_next(to);
  }
}

void RenamePose(const std::string& from, const std::string& to, v1::Composition& composition) {
  if (composition.pose_asset().base_pose() == from) composition.mutable_pose_asset()->set_base_pose(to);
}

}  // namespace

const Message* FindPart(const v1::Composition& composition, const PartPath& path) {
  const std::vector<std::string> steps = absl::StrSplit(path, '.');
  const Message* part = &composition;
  for (size_t at = 0; at < steps.size(); ++at) {
    const FieldDescriptor* field = part->GetDescriptor()->FindFieldByName(steps[at]);
    if (field == nullptr || field->message_type() == nullptr) return nullptr;
    const google::protobuf::Reflection& reflection = *part->GetReflection();
    if (!field->is_repeated()) {
      if (!reflection.HasField(*part, field)) return nullptr;
      part = &reflection.GetMessage(*part, field);
      continue;
    }
    ++at;
    int index = -1;
    if (at == steps.size() || !absl::SimpleAtoi(steps[at], &index) || index < 0 ||
        index >= reflection.FieldSize(*part, field)) {
      return nullptr;
    }
    part = &reflection.GetRepeatedMessage(*part, field, index);
  }
  return part;
}

Message* FindPart(v1::Composition& composition, const PartPath& path) {
  // It is a field that is set, so it belongs to `composition` and is no shared default.
  return const_cast<Message*>(FindPart(std::as_const(composition), path));
}

int IndexOfPart(const PartPath& path) {
  int index = 0;
  return absl::SimpleAtoi(path.substr(path.rfind('.') + 1), &index) ? index : -1;
}

PartPath OwnerOfPart(const PartPath& path) {
  const size_t list = path.rfind('.', path.rfind('.') - 1);
  return list == std::string::npos ? "" : path.substr(0, list);
}

PartPath PathOfTrack(const v1::Composition& composition, int track) {
  if (composition.has_composite()) return "composite";
  return absl::StrCat(composition.has_shot() ? "shot.characters." : "montage.slots.", track);
}

absl::Status RemovePart(const PartPath& path, const Dependencies& dependencies, v1::Composition& composition) {
  const Message* part = FindPart(composition, path);
  const int index = IndexOfPart(path);
  const PartPath owner_path = OwnerOfPart(path);
  Message* holder = owner_path.empty() ? &composition : FindPart(composition, owner_path);
  if (part == nullptr || holder == nullptr || index < 0) return Invalid("there is nothing there to remove.");
  const google::protobuf::Descriptor* type = part->GetDescriptor();
  if (type == v1::Segment::descriptor()) {
    return RemoveSegment(std::max(IndexOfPart(owner_path), 0), index, dependencies, composition);
  }
  if (type == v1::Node::descriptor()) return RemoveNode(index, *composition.mutable_blueprint());
  Message& owner = *holder;
  if (type == v1::State::descriptor()) {
    RemoveState(index, static_cast<v1::StateMachineNode&>(owner));
    return absl::OkStatus();
  }
  if (type == v1::Slot::descriptor() && index == 0) {
    // Sections count from the first slot's segments, so they keep their times instead.
    KEYREEL_ASSIGN_OR_RETURN(const auto places, PlaceSegments(SegmentsOf(composition, 0), dependencies));
    for (v1::Section& section : *composition.mutable_montage()->mutable_sections()) {
      PlaceSection(SectionStart(section, places), {}, section);
    }
  }
  if (type == v1::Section::descriptor()) {
    const v1::Section gone = composition.montage().sections(index);
    RenameSection(gone.name(), gone.next() == gone.name() ? "" : gone.next(), composition);
  }
  if (type == v1::AssetPose::descriptor()) RenamePose(composition.pose_asset().poses(index).name(), "", composition);
  const std::vector<std::string> steps = absl::StrSplit(path, '.');
  const FieldDescriptor* list = owner.GetDescriptor()->FindFieldByName(steps[steps.size() - 2]);
  const google::protobuf::Reflection& reflection = *owner.GetReflection();
  for (int next = index + 1; next < reflection.FieldSize(owner, list); ++next) {
    reflection.SwapElements(&owner, list, next - 1, next);
  }
  reflection.RemoveLast(&owner, list);
  return absl::OkStatus();
}

void FollowRenames(const v1::Composition& before, v1::Composition& after) {
  using Name = const std::string&;
  ForEachRenamed(before.montage().sections(), after.montage().sections(),
                 [&](Name from, Name to) { RenameSection(from, to, after); });
  ForEachRenamed(before.pose_asset().poses(), after.pose_asset().poses(),
                 [&](Name from, Name to) { RenamePose(from, to, after); });
  if (!after.has_blueprint()) return;
  const v1::Blueprint& old = before.blueprint();
  v1::Blueprint& graph = *after.mutable_blueprint();
  ForEachRenamed(old.nodes(), graph.nodes(), [&](Name from, Name to) { Rewire(from, to, graph); });
  ForEachRenamed(old.parameters(), graph.parameters(),
                 [&](Name from, Name to) { RenameParameterUses(from, to, graph); });
  for (int node = 0; node < graph.nodes_size() && old.nodes_size() == graph.nodes_size(); ++node) {
    ForEachRenamed(
        old.nodes(node).state_machine().states(), graph.nodes(node).state_machine().states(), [&](Name from, Name to) {
          for (v1::Transition& way : *graph.mutable_nodes(node)->mutable_state_machine()->mutable_transitions()) {
            if (way.from() == from) way.set_from(to);
            if (way.to() == from) way.set_to(to);
          }
        });
  }
}

void RecordPose(const Skeleton& skeleton, const std::vector<Transform>& local,
                const std::map<std::string, float>& curves, v1::AssetPose& pose) {
  const std::string name = pose.name();
  pose.Clear();
  pose.set_name(name);
  for (size_t joint = 0; joint < local.size(); ++joint) {
    const Transform& rest = skeleton.joints[joint].rest;
    // A joint that is listed is driven, and so overrides whatever the pose is put over.
    constexpr float kSame = 1e-6F;
    const glm::quat turn = glm::conjugate(glm::normalize(rest.rotation)) * local[joint].rotation;
    if (glm::distance(rest.translation, local[joint].translation) < kSame &&
        glm::distance(rest.scale, local[joint].scale) < kSame &&
        glm::length(glm::vec3(turn.x, turn.y, turn.z)) < kSame) {
      continue;
    }
    v1::JointTransform& entry = *pose.add_joints();
    entry.set_joint(skeleton.joints[joint].name);
    *entry.mutable_transform() = ToMessage(local[joint]);
  }
  for (const auto& [curve, value] : curves) {
    v1::NamedNumber& entry = *pose.add_curves();
    entry.set_name(curve);
    entry.set_value(value);
  }
}

}  // namespace keyreel
