#include "client/editor/document/jobs.h"

#include <QCoreApplication>
#include <QThreadPool>

#include "client/editor/document/text.h"

namespace keyreel::editor {
namespace {

// Most of them wait for the network, so there are more than there are cores.
constexpr int kThreads = 16;

int unfinished = 0;

// `jobs` may be gone, so it is only touched on its own thread, and while `stop` says that it is not.
class JobSession : public Session {
 public:
  JobSession(const Connection& connection, Jobs* jobs, std::stop_token stop)
      : options_(connection.options()), client_(connection.client()), jobs_(jobs), stop_(std::move(stop)) {}

  absl::StatusOr<ClientOptions> client_options() const override {
    if (!options_) return NoServer();
    return *options_;
  }

  absl::StatusOr<Client> client() override {
    if (!client_) return NoServer();
    return *client_;
  }

  void Note(absl::string_view message) override { Tell(Severity::kNote, message); }
  void Warn(absl::string_view message) override { Tell(Severity::kWarning, message); }

  CallOptions WithProgress(const std::string& /*label*/) override {
    return {.stop = stop_, .progress = [this](const Progress& progress) {
              const int percent = progress.total == 0 ? 100 : static_cast<int>(100 * progress.done / progress.total);
              if (std::exchange(percent_, percent) == percent) return;
              Post([jobs = jobs_, percent] { Q_EMIT jobs->Progressed(percent / 100.0); });
            }};
  }

  void Post(std::function<void()> call) const {
    QMetaObject::invokeMethod(QCoreApplication::instance(), [stop = stop_, call = std::move(call)] {
      if (!stop.stop_requested()) call();
    });
  }

 private:
  static absl::Status NoServer() {
    return absl::UnavailableError("That needs a server. Choose one with File > Server.");
  }

  void Tell(Severity severity, absl::string_view message) const {
    Post([jobs = jobs_, severity, text = Text(message)] { Q_EMIT jobs->Told(severity, text); });
  }

  std::optional<ClientOptions> options_;
  std::optional<Client> client_;
  Jobs* jobs_;
  std::stop_token stop_;
  int percent_ = -1;
};

}  // namespace

void Jobs::Start(std::function<std::function<void()>(Session&)> job) {
  ++unfinished;
  ++running_;
  QThreadPool& pool = *QThreadPool::globalInstance();
  pool.setMaxThreadCount(kThreads);
  pool.start([this, job = std::move(job), session = JobSession(connection_, this, stop_.get_token())]() mutable {
    session.Post([this, done = job(session)] {
      --running_;
      Q_EMIT BusyChanged();
      done();
    });
    QMetaObject::invokeMethod(QCoreApplication::instance(), [] { --unfinished; });
  });
  Q_EMIT BusyChanged();
}

void Jobs::Cancel() {
  std::exchange(stop_, {}).request_stop();
  running_ = 0;
  Q_EMIT BusyChanged();
}

bool Jobs::AnyBusy() { return unfinished > 0; }

}  // namespace keyreel::editor
