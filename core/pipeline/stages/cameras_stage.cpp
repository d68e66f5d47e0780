#include "core/pipeline/stages/cameras_stage.h"

#include <fmt/core.h>

#include "core/base/listing.h"
#include "core/base/parallel.h"
#include "core/io/lens_file.h"
#include "core/pipeline/edits/cut.h"
#include "core/pipeline/edits/tie.h"
#include "core/pipeline/graph/context.h"
#include "core/pipeline/kept_cameras.h"
#include "core/pipeline/stages/features_stage.h"
#include "core/pipeline/stages/markers.h"
#include "core/pipeline/stages/matches_stage.h"
#include "core/pipeline/stages/poses.h"
#include "core/pipeline/stages/supplied.h"
#include "core/project/soundness.h"
#include "core/project/supplied.h"
#include "core/sfm/audit.h"
#include "core/sfm/camera_solver.h"
#include "core/sfm/lens_groups.h"
#include "core/sfm/mirrored.h"
#include "core/sfm/upright.h"
#include "core/stereo/turntable.h"

namespace maquette {
namespace {

struct StillOptions {
    bool mask = true;
    std::vector<Setting> settings() {
        return {flagSetting("cameras.mask_still", mask,
                            "Masks what stays put in the frame, such as lettering, a border or a rig.")};
    }
};

LensTrust trustIn(LensSource source) {
    if (source == LensSource::Calibration) return LensTrust::Calibrated;
    if (source == LensSource::User) return LensTrust::Fixed;
    return source == LensSource::Exif ? LensTrust::Exif : LensTrust::Unknown;
}

/// Marks in photos that no longer take part are left out.
std::vector<std::vector<Mark>> tiesOf(const StageContext& context, const std::vector<std::string>& names) {
    std::vector<std::vector<Mark>> ties;
    for (const Tie& tie : context.edits<Tie>()) {
        std::vector<Mark> marks;
        for (int photo = 0; photo < int(names.size()); ++photo)
            if (const auto mark = std::ranges::find(tie.marks, names[photo], &Tie::Mark::photo);
                mark != tie.marks.end())
                marks.push_back({photo, mark->pixel.as<float>()});
        if (marks.size() >= 2) ties.push_back(std::move(marks));
    }
    return ties;
}

/// `roster` holds at least the photos that were matched.
SfmInput sfmInputOf(const StageContext& context, const Roster& roster, const CameraPriors& priors) {
    const std::vector<std::string> names = context.namesOf(roster);
    SfmInput input{.ties = tiesOf(context, names)};
    for (std::size_t lens = 0; lens < priors.lenses.size(); ++lens)
        input.lenses.push_back({priors.lenses[lens], trustIn(priors.sources[lens])});
    std::vector<int> matched;
    std::vector<std::shared_ptr<const Features>> features;
    for (int number = 0; number < int(roster.size()); ++number) {
        input.photos.push_back({names[number], priors.lensOfPhoto.at(number)});
        if (features.emplace_back(context.read(kFeatures, roster[number]))) matched.push_back(number);
    }
    parallelFor(matched.size(), [&](std::size_t i) {
        input.photos[matched[i]].keypoints = features[matched[i]]->keypoints;
        input.photos[matched[i]].colors = features[matched[i]]->colors;
    });
    const auto pairs = context.read(kPairs);
    input.pairs.resize(pairs->size());
    parallelFor(pairs->size(), [&](std::size_t i) {
        PhotoPair& pair = input.pairs[i] = (*pairs)[i];
        requireSound(isIndex(pair.first, matched.size()) && isIndex(pair.second, matched.size()));
        pair.first = matched[pair.first];
        pair.second = matched[pair.second];
        for (const Match& match : pair.inliers)
            requireSound(isIndex(match.first, input.photos[pair.first].keypoints.size()) &&
                         isIndex(match.second, input.photos[pair.second].keypoints.size()));
    });
    const std::vector<Cut> cuts = context.edits<Cut>();
    std::erase_if(input.pairs,
                  [&](const PhotoPair& pair) { return isCut(cuts, names[pair.first], names[pair.second]); });
    return input;
}

void takeCameras(StageContext& context) {
    const Roster& roster = context.rosterOf(kInputs);
    context.workOn(roster);
    SuppliedCameras supplied = readSuppliedCameras(context);
    std::optional<SfmInput> matches;
    if (context.read(kPairs)) matches = sfmInputOf(context, roster, cameraPriors(supplied.infos, {}));
    context.write(kSuppliedOrigin, adoptCameras(context, supplied.model, matches));
    if (const auto finding = matches ? std::nullopt : ownPointsFinding(supplied.model))
        context.audit(*finding);
    writeCameras(context, std::move(supplied.model), roster);
}

void leaveOutMirrored(StageContext& context, const Roster& roster, SfmInput& input) {
    std::vector<std::string> names;
    for (const int photo : findMirrored(
             context.backend(), input, [&](int number) { return context.read(kFeatures, roster[number]); })) {
        names.push_back(input.photos[photo].name);
        context.leaveOut(photo, "It is mirrored, unlike most of the photos. Flip it back in an editor.");
        std::erase_if(input.pairs,
                      [&](const PhotoPair& pair) { return pair.first == photo || pair.second == photo; });
    }
    if (!names.empty())
        context.warn({"mirrored", "Left out, since they are mirrored: " + someOf(names) +
                                      ". Flip them back in an editor."});
}

/// A turntable's background is still too, but the object may pass before it.
void maskStillParts(StageContext& context, const SparseModel& model, const Roster& roster) {
    if (!context.options<StillOptions>().mask || isTurntable(model, *context.read(kBackdropPhotos))) return;
    FrameMaps masks = stillMasksOf(*context.read(kSteadiness), model);
    if (masks.maps.empty()) return;
    double largest = 0;
    for (const Image<std::uint8_t>& mask : masks.maps)
        largest = maxOf(largest, double(std::ranges::count(mask.pixels, 0)) / double(mask.pixels.size()));
    context.warn({"still_parts",
                  fmt::format("{:.1f} % of the frame stays put while the scene moves, as lettering, a border "
                              "or a rig does, and is masked. Set cameras.mask_still=false to use it.",
                              100 * largest)});
    context.write(kStillMasks, std::move(masks), roster);
}

CameraPriors priorsOf(const StageContext& context, const std::vector<PhotoInfo>& infos,
                      const Roster& roster) {
    const auto options = context.options<CameraOptions>();
    CameraHints hints{context.namesOf(roster), context.options<SfmOptions>().cameraModel};
    if (!options.lensFile.empty()) hints.calibration = readLensFile(options.lensFile);
    return cameraPriors(infos, options, hints);
}

/// Upright, or in the frame of the kept cameras.
SfmResult solve(StageContext& context, SfmInput input, const Roster& roster,
                const SteadySolver::Uprighter& standUp) {
    const CameraSolver::Options options{context.options<SfmOptions>(), context.options<AdjusterOptions>()};
    if (std::optional<KeptCameras> kept = context.keptCameras(roster)) {
        SteadySolver solver(context.backend(), std::move(input), std::move(*kept), options, standUp);
        context.drive(solver);
        context.write(kHolding, solver.holding());
        return solver.takeResult();
    }
    CameraSolver solver(context.backend(), std::move(input), options, options.adjuster);
    context.drive(solver);
    SfmResult result = solver.takeResult();
    standUp(result.model);
    return result;
}

void runCameras(StageContext& context) {
    const Roster& roster = context.rosterOf(kFeatures);
    context.workOn(roster);
    const auto infos = context.read(kPhotoInfos);
    SfmInput input = sfmInputOf(context, roster, priorsOf(context, *infos, roster));
    for (std::size_t photo = 0; photo < roster.size(); ++photo)
        input.photos[photo].timeS = infos->at(photo).timeS;
    std::ranges::move(tagTiesOf(context, roster), std::back_inserter(input.ties));
    leaveOutMirrored(context, roster, input);
    input.mayPartLenses = context.options<CameraOptions>().sharing == LensSharing::Auto;
    std::vector<int> orientations;
    std::vector<std::optional<Vec3d>> downs;
    for (const PhotoInfo& info : *infos) {
        orientations.push_back(info.orientation);
        downs.push_back(info.down);
    }
    SfmResult result = solve(context, std::move(input), roster,
                             [&](SparseModel& model) { standUpright(model, orientations, downs); });
    maskStillParts(context, result.model, roster);
    for (int photo = 0; photo < int(result.reasons.size()); ++photo)
        if (!result.reasons[photo].empty()) context.leaveOut(photo, result.reasons[photo]);
    for (const Warning& warning : result.warnings) context.warn(warning);
    for (const Finding& finding : result.audit) context.audit(finding);
    std::vector<PhotoInfo> placedInfos;
    Roster placed;
    for (const int photo : writeCameras(context, std::move(result.model), roster)) {
        placedInfos.push_back(infos->at(photo));
        placed.push_back(roster[photo]);
    }
    context.write(kPhotoInfos, std::move(placedInfos), placed);
    for (SparseModel& part : result.otherParts) standUpright(part, orientations, downs);
    if (!result.otherParts.empty()) context.write(kOtherModels, std::move(result.otherParts), roster);
}

}  // namespace

std::vector<int> writeCameras(StageContext& context, SparseModel model, const Roster& roster) {
    double errorSum = 0;
    for (const TiePoint& point : model.points) errorSum += point.errorPx;
    context.note("photos_placed", model.placedCount());
    context.note("points", double(model.points.size()));
    context.note("mean_error_px", errorSum / double(maxOf<std::size_t>(model.points.size(), 1)));
    return writePoses(context, std::move(model), roster);
}

Stage camerasStage(const Plan& plan) {
    Stage stage{
        .name = "cameras",
        .version = 4,
        .scope = Scope::Capture,
        .reads = {{kFeatures, kPhotoInfos, kSteadiness, kPairs, kBackdropPhotos, kTags}, {kKeptCameras}},
        .settings = {settingsOf<CameraOptions>, settingsOf<SfmOptions>, settingsOf<StillOptions>,
                     settingsOf<AdjusterOptions>},
        .edits = {savedEdits<Tie>, savedEdits<Cut>},
        .writes = {kPoses, kPhotoInfos, kOtherModels, kStillMasks, kHolding},
        .fewestPhotos = 2,
        .effort = 2,
        .run = runCameras};
    const Input* const model = suppliedInput(plan.project, "cameras");
    if (model == nullptr) return stage;
    // Depth maps start from tie points, so a model without any still needs matches.
    const bool needsPoints = lacksPoints(*model) && suppliedInput(plan.project, "mesh") == nullptr;
    stage.reads = {.filesOf = {kInputs}};
    (needsPoints ? stage.reads.results : stage.reads.ifThere) = {kFeatures, kPairs};
    stage.readsSupplied = true;
    stage.writes = {kPoses, kSuppliedOrigin};
    stage.run = takeCameras;
    return stage;
}

}  // namespace maquette
