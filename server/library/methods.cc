#include "server/library/methods.h"

#include "core/model/message_rules.h"
#include "core/platform/status.h"
#include "server/library/archive_export.h"
#include "server/library/archive_import.h"
#include "server/library/commenting.h"
#include "server/library/compare.h"
#include "server/library/external_naming.h"
#include "server/library/fetch.h"
#include "server/library/forks.h"
#include "server/library/garbage.h"
#include "server/library/journal.h"
#include "server/library/labelling.h"
#include "server/library/listing.h"
#include "server/library/locking.h"
#include "server/library/project_settings.h"
#include "server/library/rename.h"
#include "server/library/revert.h"
#include "server/library/search.h"
#include "server/library/transfers.h"
#include "server/library/trash.h"
#include "server/library/users.h"

namespace keyreel {
namespace {

using google::protobuf::Message;

template <typename Request, typename Response>
using Rule = absl::StatusOr<Response> (*)(const Visit&, const Request&);

template <typename Response>
absl::StatusOr<Pieces> Serialised(const absl::StatusOr<Response>& response) {
  if (!response.ok()) return response.status();
  return Pieces{std::make_shared<const std::string>(response->SerializeAsString())};
}

// `handle` is called with the library, the caller and the request.
template <typename Request, typename Handle>
Method Answers(Handle handle, bool writes = false) {
  return {&Request::default_instance(), writes,
          Method::Unary([handle](Library& library, const Caller& caller, const Message& request) {
            return handle(library, caller, static_cast<const Request&>(request));
          })};
}

template <typename Request, typename Response>
Method Reads(Rule<Request, Response> rule) {
  return Answers<Request>(
      [rule](Library& library, const Caller& caller, const Request& request) -> absl::StatusOr<Pieces> {
        KEYREEL_RETURN_IF_ERROR(ValidateMessage(request));
        return Serialised(library.Read(caller, [&](const Visit& visit) { return rule(visit, request); }));
      });
}

// A request that has a request_id happens once, and one that asks for a dry_run is undone.
template <typename Request, typename Response>
Method Writes(Rule<Request, Response> rule) {
  const auto handle = [rule](Library& library, const Caller& caller, const Request& request) -> absl::StatusOr<Pieces> {
    KEYREEL_RETURN_IF_ERROR(ValidateMessage(request));
    if constexpr (requires { request.dry_run(); }) {
      if (request.dry_run())
        return Serialised(library.Rehearse(caller, [&](const Visit& it) { return rule(it, request); }));
    }
    std::string id;
    if constexpr (requires { request.request_id(); }) id = request.request_id();
    return Serialised(library.WriteOnce(caller, id, request.GetTypeName() + request.SerializeAsString(),
                                        [&](const Visit& visit) { return rule(visit, request); }));
  };
  return Answers<Request>(handle, true);
}

template <typename Request>
Method Receives(absl::Status (*handle)(Library&, const Caller&, Stream&)) {
  return {&Request::default_instance(), true, Method::Transfer(handle)};
}

template <typename Request>
Method Sends(absl::Status (*handle)(Library&, const Caller&, const Request&, Stream&)) {
  return {&Request::default_instance(), false,
          Method::Transfer([handle](Library& library, const Caller& caller, Stream& stream) {
            Request request;
            return stream.Read(request) ? handle(library, caller, request, stream)
                                        : Invalid("the call has no request.");
          })};
}

template <typename Request>
Method Watches() {
  return {&Request::default_instance(), false,
          Method::Watch(
              [](Library& library, const Gate::Pass& pass, const Message& request, std::shared_ptr<Watcher> watcher) {
                return library.feeds().Watch(pass, static_cast<const Request&>(request), std::move(watcher));
              })};
}

absl::StatusOr<Pieces> Resolve(Library& library, const Caller& caller, const v1::ResolveRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(Resolved resolved, library.Resolve(caller, request.id(), request.platform()));
  if (!request.sources()) resolved.response.mutable_manifest()->clear_sources();
  return Serialised<v1::ResolveResponse>(std::move(resolved.response));
}

absl::StatusOr<Pieces> Fetch(Library& library, const Caller& caller, const v1::FetchRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const FetchReplyPtr reply, library.Fetch(caller, request));
  return Pieces{{reply, &reply->bytes}};
}

absl::StatusOr<Pieces> FetchBatch(Library& library, const Caller& caller, const v1::FetchBatchRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<FetchReplyPtr> replies, library.FetchBatch(caller, request));
  Pieces pieces;
  for (const FetchReplyPtr& reply : replies) {
    const auto start = std::make_shared<std::string>();
    AppendFieldStart(v1::FetchBatchResponse::kResponsesFieldNumber, reply->bytes.size(), *start);
    pieces.push_back(start);
    pieces.emplace_back(reply, &reply->bytes);
  }
  return pieces;
}

}  // namespace

const std::vector<Method>& Methods() {
  static const std::vector<Method> methods = {
      // AssetService
      Receives<v1::UploadRequest>(ReceiveUpload),
      Sends(SendContent),
      Reads(DescribeAsset),
      Reads(ListAssetPage),
      Reads(ListVersionPage),
      Reads(ListUsesOf),
      Reads(ListDependentPage),
      Writes(RenameAssets),
      Writes(RevertAsset),
      Reads(ReadProject),
      Writes(WriteProject),
      Watches<v1::WatchLiveRequest>(),
      // TransferService and FetchService
      Receives<v1::PushRequest>(ReceivePush),
      Answers<v1::ResolveRequest>(Resolve),
      Sends(SendBlobs),
      Answers<v1::FetchRequest>(Fetch),
      Answers<v1::FetchBatchRequest>(FetchBatch),
      // ReviewService
      Writes(AcquireLock),
      Writes(ReleaseLock),
      Reads(ListLockPage),
      Writes(SetLabel),
      Writes(RemoveLabel),
      Reads(ListLabels),
      Reads(ListLabelMovePage),
      Writes(AddComment),
      Reads(ListCommentPage),
      Writes(SetExternalId),
      Reads(ListExternalIdPage),
      // SearchService
      Reads(SearchAssets),
      Reads(ReadNotes),
      Writes(WriteNotes),
      // CompareService
      Reads(DiffIds),
      Reads(BlameAsset),
      Writes(ForkAsset),
      Writes(MergeAssets),
      // AccessService
      Reads(WhoAmI),
      Writes(AddUser),
      Writes(UpdateUser),
      Reads(ListUsers),
      Writes(SetRole),
      Writes(CreateToken),
      Reads(ListTokens),
      Writes(RevokeToken),
      // JournalService
      Reads(ListChanges),
      Watches<v1::WatchChangesRequest>(),
      Reads(ListAuditLog),
      // UpkeepService
      Writes(DeleteAssets),
      Reads(ListTrash),
      Writes(RestoreAssets),
      Writes(PurgeAssets),
      Sends(CollectGarbage),
      Sends(SendArchive),
      Receives<v1::UnarchiveProjectRequest>(ReceiveArchive),
  };
  return methods;
}

}  // namespace keyreel
