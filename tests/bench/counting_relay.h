// Counting the bytes that a client and its server exchange.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <thread>

namespace keyreel {

// Passes one connection on to a server on loopback.
class CountingRelay {
 public:
  explicit CountingRelay(const std::string& server);
  CountingRelay(const CountingRelay&) = delete;
  CountingRelay& operator=(const CountingRelay&) = delete;
  ~CountingRelay();

  const std::string& address() const { return address_; }
  // Both ways.
  uint64_t bytes() const { return bytes_; }

 private:
  void Run(int server_port, const std::stop_token& stop);

  int listener_;
  std::string address_;
  std::atomic<uint64_t> bytes_ = 0;
  std::jthread thread_;
};

}  // namespace keyreel
