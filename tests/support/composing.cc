#include "tests/support/composing.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "core/model/reference_walk.h"
#include "keyreel/model/references.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

std::string Expanded(const std::string& text) {
  std::string expanded;
  for (size_t at = 0; at < text.size();) {
    if (text[at++] != '$') {
      expanded += text[at - 1];
      continue;
    }
    for (expanded += "{ id: 't/"; at < text.size() && absl::ascii_isalnum(text[at]);) expanded += text[at++];
    expanded += "' }";
  }
  return expanded;
}

Bundle Pinned(Bundle bundle, const NamedParts& parts) {
  Must(ChangeReferences(bundle, [&](v1::Reference& reference, Use /*use*/) {
    const auto part = parts.find(reference.id().substr(2));
    if (part != parts.end()) reference = AddDependency(part->second, bundle.dependencies, reference.id());
    return absl::OkStatus();
  }));
  return bundle;
}

}  // namespace

Bundle Ramp(float from, float to, double length, std::vector<Event> events) {
  Clip clip{.length = length, .frame_rate = {10, 1}, .events = std::move(events)};
  clip.tracks[{"Hand", v1::CHANNEL_TRANSLATION}] = length > 0
                                                       ? MakeTrack(kVectorWidth, {0, length}, {from, 1, 0, to, 1, 0})
                                                       : MakeTrack(kVectorWidth, {0}, {from, 1, 0});
  return {.skeleton = ArmSkeleton(), .clip = std::move(clip)};
}

Bundle With(Bundle bundle, const std::string& settings, const NamedParts& parts) {
  bundle.clip->settings.MergeFrom(Parsed<v1::ClipSettings>(Expanded(settings)));
  return Pinned(std::move(bundle), parts);
}

Bundle Composed(const std::string& composition, const NamedParts& parts) {
  return Pinned(
      {.skeleton = parts.empty() ? ArmSkeleton() : parts.begin()->second.skeleton,
       .composition = std::make_shared<const v1::Composition>(Parsed<v1::Composition>(Expanded(composition)))},
      parts);
}

}  // namespace keyreel
