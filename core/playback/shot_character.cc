#include <memory>
#include <set>

#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/references.h"
#include "keyreel/playback/player.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {

absl::StatusOr<Bundle> CharacterOf(const Bundle& bundle, const std::string& name) {
  if (!bundle.composition || !bundle.composition->has_shot()) return bundle;
  KEYREEL_ASSIGN_OR_RETURN(const double length, LengthOf(bundle));
  std::set<std::string> names;
  for (const v1::Character& character : bundle.composition->shot().characters()) {
    names.insert(character.name());
    if (!name.empty() && character.name() != name) continue;
    const auto alone = std::make_shared<v1::Composition>();
    *alone->mutable_settings() = bundle.composition->settings();
    *alone->mutable_shot()->add_characters() = character;
    alone->mutable_shot()->set_min_length(length);
    const Skeleton& skeleton = *bundle.dependencies.at(character.linked().digest())->skeleton;
    Bundle own{
        skeleton, skeleton.joints == bundle.skeleton.joints ? bundle.mesh : nullptr, {}, alone, bundle.dependencies};
    DropUnusedDependencies(own);
    return own;
  }
  return absl::NotFoundError(
      absl::StrCat("there is no character named ", Quoted(name), ". It has ", ListNames(names), "."));
}

}  // namespace keyreel
