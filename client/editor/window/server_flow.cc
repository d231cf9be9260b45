#include <QFile>
#include <QSettings>

#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/window/flows.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

// An address, or one of the two words below.
constexpr char kChoice[] = "server/choice";
constexpr char kLocal[] = "local";
constexpr char kNone[] = "none";
constexpr qint64 kLargestCertificate = 1 << 20;

absl::StatusOr<ClientOptions> Check(const std::string& address, const std::string& token, const QString& certificate,
                                    const CallOptions& call) {
  KEYREEL_ASSIGN_OR_RETURN(ClientOptions options, LoadClientOptions(address));
  if (!token.empty()) options.token = token;
  if (!certificate.isEmpty()) {
    QFile file(certificate);
    if (!file.open(QFile::ReadOnly))
      return Invalid(certificate.toStdString(), ": ", file.errorString().toStdString(), ".");
    options.certificate = file.read(kLargestCertificate).toStdString();
  }
  options.patience = absl::Seconds(2);
  KEYREEL_ASSIGN_OR_RETURN(const v1::WhoAmIResponse caller, Client(options).WhoAmI(call));
  if (caller.has_token() && !token.empty()) KEYREEL_RETURN_IF_ERROR(SaveLogin(options));
  return options;
}

}  // namespace

void AskServer(MainWindow& window) {
  Connection& connection = window.workspace().connection;
  auto* form =
      new Form(&window, "Choose a Server",
               "A server keeps every version of your animation. Connect to your studio's, or start one on this "
               "machine. Files can be opened, edited and exported without either.");
  const std::string usual = connection.options().value_or(LoadClientOptions().value_or(ClientOptions())).server;
  const QLineEdit* address = form->AddText("Address", Text(usual), "HOST:PORT");
  QLineEdit* token = form->AddText("Token", {}, "If it has users, and you have not logged in");
  token->setEchoMode(QLineEdit::Password);
  const QLineEdit* certificate = form->AddText("Certificate", {}, "A .pem file, if your admin gave you one");
  auto* jobs = new Jobs(connection);
  jobs->setParent(form);
  QPushButton* connect = form->AddButton("Connect", [=, &connection] {
    jobs->Cancel();
    jobs->Run([server = address->text().trimmed().toStdString(), secret = token->text().trimmed().toStdString(),
               file = certificate->text().trimmed()](
                  Session& session) { return Check(server, secret, file, session.WithProgress({})); },
              [form, &connection](const absl::StatusOr<ClientOptions>& options) {
                if (!options.ok()) return form->Complain(Text(options.status().message()));
                QSettings().setValue(kChoice, Text(options->server));
                connection.Connect(*options);
                form->accept();
              });
    // It stays open for the answer.
    return absl::UnavailableError("");
  });
  QObject::connect(jobs, &Jobs::BusyChanged, connect,
                   [jobs, connect] { connect->setText(jobs->busy() ? "Connecting…" : "Connect"); });
  form->AddAnswer("Start a Local Server", [&connection] {
    QSettings().setValue(kChoice, kLocal);
    connection.StartLocal();
  });
  if (!QSettings().contains(kChoice)) {
    form->setWindowTitle("Welcome to Keyreel");
    form->cancel_button()->setText("Just Open Files");
    QObject::connect(form->cancel_button(), &QPushButton::clicked, [] { QSettings().setValue(kChoice, kNone); });
  }
  form->open();
}

bool ConnectAsBefore(Connection& connection) {
  const QString named = qEnvironmentVariable("KEYREEL_SERVER");
  const QString choice = named.isEmpty() ? QSettings().value(kChoice).toString() : named;
  if (choice == kLocal) {
    connection.StartLocal();
  } else if (!choice.isEmpty() && choice != kNone) {
    connection.ConnectTo(choice);
  }
  return !choice.isEmpty();
}

}  // namespace keyreel::editor
