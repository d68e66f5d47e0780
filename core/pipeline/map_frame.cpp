#include "core/pipeline/map_frame.h"

#include "core/pipeline/edits/ground.h"
#include "core/pipeline/edits/place.h"
#include "core/pipeline/edits/scale.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/graph/context.h"
#include "core/pipeline/stages/align_stage.h"
#include "core/pipeline/stages/georeference_stage.h"
#include "core/pipeline/stages/markers.h"
#include "core/project/phones.h"
#include "core/project/supplied.h"

namespace maquette {
namespace {

const char* zeroOf(const Georeference& reference) {
    const auto& control = reference.control;
    if (std::ranges::any_of(control, [](const ControlError& point) { return point.used && point.hasHeight; }))
        return "the control points' own zero, which their system does not name";
    if (reference.gpsHeightM == 0) return "the middle of the scene, since the survey has none";
    return reference.crs.surveyed.empty() || std::ranges::any_of(control, &ControlError::used)
               ? "the zero of the photos' GPS, which may be sea level, the ellipsoid or the place of take-off"
               : "the listed positions' own zero, which their system does not name";
}

/// Of `project` it reads only the edits that place or scale the model.
MapFrame frameOf(const Reader& results, const Project& project, const DeliveryOptions& options,
                 bool hasScale) {
    const std::vector<PlacedCapture> placed = placedCaptures(results);
    if (placed.empty() || placed.front().results.rosterOf(kPoses).empty()) return {};
    const Reader& first = placed.front().results;
    const auto reference = first.read(kGeoreference);
    const bool isOnMap = !overrulesTheMap(project);
    if (reference && isOnMap) {
        Delivery delivery =
            geo::deliveryOfSurvey(reference->crs, reference->origin, reference->isTangent, options);
        if (delivery.system.heightsFrom.empty()) delivery.system.heightsFrom = zeroOf(*reference);
        return {std::move(delivery), true};
    }
    const auto system = isOnMap ? first.read(kScanSystem) : nullptr;
    Delivery delivery = geo::deliveryOfScans(
        system ? *system : "",
        Similarity{.translation = exportOrigin(project, scanOriginOf(results))} *
            (frameEdits(project).empty() ? Similarity{} : modelFromSolve(project, solveOf(results))),
        options);
    if (delivery.system.heightsFrom.empty())
        delivery.system.heightsFrom = system ? "the scans' own zero" : "the model's own zero";
    const auto isMetric = [](const PlacedCapture& one) {
        return one.results.kind().isInMetres || (!one.worldFromCapture && one.results.read(kTrueScale));
    };
    return {std::move(delivery), hasScale || reference || system || std::ranges::any_of(placed, isMetric)};
}

/// Whatever the results are.
bool hasScale(const Project& project) {
    const Input* const supplied = suppliedInput(project, "cameras");
    return (supplied != nullptr && !phoneExportOf(*supplied).empty()) || !savedEdits<Scale>(project).empty();
}

}  // namespace

MapFrame mapFrameOf(const Workspace& workspace) {
    const Project& project = workspace.project();
    return frameOf(workspace.results(), project, optionsFrom<DeliveryOptions>(project.settings),
                   isInMetres(workspace));
}

bool hasMapSystem(const Workspace& workspace) {
    const std::vector<PlacedCapture> placed = placedCaptures(workspace.results());
    if (placed.empty() || overrulesTheMap(workspace.project())) return false;
    return placed.front().results.read(kGeoreference) || placed.front().results.read(kScanSystem);
}

Stage onTheMap(Stage stage, const Plan& plan, std::function<void(StageContext&, const MapFrame&)> run) {
    stage.settings.push_back(settingsOf<DeliveryOptions>);
    for (const EditSource source :
         {savedEdits<Ground>, savedEdits<Scale>, savedEdits<Move>, savedEdits<Origin>})
        if (std::ranges::count(stage.edits, source) == 0) stage.edits.push_back(source);
    Project placing;  // A context gives the edits of each kind, but not their order among each other.
    for (const Edit* edit : frameEdits(plan.project)) placing.edits.push_back(*edit);
    placing.editsApplied = placing.edits.size();
    stage.run = [placing = std::move(placing), isScaled = hasScale(plan.project),
                 run = std::move(run)](StageContext& context) {
        run(context, frameOf(context, placing, context.options<DeliveryOptions>(), isScaled));
    };
    return readingInTheWorld(std::move(stage), [](const CaptureKind&) {
        return Reads{.results = {kPoses}, .ifThere = {kGeoreference, kAlignment, kScanSystem, kTrueScale}};
    });
}

}  // namespace maquette
