#include "server/http/gateway.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "absl/strings/str_join.h"
#include "core/model/percent.h"
#include "core/model/text.h"
#include "core/platform/file.h"
#include "core/platform/status.h"
#include "server/http/origins.h"
#include "server/http/pages.h"
#include "server/http/parts.h"
#include "server/http/replies.h"
#include "server/http/routes.h"
#include "server/http/target.h"
#include "server/http/workers.h"
#include "server/library/bearer.h"
#include "server/log/calls.h"

namespace keyreel::http {
namespace {

constexpr uint64_t kMaxSmallJsonBytes = uint64_t{1} << 20;
// A smaller body is in before it could be stopped.
constexpr uint64_t kMaxUnvettedBytes = uint64_t{1} << 20;

using Begun = std::variant<Response, std::shared_ptr<Exchange>>;

Credentials CredentialsOf(const Request& request) {
  return {BearerToken(request.Header("authorization")), PercentDecoded(request.Header("keyreel-user")), request.peer};
}

Response Text(absl::string_view type, std::string text) {
  Response response;
  response.Add("Cache-Control", "no-store");
  response.SetBody(type, std::move(text));
  return response;
}

// One request to a route, from the gate to its line in the log.
class Visitor : public Exchange, public std::enable_shared_from_this<Visitor> {
 public:
  Visitor(const Route& route, Backend& backend, Request request, const Origins& origins, Workers& workers)
      : route_(route), call_{backend, std::move(request)}, origins_(origins), workers_(workers) {}

  Begun Begin(Parameters parameters, const std::string& store) {
    if (const absl::Status admitted = Admit(std::move(parameters), store); !admitted.ok()) return Conclude(admitted);
    if (route_.answer_at_once) {
      if (std::optional<Response> response = route_.answer_at_once(call_)) return Conclude(*std::move(response));
    }
    if (route_.body != Route::Body::kNone) body_ = std::make_unique<ScratchFile>(call_.backend.library.directory());
    if (route_.vet && (!call_.request.length || *call_.request.length > kMaxUnvettedBytes)) {
      workers_.Run([self = shared_from_this()] {
        self->verdict_ = self->route_.vet(self->call_);
        self->vetted_ = true;
      });
    }
    return shared_from_this();
  }

  std::optional<Response> Take(absl::string_view piece) override {
    absl::Status status = CheckLength((body_ ? body_->size() : 0) + piece.size());
    if (vetted_) status.Update(verdict_);
    if (status.ok()) status = body_->Write(piece);
    return status.ok() ? std::nullopt : std::optional(Conclude(status));
  }

  void Finish(std::shared_ptr<Responder> responder) override {
    call_.body = std::move(body_);
    call_.gone = [responder] { return responder->gone(); };
    const Route::Reply reply = [self = shared_from_this(), responder](absl::StatusOr<Response> response) {
      responder->Send(self->Conclude(std::move(response)));
    };
    if (!route_.poll) return workers_.Run([this, reply] { reply(Answer()); });
    if (const absl::Status started = route_.poll(call_, reply); !started.ok()) reply(started);
  }

 private:
  absl::Status Admit(Parameters parameters, const std::string& store) {
    KEYREEL_ASSIGN_OR_RETURN(call_.pass, call_.backend.library.Admit(CredentialsOf(call_.request), route_.kind));
    for (const auto& [name, value] : parameters) {
      if (name == "store" && value != store)
        return absl::AbortedError("this is another store than the one that the ID is from. Look it up by its name.");
    }
    std::erase_if(parameters, [](const auto& parameter) { return parameter.first == "store"; });
    call_.message.reset(route_.request->New());
    KEYREEL_RETURN_IF_ERROR(Bind(parameters, *call_.message));
    const absl::string_view coding = call_.request.Header("content-encoding");
    if (!coding.empty() && coding != "identity")
      return WithCode(415, Invalid("a body may have no Content-Encoding. Send it as it is."));
    return CheckLength(call_.request.length.value_or(0));
  }

  absl::Status CheckLength(uint64_t bytes) const {
    const Backend& backend = call_.backend;
    if (route_.body == Route::Body::kNone && bytes > 0) return Invalid("this route takes no body.");
    if (route_.body == Route::Body::kJson && bytes > kMaxSmallJsonBytes)
      return TooLarge("the body", kMaxSmallJsonBytes, "Send less.");
    if (route_.body == Route::Body::kData && bytes > backend.max_json_bytes)
      return TooLarge("the body", backend.max_json_bytes, "Send it as a file, or raise max_request.");
    if (bytes > backend.max_file_bytes && route_.body == Route::Body::kBytes)
      return TooLarge("the file", backend.max_file_bytes, "Split it, or raise max_file.");
    return absl::OkStatus();
  }

  absl::StatusOr<Response> Answer() {
    if (route_.body == Route::Body::kJson) {
      KEYREEL_ASSIGN_OR_RETURN(const std::string json, call_.body->Read(0, call_.body->size()));
      KEYREEL_RETURN_IF_ERROR(BindJson(json, *call_.message));
    }
    return route_.answer(call_);
  }

  Response Conclude(absl::StatusOr<Response> result) {
    RecordCall({"http", route_.name, call_.pass.caller ? absl::string_view(call_.caller().name) : "",
                call_.request.peer, absl::string_view(route_.verb) != "GET", absl::Now() - start_},
               result.status());
    Response response = result.ok() ? *std::move(result) : ErrorReply(result.status());
    origins_.Share(call_.request.Header("origin"), response);
    response.place = std::move(call_.pass.place);
    return response;
  }

  const Route& route_;
  Call call_;
  const Origins& origins_;
  Workers& workers_;
  const absl::Time start_ = absl::Now();
  std::unique_ptr<ScratchFile> body_;
  // A worker sets the verdict, and then the flag.
  absl::Status verdict_;
  std::atomic<bool> vetted_ = false;
};

class RunningGateway : public Gateway, public Handler {
 public:
  RunningGateway(Library& library, std::string store, const GatewayOptions& options, std::unique_ptr<Listener> listener)
      : listener_(std::move(listener)),
        store_(std::move(store)),
        address_(absl::StrCat(options.listener.address.host, ":", listener_->port())),
        url_(!options.url.empty()
                 ? options.url
                 : absl::StrCat(options.listener.certificate.empty() ? "http://" : "https://", address_)),
        drain_time_(options.drain_time),
        origins_(url_, options.origins),
        converter_(options.conversions),
        parts_(library.directory(), options.max_file_bytes),
        backend_{library, converter_, parts_, options.max_json_bytes, options.max_file_bytes} {
    library.set_review_url(url_);
    listener_->Serve(*this);
  }
  RunningGateway(const RunningGateway&) = delete;
  RunningGateway& operator=(const RunningGateway&) = delete;
  ~RunningGateway() override {
    backend_.library.feeds().Close();
    listener_->Stop(drain_time_);
  }

  std::string address() const override { return address_; }
  void Sweep() override { parts_.Sweep(backend_.library.now()); }

  Begun Begin(Request request) override {
    const absl::Time start = absl::Now();
    absl::StatusOr<Begun> begun = Direct(request);
    if (begun.ok()) return *std::move(begun);
    RecordCall({"http", "NoRoute", "", request.peer, false, absl::Now() - start}, begun.status());
    Response response = ErrorReply(begun.status());
    origins_.Share(request.Header("origin"), response);
    return response;
  }

 private:
  // Takes `request`, unless it gives an error.
  absl::StatusOr<Begun> Direct(Request& request) {
    if (!backend_.library.gate().has_users()) KEYREEL_RETURN_IF_ERROR(origins_.CheckHost(request));
    KEYREEL_RETURN_IF_ERROR(origins_.CheckOrigin(request));
    KEYREEL_ASSIGN_OR_RETURN(Target target, ParseTarget(request.target));
    const absl::string_view verb = request.method == "HEAD" ? "GET" : absl::string_view(request.method);
    std::vector<absl::string_view> verbs;
    for (const Route& route : Routes()) {
      Parameters parameters;
      if (!MatchPath(route.path, target.segments, parameters)) continue;
      if (verb != route.verb) {
        verbs.emplace_back(route.verb);
        continue;
      }
      parameters.insert(parameters.end(), target.query.begin(), target.query.end());
      return std::make_shared<Visitor>(route, backend_, std::move(request), origins_, workers_)
          ->Begin(std::move(parameters), store_);
    }
    const std::string path = absl::StrJoin(target.segments, "/");
    if (verbs.empty()) {
      KEYREEL_ASSIGN_OR_RETURN(Response page, Page(request, path));
      origins_.Share(request.Header("origin"), page);
      if (verb == "GET") return page;
      verbs = {"GET"};
    }
    return OtherVerb(request, absl::StrJoin(verbs, ", "));
  }

  Response OtherVerb(const Request& request, const std::string& verbs) const {
    Response response{.code = 204};
    if (request.method == "OPTIONS") {
      response.Add("Access-Control-Allow-Methods", verbs);
      response.Add("Access-Control-Allow-Headers",
                   "Authorization, Content-Type, If-None-Match, Keyreel-Live-Key, Keyreel-User");
      response.Add("Access-Control-Max-Age", "600");
    } else {
      response = ErrorReply(WithCode(405, Invalid("this route takes ", verbs, ", not ", Quoted(request.method), ".")));
    }
    response.Add("Allow", verbs);
    origins_.Share(request.Header("origin"), response);
    return response;
  }

  absl::StatusOr<Response> Page(const Request& request, const std::string& path) {
    if (path == "healthz") {
      KEYREEL_RETURN_IF_ERROR(backend_.library.Readiness());
      return Text("text/plain", "ok\n");
    }
    if (path == "metrics") {
      KEYREEL_RETURN_IF_ERROR(backend_.library.Admit(CredentialsOf(request), Gate::Kind::kCall).status());
      return Text("text/plain; version=0.0.4", Metrics());
    }
    if (std::optional<Response> page = FindPage(request, path)) return *std::move(page);
    return absl::NotFoundError(absl::StrCat("there is no route ", Quoted("/" + path),
                                            ". /openapi.json lists them. Write a slash within an ID as %2F."));
  }

  std::string Metrics() {
    std::string text = CallMetrics();
    const auto add = [&](const char* name, const char* type, const char* help, uint64_t value) {
      absl::StrAppend(&text, "# HELP ", name, " ", help, "\n# TYPE ", name, " ", type, "\n", name, " ", value, "\n");
    };
    add("keyreel_http_connections", "gauge", "Open HTTP connections.", listener_->connections());
    add("keyreel_cache_bytes", "gauge", "Replies that are kept ready.", backend_.library.replies().bytes());
    add("keyreel_conversions_total", "counter", "Runs of keyreel-convert.", converter_.runs());
    if (const std::optional<uint64_t> requests = backend_.library.BucketRequests())
      add("keyreel_bucket_requests_total", "counter", "Requests to the bucket.", *requests);
    return text;
  }

  // The workers go first and this last, as they hold its connections.
  const std::unique_ptr<Listener> listener_;
  const std::string store_;
  const std::string address_;
  const std::string url_;
  const absl::Duration drain_time_;
  const Origins origins_;
  Converter converter_;
  PartStore parts_;
  Backend backend_;
  Workers workers_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Gateway>> Gateway::Start(Library& library, const std::string& store,
                                                        const GatewayOptions& options) {
  KEYREEL_ASSIGN_OR_RETURN(std::unique_ptr<Listener> listener, Listener::Open(options.listener));
  return std::make_unique<RunningGateway>(library, store, options, std::move(listener));
}

}  // namespace keyreel::http
