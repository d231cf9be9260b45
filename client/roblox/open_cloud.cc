#include "client/roblox/open_cloud.h"

#include <algorithm>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "core/formats/json/message_json.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"

namespace keyreel::roblox {
namespace {

// The API's description gives both 300 and 100 for these.
constexpr int kPollsPerMinute = 100;
constexpr uint64_t kFileBytes = 20'000'000;
// The API's description gives no limit, so a name is kept to a safe 50 with the dots that mark a cut.
constexpr size_t kNameBytes = 47;
constexpr int kMostFaults = 3;
constexpr int kMostRefusals = 8;
constexpr absl::Duration kLongestWait = absl::Minutes(10);

const Json& FieldOf(const Json& json, const char* name) {
  static const Json none;
  return json.is_object() && json.contains(name) ? json[name] : none;
}

// A 64-bit number may come as a number or as a text.
std::string TextOf(const Json& json) {
  return json.is_string() ? json.get<std::string>() : json.is_number() ? json.dump() : "";
}

bool IsOperationPath(absl::string_view path) {
  return path.size() <= 256 && absl::ConsumePrefix(&path, "operations/") && !path.empty() &&
         absl::c_all_of(path, [](char it) { return absl::ascii_isalnum(it) || it == '-' || it == '_'; });
}

std::optional<absl::Duration> SecondsIn(const HttpReply& reply, const char* name) {
  const auto header = reply.headers.find(name);
  uint32_t seconds = 0;
  if (header == reply.headers.end() || !absl::SimpleAtoi(header->second, &seconds)) return std::nullopt;
  return absl::Seconds(seconds);
}

// What the reply's headers ask for before the next request.
std::optional<absl::Duration> WaitAskedFor(const HttpReply& reply) {
  if (const auto wait = SecondsIn(reply, "retry-after")) return wait;
  const auto remaining = reply.headers.find("x-ratelimit-remaining");
  if (remaining == reply.headers.end() || remaining->second != "0") return std::nullopt;
  return SecondsIn(reply, "x-ratelimit-reset");
}

}  // namespace

std::string Creator::System() const { return absl::StrCat("roblox/", group ? "group/" : "user/", id); }

absl::StatusOr<int64_t> ParseRobloxId(absl::string_view text) {
  const absl::string_view digits = absl::StripPrefix(absl::StripAsciiWhitespace(text), "rbxassetid://");
  int64_t id = 0;
  if (absl::c_all_of(digits, absl::ascii_isdigit) && absl::SimpleAtoi(digits, &id) && id > 0) return id;
  return Invalid(Quoted(text), " is not a Roblox ID. Give its number, such as 1234567.");
}

OpenCloud::OpenCloud(CloudOptions options, HttpService service)
    : options_(std::move(options)),
      service_(std::move(service)),
      uploads_{absl::Minutes(1) / options_.uploads_per_minute},
      polls_{absl::Minutes(1) / kPollsPerMinute} {}

absl::StatusOr<OpenCloud> OpenCloud::Create(CloudOptions options) {
  if (options.key.empty() || !absl::c_all_of(options.key, absl::ascii_isgraph))
    return Invalid("the Open Cloud API key is not one word of plain text. Copy it again.");
  KEYREEL_ASSIGN_OR_RETURN(HttpService service, HttpService::Create(options.endpoint, "x-api-key: " + options.key));
  return OpenCloud(std::move(options), std::move(service));
}

absl::Status OpenCloud::SleepUntil(absl::Time time) const {
  const absl::Duration left = std::max(absl::Ceil(time - absl::Now(), absl::Milliseconds(1)), absl::ZeroDuration());
  return options_.sleep(left) ? absl::OkStatus() : absl::CancelledError("it was interrupted.");
}

std::string OpenCloud::Shown(const std::string& text) const {
  return Printable(Shortened(absl::StrReplaceAll(text, {{options_.key, "[the key]"}}), 300));
}

absl::StatusOr<Operation> OpenCloud::Interpret(const HttpReply& reply, bool upload) const {
  const Json json = ParseJson(reply.body).value_or(Json());
  if (reply.status != 200) {
    const std::string message = Shown(TextOf(FieldOf(json, "message")));
    const std::string answer = absl::StrCat("HTTP ", reply.status, message.empty() ? "" : ": ", message);
    if (reply.status == 401 || reply.status == 403) {
      return absl::UnauthenticatedError(absl::StrCat("Roblox refused the key (", answer,
                                                     "). It needs to read and write assets for that user or group."));
    }
    if (!upload && (reply.status == 400 || reply.status == 404))
      return absl::NotFoundError(absl::StrCat("Roblox does not know its upload (", answer, ")."));
    if (reply.status >= 500) return absl::InternalError(absl::StrCat("Roblox failed (", answer, "). Try again later."));
    return Invalid("Roblox refused it (", answer, ").");
  }
  Operation operation{.path = TextOf(FieldOf(json, "path")), .done = FieldOf(json, "done") == true};
  const Json& asset = FieldOf(json, "response");
  operation.asset = ParseRobloxId(TextOf(FieldOf(asset, "assetId"))).value_or(0);
  if (!json.is_object() || (upload && !IsOperationPath(operation.path)))
    return absl::InternalError("Roblox's answer is not an operation. Its API may have changed.");
  // The API's description calls it error, and its guide status.
  const Json& error = FieldOf(json, json.contains("error") ? "error" : "status");
  operation.error = Shown(TextOf(FieldOf(error, "message")));
  const std::string state = TextOf(FieldOf(FieldOf(asset, "moderationResult"), "moderationState"));
  if (absl::EndsWithIgnoreCase(state, "reviewing")) operation.moderation = Operation::Moderation::kReviewing;
  if (absl::EndsWithIgnoreCase(state, "rejected")) operation.moderation = Operation::Moderation::kRejected;
  return operation;
}

absl::StatusOr<Operation> OpenCloud::Call(Pace& pace, const std::string& path, const std::vector<FormPart>& form) {
  int faults = 0;
  int refusals = 0;
  while (true) {
    if (const absl::Duration wait = pace.next - absl::Now(); wait > kLongestWait) {
      return absl::ResourceExhaustedError(
          absl::StrCat("Roblox asks for a wait of ", FormatSpan(wait), ". Try again then."));
    } else if (wait > pace.gap + absl::Seconds(3)) {
      options_.note(absl::StrCat("Waiting ", FormatSpan(wait), " for Roblox."));
    }
    KEYREEL_RETURN_IF_ERROR(SleepUntil(pace.next));
    const absl::StatusOr<HttpReply> reply = service_.Send("/v1/" + path, form);
    const bool refused = reply.ok() && reply->status == 429;
    const bool faulty = !reply.ok() || reply->status >= 500;
    const std::optional<absl::Duration> asked = reply.ok() ? WaitAskedFor(*reply) : std::nullopt;
    const int doublings = refused ? ++refusals : faulty ? ++faults : 0;
    // The gap starts at the reply, so that no delay on the way brings two requests closer.
    pace.next = absl::Now() + std::max(pace.gap, asked.value_or(absl::Milliseconds(250) * (1 << doublings)));
    if (refusals == kMostRefusals)
      return absl::ResourceExhaustedError(
          "Roblox's rate limit did not lift. Something else may be using the key's share.");
    if (refused || (faulty && faults < kMostFaults)) continue;
    return reply.ok() ? Interpret(*reply, !form.empty()) : reply.status();
  }
}

absl::StatusOr<Operation> OpenCloud::CreateAnimation(const Creator& creator, const std::string& name,
                                                     const std::string& description, std::string rbxm) {
  if (rbxm.size() > kFileBytes)
    return Invalid("its file has ", FormatBytes(rbxm.size()), ", and Roblox takes 20 MB. Trim it, or lower its rate.");
  Json request = {
      {"assetType", "Animation"}, {"displayName", Shortened(name, kNameBytes)}, {"description", description}};
  request["creationContext"]["creator"][creator.group ? "groupId" : "userId"] = creator.id;
  // Should Roblox ever charge for it, the upload fails and spends nothing.
  request["creationContext"]["expectedPrice"] = 0;
  return Call(uploads_, "assets",
              {{.name = "request", .bytes = request.dump(-1, ' ', true, Json::error_handler_t::replace)},
               {"fileContent", "animation.rbxm", "model/x-rbxm", std::move(rbxm)}});
}

absl::StatusOr<Operation> OpenCloud::GetOperation(const std::string& path) {
  if (!IsOperationPath(path)) return absl::NotFoundError(Quoted(path) + " is not an operation.");
  return Call(polls_, path, {});
}

}  // namespace keyreel::roblox
