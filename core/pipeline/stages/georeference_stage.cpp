#include "core/pipeline/stages/georeference_stage.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/geo/control_check.h"
#include "core/geo/geo_solver.h"
#include "core/geo/gps_survey.h"
#include "core/io/control_list.h"
#include "core/io/file.h"
#include "core/io/position_list.h"
#include "core/pipeline/graph/context.h"
#include "core/pipeline/stages/cameras_stage.h"
#include "core/pipeline/stages/features_stage.h"
#include "core/project/supplied.h"
#include "core/sfm/lens_groups.h"

namespace maquette {

static void transfer(Archive& archive, ControlError& error) {
    archive(error.name, error.used, error.markCount, error.errorM);
}

void transfer(Archive& archive, Georeference& reference) {
    archive(reference.crs.name, reference.crs.wkt, reference.origin, reference.gpsCount, reference.gpsAcrossM,
            reference.gpsHeightM, reference.control);
}

namespace {

constexpr std::size_t kLargestControlFile = 16 << 20;

/// Given intrinsics stay held.
struct IntrinsicsOptions {
    CameraOptions camera;
    std::vector<Setting> settings() { return {camera.settings().front(), camera.settings().back()}; }
    [[nodiscard]] bool areGiven() const { return !camera.intrinsics.empty() || !camera.lensFile.empty(); }
};

void addControl(Survey& survey, const std::string& path, const std::vector<std::string>& otherNames,
                std::vector<Warning>& warnings) {
    std::vector<std::string> names = survey.photoNames;
    names.insert(names.end(), otherNames.begin(), otherNames.end());
    const ControlList list = parseControlList(readAtMost(path, kLargestControlFile), names, path);
    warnings.insert(warnings.end(), list.warnings.begin(), list.warnings.end());
    std::vector<Vec3d> positions;
    for (const ControlList::Point& point : list.points) positions.push_back(point.position);
    survey.controlCrs = geo::convertToMetres(list.system, positions, path);
    for (const ControlList::Point& point : list.points) {
        ControlPoint control{point.name, positions[survey.control.size()], point.hasHeight};
        for (const auto& [photo, pixel] : point.marks)
            if (photo < int(survey.photoNames.size()))
                control.marks.push_back({photo, -1, pixel.as<float>()});
        survey.control.push_back(std::move(control));
    }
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
    double sum = 0, count = 0;
    for (const ControlError& error : reference.control)
        if (error.used) sum += squaredNorm(error.errorM), ++count;
    if (count > 0) context.note("control_error_m", std::sqrt(sum / count));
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
                               options, warnings);
    for (const Warning& warning : warnings) context.warn(warning);
    if (survey.fixes.empty() && survey.control.empty()) return context.passOn(kPoses);

    GeoSolver solver(context.backend(), *context.read(kPoses), std::move(survey), options,
                     context.options<IntrinsicsOptions>().areGiven());
    context.drive(solver);
    GeoResult result = solver.takeResult();
    if (!options.gpsFile.empty()) requireRightWayUp(*context.read(kPoses), result.model, options.gpsFile);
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
                  std::vector<Warning>& warnings) {
    Survey survey =
        options.useGps && !options.gpsFile.empty()
            ? listedPositions(options.gpsFile, names, otherNames, warnings)
            : gpsSurvey(names, options.useGps ? infos : std::vector<PhotoInfo>(infos.size()), warnings);
    if (!options.controlFile.empty()) {
        addControl(survey, options.controlFile, otherNames, warnings);
        geo::checkMarks(survey, infos, options.controlFile, warnings);
        geo::checkPlace(survey, options.controlFile);
    }
    if (!survey.fixes.empty() && std::ranges::none_of(survey.fixes, &GpsFix::hasHeight) &&
        std::ranges::none_of(survey.control, &ControlPoint::hasHeight))
        warnings.push_back(
            {"no_gps_height",
             "The photos' GPS has no heights, so the model's are unknown: they count from the middle of "
             "the scene, and up is judged from the photos. Give control points if heights matter."});
    return survey;
}

std::vector<std::string> describe(const Georeference& reference) {
    std::vector<std::string> lines{
        fmt::format("The model is in metres, with its origin at {:.0f}, {:.0f}, {:.0f} in {}.",
                    reference.origin.x, reference.origin.y, reference.origin.z, reference.crs.name)};
    if (reference.gpsCount > 0)
        lines.push_back(fmt::format("The GPS of {} is off by {:.2f} m on the level{}.",
                                    counted(reference.gpsCount, "photo"), reference.gpsAcrossM,
                                    reference.gpsHeightM > 0
                                        ? fmt::format(" and {:.2f} m in height", reference.gpsHeightM)
                                        : ", and has no heights"));
    for (const ControlError& point : reference.control)
        if (point.markCount >= 2)
            lines.push_back(fmt::format(
                "Control point {}: off by {:.3f} m (east {:.3f}, north {:.3f}, up {:.3f}), from {}{}.",
                point.name, norm(point.errorM), point.errorM.x, point.errorM.y, point.errorM.z,
                counted(point.markCount, "mark"), point.used ? "" : "; not used"));
    return lines;
}

Stage georeferenceStage(const Plan& plan) {
    Stage stage{.name = "georeference",
                .version = 3,
                .scope = Scope::Capture,
                // A supplied model keeps its own frame.
                .presence = suppliedInput(plan.project, "cameras") != nullptr ? Presence::Off : Presence::On,
                .splitFrom = "cameras",
                .reads = {{kPoses, kPhotoInfos}},
                .settings = {settingsOf<GeoOptions>, settingsOf<IntrinsicsOptions>},
                .writes = {kPoses, kGeoreference},
                .effort = 0.2f,
                .run = runGeoreference};
    // A list of control points or of positions may name photos that are not placed.
    if (maySet(plan.project, "control.file") || maySet(plan.project, "gps.file"))
        stage.reads.results.push_back(kInputs);
    return stage;
}

}  // namespace maquette
