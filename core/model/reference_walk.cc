#include "core/model/reference_walk.h"

#include "absl/container/flat_hash_set.h"
#include "core/model/field_values.h"
#include "core/model/id.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

Use UseOf(const FieldDescriptor& field) {
  if (field.containing_type() == v1::Prop::descriptor()) return Use::kRecord;
  if (field.containing_type() != v1::ClipSettings::descriptor()) return Use::kPlayback;
  if (field.number() == v1::ClipSettings::kPreviewPoseAssetFieldNumber) return Use::kPreview;
  return field.number() == v1::ClipSettings::kRetargetSourceAssetFieldNumber ? Use::kRecord : Use::kPlayback;
}

void Collect(const Message& message, std::vector<FoundReference>& found) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr) continue;
    for (int index = 0, count = ValueCount(message, *field); index < count; ++index) {
      const Message& value = field->is_repeated() ? reflection.GetRepeatedMessage(message, field, index)
                                                  : reflection.GetMessage(message, field);
      if (field->message_type() == v1::Reference::descriptor()) {
        found.push_back({static_cast<const v1::Reference*>(&value), UseOf(*field)});
      } else {
        Collect(value, found);
      }
    }
  }
}

template <typename Holder>
std::vector<FoundReference> FindIn(const Holder& holder) {
  if (holder.clip) return FindReferences(holder.clip->settings);
  return holder.composition ? FindReferences(*holder.composition) : std::vector<FoundReference>();
}

}  // namespace

std::vector<FoundReference> FindReferences(const Message& message) {
  std::vector<FoundReference> found;
  Collect(message, found);
  return found;
}

std::vector<FoundReference> FindReferences(const Bundle& bundle) { return FindIn(bundle); }
std::vector<FoundReference> FindReferences(const Dependency& dependency) { return FindIn(dependency); }

absl::Status ChangeReferences(Message& message, ReferenceChange change) {
  // Each is a field that is set, so it belongs to `message` and is no shared default.
  for (const auto& [reference, use] : FindReferences(message)) {
    KEYREEL_RETURN_IF_ERROR(change(const_cast<v1::Reference&>(*reference), use));
  }
  return absl::OkStatus();
}

absl::Status ChangeReferences(Bundle& bundle, ReferenceChange change) {
  if (bundle.clip) return ChangeReferences(bundle.clip->settings, change);
  if (!bundle.composition) return absl::OkStatus();
  const auto changed = std::make_shared<v1::Composition>(*bundle.composition);
  KEYREEL_RETURN_IF_ERROR(ChangeReferences(*changed, change));
  bundle.composition = changed;
  return absl::OkStatus();
}

void WalkDependencies(const Bundle& bundle, bool previews,
                      absl::FunctionRef<void(const v1::Reference&, const Dependency*)> visit) {
  std::vector<const v1::Reference*> queue;
  for (const auto& [reference, use] : FindReferences(bundle)) {
    if (use == Use::kPlayback || (previews && use == Use::kPreview)) queue.push_back(reference);
  }
  absl::flat_hash_set<absl::string_view> seen;
  for (size_t next = 0; next < queue.size(); ++next) {
    const v1::Reference& reference = *queue[next];
    if (!seen.insert(reference.digest()).second) continue;
    const auto found = bundle.dependencies.find(reference.digest());
    const Dependency* dependency = found == bundle.dependencies.end() ? nullptr : found->second.get();
    visit(reference, dependency);
    if (dependency == nullptr) continue;
    for (const FoundReference& inner : FindReferences(*dependency)) {
      if (inner.use == Use::kPlayback) queue.push_back(inner.reference);
    }
  }
}

std::string Describe(const v1::Reference& reference, const Dependencies& dependencies) {
  const auto found = dependencies.find(reference.digest());
  // Another asset may have the same content.
  if (found != dependencies.end() && found->second && !found->second->name.empty() &&
      (reference.id().empty() || found->second->id.empty() || found->second->id == reference.id())) {
    const absl::StatusOr<AssetId> id = ParseId(found->second->id);
    const std::string name = Printable(found->second->name);
    return id.ok() && id->version != 0 ? absl::StrCat(name, "@", id->version) : name;
  }
  if (!reference.id().empty()) return Printable(reference.id());
  return absl::StrCat("the asset with digest ", Printable(reference.digest().substr(0, 12)));
}

bool SameAsset(const v1::Reference& a, const v1::Reference& b) {
  const absl::StatusOr<AssetId> one = ParseId(a.id());
  const absl::StatusOr<AssetId> other = ParseId(b.id());
  return one.ok() && other.ok() && one->kind == other->kind && one->number == other->number &&
         NameKey(one->text) == NameKey(other->text);
}

}  // namespace keyreel
