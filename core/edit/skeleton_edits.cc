#include "core/edit/skeleton_edits.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "core/edit/editable.h"
#include "core/edit/keys_of.h"
#include "core/model/messages.h"
#include "core/model/text.h"

namespace keyreel {
namespace {

template <typename List>
std::map<std::string, std::string> BytesByName(const List& list) {
  std::map<std::string, std::string> bytes;
  for (const auto& entry : list) bytes[entry.name()] = entry.SerializeAsString();
  return bytes;
}

template <typename List>
auto FindNamed(List& list, const std::string& name) {
  return std::find_if(list.begin(), list.end(), [&](const auto& entry) { return entry.name() == name; });
}

template <typename List>
void Carry(absl::string_view what, const List& base, const List& ours, List& theirs,
           std::vector<std::string>* warnings) {
  const auto old_bytes = BytesByName(base);
  const auto our_bytes = BytesByName(ours);
  const auto their_bytes = BytesByName(theirs);
  const auto carries = [&](const std::string& name) {
    const std::string old = ValueOrEmpty(old_bytes, name);
    const std::string our = ValueOrEmpty(our_bytes, name);
    const std::string their = ValueOrEmpty(their_bytes, name);
    if (our == old || our == their) return false;
    if (their != old) {
      Warn(warnings, absl::StrCat("somebody else changed ", what, " ", Quoted(name),
                                  " too. Yours was kept, and theirs is in the skeleton's history."));
    }
    return true;
  };
  for (const auto& entry : base) {
    if (!our_bytes.contains(entry.name()) && carries(entry.name())) theirs.erase(FindNamed(theirs, entry.name()));
  }
  for (const auto& entry : ours) {
    if (!carries(entry.name())) continue;
    const auto found = FindNamed(theirs, entry.name());
    (found == theirs.end() ? *theirs.Add() : *found) = entry;
  }
}

}  // namespace

bool SameSocketsAndSettings(const Skeleton& a, const Skeleton& b) {
  return a.sockets == b.sockets && a.settings.SerializeAsString() == b.settings.SerializeAsString();
}

v1::RetargetMode RetargetModeOf(const Skeleton& skeleton, const std::string& joint) {
  const auto& modes = skeleton.settings.retarget_modes();
  const auto found = FindNamed(modes, joint);
  return found == modes.end() ? v1::RETARGET_MODE_ANIMATION : std::max(found->value(), v1::RETARGET_MODE_ANIMATION);
}

void SetRetargetMode(const std::string& joint, v1::RetargetMode mode, Skeleton& skeleton) {
  auto& modes = *skeleton.settings.mutable_retarget_modes();
  const auto found = FindNamed(modes, joint);
  if (mode == v1::RETARGET_MODE_ANIMATION) {
    if (found != modes.end()) modes.erase(found);
    return;
  }
  v1::JointRetargeting& entry = found == modes.end() ? *modes.Add() : *found;
  entry.set_name(joint);
  entry.set_value(mode);
}

Skeleton CarrySkeletonEdits(const Skeleton& base, const Skeleton& ours, Skeleton theirs,
                            std::vector<std::string>* warnings) {
  auto sockets = ToMessage(theirs).sockets();
  Carry("the socket", ToMessage(base).sockets(), ToMessage(ours).sockets(), sockets, warnings);
  theirs.sockets.clear();
  for (const v1::Socket& it : sockets) theirs.sockets.push_back({it.name(), it.joint(), FromMessage(it.offset())});
  const v1::SkeletonSettings& old = base.settings;
  const v1::SkeletonSettings& our = ours.settings;
  v1::SkeletonSettings& their = theirs.settings;
  Carry("the retarget pose", old.retarget_poses(), our.retarget_poses(), *their.mutable_retarget_poses(), warnings);
  Carry("the retargeting of", old.retarget_modes(), our.retarget_modes(), *their.mutable_retarget_modes(), warnings);
  Carry("the mirror table", old.mirror_tables(), our.mirror_tables(), *their.mutable_mirror_tables(), warnings);
  Carry("the limb", old.limbs(), our.limbs(), *their.mutable_limbs(), warnings);
  Carry("the user data", old.asset_user_data(), our.asset_user_data(), *their.mutable_asset_user_data(), warnings);
  return theirs;
}

}  // namespace keyreel
