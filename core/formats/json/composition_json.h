// A composed asset as a .json file.
#pragma once

#include "core/formats/document.h"
#include "core/formats/json/message_json.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {

Json CompositionToJson(const v1::Composition& composition, const Dependencies& names);

// The file has no skeleton and its references are only names, so this gives a bundle that has to be linked.
absl::StatusOr<Bundle> ReadCompositionJson(const ByteSource& bytes);

absl::Status WriteCompositionJson(const Document& document, const WriteOptions& options, ByteSink& sink,
                                  Warnings& warnings);

}  // namespace keyreel
