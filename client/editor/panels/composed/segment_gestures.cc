// What the mouse does in the segment view.
#include <algorithm>

#include "client/editor/document/commands.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/composed/segment_view.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/library/asset_picker.h"
#include "client/editor/panels/theme.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

constexpr double kEdgePixels = 6;
constexpr double kSnapPixels = 7;

using Result = absl::StatusOr<PartPath>;

PartPath PathOfSegment(const v1::Composition& composition, int track, int index) {
  return absl::StrCat(PathOfTrack(composition, track), ".segments.", index);
}

// A hand's socket, if there is one.
std::string LikelyHold(const Skeleton& skeleton) {
  for (const char* word : {"RightGrip", "Grip", "Hand", ""}) {
    for (const Socket& socket : skeleton.sockets) {
      if (Text(socket.name).contains(word, Qt::CaseInsensitive)) return socket.name;
    }
  }
  return skeleton.joints.front().name;
}

Result AddProp(v1::Composition& composition, const Dependencies& known, const UsedAsset& mesh, int track) {
  if (!composition.has_shot() || track < 0)
    return Invalid(mesh.info.name(), " cannot be played. Only a shot's character can hold it.");
  v1::Character& character = *composition.mutable_shot()->mutable_characters(track);
  const std::string name = FreeName(character.props(), mesh.short_name());
  v1::Prop& prop = *character.add_props();
  prop.set_name(name);
  *prop.mutable_mesh() = mesh.reference;
  prop.set_socket(LikelyHold(*known.at(character.linked().digest())->skeleton));
  return absl::StrCat(PathOfTrack(composition, track), ".props.", character.props_size() - 1);
}

Result Place(v1::Composition& composition, const Dependencies& known, const UsedAsset& asset, int track,
             double seconds) {
  if (!known.contains(asset.reference.digest())) return AddProp(composition, known, asset, track);
  if (track < 0 && composition.has_shot()) {
    AddCharacter(FreeName(composition.shot().characters(), asset.short_name()), asset.reference,
                 *composition.mutable_shot());
    return PathOfTrack(composition, composition.shot().characters_size() - 1);
  }
  if (track < 0) {
    track = composition.montage().slots_size();
    const std::string name = FreeName(composition.montage().slots(), "slot");
    composition.mutable_montage()->add_slots()->set_name(name);
  }
  KEYREEL_ASSIGN_OR_RETURN(const int index, InsertSegment(track, asset.reference, seconds, known, composition));
  return PathOfSegment(composition, track, index);
}

}  // namespace

void SegmentView::Drop(const QString& id, int lane, double seconds) {
  if (read_only()) {
    workspace().Report(Invalid("A child montage has its parent's tracks. Drop the clip on a row of the table."));
    return;
  }
  const int track = lane == kNewTrack ? -1 : std::max(lane, 0);
  // Near the end of a segment, it is meant to follow that one.
  for (const PlacedSegment& other : track < 0 ? std::vector<PlacedSegment>() : places_[track]) {
    if (std::abs(other.end() - seconds) * axis().PixelsPerSecond() < 4 * kSnapPixels) seconds = other.end();
  }
  UseAsset(
      workspace(), "Add Clip", id,
      [track, seconds](v1::Composition& composition, const Dependencies& known, const UsedAsset& asset) {
        return Place(composition, known, asset, track, seconds);
      },
      track);
}

TimeView::Drag SegmentView::Grab(QPointF at, Qt::KeyboardModifiers modifiers) {
  const std::optional<Item> item = ItemAt(at);
  if (item && item->lane == kSections && workspace().stage.playing()) JumpTo(item->index);
  if (read_only() && LaneAt(at) >= 0)
    workspace().stage.ShowSlot(shown_.composition->montage().slots(LaneAt(at)).name());
  if (read_only()) return nullptr;
  const bool on_track = LaneAt(at) >= 0 && !shown_.composition->has_composite();
  workspace().document.Select({.part = item       ? item->path
                                       : on_track ? PathOfTrack(*shown_.composition, LaneAt(at))
                                                  : ""});
  return item ? DragOf(*item, at, modifiers) : nullptr;
}

TimeView::Drag SegmentView::DragOf(const Item& item, QPointF from, Qt::KeyboardModifiers modifiers) {
  std::optional<Stretch> stretch;
  const bool wide = item.place.width() > 3 * kEdgePixels;
  if (wide && from.x() < item.place.left() + kEdgePixels) stretch = Stretch::kTrimStart;
  if (wide && from.x() > item.place.right() - kEdgePixels) {
    stretch = modifiers.testFlag(Qt::ShiftModifier)     ? Stretch::kRetime
              : modifiers.testFlag(Qt::ControlModifier) ? Stretch::kLoop
                                                        : Stretch::kTrimEnd;
  }
  const double length = workspace().stage.length();
  return [this, before = workspace().document.bundle(), places = places_, item, from, stretch, length](
             QPointF to, auto /*modifiers*/) {
    const double moved = workspace().stage.NearestFrameTime((to.x() - from.x()) / axis().PixelsPerSecond());
    // To the ends of the other segments.
    const auto snapped = [&](double seconds) {
      const std::vector<PlacedSegment>& track = places[std::max(item.lane, 0)];
      for (int index = 0; index < std::ssize(track); ++index) {
        for (const double edge : {track[index].begin, track[index].end()}) {
          if ((item.lane < 0 || index != item.index) &&
              std::abs(edge - seconds) * axis().PixelsPerSecond() < kSnapPixels)
            return edge;
        }
      }
      return std::max(seconds, 0.0);
    };
    const char* label = item.lane == kSections ? "Move Section"
                        : item.lane == kEvents ? "Move Notify"
                                               : "Change Segment";
    const absl::Status status = EditComposition(
        workspace().document, label, before, [&](v1::Composition& composition, const Dependencies& known) -> Result {
          if (item.lane == kSections) {
            v1::Section& section = *composition.mutable_montage()->mutable_sections(item.index);
            PlaceSection(std::min(snapped(SectionStart(section, places[0]) + moved), length), places[0], section);
          } else if (item.lane == kEvents) {
            v1::Event& event = *composition.mutable_events(item.index);
            event.set_time(std::min(snapped(event.time() + moved), length));
          } else if (const PlacedSegment& was = places[item.lane][item.index]; stretch) {
            const double edge = (stretch == Stretch::kTrimStart ? was.begin : was.end()) + moved;
            KEYREEL_RETURN_IF_ERROR(StretchSegment(item.lane, item.index, *stretch, edge, known, composition));
          } else {
            KEYREEL_ASSIGN_OR_RETURN(
                const int index, MoveSegment(item.lane, item.index, snapped(was.begin + moved), known, composition));
            return PathOfSegment(composition, item.lane, index);
          }
          return item.path;
        });
    // A section that passes over another is not a mistake.
    return item.lane == kSections ? absl::OkStatus() : status;
  };
}

void SegmentView::JumpTo(int section) {
  Player* live = workspace().stage.live();
  if (live == nullptr || live->montage() == nullptr) return;
  workspace().Report(live->montage()->JumpToSection(shown_.composition->montage().sections(section).name()));
  workspace().stage.FollowLive();
}

void SegmentView::DoubleClick(QPointF at) {
  const std::optional<Item> item = ItemAt(at);
  if (!item) {
    if (!read_only() && (LaneAt(at) == kSections || LaneAt(at) == kEvents)) AskNew(LaneAt(at), FrameTimeAt(at));
  } else if (item->lane == kSections) {
    JumpTo(item->index);
  } else if (item->lane >= 0) {
    const std::string& id = SegmentsOf(*shown_.composition, item->lane)[item->index].clip().id();
    if (!id.empty()) Q_EMIT workspace().OpenWanted(Text(id), true);
  }
}

void SegmentView::AskNew(int lane, double seconds) {
  const QString title = lane == kSections ? "Add Section" : "Add Notify";
  AskText(
      this, title, "Name", {},
      [this, title, lane, seconds, state = workspace().document.state(), first = places_[0]](const std::string& name) {
        if (workspace().document.state().bundle != state.bundle) return Invalid("The asset has changed. Add it again.");
        return EditComposition(workspace().document, title, [&](v1::Composition& composition, const Dependencies&) {
          if (lane == kEvents) {
            v1::Event& event = *composition.add_events();
            event.set_name(name);
            event.set_time(seconds);
            return absl::StrCat("events.", composition.events_size() - 1);
          }
          v1::Section section;
          section.set_name(name);
          PlaceSection(seconds, first, section);
          // The section that it splits goes on into it, so the montage plays as it did.
          v1::Section* split = nullptr;
          for (v1::Section& other : *composition.mutable_montage()->mutable_sections()) {
            const double start = SectionStart(other, first);
            if (start < seconds && (split == nullptr || start > SectionStart(*split, first))) split = &other;
          }
          if (split != nullptr && !split->next().empty()) section.set_next(split->next());
          if (split != nullptr) split->set_next(name);
          *composition.mutable_montage()->add_sections() = section;
          return absl::StrCat("montage.sections.", composition.montage().sections_size() - 1);
        });
      });
}

void SegmentView::AddSectionActions(QMenu& menu, int section) {
  menu.addAction(MakeAction(&menu, {"Jump Here"}, [this, section] { JumpTo(section); }));
  if (read_only()) return;
  QMenu* links = menu.addMenu("Then Play");
  const auto& sections = shown_.composition->montage().sections();
  for (int other = -1; other < sections.size(); ++other) {
    const std::string next = other < 0 ? "" : sections[other].name();
    links->addAction(
        MakeToggle(&menu, {other < 0 ? "Nothing" : Text(next).replace('&', "&&")}, next == sections[section].next(),
                   [=, this](bool) {
                     workspace().Report(EditComposition(
                         workspace().document, "Link Sections", [&](v1::Composition& composition, const Dependencies&) {
                           composition.mutable_montage()->mutable_sections(section)->set_next(next);
                           return PartPath();
                         }));
                   }));
  }
}

void SegmentView::ShowMenu(QPointF at) {
  const std::optional<Item> item = ItemAt(at);
  const int lane = LaneAt(at);
  const double seconds = std::max(0.0, workspace().stage.NearestFrameTime(axis().Seconds(at.x())));
  QMenu* menu = PopupMenu(this);
  // Its entries are for this state of the document.
  connect(&workspace().document, &AssetDocument::Changed, menu, &QWidget::close);
  if (item && item->lane == kSections) AddSectionActions(*menu, item->index);
  const auto add = [menu](const ActionLook& look, const std::function<void()>& run) {
    menu->addAction(MakeAction(menu, look, run));
  };
  const auto pick = [=, this](const QString& title, v1::AssetType type) {
    add({title + u'…', "plus-lg"}, [=, this] {
      PickAsset(this, workspace().connection, title, type,
                [=, this, state = workspace().document.state()](const QString& id) {
                  if (workspace().StillAt(state, title)) Drop(id, lane, seconds);
                });
    });
  };
  if (!read_only()) {
    const v1::Composition& composition = *shown_.composition;
    workspace().document.Select({.part = item                                        ? item->path
                                         : lane >= 0 && !composition.has_composite() ? PathOfTrack(composition, lane)
                                                                                     : ""});
    pick(lane != kNewTrack        ? "Add Clip"
         : composition.has_shot() ? "Add Character"
                                  : "Add Slot",
         v1::ASSET_TYPE_UNSPECIFIED);
    if (composition.has_shot() && lane >= 0) pick("Attach Prop", v1::ASSET_TYPE_MESH);
    if (composition.has_montage()) add({"Add Section…"}, [this, time = FrameTimeAt(at)] { AskNew(kSections, time); });
    if (!composition.has_shot())
      add({"Add Notify…", "flag"}, [this, time = FrameTimeAt(at)] { AskNew(kEvents, time); });
    if (!workspace().document.selection().part.empty()) {
      add({item ? "Delete" : "Delete Track", "trash"},
          [this] { workspace().Report(DeleteSelection(workspace().document)); });
    }
  }
  menu->isEmpty() ? menu->deleteLater() : menu->popup(mapToGlobal(at.toPoint()));
}

}  // namespace keyreel::editor
