#include "server/store/requests.h"

#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

std::string Shorten(const std::string& text) { return Sha256::Of(text).substr(0, 16); }

std::string KeyOf(const Request& request) { return Shorten(absl::StrCat(request.user, ":", request.id)); }

}  // namespace

absl::StatusOr<bool> FindResponse(Transaction& transaction, const Request& request,
                                  google::protobuf::Message& response) {
  if (request.id.empty()) return false;
  KEYREEL_ASSIGN_OR_RETURN(Rows rows, transaction.Query("SELECT fingerprint, response FROM requests WHERE id = ?1",
                                                        {Bytes{KeyOf(request)}}));
  if (rows.empty()) return false;
  if (rows[0].Take(0) != Shorten(request.fingerprint)) {
    return Invalid("the request ID ", Quoted(request.id), " was used for another request. Give each its own.");
  }
  if (!response.ParseFromString(rows[0].Take(1))) return absl::DataLossError("the store is damaged: a result is lost.");
  return true;
}

absl::Status AddResponse(Transaction& transaction, const Request& request, const google::protobuf::Message& response,
                         absl::Time now) {
  if (request.id.empty()) return absl::OkStatus();
  return transaction.Run(
      "INSERT INTO requests (id, fingerprint, create_time, response) VALUES (?1, ?2, ?3, ?4)",
      {Bytes{KeyOf(request)}, Bytes{Shorten(request.fingerprint)}, now, Bytes{response.SerializeAsString()}});
}

absl::Status ForgetResponses(Transaction& transaction, absl::Time before) {
  return transaction.Run("DELETE FROM requests WHERE create_time < ?1", {before});
}

}  // namespace keyreel
