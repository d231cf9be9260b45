#include <algorithm>
#include <utility>

#include "core/edit/editable.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/keys.h"

namespace keyreel {
namespace {

absl::StatusOr<v1::JointAttribute> Take(const Skeleton& skeleton, const std::string& joint, const std::string& name,
                                        Clip& clip) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  KEYREEL_RETURN_IF_ERROR(JointToEdit(skeleton, joint).status());
  std::vector<std::string> known;
  for (auto it = clip.attributes.begin(); it != clip.attributes.end(); ++it) {
    if (it->joint() != joint) continue;
    known.push_back(it->name());
    if (it->name() != name) continue;
    v1::JointAttribute taken = std::move(*it);
    clip.attributes.erase(it);
    return taken;
  }
  if (known.empty())
    return Invalid("joint ", Quoted(joint), " has no attributes, so none is named ", Quoted(name), ".");
  return About("joint " + Quoted(joint), NoSuchName("attribute", name, known));
}

}  // namespace

absl::StatusOr<Clip> SetAttribute(Clip clip, const Skeleton& skeleton, v1::JointAttribute attribute) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  KEYREEL_RETURN_IF_ERROR(JointToEdit(skeleton, attribute.joint()).status());
  auto at = std::lower_bound(clip.attributes.begin(), clip.attributes.end(), attribute, ComesBefore);
  if (at != clip.attributes.end() && !ComesBefore(attribute, *at)) at = clip.attributes.erase(at);
  clip.attributes.insert(at, std::move(attribute));
  KEYREEL_RETURN_IF_ERROR(Validate(clip, skeleton));
  return clip;
}

absl::StatusOr<Clip> MoveAttribute(Clip clip, const Skeleton& skeleton, const std::string& joint,
                                   const std::string& name, const std::string& to) {
  KEYREEL_ASSIGN_OR_RETURN(v1::JointAttribute attribute, Take(skeleton, joint, name, clip));
  attribute.set_joint(to);
  if (std::binary_search(clip.attributes.begin(), clip.attributes.end(), attribute, ComesBefore)) {
    return Invalid("joint ", Quoted(to), " has an attribute named ", Quoted(name), " already. Remove that first.");
  }
  return SetAttribute(std::move(clip), skeleton, std::move(attribute));
}

absl::StatusOr<Clip> RemoveAttribute(Clip clip, const Skeleton& skeleton, const std::string& joint,
                                     const std::string& name) {
  KEYREEL_RETURN_IF_ERROR(Take(skeleton, joint, name, clip).status());
  return clip;
}

}  // namespace keyreel
