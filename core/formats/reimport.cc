#include "core/formats/reimport.h"

#include <algorithm>
#include <iterator>

#include <google/protobuf/util/message_differencer.h>

#include "absl/container/flat_hash_set.h"
#include "core/edit/timing.h"
#include "core/formats/selection.h"
#include "core/model/folder_options.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/settings.h"

namespace keyreel {
namespace {

using google::protobuf::FieldDescriptor;

std::vector<const FieldDescriptor*> FieldsSet(const google::protobuf::Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  return fields;
}

void KeepSettings(v1::ClipSettings kept, const Skeleton& skeleton, Clip& clip, Warnings& warnings) {
  // The server inherits it, or says why it cannot.
  if (!IndexJoints(skeleton).contains(kept.root_joint())) kept.clear_root_joint();
  const v1::ClipSettings in_file = clip.settings;
  OverrideSettings(kept, clip.settings);
  for (const FieldDescriptor* field : FieldsSet(in_file)) {
    if (google::protobuf::util::MessageDifferencer().CompareWithFields(in_file, clip.settings, {field}, {field}))
      continue;
    warnings.push_back(absl::StrCat("its ", field->name(),
                                    " differs from the asset's, which was kept. Upload it to take the file's."));
  }
}

void KeepEvents(const std::vector<Event>& kept, Clip& clip) {
  absl::flat_hash_set<std::string> in_file;
  for (const Event& event : clip.events) in_file.insert(event.name);
  std::copy_if(kept.begin(), kept.end(), std::back_inserter(clip.events),
               [&](const Event& event) { return !in_file.contains(event.name); });
  std::stable_sort(clip.events.begin(), clip.events.end(),
                   [](const Event& a, const Event& b) { return a.time < b.time; });
}

}  // namespace

v1::ImportOptions ChangeImportOptions(v1::ImportOptions recorded, const v1::ImportOptions& changes) {
  return WithoutEmptyLists(OverlayImportOptions(std::move(recorded), changes));
}

absl::Status PrepareReimport(const Bundle& newest, bool range_changed, Document& document, Warnings& warnings) {
  if (!newest.clip) {
    document.clips.clear();
    return absl::OkStatus();
  }
  if (document.clips.empty()) return Invalid("it has no animation now. Export it again with its take.");
  if (const absl::StatusOr<size_t> same = FindClip(document, newest.clip->name); same.ok()) {
    document.clips = {Clip(document.clips[*same])};
  }
  KEYREEL_RETURN_IF_ERROR(OnlyBundle(document).status());
  Clip& clip = document.clips.front();
  clip.complete = false;
  KeepSettings(newest.clip->settings, document.skeleton, clip, warnings);
  // The server gives a clip without events the old ones.
  if (!clip.events.empty()) KeepEvents(range_changed ? FollowRange(*newest.clip, clip) : newest.clip->events, clip);
  if (!clip.name_is_provenance && !newest.clip->name_is_provenance && clip.name != newest.clip->name) {
    warnings.push_back(
        absl::StrCat("its clip ", Quoted(clip.name), " replaces one that was named ", Quoted(newest.clip->name), "."));
  }
  return absl::OkStatus();
}

}  // namespace keyreel
