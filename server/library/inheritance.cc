#include "server/library/inheritance.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/edit/timing.h"
#include "core/model/messages.h"
#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "keyreel/model/clip.h"
#include "keyreel/model/settings.h"

namespace keyreel {
namespace {

bool HasOwnName(const v1::Clip& clip) { return !clip.name().empty() && !clip.name_is_provenance(); }

void InheritSettings(v1::ClipSettings settings, const Skeleton& skeleton, v1::Clip& clip, v1::Receipt& receipt) {
  if (!settings.root_joint().empty() && !clip.settings().has_root_joint() &&
      !IndexJoints(skeleton).contains(settings.root_joint())) {
    receipt.add_warnings(absl::StrCat("root_joint was ", Quoted(settings.root_joint()),
                                      ", which the new skeleton lacks, so it is back to its default."));
    settings.clear_root_joint();
  }
  using Fields = std::vector<const google::protobuf::FieldDescriptor*>;
  Fields given;
  v1::ClipSettings::GetReflection()->ListFields(clip.settings(), &given);
  OverrideSettings(clip.settings(), settings);
  Fields all;
  v1::ClipSettings::GetReflection()->ListFields(settings, &all);
  for (const auto* field : all) {
    if (std::find(given.begin(), given.end(), field) == given.end()) receipt.add_inherited(field->name());
  }
  *clip.mutable_settings() = std::move(settings);
}

void InheritEvents(const v1::Clip& previous, bool range_changed, v1::Clip& clip, v1::Receipt& receipt) {
  if (!clip.events().empty() || previous.events().empty()) return;
  *clip.mutable_events() =
      range_changed ? ToOutline(Clip{.events = FollowRange(FromOutline(previous), FromOutline(clip))}).events()
                    : previous.events();
  if (const int lost = previous.events_size() - clip.events_size(); lost > 0) {
    receipt.add_warnings(absl::StrCat("it lost ", Counted(lost, "event"), " outside the new range."));
  }
  if (clip.events().empty()) return;
  receipt.add_inherited(Counted(clip.events_size(), "event"));
  const v1::Event& last = *clip.events().rbegin();
  if (last.time() > clip.length() && clip.length() < previous.length()) {
    receipt.add_warnings(absl::StrCat("the inherited event ", Quoted(last.name()), " is at ", last.time(),
                                      " s, after the clip's new end at ", clip.length(), " s."));
  }
}

bool Deletes(const v1::ImportOptions& options, v1::CurveKind kind) {
  if (kind == v1::CURVE_KIND_MORPH) return options.delete_existing_morph_target_curves();
  return kind != v1::CURVE_KIND_UNSPECIFIED && options.delete_existing_custom_attribute_curves();
}

// The option may be one that a reimport remembered, and that its user has long forgotten.
void WarnOfDeleted(absl::string_view option, const std::set<std::string>& names, v1::Receipt& receipt) {
  if (names.empty()) return;
  receipt.add_warnings(absl::StrCat("--delete-existing-", option, " deleted ", ListNames(names),
                                    ". A reimport remembers it until you give --no-delete-existing-", option, "."));
}

void DeleteAttributes(const v1::Clip& previous, const v1::Clip& clip, v1::Receipt& receipt) {
  std::set<std::string> names;
  for (const v1::JointAttribute& it : previous.attributes()) {
    if (std::binary_search(clip.attributes().begin(), clip.attributes().end(), it, ComesBefore)) continue;
    names.insert(absl::StrCat(it.joint(), ".", it.name()));
  }
  WarnOfDeleted("non-curve-custom-attributes", names, receipt);
}

void InheritAttributes(const v1::Clip& previous, const Skeleton& skeleton, v1::Clip& clip, v1::Receipt& receipt) {
  std::vector<v1::JointAttribute> all;
  std::set_union(clip.attributes().begin(), clip.attributes().end(), previous.attributes().begin(),
                 previous.attributes().end(), std::back_inserter(all), ComesBefore);
  const JointIndex joints = all.empty() ? JointIndex() : IndexJoints(skeleton);
  const size_t lost = std::erase_if(all, [&](const v1::JointAttribute& it) { return !joints.contains(it.joint()); });
  if (lost > 0) receipt.add_warnings(absl::StrCat("it lost ", Counted(lost, "attribute"), " of joints that are gone."));
  if (const size_t added = all.size() - clip.attributes_size(); added > 0)
    receipt.add_inherited(Counted(added, "attribute"));
  clip.mutable_attributes()->Assign(all.begin(), all.end());
}

void InheritCurves(const v1::ClipManifest& previous, const v1::Publish& request, v1::ClipManifest& clip,
                   v1::Receipt& receipt) {
  absl::flat_hash_set<std::string> spoken_for(request.removed_curves().begin(), request.removed_curves().end());
  for (const v1::CurveRef& curve : clip.curves()) spoken_for.insert(curve.name());
  int added = 0;
  std::set<std::string> morphs;
  std::set<std::string> others;
  for (const v1::CurveRef& curve : previous.curves()) {
    if (spoken_for.contains(curve.name())) continue;
    if (Deletes(request.provenance().import_options(), curve.kind())) {
      (curve.kind() == v1::CURVE_KIND_MORPH ? morphs : others).insert(curve.name());
      continue;
    }
    *clip.add_curves() = curve;
    ++added;
  }
  WarnOfDeleted("morph-target-curves", morphs, receipt);
  WarnOfDeleted("custom-attribute-curves", others, receipt);
  if (added == 0) return;
  if (previous.outline().first_frame() != clip.outline().first_frame()) {
    receipt.add_warnings("it starts on another frame now, but the curves that it inherited keep their old times.");
  }
  receipt.add_inherited(Counted(added, "curve"));
  std::sort(clip.mutable_curves()->pointer_begin(), clip.mutable_curves()->pointer_end(),
            [](const v1::CurveRef* a, const v1::CurveRef* b) { return a->name() < b->name(); });
}

void InheritLayers(const v1::ClipManifest& previous, const Skeleton& skeleton, v1::ClipManifest& clip,
                   v1::Receipt& receipt) {
  if (!clip.outline().layers().empty() || previous.outline().layers().empty()) return;
  *clip.mutable_outline()->mutable_layers() = previous.outline().layers();
  receipt.add_inherited(Counted(clip.outline().layers_size(), "key layer"));
  const JointIndex joints = IndexJoints(skeleton);
  int lost = 0;
  for (const v1::TrackRef& track : previous.tracks()) {
    if (track.layer().empty()) continue;
    if (joints.contains(track.joint())) {
      *clip.add_tracks() = track;
    } else {
      ++lost;
    }
  }
  if (lost > 0)
    receipt.add_warnings(absl::StrCat("its key layers lost ", Counted(lost, "track"), " of joints that are gone."));
  if (previous.outline().first_frame() != clip.outline().first_frame()) {
    receipt.add_warnings("it starts on another frame now, but the key layers that it inherited keep their old times.");
  }
}

// Gives how many it removed.
template <typename Entry, typename Predicate>
int RemoveIf(google::protobuf::RepeatedPtrField<Entry>& entries, const Predicate& unwanted) {
  const int before = entries.size();
  entries.erase(std::remove_if(entries.begin(), entries.end(), unwanted), entries.end());
  return before - entries.size();
}

void InheritSkeletonSettings(v1::SkeletonSettings previous, Skeleton& skeleton, v1::Receipt& receipt) {
  const google::protobuf::Reflection& reflection = *v1::SkeletonSettings::GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(skeleton.settings, &fields);
  for (const auto* field : fields) reflection.ClearField(&previous, field);
  const JointIndex joints = IndexJoints(skeleton);
  int lost = RemoveIf(*previous.mutable_retarget_modes(), [&](const auto& it) { return !joints.contains(it.name()); });
  for (v1::RetargetPose& pose : *previous.mutable_retarget_poses()) {
    lost += RemoveIf(*pose.mutable_joints(), [&](const auto& it) { return !joints.contains(it.joint()); });
  }
  for (v1::MirrorTable& table : *previous.mutable_mirror_tables()) {
    lost += RemoveIf(*table.mutable_joints(),
                     [&](const auto& it) { return !joints.contains(it.name()) || !joints.contains(it.value()); });
  }
  lost += RemoveIf(*previous.mutable_limbs(), [&](const auto& it) {
    return !joints.contains(it.upper()) || !joints.contains(it.lower()) || !joints.contains(it.end());
  });
  if (lost > 0) receipt.add_warnings(absl::StrCat("it lost ", Counted(lost, "setting"), " of joints that are gone."));
  reflection.ListFields(previous, &fields);
  for (const auto* field : fields) receipt.add_inherited(field->name());
  skeleton.settings.MergeFrom(previous);
}

}  // namespace

void Inherit(const v1::ClipManifest& previous, const v1::ImportOptions& previous_options, const Skeleton& skeleton,
             const v1::Publish& request, v1::ClipManifest& clip, v1::Receipt& receipt) {
  const v1::ImportOptions& options = request.provenance().import_options();
  v1::Clip& outline = *clip.mutable_outline();
  if (!HasOwnName(outline) && HasOwnName(previous.outline())) {
    outline.set_name(previous.outline().name());
    outline.clear_name_is_provenance();
  }
  if (outline.complete()) return;
  InheritSettings(previous.outline().settings(), skeleton, outline, receipt);
  InheritEvents(previous.outline(), options.range() != previous_options.range(), outline, receipt);
  InheritCurves(previous, request, clip, receipt);
  InheritLayers(previous, skeleton, clip, receipt);
  if (options.delete_existing_non_curve_custom_attributes()) {
    DeleteAttributes(previous.outline(), outline, receipt);
  } else {
    InheritAttributes(previous.outline(), skeleton, outline, receipt);
  }
}

void Inherit(const Skeleton& previous, Skeleton& skeleton, v1::Receipt& receipt) {
  InheritSkeletonSettings(previous.settings, skeleton, receipt);
  if (!skeleton.sockets.empty()) return;
  const JointIndex joints = IndexJoints(skeleton);
  std::copy_if(previous.sockets.begin(), previous.sockets.end(), std::back_inserter(skeleton.sockets),
               [&](const Socket& socket) { return joints.contains(socket.joint); });
  if (!skeleton.sockets.empty()) receipt.add_inherited(Counted(skeleton.sockets.size(), "socket"));
  if (const size_t lost = previous.sockets.size() - skeleton.sockets.size(); lost > 0) {
    receipt.add_warnings(absl::StrCat("it lost ", Counted(lost, "socket"), " on joints that are gone."));
  }
}

}  // namespace keyreel
