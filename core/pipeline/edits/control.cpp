#include "core/pipeline/edits/control.h"

#include <sstream>

#include "core/base/text.h"
#include "core/geo/crs.h"
#include "core/io/control_table.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/pipeline/control_points.h"
#include "core/pipeline/edits/recipe.h"

namespace maquette {
namespace {

using Row = ControlChange::Row;
constexpr std::size_t kLargestControlFile = 16 << 20;
constexpr const char* kCheckKey = "control.check";

std::vector<std::string> namesIn(const std::string& text) {
    std::vector<std::string> names;
    std::istringstream parts(text);
    for (std::string name; std::getline(parts, name, ',');)
        if (!trimmed(name).empty()) names.emplace_back(trimmed(name));
    return names;
}

std::string valueOf(const Project& project, const char* key) {
    return project.settings.contains(key) ? project.settings.at(key) : "";
}

void requireOneSystem(const ControlList& list, const std::string& system) {
    if (!list.points.empty() && !system.empty() && lowerCase(system) != lowerCase(list.system))
        throw Error({.code = "bad_control",
                     .subject = "The control points",
                     .cause = "some are in \"" + list.system + "\" and others in \"" + system + '"',
                     .remedy = "Give all in one system, and name it in the same way."});
}

void applyRow(ControlList& list, const Row& row, const std::string& name, int photo) {
    auto point = std::ranges::find(list.points, name, &ControlList::Point::name);
    const auto verb = int(clampTo(row.verb, -1.0, 99.0));
    if (verb == Row::Place || verb == Row::PlaceWithoutHeight) {
        if (point == list.points.end()) point = list.points.insert(point, {name});
        point->position = row.value;
        point->hasHeight = verb == Row::Place;
    } else if (point != list.points.end() && verb == Row::Drop) {
        list.points.erase(point);
    } else if (point != list.points.end() && photo >= 0) {
        std::erase_if(point->marks, [&](const ControlList::Mark& mark) { return mark.photo == photo; });
        if (verb == Row::Mark) point->marks.push_back({photo, {row.value.x, row.value.y}});
    }
}

void addMark(ControlChange& change, const std::string& point, const Input& input, Vec2d pixel) {
    const PhotoInfo info = readPhotoInfo(input.path);
    // Tools differ by up to a pixel in where they start counting.
    checkEdit(minOf(pixel.x, pixel.y) >= -1 && pixel.x <= info.width + 1 && pixel.y <= info.height + 1,
              input.name, "the mark of " + point + " lies outside the photo",
              "Give pixels as the file stores them, before any EXIF turn.");
    change.add(Row::Mark, point, {pixel.x, pixel.y, 0}, input.name);
}

void markFromWords(Project& project, const Workspace& workspace, const EditWords& words) {
    if (words.size() % 2 == 0) refuseWords(words[0], "a photo has no pixel", "Give NAME X,Y for each photo.");
    std::vector<NamedMark> marks;
    for (std::size_t i = 1; i < words.size(); i += 2) marks.emplace_back(words[i], words.pixel(i + 1));
    project.apply(controlMarksEdit(workspace, words[0], marks));
}

void matchFromWords(Project& project, const Workspace& workspace, const EditWords& words) {
    std::vector<NamedMark> marks;
    for (const ControlSpot& spot : spotsOfControl(workspace, words[0]).spots)
        if (spot.state == ControlSpot::State::Proposed)
            marks.emplace_back(workspace.photos()[spot.photo].name, spot.pixel);
    checkEdit(!marks.empty(), words[0], "it is found in no further photo",
              "Solve the cameras, and mark it in two photos first.");
    project.apply(controlMarksEdit(workspace, words[0], marks));
}

void dropFromWords(Project& project, const Workspace& workspace, const EditWords& words) {
    if (words.size() == 1) return dropControlPoint(project, workspace, words[0]);
    std::vector<NamedMark> marks;
    for (std::size_t i = 1; i < words.size(); ++i) marks.emplace_back(words[i], std::nullopt);
    project.apply(controlMarksEdit(workspace, words[0], marks));
}

void importFromWords(Project& project, const Workspace& workspace, const EditWords& words) {
    std::vector<Warning> warnings;
    const Edit edit = controlImportEdit(workspace, words[0], words.size() > 1 ? words[1] : "", warnings);
    if (!warnings.empty())
        throw Error({.code = "bad_control",
                     .subject = words[0],
                     .cause = "not every line can be used",
                     .remedy = warnings.front().message + " Correct it, or give the file as control.file."});
    project.apply(edit);
}

}  // namespace

void ControlChange::add(Row::Verb verb, const std::string& name, Vec3d value, const std::string& photo) {
    const bool isNew = names != name && !names.ends_with(',' + name);
    if (isNew) names += (names.empty() ? "" : ",") + name;
    rows.push_back({double(verb), rows.empty() ? 0 : rows.back().point + (isNew ? 1 : 0), value, photo});
}

std::vector<Setting> CheckPointOptions::settings() {
    return {
        {.key = kCheckKey,
         .help = "The names of points that are kept out of the fit and test it, with commas between them.",
         .get = [this] { return names; },
         .set = [this](const std::string& text) { names = joined(namesIn(text), ","); }}};
}

std::vector<std::string> CheckPointOptions::list() const {
    return namesIn(names);
}

ControlList controlListOf(const std::string& file, const std::vector<ControlChange>& changes,
                          const std::vector<std::string>& photoNames) {
    ControlList list;
    if (!file.empty()) list = parseControlList(readAtMost(file, kLargestControlFile), photoNames, file);
    std::map<std::string, int> photos;
    for (int photo = 0; photo < int(photoNames.size()); ++photo) photos[photoNames[photo]] = photo;
    for (const ControlChange& change : changes) {
        requireOneSystem(list, change.system);
        if (list.points.empty() && !change.system.empty()) list.system = change.system;
        const std::vector<std::string> names = namesIn(change.names);
        for (const Row& row : change.rows)
            if (row.point >= 0 && row.point < double(names.size()))
                applyRow(list, row, names[std::size_t(row.point)],
                         photos.contains(row.photo) ? photos[row.photo] : -1);
    }
    return list;
}

ControlList controlListOf(const Workspace& workspace) {
    const Project& project = workspace.project();
    return controlListOf(valueOf(project, "control.file"), editsOf<ControlChange>(project),
                         photoNamesOf(workspace));
}

std::vector<std::string> photoNamesOf(const Workspace& workspace) {
    std::vector<std::string> names;
    for (const Photo& photo : workspace.photos()) names.push_back(photo.name);
    return names;
}

void requireControlPoint(const Workspace& workspace, const std::string& name) {
    checkEdit(std::ranges::count(controlListOf(workspace).points, name, &ControlList::Point::name) > 0, name,
              "there is no such control point", "\"maquette control\" lists them.");
}

std::vector<std::string> checkPointsOf(const Project& project) {
    return namesIn(valueOf(project, kCheckKey));
}

Edit controlPointsEdit(const Workspace& workspace, ControlList added) {
    checkEdit(anyHas(workspace.captures(), &CaptureKind::hasPhotos), ControlChange::kKind,
              "control points are marked in photos, and the project has none", "");
    const ControlList known = controlListOf(workspace);
    requireOneSystem(known, added.system);
    ControlChange change{.system = added.system.empty() ? known.system : added.system};
    checkEdit(!change.system.empty(), ControlChange::kKind, "the coordinate system is not named",
              "Give one, such as \"EPSG:25832\" or \"WGS84 UTM 32N\".");
    std::vector<Vec3d> positions;
    for (const auto& [given, position, hasHeight, marks] : added.points) {
        const std::string name = controlName(given);
        checkEdit(!name.empty(), ControlChange::kKind, "a point has no name", "Give it one.");
        positions.push_back(position);
        change.add(hasHeight ? Row::Place : Row::PlaceWithoutHeight, name, position);
        for (const auto& [photo, pixel] : marks)
            addMark(change, name, *workspace.photos()[photo].input, pixel);
    }
    static_cast<void>(geo::convertToMetres(change.system, positions, "The control points"));
    return savedForm(change);
}

Edit controlImportEdit(const Workspace& workspace, const std::filesystem::path& file,
                       const std::string& system, std::vector<Warning>& warnings) {
    const ControlList list =
        parseControlTable(readAtMost(file, kLargestControlFile), photoNamesOf(workspace),
                          system.empty() ? controlListOf(workspace).system : system, file.string());
    warnings = list.warnings;
    return controlPointsEdit(workspace, list);
}

Edit controlMarksEdit(const Workspace& workspace, const std::string& point,
                      const std::vector<NamedMark>& marks) {
    requireControlPoint(workspace, point);
    ControlChange change;
    for (const auto& [photo, pixel] : marks) {
        const Input& input = workspace.project().input(photo);
        pixel ? addMark(change, point, input, *pixel) : change.add(Row::Unmark, point, {}, input.name);
    }
    return savedForm(change);
}

Edit controlRoleEdit(const Project& project, const std::string& point, bool isCheck) {
    std::vector<std::string> names = checkPointsOf(project);
    std::erase(names, point);
    if (isCheck) names.push_back(point);
    return settingsEdit(project, {{kCheckKey, joined(names, ",")}});
}

void dropControlPoint(Project& project, const Workspace& workspace, const std::string& point) {
    requireControlPoint(workspace, point);
    if (std::ranges::count(checkPointsOf(project), point) > 0)
        project.apply(controlRoleEdit(project, point, false));
    ControlChange change;
    change.add(Row::Drop, point);
    project.apply(savedForm(change));
}

EditActions controlActions() {
    const auto place = [](Project& project, const Workspace& workspace, const EditWords& words) {
        project.apply(
            controlPointsEdit(workspace, {words.size() > 2 ? words[2] : "", {{words[0], words.point(1)}}}));
    };
    return {{"control-import", "FILE [SYSTEM]", 1, 2, importFromWords},
            {"control-point", "POINT X,Y,Z [SYSTEM]", 2, 3, place},
            {"control-mark", "POINT NAME X,Y...", 3, EditAction::kAnyNumber, markFromWords},
            {"control-match", "POINT", 1, 1, matchFromWords},
            {"control-drop", "POINT [NAME...]", 1, EditAction::kAnyNumber, dropFromWords}};
}

}  // namespace maquette
