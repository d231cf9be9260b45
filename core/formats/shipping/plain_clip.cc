#include "core/formats/shipping/plain_clip.h"

#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/edit/bake.h"
#include "keyreel/edit/control_rig.h"
#include "keyreel/model/asset.h"

namespace keyreel {

absl::StatusOr<Bundle> AsPlainClip(Bundle bundle, const std::string& name, Warnings& warnings) {
  if (bundle.composition) {
    KEYREEL_ASSIGN_OR_RETURN(bundle, Bake(bundle, {}, &warnings));
  }
  if (!bundle.clip) return Invalid("it is ", TypeWords(TypeOf(bundle)), ", which has no motion to ship.");
  KEYREEL_ASSIGN_OR_RETURN(bundle, FromRig(bundle));
  bundle.clip->name = name;
  bundle.clip->name_is_provenance = false;
  return bundle;
}

}  // namespace keyreel
