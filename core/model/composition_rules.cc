#include "core/model/composition_rules.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/model/blueprint_rules.h"
#include "core/model/clip_rules.h"
#include "core/model/messages.h"
#include "core/model/settings_rules.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/model/asset.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

// Samples closer than this, with each axis from 0 to 1, are at one point.
constexpr double kSamePoint = 1e-6;
constexpr double kMaxAxisValue = 1e9;

absl::Status CheckRate(double rate) {
  if (std::abs(rate) >= 1 / kMaxRate && std::abs(rate) <= kMaxRate) return absl::OkStatus();
  return Invalid("its rate is ", rate, ". Give one from ", 1 / kMaxRate, " to ", kMaxRate, ", either side of 0.");
}

// What may come between the segments of a track.
enum class Joins { kCuts, kGaps, kGapsAndFades };

absl::Status ValidateSegment(const v1::Segment& segment, Joins joins) {
  if (!segment.has_clip()) return Invalid("it has no clip. Give an ID or a name.");
  KEYREEL_RETURN_IF_ERROR(CheckRange("start", segment.start(), 0, kMaxSeconds));
  if (segment.has_end()) KEYREEL_RETURN_IF_ERROR(CheckRange("end", segment.end(), segment.start(), kMaxSeconds));
  KEYREEL_RETURN_IF_ERROR(CheckRange("loops", segment.loops(), 1, kMaxSegmentLoops));
  if (joins == Joins::kCuts && segment.gap() != 0) {
    return Invalid("it has a gap, and only a montage's or a shot's segments may. Remove it.");
  }
  if (segment.crossfade() != 0 && (joins != Joins::kGapsAndFades || segment.gap() != 0)) {
    return Invalid("it has a crossfade, and only a shot's segments with no gap may. Remove it.");
  }
  KEYREEL_RETURN_IF_ERROR(CheckRange("crossfade", segment.crossfade(), 0, kMaxSeconds));
  KEYREEL_RETURN_IF_ERROR(CheckRange("gap", segment.gap(), 0, kMaxSeconds));
  return CheckRate(segment.rate());
}

absl::Status ValidateSegments(const google::protobuf::RepeatedPtrField<v1::Segment>& segments, Joins joins) {
  if (segments.empty()) return Invalid("it has no segments. Add at least one.");
  KEYREEL_RETURN_IF_ERROR(CheckCount(segments.size(), kMaxCompositionItems, "segments"));
  for (int index = 0; index < segments.size(); ++index) {
    KEYREEL_RETURN_IF_ERROR(About(absl::StrCat("segment ", index), ValidateSegment(segments[index], joins)));
  }
  return absl::OkStatus();
}

absl::Status ValidateSections(const v1::Montage& montage) {
  KEYREEL_RETURN_IF_ERROR(CheckCount(montage.sections_size(), kMaxCompositionItems, "sections"));
  absl::flat_hash_set<absl::string_view> names = {""};
  for (const v1::Section& section : montage.sections()) names.insert(section.name());
  for (const v1::Section& section : montage.sections()) {
    const std::string which = "section " + Quoted(section.name());
    KEYREEL_RETURN_IF_ERROR(About(which, CheckRange("time", section.time(), 0, kMaxSeconds)));
    if (section.segment() >= static_cast<uint32_t>(montage.slots(0).segments_size())) {
      return Invalid(which, " starts from segment ", section.segment(), ", but the first slot has ",
                     Counted(montage.slots(0).segments_size(), "segment"), ". They are counted from 0.");
    }
    if (!names.contains(section.next())) {
      return Invalid(which, " leads to ", Quoted(section.next()), ", which is no section. Leave it empty to end.");
    }
  }
  return absl::OkStatus();
}

absl::Status ValidateMontage(const v1::Montage& montage) {
  if (montage.slots().empty()) return Invalid("the montage has no slots. Add at least one.");
  KEYREEL_RETURN_IF_ERROR(CheckCount(montage.slots_size(), kMaxCompositionItems, "slots"));
  for (const v1::Slot& slot : montage.slots()) {
    KEYREEL_RETURN_IF_ERROR(About("slot " + Quoted(slot.name()), ValidateSegments(slot.segments(), Joins::kGaps)));
  }
  KEYREEL_RETURN_IF_ERROR(ValidateLabel("group", montage.group()));
  KEYREEL_RETURN_IF_ERROR(CheckRange("blend_in", montage.blend_in(), 0, kMaxSeconds));
  KEYREEL_RETURN_IF_ERROR(CheckRange("blend_out", montage.blend_out(), 0, kMaxSeconds));
  return ValidateSections(montage);
}

absl::Status ValidateChild(const v1::ChildMontage& child) {
  if (!child.has_parent_asset()) return Invalid("the child montage has no parent_asset. Give a montage's ID or name.");
  KEYREEL_RETURN_IF_ERROR(CheckCount(child.asset_mapping_table_size(), kMaxCompositionItems, "mappings"));
  for (const v1::AssetMapping& row : child.asset_mapping_table()) {
    if (!row.has_source() || !row.has_target())
      return Invalid("each row of asset_mapping_table needs a source and a target.");
  }
  return absl::OkStatus();
}

absl::Status ValidateSample(const v1::BlendSpace& space, int index) {
  const v1::BlendSample& sample = space.samples(index);
  if (!sample.has_clip()) return Invalid("it has no clip. Give an ID or a name.");
  KEYREEL_RETURN_IF_ERROR(CheckRate(sample.rate()));
  const v1::BlendAxis& across = space.axes(0);
  const v1::BlendAxis& up = *space.axes().rbegin();
  KEYREEL_RETURN_IF_ERROR(CheckRange("x", sample.x(), across.min(), across.max()));
  if (space.axes_size() == 1 && sample.y() != 0) return Invalid("it has a y, but there is only one axis. Remove it.");
  if (space.axes_size() == 2) KEYREEL_RETURN_IF_ERROR(CheckRange("y", sample.y(), up.min(), up.max()));
  for (int earlier = 0; earlier < index; ++earlier) {
    const v1::BlendSample& other = space.samples(earlier);
    if (std::abs(sample.x() - other.x()) <= kSamePoint * (across.max() - across.min()) &&
        std::abs(sample.y() - other.y()) <= kSamePoint * (up.max() - up.min())) {
      return Invalid("it is a duplicate: sample ", earlier, " is at the same point. Move or remove one.");
    }
  }
  return absl::OkStatus();
}

absl::Status ValidateBlendSpace(const v1::BlendSpace& space) {
  if (space.axes().empty() || space.axes_size() > 2)
    return Invalid("it has ", space.axes_size(), " axes. Give 1 or 2.");
  for (const v1::BlendAxis& axis : space.axes()) {
    if (axis.min() < -kMaxAxisValue || axis.max() > kMaxAxisValue || axis.max() - axis.min() < 1 / kMaxAxisValue) {
      return Invalid("axis ", Quoted(axis.name()), " runs from ", axis.min(), " to ", axis.max(),
                     ". Its max must be above its min, and both within ", kMaxAxisValue, " of 0.");
    }
  }
  if (space.samples().empty()) return Invalid("it has no samples. Add at least one.");
  KEYREEL_RETURN_IF_ERROR(CheckCount(space.samples_size(), kMaxBlendSamples, "samples"));
  for (int index = 0; index < space.samples_size(); ++index) {
    KEYREEL_RETURN_IF_ERROR(About(absl::StrCat("sample ", index), ValidateSample(space, index)));
  }
  return absl::OkStatus();
}

absl::Status ValidatePoseAsset(const v1::PoseAsset& asset, const JointIndex& joints) {
  if (asset.poses().empty()) return Invalid("the pose asset has no poses. Add at least one.");
  KEYREEL_RETURN_IF_ERROR(CheckCount(asset.poses_size(), kMaxCompositionItems, "poses"));
  bool has_base = asset.base_pose().empty();
  for (const v1::AssetPose& pose : asset.poses()) {
    const std::string which = "pose " + Quoted(pose.name());
    has_base |= pose.name() == asset.base_pose();
    KEYREEL_RETURN_IF_ERROR(About(which, CheckRange("time", pose.time(), 0, kMaxSeconds)));
    for (const v1::JointTransform& it : pose.joints()) KEYREEL_RETURN_IF_ERROR(RequireJoint(which, it.joint(), joints));
  }
  if (has_base) return absl::OkStatus();
  return Invalid("base_pose is ", Quoted(asset.base_pose()),
                 ", which is none of its poses. Leave it empty for the rest pose.");
}

absl::Status ValidateCharacter(const v1::Character& character) {
  if (!character.has_linked()) return Invalid("it has no linked clip, and so no skeleton. Give an ID or a name.");
  KEYREEL_RETURN_IF_ERROR(CheckCount(character.props_size(), kMaxCompositionItems, "props"));
  for (const v1::Prop& prop : character.props()) {
    if (!prop.has_mesh()) return Invalid("prop ", Quoted(prop.name()), " has no mesh. Give an ID or a name.");
    KEYREEL_RETURN_IF_ERROR(About("prop " + Quoted(prop.name()), ValidateLabel("socket", prop.socket())));
  }
  return ValidateSegments(character.segments(), Joins::kGapsAndFades);
}

absl::Status ValidateShot(const v1::Shot& shot) {
  if (shot.characters().empty()) return Invalid("the shot has no characters. Add at least one.");
  KEYREEL_RETURN_IF_ERROR(CheckCount(shot.characters_size(), kMaxCompositionItems, "characters"));
  for (const v1::Character& character : shot.characters()) {
    KEYREEL_RETURN_IF_ERROR(About("character " + Quoted(character.name()), ValidateCharacter(character)));
  }
  return CheckRange("min_length", shot.min_length(), 0, kMaxSeconds);
}

absl::Status ValidateExtras(const v1::Composition& composition, const JointIndex& joints) {
  const std::string type = TypeWords(TypeOf(composition));
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  v1::ClipSettings::GetReflection()->ListFields(composition.settings(), &fields);
  for (const auto* field : fields) {
    if (SettingApplies(*field, composition)) continue;
    if (composition.has_child_montage()) {
      return Invalid(field->name(),
                     " cannot be set, as only a child montage's asset_mapping_table can. Set it on the parent.");
    }
    return Invalid(field->name(), " does not apply to ", type, ". Set it on its clips.");
  }
  KEYREEL_RETURN_IF_ERROR(ValidateSettings(composition.settings(), joints));
  if (!composition.events().empty() && !composition.has_composite() && !composition.has_montage()) {
    return Invalid(type, " has no events of its own. Put them on what it plays.");
  }
  return ValidateEvents(FromMessages(composition.events()));
}

}  // namespace

bool SettingApplies(const google::protobuf::FieldDescriptor& setting, const v1::Composition& composition) {
  if (composition.has_child_montage()) return false;
  switch (setting.number()) {
    case v1::ClipSettings::kLoopFieldNumber:
      return !composition.has_blueprint() && !composition.has_pose_asset();
    case v1::ClipSettings::kRateScaleFieldNumber:
      return !composition.has_pose_asset();
    case v1::ClipSettings::kPreviewPoseAssetFieldNumber:
      return !composition.has_pose_asset() && !composition.has_shot();
    case v1::ClipSettings::kPriorityFieldNumber:
    case v1::ClipSettings::kAssetUserDataFieldNumber:
    case v1::ClipSettings::kMetaDataFieldNumber:
      return true;
    default:
      return false;
  }
}

absl::Status ValidateComposition(const v1::Composition& composition, const JointIndex& joints) {
  KEYREEL_RETURN_IF_ERROR(ValidateChoices(composition));
  if (composition.kind_case() == v1::Composition::KIND_NOT_SET) {
    return Invalid("the composition is of no kind. Give one of pose_asset, composite, montage, child_montage, ",
                   "blend_space, aim_offset, blueprint or shot.");
  }
  KEYREEL_RETURN_IF_ERROR(ValidateExtras(composition, joints));
  if (composition.has_pose_asset()) return ValidatePoseAsset(composition.pose_asset(), joints);
  if (composition.has_composite()) return ValidateSegments(composition.composite().segments(), Joins::kCuts);
  if (composition.has_montage()) return ValidateMontage(composition.montage());
  if (composition.has_child_montage()) return ValidateChild(composition.child_montage());
  if (composition.has_shot()) return ValidateShot(composition.shot());
  if (composition.has_blueprint()) return ValidateBlueprint(composition.blueprint(), joints);
  return ValidateBlendSpace(composition.has_aim_offset() ? composition.aim_offset() : composition.blend_space());
}

}  // namespace keyreel
