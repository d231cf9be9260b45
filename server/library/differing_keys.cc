#include "server/library/differing_keys.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/model/manifest.h"
#include "core/platform/status.h"
#include "server/library/access.h"

namespace keyreel {
namespace {

using Identity = std::tuple<std::string, std::string, int, std::string>;

Identity IdentityOf(const v1::TrackRef& it) { return {it.layer(), it.joint(), it.channel(), it.blob().digest()}; }
Identity IdentityOf(const v1::CurveRef& it) { return {"", it.name(), it.kind(), it.blob().digest()}; }

template <typename Ref>
using Refs = google::protobuf::RepeatedPtrField<Ref>;

template <typename Ref>
Refs<Ref> TakeShared(absl::Span<v1::ClipManifest* const> clips, Refs<Ref>* (v1::ClipManifest::*list)()) {
  absl::flat_hash_map<Identity, size_t> holders;
  for (v1::ClipManifest* clip : clips) {
    for (const Ref& ref : *(clip->*list)()) ++holders[IdentityOf(ref)];
  }
  Refs<Ref> shared;
  for (v1::ClipManifest* clip : clips) {
    shared.Clear();
    Refs<Ref> own;
    for (Ref& ref : *(clip->*list)()) {
      Refs<Ref>& home = holders.at(IdentityOf(ref)) == clips.size() ? shared : own;
      home.Add(std::move(ref));
    }
    (clip->*list)()->Swap(&own);
  }
  return shared;
}

}  // namespace

v1::ClipManifest TakeSharedKeys(absl::Span<v1::ClipManifest* const> clips) {
  v1::ClipManifest shared;
  *shared.mutable_tracks() = TakeShared<v1::TrackRef>(clips, &v1::ClipManifest::mutable_tracks);
  *shared.mutable_curves() = TakeShared<v1::CurveRef>(clips, &v1::ClipManifest::mutable_curves);
  return shared;
}

void RestoreSharedKeys(const v1::ClipManifest& shared, v1::ClipManifest& clip) {
  clip.mutable_tracks()->MergeFrom(shared.tracks());
  clip.mutable_curves()->MergeFrom(shared.curves());
  SortTracks(clip);
  std::sort(clip.mutable_curves()->pointer_begin(), clip.mutable_curves()->pointer_end(),
            [](const v1::CurveRef* a, const v1::CurveRef* b) { return a->name() < b->name(); });
}

absl::StatusOr<v1::Manifest> GetWithSkeleton(const Visit& visit, const VersionRow& row) {
  KEYREEL_ASSIGN_OR_RETURN(v1::Manifest manifest, GetManifest(visit.transaction, row.pin()));
  manifest.clear_sources();
  if (row.skeleton) {
    KEYREEL_RETURN_IF_ERROR(GetUsed(visit, row.skeleton).status());
    KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest pinned, GetManifest(visit.transaction, row.skeleton));
    *manifest.mutable_skeleton() = pinned.skeleton();
  }
  manifest.mutable_skeleton()->clear_mesh_digest();
  if (manifest.has_clip()) manifest.mutable_clip()->clear_mesh_digest();
  return manifest;
}

absl::StatusOr<Bundle> KeyDecoder::Decode(const v1::Manifest& manifest, int64_t scope) {
  return AssembleValid(manifest, [&](const v1::BlobRef& blob) -> absl::StatusOr<Payload> {
    if (const auto known = decoded_.find(blob.digest()); known != decoded_.end()) return known->second;
    KEYREEL_ASSIGN_OR_RETURN(Payload payload, spool_.Load(transaction_, scope, blob.digest()));
    return decoded_[blob.digest()] = std::move(payload);
  });
}

}  // namespace keyreel
