#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "keyreel/edit/keyframes.h"
#include "server/library/library.h"

namespace keyreel {

// An upload in plain messages. Each track, geometry and image is coded and spooled as it arrives.
class PlainUpload {
 public:
  PlainUpload(Library& library, const Caller& caller)
      : library_(library), caller_(caller), spool_(library.NewSpool()) {}

  absl::Status Add(v1::UploadRequest request);
  absl::StatusOr<v1::Receipt> Finish();

 private:
  absl::Status AddMesh(v1::Mesh& piece);
  absl::Status AddClip(v1::Clip& piece);
  absl::Status AddKeys(const v1::Keys& keys, int width, bool sets_length, v1::BlobRef& blob);
  absl::Status BuildFromKeyframes(std::vector<std::string>& warnings);
  absl::Status CompleteClip();
  absl::Status CompleteComposition();

  Library& library_;
  const Caller& caller_;
  std::unique_ptr<Spool> spool_;
  std::optional<v1::Destination> destination_;
  bool ended_ = false;
  v1::Manifest manifest_;
  std::vector<Keyframe> keyframes_;
  uint64_t outline_bytes_ = 0;
  uint64_t keyframe_bytes_ = 0;
  uint64_t poses_ = 0;
  double last_key_time_ = 0;
};

}  // namespace keyreel
