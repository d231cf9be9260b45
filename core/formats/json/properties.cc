#include "core/formats/json/properties.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "core/formats/json/field_path.h"
#include "core/model/id.h"
#include "core/model/messages.h"
#include "core/model/reference_walk.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/mirror.h"
#include "keyreel/model/settings.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {
namespace {

using google::protobuf::Message;
using Notes = std::vector<std::string>*;

constexpr absl::string_view kEdit = "keyreel edit changes it";

// Each with what does change it.
constexpr std::array<std::pair<absl::string_view, absl::string_view>, 14> kReadOnly = {{
    {"animation_track_names", kEdit},
    {"asset_import_data", "keyreel reimport takes another file or options"},
    {"controller", "keyreel edit stands for it"},
    {"data_model", kEdit},
    {"data_model_interface", kEdit},
    {"frame_rate", "keyreel edit resample changes it"},
    {"number_of_sampled_frames", kEdit},
    {"number_of_sampled_keys", kEdit},
    {"parent_asset", "keyreel create child-montage sets it"},
    {"per_bone_custom_attribute_data", kEdit},
    {"retarget_source_asset_reference_pose", "Setting retarget_source_asset saves it"},
    {"sequence_length", kEdit},
    {"skeleton", "keyreel retarget moves a clip to another"},
    {"thumbnail_info", "Keyreel keeps none"},
}};

absl::string_view FirstOf(absl::string_view path) { return path.substr(0, path.find('.')); }

// Sets it in the first of `holders` that has it.
absl::Status SetInAny(absl::string_view path, absl::string_view text, const std::vector<Message*>& holders,
                      std::vector<std::string> known, Notes notes) {
  for (Message* holder : holders) {
    if (FieldNamed(*holder->GetDescriptor(), FirstOf(path)) != nullptr) return SetByPath(path, text, *holder, notes);
    const std::vector<std::string> names = FieldNames(*holder->GetDescriptor());
    known.insert(known.end(), names.begin(), names.end());
  }
  return NoSuchField(FirstOf(path), known);
}

absl::Status SetOnClip(absl::string_view path, absl::string_view text, v1::ClipSettings& settings, Notes notes) {
  if (FirstOf(path) == "asset_mapping_table") {
    return Invalid("asset_mapping_table belongs to a child montage. Make one with keyreel create child-montage.");
  }
  const google::protobuf::FieldDescriptor* field = FieldNamed(*v1::ClipSettings::descriptor(), path);
  const int number = field == nullptr ? 0 : field->number();
  if (number == v1::ClipSettings::kRetargetSourceAssetFieldNumber) ClearRetargetSourceAsset(settings);
  const bool by_platform = number == v1::ClipSettings::kPlatformTargetFrameRateFieldNumber ||
                           number == v1::ClipSettings::kVariableFrameStrippingSettingsFieldNumber;
  if (by_platform && !text.empty() && !absl::StartsWith(text, "{") && !absl::StartsWith(text, "[")) {
    return SetByPath(absl::StrCat(path, ".default"), text, settings);
  }
  std::vector<std::string> read_only;
  read_only.reserve(std::size(kReadOnly));
  for (const auto& [name, way] : kReadOnly) read_only.emplace_back(name);
  return SetInAny(path, text, {&settings}, std::move(read_only), notes);
}

// Whether `text` is the ID or the name of what `reference` pins, with or without its version.
bool Names(absl::string_view text, const v1::Reference& reference, const Dependencies& dependencies) {
  const absl::StatusOr<AssetId> wanted = ParseId(text);
  const absl::StatusOr<AssetId> pinned = ParseId(reference.id());
  const auto found = dependencies.find(reference.digest());
  if (!wanted.ok() || found == dependencies.end()) return false;
  if (wanted->version != 0 && (!pinned.ok() || pinned->version != wanted->version)) return false;
  if (wanted->kind == AssetId::Kind::kName) return NameKey(wanted->text) == NameKey(found->second->name);
  return pinned.ok() && pinned->number == wanted->number && pinned->text == wanted->text;
}

absl::Status MapAsset(absl::string_view source, absl::string_view target, const Dependencies& dependencies,
                      v1::ChildMontage& child) {
  const auto parent = dependencies.find(child.parent_asset().digest());
  std::vector<FoundReference> played;
  if (parent != dependencies.end() && parent->second->composition)
    played = FindReferences(parent->second->composition->montage());
  const auto found = std::find_if(played.begin(), played.end(),
                                  [&](const FoundReference& it) { return Names(source, *it.reference, dependencies); });
  if (found == played.end()) {
    return Invalid("asset_mapping_table: ", Describe(child.parent_asset(), dependencies), " does not play ",
                   Quoted(source), ". keyreel deps lists what it does.");
  }
  auto& rows = *child.mutable_asset_mapping_table();
  auto row = std::find_if(rows.begin(), rows.end(), [&](const v1::AssetMapping& it) {
    return it.source().digest() == found->reference->digest();
  });
  if (target.empty()) {
    if (row != rows.end()) rows.erase(row);
    return absl::OkStatus();
  }
  v1::AssetMapping& mapping = row == rows.end() ? *rows.Add() : *row;
  *mapping.mutable_source() = *found->reference;
  return SetByPath("target", target, mapping);
}

absl::Status SetOnComposition(absl::string_view path, absl::string_view text, const Dependencies& dependencies,
                              v1::Composition& composition, Notes notes) {
  if (absl::string_view source = path;
      composition.has_child_montage() && absl::ConsumePrefix(&source, "asset_mapping_table.")) {
    return MapAsset(source, text, dependencies, *composition.mutable_child_montage());
  }
  if (composition.has_child_montage() && FieldNamed(*v1::Montage::descriptor(), FirstOf(path)) != nullptr) {
    return Invalid(FirstOf(path),
                   " cannot be set, as only a child montage's asset_mapping_table can. Set it on the parent.");
  }
  if (FirstOf(path) == "events") return SetByPath(path, text, composition, notes);
  Message* kind = v1::Composition::GetReflection()->MutableMessage(
      &composition, v1::Composition::descriptor()->FindFieldByNumber(composition.kind_case()));
  return SetInAny(path, text, {kind, composition.mutable_settings()}, {"events", "sequence_length"}, notes);
}

absl::Status SetOnSkeleton(absl::string_view path, absl::string_view text, SkeletonLoader load, Skeleton& skeleton,
                           Notes notes) {
  v1::Skeleton message = ToMessage(skeleton);
  v1::SkeletonSettings& settings = *message.mutable_settings();
  const bool plain = !text.empty() && !absl::StartsWith(text, "{") && std::count(path.begin(), path.end(), '.') == 1;
  // These two stand for JSON that nobody would type.
  std::string value(text);
  if (plain && FirstOf(path) == "mirror_tables" && text == "guess") {
    v1::MirrorTable table = GuessMirrorTable(skeleton);
    table.clear_name();
    value = ChosenToJson(table).dump();
  } else if (plain && FirstOf(path) == "retarget_poses") {
    KEYREEL_ASSIGN_OR_RETURN(const Skeleton other, load(value));
    const JointIndex joints = IndexJoints(skeleton);
    v1::RetargetPose pose;
    for (const Joint& joint : other.joints) {
      if (!joints.contains(joint.name)) continue;
      pose.add_joints()->set_joint(joint.name);
      *pose.mutable_joints()->rbegin()->mutable_transform() = ToMessage(joint.rest);
    }
    if (pose.joints().empty())
      return Invalid("retarget_poses: ", Printable(text), " has none of its joints. Give another.");
    value = ChosenToJson(pose).dump();
  }
  KEYREEL_RETURN_IF_ERROR(FirstOf(path) == "sockets" ? SetByPath(path, value, message, notes)
                                                     : SetInAny(path, value, {&settings}, {"sockets"}, notes));
  // Not validated yet, as the next assignment may be what completes it.
  skeleton.settings = settings;
  skeleton.sockets.clear();
  for (const v1::Socket& it : message.sockets())
    skeleton.sockets.push_back({it.name(), it.joint(), FromMessage(it.offset())});
  return absl::OkStatus();
}

absl::Status SetProperty(absl::string_view path, absl::string_view text, SkeletonLoader load, Bundle& bundle,
                         Notes notes) {
  const google::protobuf::FieldDescriptor* field = FieldNamed(*v1::ClipSettings::descriptor(), FirstOf(path));
  if (field == nullptr) field = FieldNamed(*v1::ChildMontage::descriptor(), FirstOf(path));
  for (const auto& [name, way] : kReadOnly) {
    if (name == (field != nullptr ? absl::string_view(field->name()) : FirstOf(path)))
      return Invalid(name, " is read-only. ", way, ".");
  }
  if (bundle.clip) return SetOnClip(path, text, bundle.clip->settings, notes);
  if (!bundle.composition) return SetOnSkeleton(path, text, load, bundle.skeleton, notes);
  const auto composition = std::make_shared<v1::Composition>(*bundle.composition);
  KEYREEL_RETURN_IF_ERROR(SetOnComposition(path, text, bundle.dependencies, *composition, notes));
  bundle.composition = composition;
  return absl::OkStatus();
}

}  // namespace

absl::Status SetProperties(absl::Span<const std::string> assignments, SkeletonLoader load, Bundle& bundle,
                           Notes notes) {
  for (const std::string& assignment : assignments) {
    KEYREEL_ASSIGN_OR_RETURN(const auto parts, SplitAssignment(assignment));
    KEYREEL_RETURN_IF_ERROR(SetProperty(parts.first, parts.second, load, bundle, notes));
  }
  if (!bundle.composition) return absl::OkStatus();
  const auto composition = std::make_shared<v1::Composition>(*bundle.composition);
  std::stable_sort(composition->mutable_events()->pointer_begin(), composition->mutable_events()->pointer_end(),
                   [](const v1::Event* a, const v1::Event* b) { return a->time() < b->time(); });
  bundle.composition = composition;
  return absl::OkStatus();
}

Json ValueOf(const v1::JointAttribute& attribute) {
  // The value is the last field that is set.
  return attribute.has_numbers() ? SettingsToJson(attribute.numbers())["values"] : ChosenToJson(attribute).back();
}

Json ReadOnlyProperties(const Clip& clip, const Skeleton& skeleton) {
  Json attributes = Json::object();
  for (const v1::JointAttribute& it : clip.attributes) attributes[it.joint()][it.name()] = ValueOf(it);
  return {{"sequence_length", clip.length},
          {"number_of_sampled_frames", SampledFrames(clip)},
          {"number_of_sampled_keys", SampledFrames(clip) + 1},
          {"animation_track_names", TrackNames(clip, skeleton)},
          {"per_bone_custom_attribute_data", std::move(attributes)}};
}

}  // namespace keyreel
