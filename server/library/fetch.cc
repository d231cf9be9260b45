#include "server/library/fetch.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include <google/protobuf/io/coded_stream.h>

#include "core/codec/patch.h"
#include "core/model/manifest.h"
#include "core/model/sha256.h"
#include "keyreel/v1/fetch_service.pb.h"

namespace keyreel {
namespace {

constexpr size_t kTagBytes = 16;

void AppendField(int number, absl::string_view bytes, std::string& out) {
  AppendFieldStart(number, bytes.size(), out);
  out.append(bytes.data(), bytes.size());
}

std::string AsSent(Resolved& resolved) {
  resolved.response.mutable_manifest()->clear_sources();
  return resolved.response.SerializeAsString();
}

std::string TagOf(absl::string_view manifest) { return Sha256::Of(manifest).substr(0, kTagBytes); }

std::optional<std::string> PatchFrom(Resolved* held, absl::string_view tag, absl::string_view manifest) {
  if (held == nullptr || tag.empty()) return std::nullopt;
  const std::string base = AsSent(*held);
  return TagOf(base) == tag ? MakePatch(base, manifest) : std::nullopt;
}

FetchReplyPtr ReplyOf(const v1::FetchResponse& response) {
  return std::make_shared<const FetchReply>(FetchReply{response.tag(), response.SerializeAsString()});
}

}  // namespace

bool MayRead(const Caller& caller, const FetchReply& reply) {
  return std::all_of(reply.projects.begin(), reply.projects.end(),
                     [&](int64_t project) { return caller.RoleIn(project) >= v1::ROLE_READER; });
}

void AppendFieldStart(int number, size_t size, std::string& out) {
  using google::protobuf::io::CodedOutputStream;
  constexpr uint32_t kLengthDelimited = 2;
  std::array<uint8_t, 16> start{};
  uint8_t* end =
      CodedOutputStream::WriteVarint32ToArray(static_cast<uint32_t>(number) << 3U | kLengthDelimited, start.data());
  end = CodedOutputStream::WriteVarint64ToArray(size, end);
  out.append(start.data(), end);
}

FetchReplyPtr MakeReply(Resolved& resolved, Resolved* held, absl::string_view patchable) {
  const std::string manifest = AsSent(resolved);
  std::vector<absl::string_view> blobs;
  size_t total = 0;
  for (const v1::BlobRef* ref : DistinctBlobRefs(resolved.response.manifest())) {
    const auto bytes = resolved.bytes.find(ref->digest());
    const bool wanted = bytes != resolved.bytes.end() && total + bytes->second.size() <= kMostFetchedBytes &&
                        (held == nullptr || !held->blobs.contains(ref->digest()));
    total += blobs.emplace_back(wanted ? absl::string_view(bytes->second) : "").size();
  }
  FetchReply reply{.tag = TagOf(manifest), .projects = resolved.projects};
  // Written field by field, as the manifest had to be serialised for its tag.
  reply.bytes.reserve(manifest.size() + total + 4 * blobs.size() + 2 * kTagBytes);
  AppendField(v1::FetchResponse::kTagFieldNumber, reply.tag, reply.bytes);
  if (const std::optional<std::string> patch = PatchFrom(held, patchable, manifest)) {
    AppendField(v1::FetchResponse::kPatchFieldNumber, *patch, reply.bytes);
  } else {
    AppendField(v1::FetchResponse::kResolvedFieldNumber, manifest, reply.bytes);
  }
  for (const absl::string_view blob : blobs) AppendField(v1::FetchResponse::kBlobsFieldNumber, blob, reply.bytes);
  return std::make_shared<const FetchReply>(std::move(reply));
}

FetchReplyPtr NotModified(const std::string& tag) {
  v1::FetchResponse response;
  response.set_tag(tag);
  response.set_not_modified(true);
  return ReplyOf(response);
}

FetchReplyPtr FailureReply(const absl::Status& status) {
  v1::FetchResponse response;
  response.set_error_code(status.raw_code());
  response.set_error_message(std::string(status.message()));
  return ReplyOf(response);
}

}  // namespace keyreel
