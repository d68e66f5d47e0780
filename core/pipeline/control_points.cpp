#include "core/pipeline/control_points.h"

#include <fmt/core.h>

#include "core/geo/intersection.h"
#include "core/geo/marking.h"
#include "core/geo/surveyed_model.h"
#include "core/io/control_table.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/pipeline/edits/control.h"
#include "core/pipeline/exports/targets.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/photos/read_ahead.h"
#include "core/pipeline/stages/features_stage.h"
#include "core/pipeline/stages/georeference_stage.h"
#include "core/pipeline/stages/markers.h"

namespace maquette {
namespace {

/// More marks than this add nothing to a point, and each photo has to be decoded.
constexpr std::size_t kMostSpots = 60;
constexpr int kMatchedLongSide = 1500;

std::string csvOf(const ControlTable& table) {
    const bool needsQuotes =
        table.system.find(',') != std::string::npos && table.system.find('"') == std::string::npos;
    std::string text = (needsQuotes ? '"' + table.system + '"' : table.system) +
                       "\nname,x,y,z,role,marks,error_m,error_x_m,error_y_m,error_z_m\n";
    for (const ControlTable::Row& row : table.rows) {
        const auto& [name, at, hasHeight, marks] = row.point;
        // A spreadsheet would run such a name as a formula.
        text += fmt::format("{}{},{},{},{},{},{},", name.find_first_of("=+-@") == 0 ? "'" : "", name, at.x,
                            at.y, hasHeight ? fmt::format("{}", at.z) : "NaN", row.role(), marks.size());
        text += row.errorM ? fmt::format("{:.4f},{:.4f},{:.4f},{:.4f}\n", norm(*row.errorM), row.errorM->x,
                                         row.errorM->y, row.errorM->z)
                           : ",,,\n";
    }
    return text;
}

/// The first capture of photos, as solved before any survey moved it.
std::optional<Reader> solvedPhotos(const Workspace& workspace) {
    for (const StageStatus& status : workspace.stages())
        if (status.stage->name == "cameras" && status.manifest) return workspace.resultsAt(status.name);
    return {};
}

std::vector<Observation> matched(const SparseModel& model, const std::vector<Photo>& photos,
                                 std::vector<Observation> marks, Vec3d position,
                                 const std::vector<Observation>& spots) {
    std::vector<Warning> ignored;
    ControlPoint agreeing{.marks = marks};
    if (geo::locate(agreeing, model, std::vector<std::string>(photos.size()), ignored))
        marks = agreeing.marks;
    return geo::matchMarks(model, marks, position, spots,
                           [&](int photo) { return readPhoto(photos[photo].path, kMatchedLongSide); });
}

}  // namespace

std::optional<double> ControlTable::errorM(bool ofCheckPoints) const {
    double sum = 0, count = 0;
    for (const Row& row : rows)
        if (row.errorM && row.isCheck == ofCheckPoints && !row.isLeftOut)
            sum += squaredNorm(*row.errorM), ++count;
    return count > 0 ? std::optional(std::sqrt(sum / count)) : std::nullopt;
}

ControlTable controlTableOf(const Workspace& workspace) {
    const ControlList list = controlListOf(workspace);
    ControlTable table{list.system};
    if (list.points.empty()) return table;
    const std::vector<std::string> checks = checkPointsOf(workspace.project()),
                                   names = photoNamesOf(workspace);
    const auto reference = georeferenceOf(workspace);
    const std::optional<SparseModel> model = posesOf(workspace);
    for (const ControlList::Point& point : list.points) {
        ControlTable::Row& row =
            table.rows.emplace_back(ControlTable::Row{point, std::ranges::count(checks, point.name) > 0});
        ControlPoint marked{point.name};
        for (const auto& [photo, pixel] : point.marks) marked.marks.push_back({photo, -1, pixel.as<float>()});
        if (const std::optional<Reader> photos = solvedPhotos(workspace))
            addTagMarks(marked, *photos, firstNumbers(names.size()));
        for (const Observation& tag : std::span(marked.marks).subspan(point.marks.size()))
            row.point.marks.push_back({tag.photo, tag.pixel.as<double>()});
        std::vector<Warning> ignored;
        if (model) row.inWorld = geo::locate(marked, *model, names, ignored);
        if (!reference) continue;
        const auto error = std::ranges::find(reference->control, point.name, &ControlError::name);
        if (error == reference->control.end() || error->markCount < 2) continue;
        row.errorM = error->errorM;
        row.isLeftOut = !error->used && !row.isCheck;
    }
    return table;
}

void writeControlTable(const Workspace& workspace, const std::filesystem::path& path) {
    const std::string extension = extensionOf(path);
    if (extension != ".csv" && extension != ".txt")
        refuseWords(path.string(), "control points are not written in this format",
                    "End the name in .csv or .txt.");
    const ControlTable table = controlTableOf(workspace);
    if (table.rows.empty())
        refuseWords(path.string(), "the project has no control points", "Import some first.");
    checkFileTargets(workspace.project(), {path});
    writeFile(path, extension == ".csv" ? csvOf(table)
                                        : controlListText(controlListOf(workspace), photoNamesOf(workspace)));
}

ControlSpots spotsOfControl(const Workspace& workspace, const std::string& point) {
    requireControlPoint(workspace, point);
    const std::optional<Reader> results = solvedPhotos(workspace);
    const auto infos = results ? results->read(kPhotoInfos) : nullptr;
    if (!infos) return {};
    const SparseModel model = *results->read(kPoses);
    const Roster& roster = results->rosterOf(kPoses);
    const std::vector<std::string> names = results->namesOf(roster);
    std::vector<Warning> ignored;
    std::vector<Photo> photos;
    std::vector<std::string> otherNames;
    for (const Photo& photo : workspace.photos())
        std::ranges::binary_search(roster, photo.index) ? photos.push_back(photo)
                                                        : otherNames.push_back(photo.name);
    const Survey survey =
        readSurvey(names, *infos, otherNames, optionsFrom<GeoOptions>(workspace.project().settings), ignored,
                   editsOf<ControlChange>(workspace.project()));
    const auto index =
        std::size_t(std::ranges::find(survey.control, point, &ControlPoint::name) - survey.control.begin());

    const std::vector<Observation>& marks = survey.control.at(index).marks;
    const std::optional<geo::Forecast> forecast = geo::forecast(model, survey, index);
    std::vector<Observation> spots =
        forecast ? geo::spotsOf(model, forecast->position) : std::vector<Observation>();
    const bool isKnown = !spots.empty();
    spots.resize(minOf(spots.size(), kMostSpots));
    for (int photo = 0; !isKnown && photo < int(photos.size()); ++photo)
        if (model.photos[photo].placed) spots.push_back({photo});
    std::erase_if(spots, [&](const Observation& spot) {
        return std::ranges::count(marks, spot.photo, &Observation::photo) > 0;
    });

    using State = ControlSpot::State;
    ControlSpots found{.isRough = marks.empty()};
    const bool meets = forecast && forecast->basis == geo::Forecast::Basis::Marks;
    for (const Observation& mark : marks)
        found.spots.push_back({roster[mark.photo], mark.pixel.as<double>(), State::Marked,
                               forecast && marks.size() > 1
                                   ? std::optional(geo::errorPx(model, mark, forecast->position))
                                   : std::nullopt});
    const std::vector<Observation> matches = isKnown && (meets || marks.size() == 1)
                                                 ? matched(model, photos, marks, forecast->position, spots)
                                                 : std::vector<Observation>();
    for (const Observation& spot : spots) {
        const auto match = std::ranges::find(matches, spot.photo, &Observation::photo);
        const bool isMatched = match != matches.end();
        found.spots.push_back({roster[spot.photo], (isMatched ? match->pixel : spot.pixel).as<double>(),
                               isMatched ? State::Proposed
                               : isKnown ? State::Predicted
                                         : State::Unknown});
    }
    return found;
}

}  // namespace maquette
