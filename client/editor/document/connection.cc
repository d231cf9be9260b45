#include "client/editor/document/connection.h"

#include <QSettings>
#include <QStandardPaths>
#include <condition_variable>
#include <mutex>

#include "client/editor/document/text.h"
#include "core/platform/child_process.h"
#include "core/platform/process.h"

namespace keyreel::editor {
namespace {

constexpr char kLocalAddress[] = "server/local_address";
constexpr char kAnyPort[] = "127.0.0.1:0";

}  // namespace

Connection::~Connection() {
  watcher_ = {};
  local_.disconnect();
  if (local_.state() == QProcess::NotRunning) return;
  local_.terminate();
  local_.waitForFinished();
}

void Connection::Connect(ClientOptions options) {
  // Somebody is watching, and can try again.
  options.patience = std::min(options.patience, absl::Seconds(2));
  options_ = options;
  client_.emplace(options);
  watcher_ = std::jthread([this, options](const std::stop_token& stop) { Watch(stop, options); });
  SetState(State::kConnecting);
}

void Connection::Watch(const std::stop_token& stop, ClientOptions options) {
  options.patience = absl::ZeroDuration();
  const auto report = [&](const absl::Status& status) {
    QMetaObject::invokeMethod(this, [this, stop, status] {
      if (stop.stop_requested()) return;
      SetState(status.ok() ? State::kOnline : State::kOffline, Text(status.message()));
      if (status.ok()) Q_EMIT LibraryChanged();
      // It was another editor's, which has quit.
      if (!status.ok() && options_->server == borrowed_) StartLocal();
    });
    return true;
  };
  v1::ChangeFilter filter;
  filter.set_cursor("now");
  filter.set_developers(true);
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any pause;
  while (!stop.stop_requested()) {
    report(Client(options).WatchChanges(
        filter, [&](const v1::ChangePage& /*page*/) { return report(absl::OkStatus()); }, {.stop = stop}));
    pause.wait_for(lock, stop, std::chrono::seconds(1), [] { return false; });
  }
}

void Connection::SetState(State state, const QString& trouble) {
  if (state == state_ && trouble == trouble_) return;
  state_ = state;
  trouble_ = trouble;
  Q_EMIT StateChanged();
}

void Connection::ConnectTo(const QString& address) {
  const absl::StatusOr<ClientOptions> options = LoadClientOptions(address.toStdString());
  options.ok() ? Connect(*options) : SetState(State::kNone, Text(options.status().message()));
}

void Connection::StartLocal() {
  if (local_.state() != QProcess::NotRunning) return ConnectTo(QSettings().value(kLocalAddress).toString());
  // At the default address, the command line finds it too.
  StartLocalAt(Text(ClientOptions().server));
}

void Connection::StartLocalAt(const QString& address) {
  const absl::StatusOr<std::filesystem::path> program = SiblingProgram("keyreel-server");
  if (!program.ok()) return SetState(State::kNone, Text(program.status().message()));
  watcher_ = {};
  options_.reset();
  borrowed_.clear();
  client_.reset();
  SetState(State::kStarting);
  local_.disconnect();
  connect(&local_, &QProcess::readyReadStandardOutput, this, [this] {
    const QString announcement = "listening on ";
    while (local_.canReadLine()) {
      const QString line = QString::fromUtf8(local_.readLine()).trimmed();
      if (!line.startsWith(announcement)) continue;
      QSettings().setValue(kLocalAddress, line.mid(announcement.size()));
      // Its log would otherwise pile up in memory.
      connect(&local_, &QProcess::readyReadStandardError, this, [this] { local_.readAllStandardError(); });
      ConnectTo(line.mid(announcement.size()));
    }
  });
  const auto ended = [this, address](QProcess::ProcessState state) {
    if (state != QProcess::NotRunning || state_ != State::kStarting) return;
    const QString said = QString::fromUtf8(local_.readAllStandardError()).trimmed().section('\n', -1);
    const QString running = QSettings().value(kLocalAddress).toString();
    // Another editor has the library open, and its server will do for both.
    if (said.contains("another keyreel-server") && !running.isEmpty()) {
      borrowed_ = running.toStdString();
      return ConnectTo(running);
    }
    if (address != kAnyPort) return StartLocalAt(kAnyPort);
    SetState(State::kNone, "The local server did not start: " + (said.isEmpty() ? local_.errorString() : said));
  };
  connect(&local_, &QProcess::stateChanged, this, ended, Qt::QueuedConnection);
#ifdef Q_OS_UNIX
  local_.setChildProcessModifier(StopWithParent);
#endif
  const QString library = QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/library";
  local_.start(Text(program->string()), {"--data", library, "--listen", address});
}

}  // namespace keyreel::editor
