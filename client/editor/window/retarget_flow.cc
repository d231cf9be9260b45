#include <QHeaderView>
#include <QTreeWidget>

#include "client/editor/document/composing.h"
#include "client/editor/document/opening.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/library/asset_picker.h"
#include "client/editor/panels/theme.h"
#include "client/editor/window/flows.h"
#include "client/editor/window/trial_form.h"
#include "core/platform/file.h"
#include "core/platform/status.h"
#include "keyreel/edit/retarget.h"
#include "keyreel/model/references.h"

namespace keyreel::editor {
namespace {

enum Column { kPart, kSource, kTarget };

struct Retargeted {
  Bundle bundle;
  std::vector<std::string> warnings;
};

absl::Status SaveMap(const JointMap& map, const std::string& path) {
  KEYREEL_ASSIGN_OR_RETURN(const auto file, OutputFile::Create(path));
  KEYREEL_RETURN_IF_ERROR(file->Write(FormatJointMap(map)));
  return file->Commit();
}

class JointMapForm : public TrialForm {
 public:
  JointMapForm(MainWindow& window, BundlePtr character, std::string skeleton_id)
      : TrialForm(window, "Retarget", "Click a joint to change it. The result plays on the right."),
        character_(std::move(character)),
        skeleton_id_(std::move(skeleton_id)),
        map_(GuessJointMap(source_->skeleton, character_->skeleton)) {
    QToolBar* strip = MakeStrip();
    strip->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    strip->addActions(
        {MakeAction(this, {"Add Pair", "plus-lg", {}, "For a tail or any other joint"},
                    [this] {
                      map_.emplace_back();
                      List();
                      table_->scrollToBottom();
                    }),
         MakeAction(this, {"Load Map…", "folder2-open"}, [this] { AskLoad(); }),
         MakeAction(this, {"Save Map…", "box-arrow-up", {}, "As CSV, which keyreel retarget --map reads too"},
                    [this] { AskSave(); })});
    Stack(*Add({}, new QWidget), {strip, table_});
    table_->setHeaderLabels({"Part", "This clip", "New character"});
    table_->setRootIsDecorated(false);
    table_->setAlternatingRowColors(true);
    table_->header()->setSectionResizeMode(QHeaderView::Stretch);
    connect(table_, &QTreeWidget::itemClicked, this, &JointMapForm::AskJoint);
    make_ = AddAnswer("Make Clip", [this] {
      Origin origin{.label = window_.document().stem().toStdString() + " retargeted", .base = result_};
      origin.first_upload.set_skeleton(skeleton_id_);
      ShowToPublish(window_, StateOf(origin));
    });
    cancel_button()->setText("Close");
    List();
    Try();
    setMinimumWidth(340);
    resize(380, std::min(620, window.height() - 140));
  }

 private:
  void List() {
    while (table_->topLevelItemCount() > std::ssize(map_)) delete table_->topLevelItem(table_->topLevelItemCount() - 1);
    for (int index = 0; index < std::ssize(map_); ++index) {
      QTreeWidgetItem* row =
          index < table_->topLevelItemCount() ? table_->topLevelItem(index) : new QTreeWidgetItem(table_);
      row->setSizeHint(kPart, {0, fontMetrics().height() + 6});
      row->setText(kPart, map_[index].part.empty() ? "Other" : Title(map_[index].part));
      for (const auto& [column, joint] : {std::pair{kSource, map_[index].source}, {kTarget, map_[index].target}}) {
        row->setText(column, joint.empty() ? "(none)" : Text(joint));
        row->setToolTip(column, Escaped(Text(joint)));
        row->setForeground(column, joint.empty() ? kDimColour : kTextColour);
      }
    }
  }

  void AskJoint(QTreeWidgetItem* row, int column) {
    const int index = table_->indexOfTopLevelItem(row);
    if (column != kTarget && !map_[index].source.empty()) window_.document().Select({.joint = map_[index].source});
    if (column == kPart) return;
    QMenu* menu = PopupMenu(this);
    menu->setStyleSheet("QMenu { menu-scrollable: 1; }");
    menu->setToolTipsVisible(false);
    std::string JointPair::*side = column == kSource ? &JointPair::source : &JointPair::target;
    const auto offer = [&](const std::string& joint) {
      menu->addAction(MakeToggle(menu, {joint.empty() ? "(none)" : Text(joint).replace('&', "&&")},
                                 joint == map_[index].*side, [=, this](bool) {
                                   map_[index].*side = joint;
                                   List();
                                   Try();
                                 }));
    };
    offer({});
    for (const Joint& joint : (column == kSource ? source_ : character_)->skeleton.joints) offer(joint.name);
    menu->popup(table_->viewport()->mapToGlobal(table_->visualRect(table_->indexFromItem(row, column)).bottomLeft()));
  }

  void AskLoad() {
    AskFileToRead(this, "Load Map",
                  [this](const QString& file) {
                    const absl::StatusOr<std::string> text = ReadWholeFile(file.toStdString());
                    const absl::StatusOr<JointMap> read =
                        text.ok() ? About(file.toStdString(), ParseJointMap(*text)) : text.status();
                    if (!read.ok()) return Complain(Text(read.status().message()));
                    map_ = *read;
                    List();
                    Try();
                  },
                  {".csv"});
  }

  void AskSave() {
    AskFileToWrite(this, "Save Map", "joints", {".csv"},
                   [this](const QString& file) { Complain(Text(SaveMap(map_, file.toStdString()).message())); });
  }

  void Try() {
    jobs_.Cancel();
    make_->setEnabled(false);
    JointMap map = map_;
    std::erase(map, JointPair());
    jobs_.Run(
        [source = source_, character = character_, map](Session& /*session*/) -> absl::StatusOr<Retargeted> {
          Retargeted result{{character->skeleton, character->mesh, {}, nullptr, source->dependencies}};
          KEYREEL_ASSIGN_OR_RETURN(result.bundle.clip, Retarget(*source->clip, source->skeleton, character->skeleton,
                                                                map, &result.warnings));
          DropUnusedDependencies(result.bundle);
          KEYREEL_RETURN_IF_ERROR(Validate(result.bundle));
          return result;
        },
        [this](absl::StatusOr<Retargeted> result) {
          if (!result.ok()) return Complain(Text(result.status().message()));
          result_ = Share(std::move(result->bundle));
          make_->setEnabled(true);
          QStringList warnings;
          for (const std::string& warning : result->warnings) warnings << Text(warning);
          Complain(warnings.join('\n'), Severity::kWarning);
          window_.workspace().Report(
              window_.workspace().stage.Compare(Comparison{window_.document().name(), "Retargeted", source_, result_}));
        });
  }

  BundlePtr character_;
  std::string skeleton_id_;
  JointMap map_;
  QTreeWidget* table_ = new QTreeWidget;
  QPushButton* make_;
};

void ShowJointMap(MainWindow& window, const BundlePtr& character, const std::string& skeleton_id) {
  auto* form = new JointMapForm(window, character, skeleton_id);
  form->show();
  // Clear of the viewport.
  form->move(window.geometry().topRight() + QPoint(-form->width() + 40, 90));
  window.workspace().stage.SetPlaying(true);
}

}  // namespace

void AskRetarget(MainWindow& window) {
  PickAsset(
      &window, window.workspace().connection, "Retarget To", v1::ASSET_TYPE_SKELETON, [&window](const QString& target) {
        window.workspace().Run(
            "Fetching " + target, [id = target.toStdString()](Session& session) { return NewClip(session, id, 1, {}); },
            [&window, state = window.document().state()](const DocumentState& empty) {
              if (window.workspace().StillAt(state, "Retarget") && state.bundle->clip)
                ShowJointMap(window, empty.bundle, SkeletonIdOf(*empty.origin));
            });
      });
}

void OfferRetarget(MainWindow& window, const RetargetOffer& offer) {
  auto* form = new Form(&window, "Other Joints", offer.reason);
  form->AddAnswer("Retarget It…", [&window, offer] {
    window.workspace().Run(
        "Opening " + offer.clip,
        [id = offer.clip.toStdString()](Session& session) { return OpenSource(session, id, {}); },
        [&window, offer](const std::vector<DocumentState>& states) {
          MainWindow& other = window.NewWindow();
          other.document().Open(states.front());
          ShowJointMap(other, offer.character, offer.skeleton_id);
        });
  });
  form->open();
}

}  // namespace keyreel::editor
