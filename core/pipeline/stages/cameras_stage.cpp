#include <algorithm>

#include "core/pipeline/camera_extras.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/georeference.h"
#include "core/pipeline/parts.h"
#include "core/pipeline/stage.h"
#include "core/pipeline/stages/supplied_stages.h"
#include "core/project/soundness.h"
#include "core/project/supplied.h"
#include "core/project/transfers.h"
#include "core/sfm/known_poses.h"
#include "core/sfm/sfm_solver.h"

namespace maquette {
namespace {

LensTrust trustIn(LensSource source) {
    if (source == LensSource::User) return LensTrust::Fixed;
    return source == LensSource::Exif ? LensTrust::Exif : LensTrust::Unknown;
}

/// Marks in photos that no longer take part are left out.
std::vector<std::vector<Mark>> tiesOf(const StageContext& context) {
    std::vector<std::vector<Mark>> ties;
    for (const Edit* edit : context.edits()) {
        std::vector<Mark> marks;
        for (int photo = 0; photo < int(context.photos().size()); ++photo) {
            const std::size_t at =
                std::find(edit->photos.begin(), edit->photos.end(), context.photos()[photo].name) -
                edit->photos.begin();
            if (at < edit->photos.size() && 2 * at + 1 < edit->numbers.size())
                marks.push_back({photo, Vec2d{edit->numbers[2 * at], edit->numbers[2 * at + 1]}.as<float>()});
        }
        if (marks.size() >= 2) ties.push_back(std::move(marks));
    }
    return ties;
}

SfmInput sfmInputOf(const StageContext& context, const CameraPriors& priors) {
    SfmInput input{.pairs = *context.input<std::vector<PhotoPair>>("matches"), .ties = tiesOf(context)};
    for (std::size_t lens = 0; lens < priors.lenses.size(); ++lens)
        input.lenses.push_back({priors.lenses[lens], trustIn(priors.sources[lens])});
    for (int index = 0; index < int(context.photos().size()); ++index) {
        SfmPhoto& photo =
            input.photos.emplace_back(SfmPhoto{context.photos()[index].name, priors.lensOfPhoto[index]});
        if (const auto features = context.input<Features>("features", index)) {
            photo.keypoints = features->keypoints;
            photo.colors = features->colors;
        }
    }
    for (const PhotoPair& pair : input.pairs) {
        requireSound(isIndex(pair.first, input.photos.size()) && isIndex(pair.second, input.photos.size()));
        for (const Match& match : pair.inliers)
            requireSound(isIndex(match.first, input.photos[pair.first].keypoints.size()) &&
                         isIndex(match.second, input.photos[pair.second].keypoints.size()));
    }
    return input;
}

void noteFigures(StageContext& context, const SparseModel& model) {
    double errorSum = 0;
    for (const TiePoint& point : model.points) errorSum += point.errorPx;
    context.note("photos_placed", model.placedCount());
    context.note("points", double(model.points.size()));
    context.note("mean_error_px", errorSum / double(maxOf<std::size_t>(model.points.size(), 1)));
}

void takeCameras(StageContext& context, const Input& supplied) {
    SparseModel model = readSuppliedCameras(context, supplied);
    if (context.workspace().stage("matches").manifest)
        model.points = triangulateKnownPoses(model, sfmInputOf(context, cameraPriors(context.photos(), {})));
    noteFigures(context, model);
    context.output(std::move(model));
}

void runCameras(StageContext& context) {
    if (const Input* supplied = suppliedInput(context.workspace().project(), "cameras"))
        return takeCameras(context, *supplied);
    const CameraPriors priors = cameraPriors(context.photos(), context.options<CameraOptions>());
    std::vector<Warning> warnings;
    Survey survey = readSurvey(context.photos(), priors.infos, context.options<GeoOptions>(), warnings);
    SfmSolver solver(context.backend(), sfmInputOf(context, priors), context.options<SfmOptions>());
    context.drive(solver, {.progressTo = kProgressBeforeMap});
    SfmResult result = solver.takeResult();

    std::vector<int> orientations;
    for (const PhotoInfo& info : priors.infos) orientations.push_back(info.orientation);
    standUpright(result.model, orientations);
    for (int photo = 0; photo < int(result.reasons.size()); ++photo)
        if (!result.reasons[photo].empty()) context.leaveOut(photo, result.reasons[photo]);
    warnings.insert(warnings.end(), result.warnings.begin(), result.warnings.end());
    for (const Warning& warning : warnings) context.warn(warning);
    SparseModel model = placeOnMap(context, std::move(result.model), std::move(survey));
    noteFigures(context, model);
    context.output(std::move(model));
    if (result.otherParts.empty()) return;
    for (SparseModel& part : result.otherParts) standUpright(part, orientations);
    const Key key = context.unitKey().add(context.recipeKey()).add(context.inputDigest()).add("other parts");
    context.save(key, std::move(result.otherParts));
    context.outputFor(kOtherModelsPart, key);
}

}  // namespace

Stage camerasStage() {
    return {.name = "cameras",
            .settings = {settingsOf<CameraOptions>, settingsOf<SfmOptions>, settingsOf<GeoOptions>},
            .editKinds = {"tie"},
            .effort = 2,
            .run = runCameras};
}

}  // namespace maquette
