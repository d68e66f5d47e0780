#include "core/pipeline/stages/georeference_stage.h"

#include <fmt/core.h>

#include "core/geo/check_points.h"
#include "core/geo/control_check.h"
#include "core/geo/geo_solver.h"
#include "core/geo/gps_survey.h"
#include "core/io/file.h"
#include "core/io/position_list.h"
#include "core/pipeline/edits/control.h"
#include "core/pipeline/graph/context.h"
#include "core/pipeline/stages/cameras_stage.h"
#include "core/pipeline/stages/features_stage.h"
#include "core/pipeline/stages/markers.h"
#include "core/pipeline/stages/steady.h"
#include "core/project/supplied.h"
#include "core/sfm/lens_groups.h"

namespace maquette {

static void transfer(Archive& archive, ControlError& error) {
    archive(error.name, error.used, error.markCount, error.errorM);
    if (!archive.readsOlderThan(2)) archive(error.hasHeight, error.isCheck);
}

void transfer(Archive& archive, Georeference& reference) {
    archive(reference.crs.name, reference.crs.wkt, reference.origin, reference.gpsCount, reference.gpsAcrossM,
            reference.gpsHeightM, reference.control);
    if (archive.readsOlderThan(2))
        reference.isTangent = false;
    else
        archive(reference.crs.surveyed, reference.isTangent);
}

namespace {

/// Given intrinsics stay held.
struct IntrinsicsOptions {
    CameraOptions camera;
    std::vector<Setting> settings() { return {camera.settings().front(), camera.settings().back()}; }
    [[nodiscard]] bool areGiven() const { return !camera.intrinsics.empty() || !camera.lensFile.empty(); }
};

/// Marks in photos beyond the survey's are passed over.
void addControl(Survey& survey, const ControlList& list, const std::string& subject) {
    if (list.points.empty()) return;
    std::vector<Vec3d> positions;
    for (const ControlList::Point& point : list.points) positions.push_back(point.position);
    survey.controlCrs = geo::convertToMetres(list.system, positions, subject);
    for (const ControlList::Point& point : list.points) {
        ControlPoint control{point.name, positions[survey.control.size()], point.hasHeight};
        for (const auto& [photo, pixel] : point.marks)
            if (photo < int(survey.photoNames.size()))
                control.marks.push_back({photo, -1, pixel.as<float>()});
        survey.control.push_back(std::move(control));
    }
}

/// While points are being marked in the project, too few of them are no error.
void awaitMarks(Survey& survey, std::vector<Warning>& warnings) {
    const auto marked = std::ranges::count_if(
        survey.control, [](const ControlPoint& point) { return point.marks.size() >= 2; });
    if (marked >= 3 || survey.control.empty()) return;
    warnings.push_back(
        {"bad_control", fmt::format("The control points are not used yet: it takes three that are marked "
                                    "in two photos or more, and there {}.",
                                    marked == 0   ? "is none"
                                    : marked == 1 ? "is one"
                                                  : "are two")});
    survey.control.clear();
}

Survey listedPositions(const std::string& path, const std::vector<std::string>& used,
                       const std::vector<std::string>& otherNames, std::vector<Warning>& warnings) {
    std::vector<std::string> names = used;
    names.insert(names.end(), otherNames.begin(), otherNames.end());
    const PositionList list = parsePositionList(readAtMost(path, PositionList::kMostBytes), names, path);
    warnings.insert(warnings.end(), list.warnings.begin(), list.warnings.end());
    std::vector<Vec3d> positions;
    for (const PositionList::Entry& entry : list.entries) positions.push_back(entry.position);
    Survey survey{.photoNames = used};
    try {
        survey.gpsCrs = geo::convertToMetres(list.system, positions, path);
    } catch (const Error& error) {
        ErrorInfo info = error.info();
        if (info.code == "bad_control") info.code = "bad_positions";
        throw Error(info);
    }
    for (std::size_t i = 0; i < positions.size(); ++i)
        if (const PositionList::Entry& entry = list.entries[i]; entry.photo < int(used.size()))
            survey.fixes.push_back(
                {entry.photo, positions[i], entry.hasHeight, entry.acrossM, entry.heightM});
    return survey;
}

/// Positions at one height fit their mirror image too, seen from below. Before, the photos have told up.
void requireRightWayUp(const SparseModel& before, const SparseModel& after, const std::string& path) {
    double sum = 0;
    for (std::size_t photo = 0; photo < before.photos.size(); ++photo)
        if (before.photos[photo].placed) {
            const Vec3d upAndBack = before.photos[photo].cameraFromWorld.rotation.column(2) - Vec3d{0, 0, 1};
            sum += dot(after.photos[photo].cameraFromWorld.rotation.column(2), upAndBack);
        }
    if (sum < -0.5 * before.placedCount())
        throw Error({.code = "bad_positions",
                     .subject = path,
                     .cause = "its positions turn the model upside down",
                     .remedy = "Give the easting or the longitude first."});
}

void noteFigures(StageContext& context, const Georeference& reference) {
    if (reference.gpsCount > 0)
        context.note("gps_error_m", std::hypot(reference.gpsAcrossM, reference.gpsHeightM));
    for (const bool isCheck : {false, true}) {
        double sum = 0, count = 0;
        for (const ControlError& error : reference.control)
            if (error.markCount >= 2 && (isCheck ? error.isCheck : error.used))
                sum += squaredNorm(error.errorM), ++count;
        if (count > 0) context.note(isCheck ? "check_error_m" : "control_error_m", std::sqrt(sum / count));
    }
}

void runGeoreference(StageContext& context) {
    const Roster& roster = context.rosterOf(kPoses);
    context.workOn(roster);
    const auto options = context.options<GeoOptions>();
    Roster unplaced;
    if (!options.controlFile.empty() || !options.gpsFile.empty())
        std::ranges::set_difference(context.rosterOf(kInputs), roster, std::back_inserter(unplaced));
    std::vector<Warning> warnings;
    Survey survey = readSurvey(context.namesOf(roster), *context.read(kPhotoInfos), context.namesOf(unplaced),
                               options, warnings, context.edits<ControlChange>());
    for (ControlPoint& point : survey.control) addTagMarks(point, context, roster);
    const std::vector<std::string> checkNames = context.options<CheckPointOptions>().list();
    Survey checks = geo::takeCheckPoints(survey, checkNames, warnings);
    if (options.controlFile.empty()) awaitMarks(survey, warnings);
    if (survey.fixes.empty() && survey.control.empty() && !checks.control.empty())
        warnings.push_back(
            {"bad_control", "The check points test nothing, as nothing puts the model on the map."});
    for (const Warning& warning : warnings) context.warn(warning);
    if (placeByMarkers(context, survey)) return;
    if (survey.fixes.empty() && survey.control.empty()) {
        SparseModel cameras{.photos = context.read(kPoses)->photos};
        keepFrame(context, cameras);
        return context.passOn(kPoses);
    }

    GeoSolver solver(context.backend(), *context.read(kPoses), survey, options,
                     context.options<IntrinsicsOptions>().areGiven());
    context.drive(solver);
    GeoResult result = solver.takeResult();
    if (!options.gpsFile.empty()) requireRightWayUp(*context.read(kPoses), result.model, options.gpsFile);
    keepFrameOnMap(context, result, survey, options.controlAccuracyM);
    geo::measureCheckPoints(result, std::move(checks), options.controlAccuracyM);
    for (const Warning& warning : result.warnings) context.warn(warning);
    for (const Finding& finding : result.findings) context.audit(finding);
    if (result.georeference) {
        noteFigures(context, *result.georeference);
        context.write(kGeoreference, std::move(*result.georeference));
    }
    writeCameras(context, std::move(result.model), roster);
}

bool maySet(const Project& project, const char* key) {
    return project.settings.contains(key) || std::ranges::any_of(project.branches, [&](const Branch& branch) {
               return std::ranges::count(branch.changes, key, &BranchChange::key) > 0;
           });
}

}  // namespace

Survey readSurvey(const std::vector<std::string>& names, const std::vector<PhotoInfo>& infos,
                  const std::vector<std::string>& otherNames, const GeoOptions& options,
                  std::vector<Warning>& warnings, const std::vector<ControlChange>& changes) {
    Survey survey =
        options.useGps && !options.gpsFile.empty()
            ? listedPositions(options.gpsFile, names, otherNames, warnings)
            : gpsSurvey(names, options.useGps ? infos : std::vector<PhotoInfo>(infos.size()), warnings);
    if (std::ranges::all_of(infos, [](const PhotoInfo& info) { return info.timeS.has_value(); }))
        for (const PhotoInfo& info : infos) survey.timesS.push_back(*info.timeS);
    std::vector<std::string> all = names;
    all.insert(all.end(), otherNames.begin(), otherNames.end());
    const ControlList list = controlListOf(options.controlFile, changes, all);
    const std::string subject = options.controlFile.empty() ? "The control points" : options.controlFile;
    warnings.insert(warnings.end(), list.warnings.begin(), list.warnings.end());
    addControl(survey, list, subject);
    geo::checkMarks(survey, infos, subject, warnings);
    geo::checkPlace(survey, subject);
    if (!survey.fixes.empty() && std::ranges::none_of(survey.fixes, &GpsFix::hasHeight) &&
        std::ranges::none_of(survey.control, &ControlPoint::hasHeight))
        warnings.push_back(
            {"no_gps_height",
             "The photos' GPS has no heights, so the model's are unknown: they count from the middle of "
             "the scene, and up is judged from the photos. Give control points if heights matter."});
    return survey;
}

Stage georeferenceStage(const Plan& plan) {
    Stage stage{.name = "georeference",
                .version = 5,
                .scope = Scope::Capture,
                // A supplied model keeps its own frame.
                .presence = suppliedInput(plan.project, "cameras") != nullptr ? Presence::Off : Presence::On,
                .splitFrom = "cameras",
                .reads = {{kPoses, kPhotoInfos, kTags}, {kKeptCameras, kHolding}},
                .settings = {settingsOf<GeoOptions>, settingsOf<CheckPointOptions>,
                             settingsOf<IntrinsicsOptions>, settingsOf<MarkerOptions>},
                .edits = {savedEdits<ControlChange>},
                .writes = {kPoses, kGeoreference, kTrueScale, kHolding},
                .effort = 0.2f,
                .run = runGeoreference};
    // A list of control points or of positions may name photos that are not placed.
    if (maySet(plan.project, "control.file") || maySet(plan.project, "gps.file"))
        stage.reads.results.push_back(kInputs);
    return stage;
}

}  // namespace maquette
