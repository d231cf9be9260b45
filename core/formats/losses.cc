#include "core/formats/losses.h"

#include <cstddef>

#include <google/protobuf/util/message_differencer.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/model/words.h"

namespace keyreel {

std::set<std::string> ChangedSettings(const google::protobuf::Message& settings) {
  using google::protobuf::util::MessageDifferencer;
  const google::protobuf::Reflection& reflection = *settings.GetReflection();
  const google::protobuf::Message& defaults = *reflection.GetMessageFactory()->GetPrototype(settings.GetDescriptor());
  MessageDifferencer differencer;
  differencer.set_message_field_comparison(MessageDifferencer::EQUIVALENT);
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(settings, &fields);
  std::set<std::string> names;
  for (const google::protobuf::FieldDescriptor* field : fields) {
    if (!differencer.CompareWithFields(settings, defaults, {field}, {field})) names.insert(field->name());
  }
  return names;
}

std::vector<std::string> BeyondAnimation(const Document& document) {
  size_t events = 0;
  size_t sync_markers = 0;
  size_t keyframes = 0;
  bool opaque = false;
  bool timecode = false;
  std::set<std::string> settings;
  for (const Clip& clip : document.clips) {
    for (const Event& event : clip.events) ++(event.sync_marker ? sync_markers : events);
    keyframes += clip.keyframes.size();
    opaque |= !clip.opaque.empty();
    timecode |= clip.timecode.find_first_of("123456789") != std::string::npos;
    settings.merge(ChangedSettings(clip.settings));
  }
  std::vector<std::string> phrases;
  const auto count = [&](size_t number, absl::string_view thing) {
    if (number > 0) phrases.push_back(Counted(number, thing));
  };
  const auto list = [&](const std::set<std::string>& names, absl::string_view things) {
    if (!names.empty()) phrases.push_back(absl::StrCat(things, " (", absl::StrJoin(names, ", "), ")"));
  };
  count(document.skeleton.sockets.size(), "socket");
  list(ChangedSettings(document.skeleton.settings), "the skeleton's settings");
  count(events, "event");
  count(sync_markers, "sync marker");
  count(keyframes, "keyframe record");
  if (opaque) phrases.emplace_back("the authoring tool's own data (such as tags)");
  list(settings, "the settings");
  if (timecode) phrases.emplace_back("the timecode");
  return phrases;
}

}  // namespace keyreel
