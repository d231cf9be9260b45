#include "core/edit/flatten.h"

#include <set>

#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/layers.h"

namespace keyreel {

absl::StatusOr<Clip> FlattenLayers(const Clip& clip, const Skeleton& skeleton, std::vector<std::string>& warnings) {
  if (clip.layers.empty()) return clip;
  KEYREEL_ASSIGN_OR_RETURN(Clip flat, BakeLayers(clip, skeleton));
  flat.layers.clear();
  std::set<std::string> baked;
  std::set<std::string> muted;
  for (const KeyLayer& layer : clip.layers) (layer.muted ? muted : baked).insert(layer.name);
  const std::string of = clip.name.empty() ? "" : " of clip " + Quoted(clip.name);
  if (!baked.empty())
    warnings.push_back(absl::StrCat("baked the key layers", of, " into its keys: ", ListNames(baked), "."));
  if (!muted.empty())
    warnings.push_back(absl::StrCat("left out the muted key layers", of, ": ", ListNames(muted), "."));
  return flat;
}

}  // namespace keyreel
