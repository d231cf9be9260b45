#include "server/library/plain_download.h"

#include "core/codec/blob.h"
#include "core/edit/keyframe_messages.h"
#include "core/model/manifest.h"
#include "core/model/messages.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr size_t kMessageBytes = size_t{1} << 20;
// Keyframes take many times the memory of the tracks that they are made from.
constexpr uint64_t kMaxBytesAsKeyframes = uint64_t{32} << 20;

class Download {
 public:
  using Send = absl::FunctionRef<absl::Status(const v1::GetResponse&)>;

  Download(Library& library, const Resolved& resolved, Send send)
      : library_(library), resolved_(resolved), send_(send) {}

  absl::Status Run(const v1::Manifest& manifest, bool as_keyframes, bool dependencies) {
    as_keyframes = as_keyframes && manifest.has_clip();
    std::vector<Keyframe> keyframes;
    if (as_keyframes) {
      KEYREEL_ASSIGN_OR_RETURN(keyframes, LoadKeyframes(manifest));
    }
    Begin(manifest, as_keyframes);
    KEYREEL_RETURN_IF_ERROR(AddMesh(manifest.mesh()));
    if (!as_keyframes) KEYREEL_RETURN_IF_ERROR(AddTracks(manifest.clip()));
    for (const Keyframe& keyframe : keyframes) {
      v1::Content piece;
      KEYREEL_ASSIGN_OR_RETURN(*piece.add_keyframes(), ToMessage(keyframe));
      KEYREEL_RETURN_IF_ERROR(Add(piece));
    }
    KEYREEL_RETURN_IF_ERROR(send_(std::exchange(message_, {})));
    for (const v1::DependencyManifest& part : manifest.dependencies()) {
      if (dependencies) KEYREEL_RETURN_IF_ERROR(SendDependency(part, manifest.skeleton().skeleton()));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status SendDependency(const v1::DependencyManifest& part, const v1::Skeleton& shared) {
    dependency_ = &part.reference();
    *message_.mutable_dependency() = *dependency_;
    v1::Content& content = *message_.mutable_content();
    *content.mutable_skeleton() = part.has_skeleton() ? part.skeleton() : shared;
    if (part.has_clip()) *content.mutable_clip() = part.clip().outline();
    if (part.has_composition()) *content.mutable_composition() = part.composition().composition();
    bytes_ = message_.ByteSizeLong();
    KEYREEL_RETURN_IF_ERROR(AddTracks(part.clip()));
    return send_(std::exchange(message_, {}));
  }

  absl::StatusOr<Payload> Load(const v1::BlobRef& blob) const {
    KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, library_.BytesOf(resolved_, blob.digest()));
    return DecodeBlob(bytes);
  }

  template <typename Pointer>
  absl::StatusOr<Pointer> LoadAs(const v1::BlobRef& blob) const {
    KEYREEL_ASSIGN_OR_RETURN(const Payload payload, Load(blob));
    if (const auto* pointer = std::get_if<Pointer>(&payload)) return *pointer;
    return MissingBlob(blob.digest());
  }

  absl::StatusOr<std::vector<Keyframe>> LoadKeyframes(v1::Manifest manifest) {
    if (manifest.clip().has_compressed()) return Invalid("a cooked clip has no Keyframes. Ask for no platform.");
    RemoveMesh(manifest);
    manifest.clear_dependencies();
    uint64_t bytes = 0;
    for (const v1::BlobRef* blob : BlobRefs(manifest)) bytes += resolved_.blobs.at(blob->digest()).shape.decoded_bytes;
    if (bytes > kMaxBytesAsKeyframes) {
      return Invalid("the clip is over ", FormatBytes(kMaxBytesAsKeyframes),
                     ", too large for Keyframes. Get its tracks.");
    }
    KEYREEL_ASSIGN_OR_RETURN(const Bundle bundle,
                             Assemble(manifest, [&](const v1::BlobRef& blob) { return Load(blob); }));
    std::vector<std::string> warnings;
    auto keyframes = ToKeyframes(*bundle.clip, bundle.skeleton, &warnings);
    message_.mutable_warnings()->Add(warnings.begin(), warnings.end());
    return keyframes;
  }

  void Begin(const v1::Manifest& manifest, bool as_keyframes) {
    *message_.mutable_info() = resolved_.response.info();
    v1::Content& content = *message_.mutable_content();
    *content.mutable_skeleton() = manifest.skeleton().skeleton();
    if (manifest.has_mesh()) {
      v1::Mesh& mesh = *content.mutable_mesh() = manifest.mesh().outline();
      mesh.clear_parts();
      mesh.clear_images();
    }
    if (manifest.has_clip()) *content.mutable_clip() = manifest.clip().outline();
    if (manifest.has_composition()) *content.mutable_composition() = manifest.composition().composition();
    if (as_keyframes) {
      content.mutable_clip()->clear_layers();
      content.mutable_clip()->clear_events();
      content.mutable_clip()->clear_keyframes();
    }
    bytes_ = message_.ByteSizeLong();
  }

  absl::Status Add(const v1::Content& piece) {
    const size_t bytes = piece.ByteSizeLong();
    if (bytes_ + bytes > kMessageBytes) {
      KEYREEL_RETURN_IF_ERROR(send_(std::exchange(message_, {})));
      if (dependency_ != nullptr) *message_.mutable_dependency() = *dependency_;
      bytes_ = 0;
    }
    bytes_ += bytes;
    message_.mutable_content()->MergeFrom(piece);
    return absl::OkStatus();
  }

  absl::Status AddMesh(const v1::MeshManifest& mesh) {
    for (int index = 0; index < mesh.geometries_size(); ++index) {
      KEYREEL_ASSIGN_OR_RETURN(const GeometryPtr geometry, LoadAs<GeometryPtr>(mesh.geometries(index)));
      v1::Content piece;
      v1::MeshPart& part = *piece.mutable_mesh()->add_parts() = mesh.outline().parts(index);
      *part.mutable_geometry() = *geometry;
      KEYREEL_RETURN_IF_ERROR(Add(piece));
    }
    for (int index = 0; index < mesh.images_size(); ++index) {
      KEYREEL_ASSIGN_OR_RETURN(const ImagePtr data, LoadAs<ImagePtr>(mesh.images(index)));
      v1::Content piece;
      v1::Image& image = *piece.mutable_mesh()->add_images() = mesh.outline().images(index);
      image.set_data(*data);
      KEYREEL_RETURN_IF_ERROR(Add(piece));
    }
    return absl::OkStatus();
  }

  absl::Status AddCompressed(const v1::BlobRef& blob) {
    KEYREEL_ASSIGN_OR_RETURN(const ImagePtr stream, LoadAs<ImagePtr>(blob));
    for (size_t offset = 0; offset < stream->size(); offset += kMessageBytes) {
      v1::Content piece;
      piece.add_compressed(stream->substr(offset, kMessageBytes));
      KEYREEL_RETURN_IF_ERROR(Add(piece));
    }
    return absl::OkStatus();
  }

  absl::Status AddTracks(const v1::ClipManifest& clip) {
    if (clip.has_compressed()) return AddCompressed(clip.compressed());
    for (const v1::TrackRef& ref : clip.tracks()) {
      KEYREEL_ASSIGN_OR_RETURN(const TrackPtr keys, LoadAs<TrackPtr>(ref.blob()));
      v1::Content piece;
      v1::Track& track = *piece.mutable_clip()->add_tracks();
      track.set_joint(ref.joint());
      track.set_channel(ref.channel());
      track.set_layer(ref.layer());
      *track.mutable_keys() = ToMessage(*keys);
      KEYREEL_RETURN_IF_ERROR(Add(piece));
    }
    for (const v1::CurveRef& ref : clip.curves()) {
      KEYREEL_ASSIGN_OR_RETURN(const TrackPtr keys, LoadAs<TrackPtr>(ref.blob()));
      v1::Content piece;
      v1::Curve& curve = *piece.mutable_clip()->add_curves();
      curve.set_name(ref.name());
      curve.set_kind(ref.kind());
      *curve.mutable_keys() = ToMessage(*keys);
      KEYREEL_RETURN_IF_ERROR(Add(piece));
    }
    return absl::OkStatus();
  }

  Library& library_;
  const Resolved& resolved_;
  Send send_;
  v1::GetResponse message_;
  size_t bytes_ = 0;
  // The one that is being sent, if any.
  const v1::Reference* dependency_ = nullptr;
};

}  // namespace

absl::Status PlainDownload(Library& library, const Caller& caller, const v1::GetRequest& request,
                           absl::FunctionRef<absl::Status(const v1::GetResponse&)> send) {
  KEYREEL_ASSIGN_OR_RETURN(Resolved resolved, library.Resolve(caller, request.id(), request.platform()));
  v1::Manifest& manifest = *resolved.response.mutable_manifest();
  KEYREEL_RETURN_IF_ERROR(VerifyManifest(resolved.response));
  manifest.clear_sources();
  if (request.has_mesh() && !request.mesh()) RemoveMesh(manifest);
  return Download(library, resolved, send).Run(manifest, request.as_keyframes(), request.dependencies());
}

}  // namespace keyreel
