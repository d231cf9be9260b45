#pragma once

#include "client/sdk/connection.h"
#include "core/model/manifest.h"
#include "keyreel/v1/asset.pb.h"

namespace keyreel {

// One attempt at an upload. It codes and sends the payloads that the server lacks.
// An attempt that finds fewer blobs missing than any before it renews the call's patience.
absl::Status PushParcel(const Connection& connection, Call& call, const v1::Destination& destination,
                        const Parcel& parcel, size_t& fewest_missing, v1::Receipt& receipt);

}  // namespace keyreel
