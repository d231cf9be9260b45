#include "server/grpc/services.h"

#include <array>
#include <list>
#include <mutex>
#include <optional>

#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/codegen/server_callback_handlers.h>
#include <grpcpp/impl/rpc_service_method.h>
#include <grpcpp/support/method_handler.h>
#include <grpcpp/support/sync_stream.h>

#include "core/model/rpc.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "server/grpc/slices.h"
#include "server/library/bearer.h"
#include "server/library/methods.h"
#include "server/log/calls.h"

namespace keyreel {
namespace {

using google::protobuf::Message;
using grpc::ByteBuffer;
using grpc::internal::RpcMethod;
using ByteStream = grpc::ServerReaderWriter<ByteBuffer, ByteBuffer>;

// A client drops a status that is over 8 KiB, and gRPC writes a byte that is not ASCII as three.
constexpr size_t kMaxErrorBytes = 2400;

ByteBuffer BufferOf(const Pieces& pieces) {
  std::vector<grpc::Slice> slices;
  slices.reserve(pieces.size());
  for (const auto& piece : pieces) slices.push_back(SliceOf(piece));
  return {slices.data(), slices.size()};
}

ByteBuffer BufferOf(const Message& message) {
  return BufferOf({std::make_shared<const std::string>(message.SerializeAsString())});
}

absl::Status Parse(ByteBuffer bytes, Message& message) {
  if (grpc::SerializationTraits<Message>::Deserialize(&bytes, &message).ok()) return absl::OkStatus();
  return Invalid("a message is unreadable: it is no ", message.GetTypeName(), ", or its text is not UTF-8.");
}

absl::string_view Metadata(const grpc::ServerContextBase& context, const char* key) {
  const auto entry = context.client_metadata().find(key);
  return entry == context.client_metadata().end() ? "" : absl::string_view(entry->second.data(), entry->second.size());
}

// One call, from the gate to its line in the log.
class Rpc {
 public:
  Rpc(Library& library, const Method& method, const grpc::ServerContextBase& context, Gate::Kind kind)
      : method_(method), peer_(context.peer()) {
    pass_ = library.Admit({BearerToken(Metadata(context, kTokenKey)), std::string(Metadata(context, kUserKey)), peer_},
                          kind);
  }

  const absl::StatusOr<Gate::Pass>& pass() const { return pass_; }

  absl::StatusOr<std::unique_ptr<Message>> ReadRequest(const ByteBuffer& bytes) const {
    KEYREEL_RETURN_IF_ERROR(pass_.status());
    std::unique_ptr<Message> request(method_.request->New());
    KEYREEL_RETURN_IF_ERROR(Parse(bytes, *request));
    return request;
  }

  grpc::Status Finish(const absl::Status& status) const {
    RecordCall({"grpc", MethodTaking(*method_.request->GetDescriptor())->name(),
                pass_.ok() ? absl::string_view(pass_->caller->name) : "", peer_, method_.writes, absl::Now() - start_},
               status);
    return {static_cast<grpc::StatusCode>(status.code()), Shortened(status.message(), kMaxErrorBytes)};
  }

 private:
  const Method& method_;
  std::string peer_;
  absl::Time start_ = absl::Now();
  absl::StatusOr<Gate::Pass> pass_;
};

class GrpcStream : public Stream {
 public:
  GrpcStream(grpc::ServerContext& context, ByteStream& stream, StallGuard& guard)
      : context_(context), stream_(stream), guard_(guard) {}

  bool Read(Message& message) override {
    ByteBuffer bytes;
    if (!Await([&] { return stream_.Read(&bytes); })) return false;
    damage_.Update(Parse(bytes, message));
    return damage_.ok();
  }

  absl::Status Write(const Message& message) override {
    const ByteBuffer bytes = BufferOf(message);
    return Await([&] { return stream_.Write(bytes); }) ? absl::OkStatus() : absl::CancelledError("the client left.");
  }

  // Why a message could not be read, if one could not.
  const absl::Status& damage() const { return damage_; }

 private:
  bool Await(absl::FunctionRef<bool()> wait) {
    return guard_.Await(wait, [&] { context_.TryCancel(); });
  }

  grpc::ServerContext& context_;
  ByteStream& stream_;
  StallGuard& guard_;
  absl::Status damage_;
};

// It holds no thread, and at most one message that the client has not yet taken.
class GrpcWatcher : public grpc::ServerWriteReactor<ByteBuffer>, public Watcher {
 public:
  GrpcWatcher(Library& library, const Method& method, const grpc::ServerContextBase& context)
      : rpc_(std::in_place, library, method, context, Gate::Kind::kWatch) {}

  static GrpcWatcher* Start(Library& library, const Method& method, const grpc::ServerContextBase& context,
                            const ByteBuffer& bytes) {
    const auto watcher = std::make_shared<GrpcWatcher>(library, method, context);
    // gRPC calls none of the reactions until this has returned.
    watcher->self_ = watcher;
    const auto request = watcher->rpc_->ReadRequest(bytes);
    const absl::Status status =
        request.ok() ? std::get<Method::Watch>(method.handler)(library, *watcher->rpc_->pass(), **request, watcher)
                     : request.status();
    if (!status.ok()) watcher->End(status);
    return watcher.get();
  }

  State state() override {
    const std::lock_guard lock(mutex_);
    return gone_ ? State::kGone : sending_ ? State::kSending : State::kReady;
  }

  void Send(const Message& message) override {
    std::unique_lock lock(mutex_);
    sending_ = true;
    lock.unlock();
    message_ = BufferOf(message);
    StartWrite(&message_);
  }

  void End(const absl::Status& status) override {
    const grpc::Status end = rpc_->Finish(status);
    std::unique_lock lock(mutex_);
    end_ = end;
    FinishIfDue(lock);
  }

  void OnWriteDone(bool written) override {
    std::unique_lock lock(mutex_);
    sending_ = false;
    gone_ |= !written;
    FinishIfDue(lock);
  }

  void OnCancel() override {
    const std::lock_guard lock(mutex_);
    gone_ = true;
  }

  void OnDone() override {
    rpc_.reset();
    const std::shared_ptr<GrpcWatcher> last = std::move(self_);
  }

 private:
  // gRPC allows one operation at a time, and nothing after Finish.
  void FinishIfDue(std::unique_lock<std::mutex>& lock) {
    if (sending_ || !end_) return;
    const grpc::Status end = *std::exchange(end_, std::nullopt);
    lock.unlock();
    Finish(end);
  }

  std::optional<Rpc> rpc_;
  std::shared_ptr<GrpcWatcher> self_;
  std::mutex mutex_;
  bool sending_ = false;
  bool gone_ = false;
  std::optional<grpc::Status> end_;
  ByteBuffer message_;
};

// Generated code offers raw bytes only to handlers that may not block, so this registers methods as that code does.
class Service : public grpc::Service {
 public:
  Service(Library& library, StallGuard& guard) : library_(library), guard_(guard) {}

  void Add(const Method& method) {
    const char* path = paths_.emplace_back(PathOf(*MethodTaking(*method.request->GetDescriptor()))).c_str();
    if (std::holds_alternative<Method::Unary>(method.handler)) {
      const auto answer = [&method](Service* service, grpc::ServerContext* context, const ByteBuffer* request,
                                    ByteBuffer* reply) {
        const Rpc rpc(service->library_, method, *context, Gate::Kind::kCall);
        return rpc.Finish(service->Answer(method, rpc, *request, *reply));
      };
      AddMethod(new grpc::internal::RpcServiceMethod(
          path, RpcMethod::NORMAL_RPC,
          new grpc::internal::RpcMethodHandler<Service, ByteBuffer, ByteBuffer>(answer, this)));
    } else if (std::holds_alternative<Method::Transfer>(method.handler)) {
      // On the wire, a stream one way is a stream both ways with one message back.
      const auto transfer = [&method](Service* service, grpc::ServerContext* context, ByteStream* stream) {
        const Rpc rpc(service->library_, method, *context, Gate::Kind::kTransfer);
        return rpc.Finish(service->Transfer(method, rpc, {*context, *stream, service->guard_}));
      };
      AddMethod(new grpc::internal::RpcServiceMethod(
          path, RpcMethod::BIDI_STREAMING,
          new grpc::internal::BidiStreamingHandler<Service, ByteBuffer, ByteBuffer>(transfer, this)));
    } else {
      const auto watch = [this, &method](grpc::CallbackServerContext* context, const ByteBuffer* request) {
        return GrpcWatcher::Start(library_, method, *context, *request);
      };
      AddMethod(new grpc::internal::RpcServiceMethod(path, RpcMethod::SERVER_STREAMING, nullptr));
      MarkMethodRawCallback(static_cast<int>(paths_.size()) - 1,
                            new grpc::internal::CallbackServerStreamingHandler<ByteBuffer, ByteBuffer>(watch));
    }
  }

 private:
  absl::Status Answer(const Method& method, const Rpc& rpc, const ByteBuffer& bytes, ByteBuffer& reply) {
    KEYREEL_ASSIGN_OR_RETURN(const std::unique_ptr<Message> request, rpc.ReadRequest(bytes));
    KEYREEL_ASSIGN_OR_RETURN(Pieces pieces,
                             std::get<Method::Unary>(method.handler)(library_, *rpc.pass()->caller, *request));
    if (pieces.empty()) pieces.push_back(std::make_shared<const std::string>());
    // The thread is held until gRPC has sent the last of the reply, so the call keeps its place that long.
    const std::string* last = pieces.back().get();
    pieces.back() = {std::make_shared<std::array<std::shared_ptr<const void>, 2>>(
                         std::array<std::shared_ptr<const void>, 2>{pieces.back(), rpc.pass()->place}),
                     last};
    BufferOf(pieces).Swap(&reply);
    return absl::OkStatus();
  }

  absl::Status Transfer(const Method& method, const Rpc& rpc, GrpcStream stream) {
    KEYREEL_RETURN_IF_ERROR(rpc.pass().status());
    const absl::Status status = std::get<Method::Transfer>(method.handler)(library_, *rpc.pass()->caller, stream);
    return status.ok() || stream.damage().ok() ? status : stream.damage();
  }

  Library& library_;
  StallGuard& guard_;
  // gRPC keeps pointers into these.
  std::list<std::string> paths_;
};

}  // namespace

std::map<std::string, std::unique_ptr<grpc::Service>> NewServices(Library& library, StallGuard& guard) {
  std::map<std::string, std::unique_ptr<grpc::Service>> services;
  for (const Method& method : Methods()) {
    auto& service = services[MethodTaking(*method.request->GetDescriptor())->service()->full_name()];
    if (!service) service = std::make_unique<Service>(library, guard);
    static_cast<Service&>(*service).Add(method);
  }
  return services;
}

}  // namespace keyreel
