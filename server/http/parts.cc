#include "server/http/parts.h"

#include <algorithm>

#include "core/model/retry_status.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "server/http/replies.h"

namespace keyreel::http {
namespace {

constexpr absl::Duration kLife = absl::Hours(1);
constexpr uint64_t kCopyBytes = uint64_t{1} << 20;
constexpr size_t kMostForOneUser = 256;
constexpr size_t kMostInAll = 1024;

v1::Parts Shown(const std::string& id, uint64_t size) {
  v1::Parts parts;
  parts.set_id(id);
  parts.set_size(static_cast<uint32_t>(size));
  return parts;
}

}  // namespace

absl::Status CopyBytes(const ByteSource& source, ByteSink& sink, uint64_t offset) {
  for (; offset < source.size(); offset += kCopyBytes) {
    KEYREEL_ASSIGN_OR_RETURN(const std::string bytes,
                             source.Read(offset, std::min(kCopyBytes, source.size() - offset)));
    KEYREEL_RETURN_IF_ERROR(sink.Write(bytes));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Parts> PartStore::Start(const Caller& caller, const ByteSource& piece, absl::Time now) {
  const std::string id = Hex(RandomBytes(16));
  {
    const std::lock_guard lock(mutex_);
    const auto is_own = [&](const auto& entry) { return entry.second->owner == caller.token.user; };
    if (bodies_.size() >= kMostInAll ||
        static_cast<size_t>(std::count_if(bodies_.begin(), bodies_.end(), is_own)) >= kMostForOneUser) {
      return TooMany("too many uploads in parts are unfinished");
    }
    (bodies_[id] = std::make_shared<Body>(directory_, caller.token.user))->used = now;
  }
  absl::StatusOr<v1::Parts> parts = Add(caller, id, 0, piece, now);
  if (!parts.ok()) Remove(caller, id, now).IgnoreError();
  return parts;
}

absl::StatusOr<std::shared_ptr<PartStore::Body>> PartStore::Find(const Caller& caller, const std::string& id,
                                                                 absl::Time now) {
  const std::lock_guard lock(mutex_);
  const auto found = bodies_.find(id);
  if (found == bodies_.end() || found->second->owner != caller.token.user)
    return absl::NotFoundError(
        absl::StrCat("the parts ", Quoted(id), " are unknown or have expired. Send them again."));
  found->second->used = now;
  return found->second;
}

absl::Status PartStore::Reserve(Body& body, uint64_t size) {
  if (size > most_bytes_) return TooLarge("the file", most_bytes_, "Split it, or raise max_file.");
  const std::lock_guard lock(mutex_);
  uint64_t own = size;
  uint64_t all = size;
  for (const auto& [id, other] : bodies_) {
    if (other.get() == &body) continue;
    all += other->size;
    if (other->owner == body.owner) own += other->size;
  }
  if (own > 4 * most_bytes_ || all > 16 * most_bytes_) return TooMany("unfinished uploads in parts fill their room");
  body.size = size;
  return absl::OkStatus();
}

absl::StatusOr<v1::Parts> PartStore::Add(const Caller& caller, const std::string& id, uint64_t offset,
                                         const ByteSource& piece, absl::Time now) {
  KEYREEL_ASSIGN_OR_RETURN(const std::shared_ptr<Body> body, Find(caller, id, now));
  const std::lock_guard lock(body->mutex);
  const uint64_t size = body->file.size();
  if (offset > size)
    return absl::AbortedError(absl::StrCat("only ", size, " bytes have arrived. Go on from that offset."));
  const uint64_t repeated = std::min(size - offset, piece.size());
  for (uint64_t at = 0; at < repeated; at += kCopyBytes) {
    const uint64_t length = std::min(kCopyBytes, repeated - at);
    if (body->file.Read(offset + at, length) != piece.Read(at, length))
      return absl::AbortedError(absl::StrCat("other bytes arrived at offset ", offset, ". Go on from ", size, "."));
  }
  KEYREEL_RETURN_IF_ERROR(Reserve(*body, size + piece.size() - repeated));
  if (absl::Status copied = CopyBytes(piece, body->file, repeated); !copied.ok()) {
    Remove(caller, id, now).IgnoreError();
    return copied;
  }
  return Shown(id, body->file.size());
}

absl::Status PartStore::Copy(const Caller& caller, const std::string& id, uint64_t most, ByteSink& sink,
                             absl::Time now) {
  KEYREEL_ASSIGN_OR_RETURN(const std::shared_ptr<Body> body, Find(caller, id, now));
  const std::lock_guard lock(body->mutex);
  if (body->file.size() > most) return TooLarge("the body", most, "Send it as a file, or raise max_request.");
  return CopyBytes(body->file, sink);
}

absl::StatusOr<v1::Parts> PartStore::Remove(const Caller& caller, const std::string& id, absl::Time now) {
  KEYREEL_ASSIGN_OR_RETURN(const std::shared_ptr<Body> body, Find(caller, id, now));
  const std::lock_guard lock(mutex_);
  bodies_.erase(id);
  return Shown(id, body->size);
}

void PartStore::Sweep(absl::Time now) {
  const std::lock_guard lock(mutex_);
  absl::erase_if(bodies_, [&](const auto& entry) { return entry.second->used + kLife < now; });
}

}  // namespace keyreel::http
