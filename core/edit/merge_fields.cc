#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/edit/field_changes.h"
#include "core/edit/keys_of.h"
#include "core/edit/merge_parts.h"
#include "core/model/messages.h"

namespace keyreel {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Either may be null.
bool SameEntry(const Message* a, const Message* b) {
  if (a == nullptr || b == nullptr) return a == b;
  FieldChanges changes;
  DiffFields("", *a, *b, changes);
  return changes.empty();
}

template <typename Fields>
void CopyField(Fields from, const FieldDescriptor& field, Fields& to) {
  Fields::GetReflection()->SwapFields(&from, &to, {&field});
}

// Merges a list of named values entry by entry. The base's stay in order, and new ones follow by name.
void MergeList(const Sides<const Message*>& sides, const FieldDescriptor& list, const FieldDescriptor& key,
               const Subject& subject, Referee& referee, Message& result) {
  const google::protobuf::Reflection& reflection = *result.GetReflection();
  std::map<std::string, int> places;
  const auto entries = sides.Map([&](const Message* side) {
    std::map<std::string, const Message*> named;
    for (int index = 0; index < reflection.FieldSize(*side, &list); ++index) {
      const Message& entry = reflection.GetRepeatedMessage(*side, &list, index);
      const std::string name = entry.GetReflection()->GetString(entry, &key);
      named[name] = &entry;
      if (side == sides.base) places[name] = index;
    }
    return named;
  });
  std::multimap<int, const Message*> merged;
  for (const std::string& name : KeysOf(entries.ours, entries.theirs)) {
    const auto entry = entries.Map([&](const auto& side) { return ValueOrEmpty(side, name); });
    const Message* picked = entry[referee.Pick(subject, [&](Side a, Side b) { return SameEntry(entry[a], entry[b]); })];
    if (picked != nullptr)
      merged.emplace(places.contains(name) ? places[name] : static_cast<int>(places.size()), picked);
  }
  for (const auto& [place, entry] : merged) reflection.AddMessage(&result, &list)->CopyFrom(*entry);
}

template <typename Fields>
Fields MergeMessages(const Sides<Fields>& sides, v1::ConflictKind kind, Referee& referee) {
  Fields result;
  for (int index = 0; index < Fields::GetDescriptor()->field_count(); ++index) {
    const FieldDescriptor& field = *Fields::GetDescriptor()->field(index);
    const auto same = [&](Side a, Side b) { return SameField(sides[a], sides[b], field); };
    // A saved pose is settled with the asset that it was saved from.
    const bool saved_pose = field.name() == "retarget_source_asset_reference_pose";
    const Subject subject{kind, saved_pose ? "retarget_source_asset" : field.name()};
    const FieldDescriptor* key = field.is_repeated() && field.message_type() != nullptr
                                     ? field.message_type()->FindFieldByName("name")
                                     : nullptr;
    if (key != nullptr && !same(Side::kBase, Side::kOurs) && !same(Side::kBase, Side::kTheirs) &&
        !same(Side::kOurs, Side::kTheirs)) {
      MergeList({&sides.base, &sides.ours, &sides.theirs}, field, *key, subject, referee, result);
    } else {
      CopyField(sides[referee.Pick(subject, same)], field, result);
    }
  }
  return result;
}

std::vector<v1::JointAttribute> MergeAttributes(const Clips& clips, Referee& referee) {
  using Key = std::pair<std::string, std::string>;
  const auto attributes = clips.Map([](const Clip* clip) {
    std::map<Key, const v1::JointAttribute*> named;
    for (const v1::JointAttribute& attribute : clip->attributes)
      named[{attribute.joint(), attribute.name()}] = &attribute;
    return named;
  });
  std::vector<v1::JointAttribute> merged;
  for (const Key& key : KeysOf(attributes.ours, attributes.theirs)) {
    const auto one = attributes.Map([&](const auto& side) { return ValueOrEmpty(side, key); });
    const Side side = referee.Pick({v1::CONFLICT_KIND_ATTRIBUTE, absl::StrCat(key.first, ".", key.second)},
                                   [&](Side a, Side b) { return SameEntry(one[a], one[b]); });
    if (one[side] != nullptr) merged.push_back(*one[side]);
  }
  return merged;
}

}  // namespace

void MergeFields(const Clips& clips, Referee& referee, Clip& result) {
  const Clip& timeline = *clips[referee.timeline()];
  const auto plain = clips.Map([&](const Clip* clip) {
    v1::Clip fields = PlainFields(*clip);
    // Frame numbers belong to the timeline that they count.
    if (referee.retimed()) {
      fields.set_first_frame(timeline.first_frame);
      fields.set_timecode(timeline.timecode);
      *fields.mutable_frame_rate() = PlainFields(timeline).frame_rate();
    }
    return fields;
  });
  result = FromOutline(MergeMessages(plain, v1::CONFLICT_KIND_PROPERTY, referee));
  if (result.name.empty()) {
    const Clip& named = clips.ours->name == clips.base->name ? *clips.theirs : *clips.ours;
    result.name_is_provenance = named.name_is_provenance;
    if (named.name_is_provenance) result.name = named.name;
  }
  result.length = timeline.length;
  result.complete = clips.ours->complete && clips.theirs->complete;
  result.settings =
      MergeMessages(clips.Map([](const Clip* clip) { return clip->settings; }), v1::CONFLICT_KIND_SETTING, referee);
  result.attributes = MergeAttributes(clips, referee);
}

}  // namespace keyreel
