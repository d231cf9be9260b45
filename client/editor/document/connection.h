#pragma once

#include <QObject>
#include <QProcess>
#include <optional>
#include <thread>

#include "keyreel/sdk/client.h"

namespace keyreel::editor {

// The server that every window uses, if there is one, and news of it. Nothing here waits for the network.
class Connection : public QObject {
  Q_OBJECT

 public:
  enum class State { kNone, kStarting, kConnecting, kOnline, kOffline };

  Connection() = default;
  ~Connection() override;

  // It goes on trying while the server is away.
  void Connect(ClientOptions options);
  // The same with this user's options for `address`, or for their usual server if that is empty.
  void ConnectTo(const QString& address);
  // Runs keyreel-server on this user's own library for as long as this object lasts, and connects to it.
  void StartLocal();

  State state() const { return state_; }
  // Why it is offline, or why the local server did not start.
  const QString& trouble() const { return trouble_; }
  // Both are empty until there is a server to try.
  const std::optional<ClientOptions>& options() const { return options_; }
  const std::optional<Client>& client() const { return client_; }

 Q_SIGNALS:
  void StateChanged();
  // Something may have changed on the server: it came online, or somebody wrote to it.
  void LibraryChanged();

 private:
  void SetState(State state, const QString& trouble = {});
  void Watch(const std::stop_token& stop, ClientOptions options);
  void StartLocalAt(const QString& address);

  State state_ = State::kNone;
  QString trouble_;
  std::optional<ClientOptions> options_;
  std::optional<Client> client_;
  QProcess local_;
  // The address of the local server, if another editor is running it.
  std::string borrowed_;
  std::jthread watcher_;
};

}  // namespace keyreel::editor
