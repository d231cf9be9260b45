#include "keyreel/codec/krc_file.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <vector>

#include "absl/strings/match.h"
#include "core/codec/compressed/stream.h"
#include "core/codec/container.h"
#include "core/model/messages.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/model/references.h"

namespace keyreel {
namespace {

constexpr absl::string_view kMagic = "\x89KRC";
constexpr uint8_t kFormatVersion = 1;
constexpr size_t kChecksumBytes = 8;

// A joint's flags: where each part of its rest is, in two bits, and then its scale inheritance.
enum Whence : uint8_t { kIdentity, kOrigin, kFollows };
constexpr int kInheritanceShift = 6;

template <typename Part>
bool SameBits(const Part& a, const Part& b) {
  for (int index = 0; index < Part::length(); ++index) {
    if (std::bit_cast<uint32_t>(a[index]) != std::bit_cast<uint32_t>(b[index])) return false;
  }
  return true;
}

// Calls `visit` with each member of a Transform, and its place in a joint's flags.
template <typename Visit>
void ForEachPart(Visit visit) {
  visit(&Transform::translation, 0);
  visit(&Transform::rotation, 2);
  visit(&Transform::scale, 4);
}

std::vector<float*> NumbersOf(glm::vec3& vector) { return {&vector.x, &vector.y, &vector.z}; }
std::vector<float*> NumbersOf(glm::quat& rotation) { return {&rotation.x, &rotation.y, &rotation.z, &rotation.w}; }

void PutText(absl::string_view text, std::string& out) {
  PutVarint(text.size(), out);
  out.append(text.data(), text.size());
}

absl::StatusOr<absl::string_view> ReadText(FieldReader& fields) {
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t size, fields.Varint());
  return fields.Bytes(size);
}

absl::Status ReadMessage(FieldReader& fields, google::protobuf::MessageLite& message) {
  KEYREEL_ASSIGN_OR_RETURN(const absl::string_view bytes, ReadText(fields));
  return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))
             ? absl::OkStatus()
             : Invalid("its outline cannot be parsed.");
}

// Most of a rest pose is in the stream already, as the origins of what does not move.
void PutSkeleton(const Skeleton& skeleton, const StreamHead& head, std::string& out) {
  v1::Skeleton remainder = ToMessage(skeleton);
  remainder.clear_joints();
  PutText(remainder.SerializeAsString(), out);
  for (const Joint& joint : skeleton.joints) PutText(joint.name, out);
  for (size_t index = 0; index < skeleton.joints.size(); ++index) {
    const Joint& joint = skeleton.joints[index];
    PutVarint(joint.parent == Joint::kNoParent ? 0 : index - joint.parent, out);
    Transform rest = joint.rest;
    int flags = joint.scale_inheritance << kInheritanceShift;
    std::string numbers;
    ForEachPart([&](auto part, int shift) {
      if (SameBits(rest.*part, Transform().*part)) return;
      const bool in_stream = SameBits(rest.*part, head.joints[index].origin.*part);
      flags |= (in_stream ? kOrigin : kFollows) << shift;
      if (in_stream) return;
      for (const float* number : NumbersOf(rest.*part)) PutNumber(*number, numbers);
    });
    PutNumber(static_cast<uint8_t>(flags), out);
    out += numbers;
  }
}

absl::StatusOr<Transform> ReadRest(FieldReader& fields, uint8_t flags, const Transform& origin) {
  Transform rest;
  std::vector<float*> stored;
  ForEachPart([&](auto part, int shift) {
    if ((flags >> shift & kOrigin) != 0) rest.*part = origin.*part;
    if ((flags >> shift & kFollows) == 0) return;
    for (float* number : NumbersOf(rest.*part)) stored.push_back(number);
  });
  for (float* number : stored) {
    KEYREEL_ASSIGN_OR_RETURN(*number, fields.Number<float>());
  }
  return rest;
}

absl::StatusOr<Skeleton> ReadSkeleton(FieldReader& fields, const StreamHead& head) {
  v1::Skeleton message;
  KEYREEL_RETURN_IF_ERROR(ReadMessage(fields, message));
  message.clear_joints();
  for (size_t index = 0; index < head.joints.size(); ++index) {
    KEYREEL_ASSIGN_OR_RETURN(const absl::string_view name, ReadText(fields));
    KEYREEL_RETURN_IF_ERROR(ValidateLabel("joint", name));
    message.add_joints()->set_name(std::string(name));
  }
  for (int index = 0; index < message.joints_size(); ++index) {
    v1::Joint& joint = *message.mutable_joints(index);
    KEYREEL_ASSIGN_OR_RETURN(const uint64_t back, fields.Varint(index));
    if (back != 0) joint.set_parent(message.joints(index - static_cast<int>(back)).name());
    KEYREEL_ASSIGN_OR_RETURN(const uint8_t flags, fields.Number<uint8_t>());
    joint.set_scale_inheritance(static_cast<v1::ScaleInheritance>(flags >> kInheritanceShift));
    KEYREEL_ASSIGN_OR_RETURN(const Transform rest, ReadRest(fields, flags, head.joints[index].origin));
    *joint.mutable_rest() = ToMessage(rest);
  }
  return FromMessage(message);
}

// The stream has the length and the curves' names.
void PutClip(const Clip& clip, const StreamHead& head, std::string& out) {
  v1::Clip outline = ToOutline(clip);
  outline.clear_length();
  PutText(outline.SerializeAsString(), out);
  for (const CurveCode& curve : head.curves) PutVarint(KindOfCurve(clip, curve.name), out);
}

absl::StatusOr<Clip> ReadClip(FieldReader& fields, const StreamHead& head) {
  v1::Clip outline;
  KEYREEL_RETURN_IF_ERROR(ReadMessage(fields, outline));
  Clip clip = FromOutline(outline);
  clip.length = head.timeline.length;
  for (const CurveCode& curve : head.curves) {
    KEYREEL_ASSIGN_OR_RETURN(const uint64_t kind, fields.Varint(v1::CurveKind_MAX));
    if (kind != v1::CURVE_KIND_UNSPECIFIED) clip.curve_kinds[curve.name] = static_cast<v1::CurveKind>(kind);
  }
  return clip;
}

// A .keyreel file of an empty clip with the same settings, or nothing.
absl::StatusOr<std::string> EncodeDependencies(const Bundle& bundle) {
  Bundle carrier{.skeleton = bundle.skeleton,
                 .clip = Clip{.settings = bundle.clip->settings},
                 .dependencies = bundle.dependencies};
  DropUnusedDependencies(carrier);
  MemoryBytes file;
  if (!carrier.dependencies.empty()) KEYREEL_RETURN_IF_ERROR(WriteContainer(carrier, file));
  return file.bytes();
}

absl::StatusOr<StreamHead> HeadOf(absl::string_view stream) {
  FieldReader fields(stream);
  KEYREEL_ASSIGN_OR_RETURN(StreamStart start, ReadStreamStart(fields));
  return std::move(start.head);
}

absl::StatusOr<Bundle> ReadParts(FieldReader fields) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string description, fields.Section(kMaxManifestBytes));
  KEYREEL_ASSIGN_OR_RETURN(const absl::string_view dependencies, ReadText(fields));
  KEYREEL_ASSIGN_OR_RETURN(const StreamHead head, HeadOf(fields.rest()));
  Bundle bundle;
  FieldReader described(description);
  KEYREEL_ASSIGN_OR_RETURN(bundle.skeleton, ReadSkeleton(described, head));
  KEYREEL_ASSIGN_OR_RETURN(bundle.clip, ReadClip(described, head));
  if (!described.AtEnd()) return Invalid("its outline has bytes after its end.");
  bundle.clip->compressed = std::make_shared<const std::string>(fields.rest());
  if (!dependencies.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(Bundle carrier, ReadContainer(MemoryBytes(std::string(dependencies))));
    bundle.dependencies = std::move(carrier.dependencies);
  }
  KEYREEL_RETURN_IF_ERROR(Validate(bundle));
  return bundle;
}

std::string Checksum(absl::string_view bytes) { return Sha256::Of(bytes).substr(0, kChecksumBytes); }

}  // namespace

absl::StatusOr<std::string> EncodeKrc(const Bundle& bundle) {
  if (!bundle.clip || !bundle.clip->compressed)
    return Invalid("a .krc file holds a compressed clip. Compress one first.");
  KEYREEL_RETURN_IF_ERROR(Validate(bundle));
  const Clip& clip = *bundle.clip;
  KEYREEL_ASSIGN_OR_RETURN(const StreamHead head, HeadOf(*clip.compressed));
  if (head.joints.size() != bundle.skeleton.joints.size() || head.timeline.length != clip.length) {
    return Invalid("the clip's skeleton or length has changed since it was compressed. Compress it again.");
  }
  std::string description;
  PutSkeleton(bundle.skeleton, head, description);
  PutClip(clip, head, description);
  KEYREEL_RETURN_IF_ERROR(CheckSize(description.size(), kMaxManifestBytes, "the text of its skeleton and events"));
  KEYREEL_ASSIGN_OR_RETURN(const std::string dependencies, EncodeDependencies(bundle));

  std::string file(kMagic);
  PutNumber(kFormatVersion, file);
  PutSection(description, Content::kGeneral, file);
  PutText(dependencies, file);
  file += *clip.compressed;
  file += Checksum(file);
  return file;
}

absl::StatusOr<Bundle> DecodeKrc(absl::string_view bytes) {
  if (!absl::StartsWith(kMagic, bytes.substr(0, kMagic.size()))) {
    return Invalid("it does not start as a .krc file does. Check its extension, or copy it again as binary.");
  }
  const uint8_t version = bytes.size() > kMagic.size() ? bytes[kMagic.size()] : 0;
  if (version > kFormatVersion) {
    return absl::UnimplementedError(absl::StrCat("it has format version ", version, ", and this release reads up to ",
                                                 kFormatVersion, ". Upgrade Keyreel."));
  }
  const absl::string_view body = bytes.substr(0, bytes.size() - std::min(bytes.size(), kChecksumBytes));
  if (version == 0 || body.size() <= kMagic.size() || Checksum(body) != bytes.substr(body.size())) {
    return Invalid("it is cut short or damaged, as it does not match its checksum. Copy or compress it again.");
  }
  absl::StatusOr<Bundle> bundle = ReadParts(FieldReader(body.substr(kMagic.size() + 1)));
  if (bundle.ok() || absl::IsUnimplemented(bundle.status())) return bundle;
  return Invalid("it is damaged: ", bundle.status().message(), " Compress it again.");
}

}  // namespace keyreel
