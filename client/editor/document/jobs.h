#pragma once

#include <QObject>
#include <functional>
#include <memory>
#include <stop_token>
#include <utility>

#include "client/editor/document/connection.h"
#include "client/workflow/session.h"

namespace keyreel::editor {

enum class Severity { kNote, kWarning, kError };

// Work that must not hold up the window: whatever reads a file or calls the server.
class Jobs : public QObject {
  Q_OBJECT

 public:
  explicit Jobs(const Connection& connection) : connection_(connection) {}
  ~Jobs() override { stop_.request_stop(); }

  // Calls `work` with a Session on another thread, and then `done` with its result on this one, unless this object has
  // been cancelled or destroyed by then. So `work` must own all that it uses, while `done` may use this object's owner.
  template <typename Work, typename Done>
  void Run(Work work, Done done) {
    Start([work = std::move(work), done = std::move(done)](Session& session) -> std::function<void()> {
      const auto result = std::make_shared<decltype(work(session))>(work(session));
      return [done, result] { done(std::move(*result)); };
    });
  }

  void Cancel();
  bool busy() const { return running_ > 0; }

  // Whether any object's jobs are unfinished.
  static bool AnyBusy();

 Q_SIGNALS:
  void Told(keyreel::editor::Severity severity, const QString& text);
  // From 0 to 1.
  void Progressed(double share);
  void BusyChanged();

 private:
  void Start(std::function<std::function<void()>(Session&)> job);

  const Connection& connection_;
  std::stop_source stop_;
  int running_ = 0;
};

}  // namespace keyreel::editor
