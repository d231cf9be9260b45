#include "server/http/replies.h"

#include <memory>

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/type.pb.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver.h>
#include <google/protobuf/util/type_resolver_util.h>

#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/model/retry_status.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/v1/gateway.pb.h"

namespace keyreel::http {
namespace {

constexpr absl::string_view kCodePayload = "keyreel/http";
constexpr size_t kMaxErrorBytes = 16384;

namespace proto = google::protobuf;

// Protobuf 3.21, told to print empty fields, also prints a proto2 field that is not set. A client that sent that back
// would set it. It leaves the members of a oneof alone, so this passes such fields off as those.
class PresenceKeeper : public proto::util::TypeResolver {
 public:
  static constexpr const char* kPrefix = "type.googleapis.com";
  using Status = decltype(std::declval<proto::util::TypeResolver>().ResolveEnumType("", nullptr));

  Status ResolveMessageType(const std::string& url, proto::Type* type) override {
    Status status = plain_->ResolveMessageType(url, type);
    if (!status.ok()) return status;
    const proto::Descriptor& descriptor = *proto::DescriptorPool::generated_pool()->FindMessageTypeByName(type->name());
    if (descriptor.options().map_entry()) return status;
    for (proto::Field& field : *type->mutable_fields()) {
      if (field.oneof_index() != 0 || !descriptor.FindFieldByNumber(field.number())->has_presence()) continue;
      type->add_oneofs(field.name());
      field.set_oneof_index(type->oneofs_size());
    }
    return status;
  }
  Status ResolveEnumType(const std::string& url, proto::Enum* type) override {
    return plain_->ResolveEnumType(url, type);
  }

 private:
  const std::unique_ptr<TypeResolver> plain_{
      proto::util::NewTypeResolverForDescriptorPool(kPrefix, proto::DescriptorPool::generated_pool())};
};

int CodeOf(const absl::Status& status) {
  const auto chosen = status.GetPayload(kCodePayload);
  if (int code = 0; chosen && absl::SimpleAtoi(std::string(*chosen), &code)) return code;
  switch (status.code()) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kOutOfRange:
    // This is a file of a newer format.
    case absl::StatusCode::kUnimplemented:
      return 400;
    case absl::StatusCode::kUnauthenticated:
      return 401;
    case absl::StatusCode::kPermissionDenied:
      return 403;
    case absl::StatusCode::kNotFound:
      return 404;
    case absl::StatusCode::kAborted:
    case absl::StatusCode::kAlreadyExists:
      return 409;
    case absl::StatusCode::kResourceExhausted:
      return IsTooMany(status) ? 429 : 507;
    case absl::StatusCode::kCancelled:
    case absl::StatusCode::kUnavailable:
      return 503;
    default:
      return 500;
  }
}

}  // namespace

std::string WithSignedZeros(std::string json) {
  const auto is_at = [&](size_t at) {
    return json.compare(at, 2, "-0") == 0 && absl::StrContains(",]}", json[at + 2]);
  };
  size_t first = json.find("-0");
  while (first != std::string::npos && !is_at(first)) first = json.find("-0", first + 2);
  if (first == std::string::npos) return json;
  std::string result;
  bool quoted = false;
  for (size_t at = 0; at < json.size(); ++at) {
    result += json[at];
    if (json[at] == '"') {
      quoted = !quoted;
    } else if (json[at] == '\\') {
      result += json[++at];
    } else if (!quoted && is_at(at)) {
      result += "0.";
    }
  }
  return result;
}

absl::StatusOr<Response> JsonReply(const proto::Message& message) {
  return JsonReply(*message.GetDescriptor(), message.SerializeAsString());
}

absl::StatusOr<Response> JsonReply(const proto::Descriptor& type, const std::string& bytes) {
  KEYREEL_ASSIGN_OR_RETURN(std::string json, JsonOf(type, bytes));
  return JsonReply(std::move(json));
}

absl::StatusOr<std::string> JsonOf(const proto::Descriptor& type, const std::string& bytes) {
  static PresenceKeeper types;
  proto::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  std::string json;
  const std::string url = absl::StrCat(PresenceKeeper::kPrefix, "/", type.full_name());
  if (!proto::util::BinaryToJsonString(&types, url, bytes, &json, options).ok())
    return absl::InternalError(absl::StrCat("a ", type.name(), " cannot be written as JSON."));
  return WithSignedZeros(std::move(json));
}

Response JsonReply(std::string json) {
  Response response;
  response.Add("Cache-Control", "no-store");
  response.SetBody("application/json", std::move(json));
  return response;
}

absl::Status WithCode(int code, absl::Status status) {
  status.SetPayload(kCodePayload, absl::Cord(absl::StrCat(code)));
  return status;
}

absl::Status TooLarge(absl::string_view thing, uint64_t limit, absl::string_view way_out) {
  return WithCode(413, Invalid(thing, " is over the limit of ", FormatBytes(limit), ". ", way_out));
}

Response ErrorReply(const absl::Status& status) {
  v1::ErrorReply reply;
  v1::HttpError& error = *reply.mutable_error();
  error.set_code(CodeOf(status));
  error.set_status(absl::StatusCodeToString(status.code()));
  error.set_message(Shortened(ToUtf8(status.message()), kMaxErrorBytes));
  Response response = JsonReply(reply).value_or(Response());
  response.code = error.code();
  if (response.code == 401) response.Add("WWW-Authenticate", "Bearer");
  if (response.code == 429 || response.code == 503) response.Add("Retry-After", "1");
  return response;
}

bool HasTag(const Request& request, absl::string_view tag) {
  for (absl::string_view held : absl::StrSplit(request.Header("if-none-match"), ',', absl::SkipEmpty())) {
    held = absl::StripPrefix(absl::StripAsciiWhitespace(held), "W/");
    if (held == tag || held == "*") return true;
  }
  return false;
}

}  // namespace keyreel::http
