#include "server/http/listener.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <optional>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>

#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "core/platform/open_files.h"
#include "core/platform/status.h"
#include "server/http/connection.h"

namespace keyreel::http {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using Error = boost::system::error_code;
using Socket = tcp::socket::rebind_executor<asio::io_context::executor_type>::other;

constexpr std::chrono::milliseconds kTick{250};
// Every watch that the gate allows, and then some.
constexpr uint64_t kMostConnections = 24000;

asio::const_buffer BufferOf(absl::string_view bytes) { return {bytes.data(), bytes.size()}; }

auto Counting(Wire::Done done) {
  return [done = std::move(done)](const Error& error, size_t count) { done(error ? 0 : count); };
}

class SocketWire : public Wire {
 public:
  // `tls` may be null. `open` counts the wires.
  SocketWire(Socket socket, asio::ssl::context* tls, std::atomic<size_t>& open)
      : socket_(std::move(socket)), open_(open) {
    ++open_;
    Error ignored;
    std::ignore = socket_.set_option(tcp::no_delay(true), ignored);
    if (tls != nullptr) tls_.emplace(socket_, *tls);
  }
  SocketWire(const SocketWire&) = delete;
  SocketWire& operator=(const SocketWire&) = delete;
  ~SocketWire() override { --open_; }

  void ReadSome(absl::Span<char> room, Done done) override {
    const asio::mutable_buffer buffer(room.data(), room.size());
    if (!tls_) return socket_.async_read_some(buffer, Counting(std::move(done)));
    if (std::exchange(greeted_, true)) return tls_->async_read_some(buffer, Counting(std::move(done)));
    tls_->async_handshake(asio::ssl::stream_base::server, [this, room, done = std::move(done)](const Error& error) {
      return error ? done(0) : ReadSome(room, done);
    });
  }

  void WriteSome(absl::string_view first, absl::string_view second, Done done) override {
    if (tls_) return tls_->async_write_some(BufferOf(first.empty() ? second : first), Counting(std::move(done)));
    socket_.async_write_some(std::array{BufferOf(first), BufferOf(second)}, Counting(std::move(done)));
  }

  void StopWriting() override {
    Error ignored;
    std::ignore = socket_.shutdown(tcp::socket::shutdown_send, ignored);
  }

  void Close() override {
    Error ignored;
    std::ignore = socket_.close(ignored);
  }

  void Post(std::function<void()> work) override { asio::post(executor_, std::move(work)); }

 private:
  Socket socket_;
  const asio::io_context::executor_type executor_ = socket_.get_executor();
  std::optional<asio::ssl::stream<Socket&>> tls_;
  bool greeted_ = false;
  std::atomic<size_t>& open_;
};

// A thread and the connections that it serves.
struct Loop {
  void Tick() {
    std::erase_if(connections, [](const std::weak_ptr<Connection>& it) { return it.expired(); });
    Each(&Connection::CheckPace);
    timer.expires_after(kTick);
    timer.async_wait([this](const Error& error) { return error ? void() : Tick(); });
  }

  void Each(void (Connection::*act)()) const {
    for (const std::weak_ptr<Connection>& held : connections) {
      if (const std::shared_ptr<Connection> connection = held.lock()) (*connection.*act)();
    }
  }

  asio::io_context context{1};
  asio::steady_timer timer{context};
  std::vector<std::weak_ptr<Connection>> connections;
  std::thread thread;
};

class AsioListener : public Listener {
 public:
  explicit AsioListener(absl::Duration stall_timeout) : stall_timeout_(stall_timeout) {}

  // Throws boost::system::system_error, as does Bind.
  void UseTls(const ListenerOptions& options) {
    tls_.emplace(asio::ssl::context::tls_server);
    SSL_CTX_set_min_proto_version(tls_->native_handle(), TLS1_2_VERSION);
    tls_->use_certificate_chain(BufferOf(options.certificate));
    tls_->use_private_key(BufferOf(options.private_key), asio::ssl::context::pem);
  }

  void Bind(const Address& address) {
    const std::string host(absl::StripSuffix(absl::StripPrefix(address.host, "["), "]"));
    const auto found = tcp::resolver(loops_.front().context).resolve(host, std::to_string(address.port));
    // Plugins that are given "localhost" may try only IPv4.
    const auto old =
        std::find_if(found.begin(), found.end(), [](const auto& it) { return it.endpoint().address().is_v4(); });
    const tcp::endpoint endpoint = (old == found.end() ? found.begin() : old)->endpoint();
    acceptor_.open(endpoint.protocol());
    acceptor_.set_option(tcp::acceptor::reuse_address(true));
    acceptor_.bind(endpoint);
    acceptor_.listen();
    port_ = acceptor_.local_endpoint().port();
  }

  int port() const override { return port_; }
  size_t connections() const override { return open_; }

  void Serve(Handler& handler) override {
    handler_ = &handler;
    Accept();
    for (Loop& loop : loops_) {
      loop.Tick();
      loop.thread = std::thread([&loop] { loop.context.run(); });
    }
  }

  void Stop(absl::Duration patience) override {
    stopping_ = true;
    asio::post(loops_.front().context, [this] { acceptor_.close(); });
    for (Loop& loop : loops_) asio::post(loop.context, [&loop] { loop.Each(&Connection::Drain); });
    for (const absl::Time end = absl::Now() + patience; open_ > 0 && absl::Now() < end;)
      absl::SleepFor(absl::Milliseconds(5));
    for (Loop& loop : loops_) {
      asio::post(loop.context, [&loop] {
        loop.Each(&Connection::Close);
        loop.context.stop();
      });
    }
    for (Loop& loop : loops_) loop.thread.join();
  }

 private:
  void Accept() {
    if (stopping_) return;
    if (open_ >= most_) return AcceptLater();
    Loop& loop = loops_[turn_++ % loops_.size()];
    acceptor_.async_accept(loop.context, [this, &loop](const Error& error, Socket socket) {
      if (error) return AcceptLater();
      Error ignored;
      const tcp::endpoint peer = socket.remote_endpoint(ignored);
      auto wire = std::make_unique<SocketWire>(std::move(socket), tls_ ? &*tls_ : nullptr, open_);
      asio::post(loop.context, [this, &loop, peer, wire = std::move(wire)]() mutable {
        if (stopping_) return;
        const std::string name = absl::StrCat("http:", peer.address().to_string(), ":", peer.port());
        loop.connections.push_back(Connection::Start(std::move(wire), name, *handler_, stall_timeout_));
      });
      Accept();
    });
  }

  void AcceptLater() {
    pause_.expires_after(kTick);
    pause_.async_wait([this](const Error& /*error*/) { Accept(); });
  }

  const absl::Duration stall_timeout_;
  // Half of the files that may be open are left for the store and gRPC.
  const size_t most_ = std::min(kMostConnections, RaiseOpenFileLimit() / 2);
  std::atomic<size_t> open_ = 0;
  std::atomic<bool> stopping_ = false;
  std::optional<asio::ssl::context> tls_;
  std::deque<Loop> loops_ = std::deque<Loop>(std::max(1U, std::thread::hardware_concurrency()));
  tcp::acceptor acceptor_{loops_.front().context};
  asio::steady_timer pause_{loops_.front().context};
  Handler* handler_ = nullptr;
  size_t turn_ = 0;
  int port_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Open(const ListenerOptions& options) {
  try {
    auto listener = std::make_unique<AsioListener>(options.stall_timeout);
    if (!options.certificate.empty()) listener->UseTls(options);
    listener->Bind(options.address);
    return listener;
  } catch (const boost::system::system_error& error) {
    return absl::FailedPreconditionError(absl::StrCat("cannot serve HTTP on ", options.address.host, ":",
                                                      options.address.port, ": ", error.code().message(),
                                                      ". Choose another address with --http."));
  }
}

}  // namespace keyreel::http
