// The body of a geometry's blob.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "core/codec/fields.h"
#include "core/model/payload.h"

namespace keyreel {

void PutGeometry(const v1::Geometry& geometry, std::string& out);
absl::StatusOr<GeometryPtr> ReadGeometry(FieldReader& in);

}  // namespace keyreel
