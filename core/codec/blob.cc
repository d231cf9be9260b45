#include "core/codec/blob.h"

#include <memory>

#include "core/codec/fields.h"
#include "core/codec/geometry_coding.h"
#include "core/codec/track_coding.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr uint8_t kCodingVersion = 1;

std::string Header(Shape::Kind kind) { return {static_cast<char>(kind), static_cast<char>(kCodingVersion)}; }

absl::StatusOr<ImagePtr> ReadImage(FieldReader& in) {
  KEYREEL_ASSIGN_OR_RETURN(std::string image, in.Section(kMaxBlobBytes));
  if (image.empty()) return Invalid("its image is empty.");
  return std::make_shared<const std::string>(std::move(image));
}

absl::StatusOr<Payload> ReadBody(Shape::Kind kind, FieldReader& in) {
  switch (kind) {
    case Shape::Kind::kTrack:
      return ReadTrack(in);
    case Shape::Kind::kGeometry:
      return ReadGeometry(in);
    case Shape::Kind::kImage:
      return ReadImage(in);
  }
  return Invalid("it is not a track, a geometry or an image.");
}

}  // namespace

std::string EncodeBlob(const Payload& payload) {
  std::string blob;
  if (const auto* geometry = std::get_if<GeometryPtr>(&payload)) {
    blob = Header(Shape::Kind::kGeometry);
    PutGeometry(**geometry, blob);
  } else if (const auto* image = std::get_if<ImagePtr>(&payload)) {
    blob = Header(Shape::Kind::kImage);
    PutSection(**image, Content::kGeneral, blob);
  } else {
    blob = Header(Shape::Kind::kTrack);
    PutTrack(*std::get<TrackPtr>(payload), blob);
  }
  return blob;
}

absl::StatusOr<Payload> DecodeBlob(absl::string_view blob) {
  constexpr absl::string_view kDamaged = "a blob is damaged";
  if (blob.size() < 2 || blob[1] == 0) return Invalid(kDamaged, ": it has no coding version.");
  const int version = static_cast<uint8_t>(blob[1]);
  if (version > kCodingVersion) {
    return absl::UnimplementedError(absl::StrCat("a blob has coding version ", version,
                                                 ", and this release reads up to ", int{kCodingVersion},
                                                 ". Upgrade Keyreel."));
  }
  FieldReader in(blob.substr(2));
  absl::StatusOr<Payload> payload = ReadBody(static_cast<Shape::Kind>(blob[0]), in);
  if (payload.ok() && !in.AtEnd()) return Invalid(kDamaged, ": it has bytes after its end.");
  return absl::IsInvalidArgument(payload.status()) ? About(kDamaged, std::move(payload)) : std::move(payload);
}

}  // namespace keyreel
