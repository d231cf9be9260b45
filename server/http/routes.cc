#include "server/http/routes.h"

#include <algorithm>

#include <google/protobuf/empty.pb.h>

#include "core/model/rpc.h"
#include "core/platform/status.h"
#include "keyreel/v1/access_service.pb.h"
#include "keyreel/v1/compare_service.pb.h"
#include "keyreel/v1/review_service.pb.h"
#include "keyreel/v1/search_service.pb.h"
#include "server/http/converter.h"
#include "server/http/downloads.h"
#include "server/http/parts.h"
#include "server/http/polls.h"
#include "server/http/replies.h"
#include "server/http/uploads.h"
#include "server/library/methods.h"

namespace keyreel::http {
namespace {

using google::protobuf::Empty;
using Body = Route::Body;
using Kind = Gate::Kind;

absl::StatusOr<Response> AnswerAs(const Method& method, const google::protobuf::Descriptor& type, const Call& call) {
  KEYREEL_ASSIGN_OR_RETURN(const Pieces pieces,
                           std::get<Method::Unary>(method.handler)(call.backend.library, call.caller(), *call.message));
  std::string bytes;
  for (const auto& piece : pieces) bytes += *piece;
  return JsonReply(type, bytes);
}

// A route that is the gRPC method which takes this request.
template <typename Request>
Route Rpc(const char* verb, const char* path, const char* summary) {
  const Request& request = Request::default_instance();
  const google::protobuf::MethodDescriptor& rpc = *MethodTaking(*request.GetDescriptor());
  const Method& method =
      *std::find_if(Methods().begin(), Methods().end(), [&](const Method& it) { return it.request == &request; });
  return {verb,
          path,
          rpc.name().c_str(),
          summary,
          &request,
          rpc.output_type(),
          Kind::kCall,
          method.writes ? Body::kJson : Body::kNone,
          [&method, &rpc](const Call& call) { return AnswerAs(method, *rpc.output_type(), call); }};
}

// A route whose function gives a message.
template <typename Request, typename Result>
Route Own(const char* verb, const char* path, const char* name, const char* summary, Kind kind, Body body,
          absl::StatusOr<Result> (*answer)(const Call&, const Request&)) {
  return {verb,
          path,
          name,
          summary,
          &Request::default_instance(),
          Result::descriptor(),
          kind,
          body,
          [answer](const Call& call) -> absl::StatusOr<Response> {
            KEYREEL_ASSIGN_OR_RETURN(const Result result, answer(call, call.as<Request>()));
            return JsonReply(result);
          }};
}

Route Vetted(Route route, absl::Status (*vet)(const Call&)) {
  route.vet = vet;
  return route;
}

absl::StatusOr<v1::Formats> ListFormats(const Call& call, const Empty& /*request*/) {
  return call.backend.converter.Formats();
}

absl::StatusOr<v1::Parts> StartParts(const Call& call, const Empty& /*request*/) {
  return call.backend.parts.Start(call.caller(), *call.body, call.backend.library.now());
}

absl::StatusOr<v1::Parts> AddPart(const Call& call, const v1::AddPartRequest& request) {
  return call.backend.parts.Add(call.caller(), request.parts(), request.offset(), *call.body,
                                call.backend.library.now());
}

absl::StatusOr<v1::Parts> RemoveParts(const Call& call, const v1::PartsRequest& request) {
  return call.backend.parts.Remove(call.caller(), request.parts(), call.backend.library.now());
}

}  // namespace

const std::vector<Route>& Routes() {
  static const std::vector<Route> routes = {
      // The busiest is tried first.
      {.verb = "GET",
       .path = "/v1/assets/{id}/content",
       .name = "GetContent",
       .summary = "Download an ID as a file",
       .request = &v1::ContentRequest::default_instance(),
       .kind = Kind::kTransfer,
       .answer = GetContent,
       .answer_at_once = GetKeptContent},
      {.verb = "GET",
       .path = "/v1/folders/{folder}/content",
       .name = "GetFolderContent",
       .summary = "Download a folder's clips on their character, as one file",
       .request = &v1::FolderContentRequest::default_instance(),
       .kind = Kind::kTransfer,
       .answer = GetFolderContent},
      {.verb = "GET",
       .path = "/v1/assets/{id}/data",
       .name = "GetData",
       .summary = "Fetch an ID in plain messages",
       .request = &v1::GetRequest::default_instance(),
       .response = v1::GetResponse::descriptor(),
       .kind = Kind::kTransfer,
       .answer = GetData},
      Own("GET", "/v1/formats", "ListFormats", "List the file formats", Kind::kCall, Body::kNone, ListFormats),

      Vetted(Own("POST", "/v1/upload", "UploadFile", "Store a file's clips as versions", Kind::kTransfer, Body::kBytes,
                 UploadFile),
             VetUploadFile),
      Own("POST", "/v1/register", "RegisterFile", "Give a file a preview ID", Kind::kTransfer, Body::kBytes,
          RegisterFile),
      Own("POST", "/v1/live", "SetLiveFile", "Put a file behind the live ID of the header Keyreel-Live-Key",
          Kind::kTransfer, Body::kBytes, SetLiveFile),
      Own("POST", "/v1/data", "UploadData", "Store plain messages as a version, a preview or a live ID",
          Kind::kTransfer, Body::kData, UploadData),
      Own("POST", "/v1/parts", "StartParts", "Send the first piece of a body", Kind::kTransfer, Body::kBytes,
          StartParts),
      Own("PUT", "/v1/parts/{parts}", "AddPart", "Send a later piece", Kind::kTransfer, Body::kBytes, AddPart),
      Own("DELETE", "/v1/parts/{parts}", "RemoveParts", "Give up a body", Kind::kCall, Body::kNone, RemoveParts),

      {.verb = "GET",
       .path = "/v1/changes",
       .name = "PollChanges",
       .summary = "List changes, or wait for one",
       .request = &v1::PollChangesRequest::default_instance(),
       .response = v1::WatchChangesResponse::descriptor(),
       .kind = Kind::kWatch,
       .poll = PollChanges},
      {.verb = "GET",
       .path = "/v1/assets/{id}/watch",
       .name = "PollLive",
       .summary = "Wait for a live ID to change",
       .request = &v1::PollLiveRequest::default_instance(),
       .response = v1::WatchLiveResponse::descriptor(),
       .kind = Kind::kWatch,
       .poll = PollLive},

      Rpc<v1::WhoAmIRequest>("GET", "/v1/me", "Describe the caller"),
      Rpc<v1::ListAssetsRequest>("GET", "/v1/assets", "List assets by name"),
      Rpc<v1::SearchRequest>("GET", "/v1/search", "Find assets"),
      Rpc<v1::DescribeRequest>("GET", "/v1/assets/{id}", "Describe a version"),
      Rpc<v1::ListVersionsRequest>("GET", "/v1/assets/{id}/versions", "List an asset's versions"),
      Rpc<v1::ListUsesRequest>("GET", "/v1/assets/{id}/uses", "List what a version pins"),
      Rpc<v1::ListDependentsRequest>("GET", "/v1/assets/{id}/dependents", "List what pins an asset"),
      Rpc<v1::BlameRequest>("GET", "/v1/assets/{id}/blame", "Tell who last changed each joint"),
      Rpc<v1::DiffRequest>("GET", "/v1/diff", "Compare two IDs"),
      Rpc<v1::RenameRequest>("POST", "/v1/assets/{id}/rename", "Rename an asset or a folder"),
      Rpc<v1::RevertRequest>("POST", "/v1/assets/{id}/revert", "Add a version with an earlier one's content"),
      Rpc<v1::ForkRequest>("POST", "/v1/assets/{id}/fork", "Make a variant"),
      Rpc<v1::MergeRequest>("POST", "/v1/assets/{id}/merge", "Add a version's changes to another asset"),
      Rpc<v1::ListLabelsRequest>("GET", "/v1/assets/{id}/labels", "List an asset's labels"),
      Rpc<v1::ListLabelMovesRequest>("GET", "/v1/assets/{id}/label-moves", "List the moves of its labels"),
      Rpc<v1::SetLabelRequest>("PUT", "/v1/assets/{id}/labels/{label}", "Put a label on a version"),
      Rpc<v1::RemoveLabelRequest>("DELETE", "/v1/assets/{id}/labels/{label}", "Take a label off"),
      Rpc<v1::ListCommentsRequest>("GET", "/v1/assets/{id}/comments", "List comments"),
      Rpc<v1::AddCommentRequest>("POST", "/v1/assets/{id}/comments", "Comment on a version"),
      Rpc<v1::GetNotesRequest>("GET", "/v1/assets/{id}/notes", "Give an asset's tags and description"),
      Rpc<v1::UpdateNotesRequest>("PATCH", "/v1/assets/{id}/notes", "Change its tags and description"),
      Rpc<v1::AcquireLockRequest>("PUT", "/v1/assets/{id}/lock", "Lock an asset"),
      Rpc<v1::ReleaseLockRequest>("DELETE", "/v1/assets/{id}/lock", "End a lock"),
      Rpc<v1::ListLocksRequest>("GET", "/v1/locks", "List locks"),
      Rpc<v1::GetProjectRequest>("GET", "/v1/projects/{name}", "Give a project's settings"),
  };
  return routes;
}

}  // namespace keyreel::http
