#include "core/model/settings_rules.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/model/field_values.h"
#include "core/model/id.h"
#include "core/model/message_rules.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/v1/clip.pb.h"

namespace keyreel {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

absl::Status ValidateReference(const v1::Reference& reference) {
  const std::string& digest = reference.digest();
  if (reference.id().empty() && digest.empty()) return Invalid("it refers to nothing. Give an ID or a name.");
  if (!digest.empty() &&
      (digest.size() != 2 * kDigestBytes || digest.find_first_not_of("0123456789abcdef") != std::string::npos)) {
    return Invalid(Quoted(digest), " is not a digest. Give 64 lower-case hex digits, or leave it out.");
  }
  return reference.id().empty() ? absl::OkStatus() : ParseId(reference.id()).status();
}

// The field that tells the entries of a list apart, if they have to differ.
const FieldDescriptor* KeyOf(const FieldDescriptor& list) {
  const google::protobuf::Descriptor* type = list.message_type();
  if (!list.is_repeated() || type == v1::Event::descriptor()) return nullptr;
  return type->FindFieldByName(type == v1::JointTransform::descriptor() ? "joint" : "name");
}

absl::Status ValidateInside(const Message& message);

absl::Status ValidateEntries(const Message& message, const FieldDescriptor& field) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  const FieldDescriptor* key = KeyOf(field);
  absl::flat_hash_set<std::string> names;
  for (int index = 0, count = ValueCount(message, field); index < count; ++index) {
    const Message& entry = field.is_repeated() ? reflection.GetRepeatedMessage(message, &field, index)
                                               : reflection.GetMessage(message, &field);
    KEYREEL_RETURN_IF_ERROR(ValidateInside(entry));
    if (key == nullptr) continue;
    const std::string name = entry.GetReflection()->GetString(entry, key);
    KEYREEL_RETURN_IF_ERROR(ValidateLabel("list entry", name));
    if (!names.insert(name).second) return Invalid(Quoted(name), " is listed twice. Rename or remove one.");
  }
  return absl::OkStatus();
}

absl::Status ValidateInside(const Message& message) {
  if (message.GetDescriptor() == v1::Reference::descriptor()) {
    return ValidateReference(static_cast<const v1::Reference&>(message));
  }
  if (message.GetDescriptor() == v1::Quaternion::descriptor()) {
    const auto& q = static_cast<const v1::Quaternion&>(message);
    if (q.x() == 0 && q.y() == 0 && q.z() == 0 && q.w() == 0)
      return Invalid("it is all zeros. The identity has w = 1.");
  }
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->message_type() != nullptr) {
      KEYREEL_RETURN_IF_ERROR(About(field->name(), ValidateEntries(message, *field)));
    } else if (field->enum_type() != nullptr && field->has_default_value() &&
               message.GetReflection()->GetEnumValue(message, field) == 0) {
      return Invalid("the ", field->name(), " is unspecified. Set or clear it.");
    }
  }
  return absl::OkStatus();
}

absl::Status ValidateCooking(const v1::ClipSettings& settings) {
  KEYREEL_RETURN_IF_ERROR(
      CheckRange("compression_error_threshold_scale", settings.compression_error_threshold_scale(), 1e-6, 1e6));
  KEYREEL_RETURN_IF_ERROR(
      About("bone_compression_settings", ValidateLabel("preset", settings.bone_compression_settings())));
  KEYREEL_RETURN_IF_ERROR(
      About("curve_compression_settings", ValidateLabel("preset", settings.curve_compression_settings())));
  for (const v1::NamedNumber& rate : settings.platform_target_frame_rate()) {
    KEYREEL_RETURN_IF_ERROR(CheckRange("platform_target_frame_rate", rate.value(), 0.001, 100000));
  }
  for (const v1::NamedNumber& frames : settings.variable_frame_stripping_settings()) {
    KEYREEL_RETURN_IF_ERROR(CheckRange("variable_frame_stripping_settings", frames.value(), 1, 100000));
    if (frames.value() != std::floor(frames.value())) {
      return Invalid("variable_frame_stripping_settings has ", frames.value(), ". Give a whole number of frames.");
    }
  }
  return absl::OkStatus();
}

absl::Status ValidatePairs(const google::protobuf::RepeatedPtrField<v1::NamedText>& pairs, const JointIndex* joints) {
  absl::flat_hash_set<absl::string_view> paired;
  for (const v1::NamedText& pair : pairs) {
    KEYREEL_RETURN_IF_ERROR(ValidateLabel("list entry", pair.value()));
    const bool first_is_new = paired.insert(pair.name()).second;
    if (!first_is_new || (pair.value() != pair.name() && !paired.insert(pair.value()).second)) {
      return Invalid(Quoted(first_is_new ? pair.value() : pair.name()), " is in two pairs. Each pair works both ways.");
    }
    if (joints == nullptr) continue;
    KEYREEL_RETURN_IF_ERROR(RequireJoint("it", pair.name(), *joints));
    KEYREEL_RETURN_IF_ERROR(RequireJoint("it", pair.value(), *joints));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ValidateChoices(const Message& message) {
  KEYREEL_RETURN_IF_ERROR(ValidateMessage(message));
  return ValidateInside(message);
}

absl::Status RequireJoint(absl::string_view user, const std::string& joint, const JointIndex& joints) {
  if (joints.contains(joint)) return absl::OkStatus();
  return Invalid(user, " names joint ", Quoted(joint), ", which the skeleton lacks.");
}

absl::Status CheckRange(absl::string_view setting, double value, double low, double high) {
  if (value >= low && value <= high) return absl::OkStatus();
  return Invalid(setting, " is ", value, ". It must be from ", low, " to ", high, ".");
}

absl::Status ValidateSettings(const v1::ClipSettings& settings, const JointIndex& joints) {
  KEYREEL_RETURN_IF_ERROR(ValidateChoices(settings));
  if (!settings.root_joint().empty())
    KEYREEL_RETURN_IF_ERROR(RequireJoint("root_joint", settings.root_joint(), joints));
  KEYREEL_RETURN_IF_ERROR(CheckRange("rate_scale", settings.rate_scale(), -kMaxRate, kMaxRate));
  const v1::BasePose base = settings.ref_pose_type();
  if (settings.additive_anim_type() != v1::ADDITIVE_TYPE_NONE && !settings.has_ref_pose_seq() &&
      (base == v1::BASE_POSE_ANIM_SCALED || base == v1::BASE_POSE_ANIM_FRAME)) {
    return Invalid("ref_pose_type is ", EnumWord(base),
                   ", which takes the base from another clip. Set ref_pose_seq too.");
  }
  return ValidateCooking(settings);
}

absl::Status ValidateSettings(const v1::SkeletonSettings& settings, const JointIndex& joints) {
  KEYREEL_RETURN_IF_ERROR(ValidateChoices(settings));
  for (const v1::RetargetPose& pose : settings.retarget_poses()) {
    for (const v1::JointTransform& joint : pose.joints()) {
      KEYREEL_RETURN_IF_ERROR(RequireJoint("retarget pose " + Quoted(pose.name()), joint.joint(), joints));
    }
  }
  for (const v1::JointRetargeting& mode : settings.retarget_modes()) {
    KEYREEL_RETURN_IF_ERROR(RequireJoint("retarget_modes", mode.name(), joints));
  }
  for (const v1::Limb& limb : settings.limbs()) {
    for (const std::string* joint : {&limb.upper(), &limb.lower(), &limb.end()}) {
      KEYREEL_RETURN_IF_ERROR(RequireJoint("limb " + Quoted(limb.name()), *joint, joints));
    }
  }
  for (const v1::MirrorTable& table : settings.mirror_tables()) {
    absl::Status status = ValidatePairs(table.joints(), &joints);
    status.Update(ValidatePairs(table.curves(), nullptr));
    status.Update(ValidatePairs(table.events(), nullptr));
    KEYREEL_RETURN_IF_ERROR(About("mirror table " + Quoted(table.name()), status));
  }
  return absl::OkStatus();
}

}  // namespace keyreel
