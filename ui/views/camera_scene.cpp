#include "ui/views/camera_scene.h"

#include "core/sfm/similarity_fit.h"
#include "core/sfm/upright.h"

namespace maquette {
namespace {

constexpr int kSampledPoints = 4096;

class MeanErrors {
public:
    explicit MeanErrors(std::size_t photoCount) : sums_(photoCount) {}

    void add(int photo, float errorPx) { sums_[photo] += {errorPx, 1}; }
    [[nodiscard]] float of(int photo) const {
        return sums_[photo].y > 0 ? sums_[photo].x / sums_[photo].y : -1;
    }

private:
    std::vector<Vec2f> sums_;
};

/// Two cameras fix it, since their directions count as well as their places.
std::optional<Similarity> layOver(const SparseModel& step, const Roster& photos, const SparseModel& result) {
    Mat3d turns;
    std::vector<Vec3d> from, to;
    for (std::size_t photo = 0; photo < step.photos.size(); ++photo) {
        const auto own = std::size_t(photos[photo]);
        if (!step.photos[photo].placed || own >= result.photos.size() || !result.photos[own].placed) continue;
        const Rigid3d &early = step.photos[photo].cameraFromWorld, &last = result.photos[own].cameraFromWorld;
        turns = turns + transposed(last.rotation) * early.rotation;
        from.push_back(early.centre());
        to.push_back(last.centre());
    }
    if (from.size() < 2) return {};
    Similarity fit{.scale = fitSimilarity(from, to).scale, .rotation = bestRotation(turns)};
    if (!(fit.scale > 0) || !std::isfinite(fit.scale)) return {};
    Vec3d shift;
    for (std::size_t i = 0; i < from.size(); ++i) shift += (to[i] - fit * from[i]) / double(from.size());
    fit.translation = shift;
    return fit;
}

Similarity uprightFrom(const SparseModel& step) {
    SparseModel upright = step;
    upright.lenses.resize(1);  // The step has only poses, which all name the first lens.
    standUpright(upright, std::vector<int>(step.photos.size(), 1));
    for (std::size_t photo = 0; photo < step.photos.size(); ++photo)
        if (step.photos[photo].placed)
            return {.rotation = transposed(upright.photos[photo].cameraFromWorld.rotation) *
                                step.photos[photo].cameraFromWorld.rotation};
    return {};
}

}  // namespace

CameraScene sceneOfStep(const std::shared_ptr<const Snapshot>& snapshot, const Roster& photos,
                        const SolvedCameras* result, Transfer& transfer) {
    const auto array = [&](const char* name) { return arrayOf(snapshot, name); };
    const auto states = transfer.read<CameraState>(array("states"));
    const auto poses = transfer.read<Rigid3f>(array("poses"));
    const auto lenses = transfer.read<Lensf>(array("lenses"));
    if (poses.size() != states.size() || lenses.size() != states.size() || photos.size() != states.size())
        return {};
    SparseModel step;
    for (std::size_t photo = 0; photo < states.size(); ++photo)
        step.photos.push_back({states[photo] != CameraState::Awaited, 0, poses[photo].as<double>()});
    const std::optional<Similarity> overResult =
        result ? layOver(step, photos, *result->model) : std::nullopt;
    const Similarity worldFromStep = overResult ? *overResult : uprightFrom(step);

    CameraScene scene{toQt(worldFromStep),   array("points"), array("colors"),   array("errors"),
                      array("observations"), array("pixels"), array("residuals")};
    scene.photos = photos;
    MeanErrors errors(states.size());
    const auto observations = transfer.read<Vec2i>(scene.observations, Transfer::kSampleSize);
    const auto residuals = transfer.read<Vec2f>(scene.residuals, Transfer::kSampleSize);
    for (std::size_t i = 0; i < minOf(observations.size(), residuals.size()); ++i)
        errors.add(observations[i].x, norm(residuals[i]));
    for (int photo = 0; photo < int(states.size()); ++photo) {
        if (!step.photos[photo].placed) continue;
        const Rigid3f pose = movedCamera(step.photos[photo].cameraFromWorld, worldFromStep).as<float>();
        scene.cameras.push_back({{photos[photo], pose, lenses[photo]}, states[photo], errors.of(photo)});
    }
    if (result && (overResult || scene.cameras.empty()))
        for (const CameraGlyph& glyph : result->glyphs)
            if (const int number = numberIn(photos, glyph.photo); number >= 0 && !step.photos[number].placed)
                scene.cameras.push_back({glyph, CameraState::Awaited});
    return scene;
}

CameraScene sceneOfResult(const SolvedCameras& result, const std::vector<int>& photos) {
    const SparseModel& model = *result.model;
    const std::size_t stride = 1 + model.points.size() / kSampledPoints;
    MeanErrors errors(model.photos.size());
    std::vector<Vec2i> observations;
    std::vector<Vec2f> pixels, residuals;
    for (std::size_t index = 0; index < model.points.size(); ++index)
        for (const Observation& seen : model.points[index].track) {
            const bool isWanted = std::find(photos.begin(), photos.end(), seen.photo) != photos.end();
            if (!isWanted && index % stride != 0) continue;
            const Vec3d inCamera = model.photos[seen.photo].cameraFromWorld * model.points[index].position;
            const Vec2f residual =
                model.lensOf(seen.photo).residual(inCamera, seen.pixel.as<double>()).as<float>();
            errors.add(seen.photo, norm(residual));
            if (!isWanted) continue;
            observations.push_back({seen.photo, int(index)});
            pixels.push_back(seen.pixel);
            residuals.push_back(residual);
        }
    CameraScene scene{.points = result.points.positions,
                      .colors = result.points.colors,
                      .errorsPx = result.points.errorsPx,
                      .observations = hostArray(std::move(observations)),
                      .pixels = hostArray(std::move(pixels)),
                      .residuals = hostArray(std::move(residuals)),
                      .isOfFewPhotos = true};
    for (const CameraGlyph& glyph : result.glyphs)
        scene.cameras.push_back({glyph, CameraState::Placed, errors.of(glyph.photo)});
    return scene;
}

float usualErrorRangePx(const SolvedCameras* result) {
    constexpr float kFinePx = 0.25f, kFairPx = 0.6f;  // The range ends at three times the mean or more.
    if (result == nullptr || result->model->points.empty()) return 2;
    const std::vector<TiePoint>& points = result->model->points;
    MeanErrors errors(1);
    for (std::size_t index = 0; index < points.size(); index += 1 + points.size() / kSampledPoints)
        errors.add(0, points[index].errorPx);
    return errors.of(0) < kFinePx ? 1 : errors.of(0) < kFairPx ? 2 : 4;
}

}  // namespace maquette
