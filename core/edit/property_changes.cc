#include "core/edit/property_changes.h"

#include <cmath>
#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "core/edit/editable.h"
#include "core/edit/keys_of.h"
#include "core/edit/motion_gap.h"
#include "core/model/manifest.h"
#include "core/model/messages.h"
#include "core/model/sha256.h"
#include "core/model/words.h"
#include "keyreel/model/asset.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {
namespace {

// Compares the entries that both have, and tells of the others.
template <typename Entry>
void DiffEntries(const std::string& list, const std::map<std::string, Entry>& before,
                 const std::map<std::string, Entry>& after, FieldChanges& changes) {
  for (const std::string& key : KeysOf(before, after)) {
    const std::string name = absl::StrCat(list, "[", key, "]");
    if (before.contains(key) && after.contains(key)) {
      DiffFields(name, before.at(key), after.at(key), changes);
    } else {
      AddFieldChange(name, before.contains(key) ? FieldsText(before.at(key)) : "",
                     after.contains(key) ? FieldsText(after.at(key)) : "", changes);
    }
  }
}

std::map<std::string, v1::JointAttribute> AttributesOf(const Clip& clip) {
  std::map<std::string, v1::JointAttribute> attributes;
  for (const v1::JointAttribute& attribute : clip.attributes) {
    v1::JointAttribute& value = attributes[absl::StrCat(attribute.joint(), ".", attribute.name())] = attribute;
    value.clear_joint();
    value.clear_name();
  }
  return attributes;
}

std::map<std::string, v1::KeyframeRecord> KeyframesOf(const Clip& clip) {
  std::map<std::string, v1::KeyframeRecord> keyframes;
  for (const v1::KeyframeRecord& keyframe : clip.keyframes) {
    // To a tenth of a millisecond, which hides a file's rounding.
    v1::KeyframeRecord& value = keyframes[ExactTime(std::round(keyframe.time() * 1e4) / 1e4) + " s"];
    value.MergeFrom(keyframe);
    value.clear_time();
  }
  return keyframes;
}

v1::Clip FieldsAndLayers(const Clip& clip) {
  v1::Clip fields = PlainFields(clip);
  fields.clear_frame_rate();
  for (const KeyLayer& layer : clip.layers) {
    v1::KeyLayer& added = *fields.add_layers();
    added.set_name(layer.name);
    added.set_muted(layer.muted);
  }
  return fields;
}

void DiffClips(const Clip& before, const Clip& after, FieldChanges& changes) {
  if (!SameTime(before.length, after.length)) {
    AddFieldChange("length", ExactTime(before.length) + " s", ExactTime(after.length) + " s", changes);
  }
  AddFieldChange("frame_rate", absl::StrCat(before.frame_rate.PerSecond()), absl::StrCat(after.frame_rate.PerSecond()),
                 changes);
  v1::Clip first = FieldsAndLayers(before);
  v1::Clip second = FieldsAndLayers(after);
  if (before.name_is_provenance || after.name_is_provenance) second.set_name(first.name());
  DiffFields("", first, second, changes);
  for (const std::string& name : KeysOf(before.curve_kinds, after.curve_kinds)) {
    if (!before.curves.contains(name) || !after.curves.contains(name)) continue;
    AddFieldChange(absl::StrCat("curves[", name, "].kind"), EnumWord(KindOfCurve(before, name)),
                   EnumWord(KindOfCurve(after, name)), changes);
  }
  DiffEntries("attributes", AttributesOf(before), AttributesOf(after), changes);
  if (before.keyframes.empty() == after.keyframes.empty()) {
    DiffEntries("keyframes", KeyframesOf(before), KeyframesOf(after), changes);
  } else {
    const auto count = [](const Clip& it) {
      return it.keyframes.empty() ? "" : Counted(it.keyframes.size(), "keyframe");
    };
    AddFieldChange("keyframes", count(before), count(after), changes);
  }
}

// The joints that `other` has too, without their rests, which count as motion.
std::map<std::string, v1::Joint> SharedJoints(const Skeleton& skeleton, const Skeleton& other) {
  const JointIndex shared = IndexJoints(other);
  std::map<std::string, v1::Joint> joints;
  const v1::Skeleton message = ToMessage(skeleton);
  for (const v1::Joint& joint : message.joints()) {
    if (shared.contains(joint.name())) (joints[joint.name()] = joint).clear_rest();
  }
  return joints;
}

v1::Skeleton WithoutJoints(const Skeleton& skeleton) {
  v1::Skeleton message = ToMessage(skeleton);
  message.clear_joints();
  message.mutable_settings();
  return message;
}

// The outline, with a line of text in place of each part's geometry and each image's data.
struct MeshSummary {
  v1::Mesh outline;
  std::map<std::string, std::string> bulk;
};

MeshSummary Summarize(const Bundle& bundle) {
  MeshSummary summary{Split({.skeleton = bundle.skeleton, .mesh = bundle.mesh}).manifest.mesh().outline()};
  if (!bundle.mesh) return summary;
  auto digest = bundle.mesh->blob_digests().begin();
  const auto add = [&](absl::string_view list, const std::string& name, absl::string_view field,
                       const std::string& size) {
    std::string& text = summary.bulk[absl::StrCat("mesh.", list, "[", name, "].", field)];
    absl::StrAppend(&text, text.empty() ? "" : ", ", size, " (", Hex(*digest++).substr(0, 8), ")");
  };
  for (const v1::MeshPart& part : bundle.mesh->data().parts()) {
    add("parts", part.name(), "geometry", Counted(part.geometry().positions_size() / 3, "point"));
  }
  for (const v1::Image& image : bundle.mesh->data().images()) {
    add("images", image.name(), "data", Counted(image.data().size(), "byte"));
  }
  return summary;
}

void DiffMeshes(const Bundle& before, const Bundle& after, FieldChanges& changes) {
  if (before.mesh == after.mesh) return;
  const MeshSummary first = Summarize(before);
  const MeshSummary second = Summarize(after);
  DiffFields("mesh", first.outline, second.outline, changes);
  for (const auto& [name, text] : first.bulk) {
    if (second.bulk.contains(name)) AddFieldChange(name, text, second.bulk.at(name), changes);
  }
}

}  // namespace

void DiffProperties(const Bundle& before, const Bundle& after, FieldChanges& changes) {
  const bool moves = before.clip || before.composition || after.clip || after.composition;
  if (moves) AddFieldChange("type", TypeWords(TypeOf(before)), TypeWords(TypeOf(after)), changes);
  if (before.clip && after.clip) DiffClips(*before.clip, *after.clip, changes);
  if (before.composition && after.composition && TypeOf(before) == TypeOf(after)) {
    v1::Composition first = *before.composition;
    v1::Composition second = *after.composition;
    first.clear_settings();
    second.clear_settings();
    DiffFields("", first, second, changes);
  }
  DiffEntries("joints", SharedJoints(before.skeleton, after.skeleton), SharedJoints(after.skeleton, before.skeleton),
              changes);
  // What moves does not own its sockets, and many files of it leave the mesh out.
  if (!moves) DiffFields("", WithoutJoints(before.skeleton), WithoutJoints(after.skeleton), changes);
  if (!moves || (before.mesh && after.mesh)) DiffMeshes(before, after, changes);
}

}  // namespace keyreel
