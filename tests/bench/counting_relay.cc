#include "tests/bench/counting_relay.h"

#include <array>
#include <stdexcept>

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "core/model/address.h"
#include "tests/support/matchers.h"

namespace keyreel {
namespace {

constexpr int kPollMilliseconds = 50;

sockaddr_in Loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(static_cast<uint16_t>(port)), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

sockaddr* Generic(sockaddr_in& address) { return reinterpret_cast<sockaddr*>(&address); }

}  // namespace

CountingRelay::CountingRelay(const std::string& server) : listener_(socket(AF_INET, SOCK_STREAM, 0)) {
  sockaddr_in own = Loopback(0);
  socklen_t size = sizeof own;
  if (bind(listener_, Generic(own), size) != 0 || listen(listener_, 1) != 0 ||
      getsockname(listener_, Generic(own), &size) != 0) {
    throw std::runtime_error("the relay cannot listen on loopback");
  }
  address_ = absl::StrCat("127.0.0.1:", ntohs(own.sin_port));
  thread_ =
      std::jthread([this, port = Must(ParseAddress(server)).port](const std::stop_token& stop) { Run(port, stop); });
}

CountingRelay::~CountingRelay() {
  shutdown(listener_, SHUT_RDWR);
  thread_ = {};
  close(listener_);
}

void CountingRelay::Run(int server_port, const std::stop_token& stop) {
  std::array<pollfd, 2> ends = {
      {{accept(listener_, nullptr, nullptr), POLLIN}, {socket(AF_INET, SOCK_STREAM, 0), POLLIN}}};
  sockaddr_in server = Loopback(server_port);
  bool open = ends[0].fd >= 0 && connect(ends[1].fd, Generic(server), sizeof server) == 0;
  std::array<char, 1 << 16> buffer{};
  while (open && !stop.stop_requested()) {
    poll(ends.data(), ends.size(), kPollMilliseconds);
    for (size_t from = 0; from < ends.size() && open; ++from) {
      if (ends[from].revents == 0) continue;
      const ssize_t count = read(ends[from].fd, buffer.data(), buffer.size());
      if (count > 0) bytes_ += count;
      open = count > 0 && send(ends[1 - from].fd, buffer.data(), count, MSG_NOSIGNAL) == count;
    }
  }
  for (const pollfd& end : ends) close(end.fd);
}

}  // namespace keyreel
