// A server as the source of an Animator's assets.
#pragma once

#include <memory>
#include <string>

#include "keyreel/playback/asset_source.h"
#include "keyreel/sdk/client.h"

namespace keyreel {

// Fetches without meshes, cooked for `platform` unless that is empty. Many Animators on any threads may share it.
// Each track on a live ID has a thread that waits for changes, and goes on trying while the server cannot be reached.
std::shared_ptr<AssetSource> NewClientSource(Client client, std::string platform = "");

}  // namespace keyreel
