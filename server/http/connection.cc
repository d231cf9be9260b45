#include "server/http/connection.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <limits>
#include <optional>
#include <utility>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/platform/status.h"
#include "server/http/replies.h"

namespace keyreel::http {
namespace {

namespace beast = boost::beast;
using Clock = std::chrono::steady_clock;
using std::chrono::seconds;

constexpr size_t kMaxHeadBytes = size_t{32} << 10;
constexpr size_t kSmallRead = size_t{2} << 10;
constexpr size_t kLargeRead = size_t{256} << 10;
constexpr uint64_t kFilePiece = uint64_t{256} << 10;
// For a head to arrive, and between pieces of a body. Each KiB of a body also earns it only a second in all.
constexpr seconds kPatience{10};
constexpr uint64_t kLeastBytesPerSecond = 1024;
constexpr seconds kIdleTime{120};
// A socket that is closed with bytes unread is reset, and the client may then lose the response that says why.
constexpr seconds kLingerTime{5};

std::string Text(beast::string_view text) { return {text.data(), text.size()}; }

class Parser : public beast::http::basic_parser<true> {
 public:
  Parser() {
    header_limit(kMaxHeadBytes);
    body_limit(std::numeric_limits<uint64_t>::max());
  }

  Request request;
  bool old_version = false;
  // What the last put found of the body.
  absl::string_view piece;

 private:
  using Error = beast::error_code;

  void on_request_impl(beast::http::verb /*verb*/, beast::string_view method, beast::string_view target, int version,
                       Error& /*error*/) override {
    request.method = Text(method);
    request.target = Text(target);
    old_version = version < 11;
  }
  void on_field_impl(beast::http::field /*field*/, beast::string_view name, beast::string_view value,
                     Error& /*error*/) override {
    if (!is_header_done()) request.headers.emplace_back(absl::AsciiStrToLower(Text(name)), Text(value));
  }
  size_t on_body_impl(beast::string_view body, Error& /*error*/) override {
    piece = {body.data(), body.size()};
    return body.size();
  }
  size_t on_chunk_body_impl(uint64_t /*remain*/, beast::string_view body, Error& error) override {
    return on_body_impl(body, error);
  }
  void on_response_impl(int /*code*/, beast::string_view /*reason*/, int /*version*/, Error& /*error*/) override {}
  void on_header_impl(Error& /*error*/) override {}
  void on_body_init_impl(const boost::optional<uint64_t>& /*length*/, Error& /*error*/) override {}
  void on_chunk_header_impl(uint64_t /*size*/, beast::string_view /*extensions*/, Error& /*error*/) override {}
  void on_finish_impl(Error& /*error*/) override {}
};

// A proxy that reads one of these otherwise would see other requests than this server does.
absl::Status CheckFraming(const Parser& parser) {
  const auto count = [&](absl::string_view name) {
    const auto& headers = parser.request.headers;
    return std::count_if(headers.begin(), headers.end(), [&](const auto& header) { return header.first == name; });
  };
  if (count("host") > 1 || (count("host") == 0 && !parser.old_version))
    return Invalid("a request needs exactly one Host header.");
  if (count("transfer-encoding") > 0 &&
      (count("transfer-encoding") + count("content-length") > 1 ||
       !absl::EqualsIgnoreCase(parser.request.Header("transfer-encoding"), "chunked"))) {
    return Invalid("a body needs either a Content-Length or Transfer-Encoding: chunked, and nothing else.");
  }
  return absl::OkStatus();
}

class OpenConnection : public Connection, public Responder, public std::enable_shared_from_this<OpenConnection> {
 public:
  OpenConnection(std::unique_ptr<Wire> wire, std::string peer, Handler& handler, absl::Duration stall_timeout)
      : wire_(std::move(wire)),
        peer_(std::move(peer)),
        handler_(handler),
        stall_(absl::ToChronoNanoseconds(stall_timeout)),
        patience_(std::min<Clock::duration>(stall_, kPatience)) {}

  void AwaitRequest(bool first) {
    state_ = State::kHead;
    parser_.emplace();
    begun_ = false;
    deadline_ = Clock::now() + (first ? patience_ : kIdleTime);
    Parse();
  }

  void CheckPace() override {
    if (state_ == State::kAnswering || Clock::now() < deadline_) return;
    if ((state_ != State::kHead || !begun_) && state_ != State::kBody) return Close();
    Refuse(WithCode(408, absl::DeadlineExceededError("the request came too slowly, and nothing was stored. Send it "
                                                     "again, in parts if the line is poor.")));
  }

  void Drain() override {
    keep_alive_ = false;
    draining_ = true;
    if (state_ != State::kAnswering && state_ != State::kWriting) Close();
  }

  void Close() override {
    state_ = State::kClosed;
    gone_ = true;
    exchange_.reset();
    wire_->Close();
  }

  void Send(Response response) override {
    wire_->Post([self = shared_from_this(), response = std::move(response)]() mutable {
      if (self->state_ == State::kAnswering) self->Respond(std::move(response));
    });
  }

  bool gone() const override { return gone_; }

 private:
  enum class State : uint8_t { kHead, kBody, kAnswering, kWriting, kLingering, kClosed };

  absl::string_view unread() const { return absl::string_view(input_).substr(start_, end_ - start_); }

  void Read() {
    if (reading_) return;
    if (gone_) {
      if (state_ != State::kAnswering && state_ != State::kWriting) Close();
      return;
    }
    const size_t held = end_ - start_;
    const size_t room = state_ == State::kBody || state_ == State::kLingering ? kLargeRead : kSmallRead;
    if (held == 0 && input_.size() > room) input_ = std::string();
    if (start_ > 0 && held > 0) input_.erase(0, start_);
    start_ = 0;
    end_ = held;
    if (input_.size() < held + room) input_.resize(held + room);
    reading_ = true;
    wire_->ReadSome(absl::MakeSpan(input_).subspan(held),
                    [self = shared_from_this()](size_t count) { self->OnRead(count); });
  }

  void OnRead(size_t count) {
    reading_ = false;
    end_ += count;
    if (count == 0) gone_ = true;
    if (state_ == State::kHead || state_ == State::kBody) return Parse();
    if (state_ == State::kLingering) Linger();
  }

  void Parse() {
    while (state_ == State::kHead || state_ == State::kBody) {
      if (state_ == State::kBody && parser_->is_done()) return HandOver();
      if (unread().empty()) return Read();
      if (!std::exchange(begun_, true)) deadline_ = Clock::now() + patience_;
      beast::error_code error;
      start_ += parser_->put(boost::asio::buffer(unread().data(), unread().size()), error);
      if (error == beast::http::error::header_limit ||
          (error == beast::http::error::need_more && unread().size() > kMaxHeadBytes)) {
        return Refuse(WithCode(431, Invalid("the request's headers are over the limit of 32 KiB.")));
      }
      if (error == beast::http::error::need_more) return Read();
      if (error) return Refuse(Invalid("the request is not valid HTTP/1.1: ", error.message(), "."));
      if (state_ == State::kBody) {
        TakePiece(std::exchange(parser_->piece, {}));
      } else if (parser_->is_header_done()) {
        Begin();
      }
    }
  }

  void Begin() {
    if (const absl::Status framed = CheckFraming(*parser_); !framed.ok()) return Refuse(framed);
    Request& request = parser_->request;
    if (!parser_->chunked()) request.length = parser_->content_length().value_or(0);
    request.peer = peer_;
    keep_alive_ = parser_->keep_alive() && !parser_->old_version && !draining_;
    head_only_ = request.method == "HEAD";
    const bool asks = absl::EqualsIgnoreCase(request.Header("expect"), "100-continue");
    auto begun = handler_.Begin(std::move(request));
    if (Response* response = std::get_if<Response>(&begun)) return Respond(std::move(*response));
    exchange_ = std::get<std::shared_ptr<Exchange>>(std::move(begun));
    state_ = State::kBody;
    deadline_ = earned_ = Clock::now() + patience_;
    if (!asks || parser_->is_done()) return;
    state_ = State::kWriting;
    interim_ = true;
    head_ = "HTTP/1.1 100 Continue\r\n\r\n";
    head_left_ = head_;
    Write();
  }

  void TakePiece(absl::string_view piece) {
    if (piece.empty()) return;
    earned_ += std::chrono::microseconds(piece.size() * 1000000 / kLeastBytesPerSecond);
    deadline_ = std::min(earned_, Clock::now() + patience_);
    if (std::optional<Response> refusal = exchange_->Take(piece)) Respond(*std::move(refusal));
  }

  void HandOver() {
    state_ = State::kAnswering;
    std::exchange(exchange_, nullptr)->Finish(shared_from_this());
    // This is how a client that leaves is noticed.
    if (unread().empty()) Read();
  }

  void Refuse(const absl::Status& status) {
    keep_alive_ = false;
    head_only_ = false;
    Respond(ErrorReply(status));
  }

  void Respond(Response response) {
    state_ = State::kWriting;
    exchange_.reset();
    keep_alive_ = keep_alive_ && parser_->is_done();
    response_ = std::move(response);
    const uint64_t size = response_.file ? response_.file->size() : response_.body ? response_.body->size() : 0;
    const bool has_length = response_.code != 204 && response_.code != 304;
    const beast::string_view reason = beast::http::obsolete_reason(beast::http::int_to_status(response_.code));
    head_.clear();
    absl::StrAppend(&head_, "HTTP/1.1 ", response_.code, " ", absl::string_view(reason.data(), reason.size()), "\r\n",
                    response_.headers, "X-Content-Type-Options: nosniff\r\n",
                    keep_alive_ ? "" : "Connection: close\r\n");
    if (has_length) absl::StrAppend(&head_, "Content-Length: ", size, "\r\n");
    head_ += "\r\n";
    head_left_ = head_;
    if (head_only_) response_.file = nullptr;
    if (response_.body && !head_only_) body_left_ = *response_.body;
    file_offset_ = 0;
    Write();
  }

  void Write() {
    if (body_left_.empty() && response_.file && file_offset_ < response_.file->size()) {
      absl::StatusOr<std::string> piece =
          response_.file->Read(file_offset_, std::min(kFilePiece, response_.file->size() - file_offset_));
      if (!piece.ok()) return Close();
      file_piece_ = *std::move(piece);
      file_offset_ += file_piece_.size();
      body_left_ = file_piece_;
    }
    if (head_left_.empty() && body_left_.empty()) return OnSent();
    deadline_ = Clock::now() + stall_;
    wire_->WriteSome(head_left_, body_left_, [self = shared_from_this()](size_t count) { self->OnWritten(count); });
  }

  void OnWritten(size_t count) {
    if (count == 0 || state_ != State::kWriting) return Close();
    const size_t of_head = std::min(count, head_left_.size());
    head_left_.remove_prefix(of_head);
    body_left_.remove_prefix(count - of_head);
    Write();
  }

  void OnSent() {
    if (std::exchange(interim_, false)) {
      state_ = State::kBody;
      deadline_ = earned_;
      return Parse();
    }
    response_ = {};
    file_piece_ = std::string();
    if (keep_alive_) return AwaitRequest(false);
    if (draining_) return Close();
    state_ = State::kLingering;
    deadline_ = Clock::now() + kLingerTime;
    wire_->StopWriting();
    Linger();
  }

  void Linger() {
    start_ = end_;
    Read();
  }

  const std::unique_ptr<Wire> wire_;
  const std::string peer_;
  Handler& handler_;
  const Clock::duration stall_;
  const Clock::duration patience_;

  State state_ = State::kHead;
  Clock::time_point deadline_;
  std::atomic<bool> gone_ = false;
  bool draining_ = false;

  // What has been read and not parsed is from `start_` to `end_`.
  std::string input_;
  size_t start_ = 0;
  size_t end_ = 0;
  bool reading_ = false;
  std::optional<Parser> parser_;
  // Whether any of the request has come.
  bool begun_ = false;
  // How long the body so far may have taken.
  Clock::time_point earned_;
  std::shared_ptr<Exchange> exchange_;

  bool keep_alive_ = false;
  bool head_only_ = false;
  // What is being written is 100 Continue.
  bool interim_ = false;
  Response response_;
  std::string head_;
  std::string file_piece_;
  uint64_t file_offset_ = 0;
  absl::string_view head_left_;
  absl::string_view body_left_;
};

}  // namespace

std::weak_ptr<Connection> Connection::Start(std::unique_ptr<Wire> wire, std::string peer, Handler& handler,
                                            absl::Duration stall_timeout) {
  const auto connection = std::make_shared<OpenConnection>(std::move(wire), std::move(peer), handler, stall_timeout);
  connection->AwaitRequest(true);
  return connection;
}

}  // namespace keyreel::http
