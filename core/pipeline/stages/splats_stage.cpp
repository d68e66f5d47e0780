#include "core/pipeline/stages/splats_stage.h"

#include "core/base/stopwatch.h"
#include "core/io/image_file.h"
#include "core/pipeline/dataset_frame.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/hold_out.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/photos/prepared_photos.h"
#include "core/pipeline/stages/matches_stage.h"
#include "core/pipeline/stages/trim.h"
#include "core/splat/trainer.h"
#include "core/stereo/turntable.h"
#include "core/stereo/undistort.h"

namespace maquette {

void transfer(Archive& archive, SplatCheckpoint& state) {
    splat::Population& all = state.population;
    archive(state.iteration, all.splats, all.colors, all.moments, all.colorMoments, state.shell,
            state.exposures, state.exposureMoments, state.emptyDepths);
}

namespace {

constexpr float kTrainingShare = 0.97f;  ///< Of the progress; the rest is for the score.

/// Saves the trainer's state now and then. When that happens has no bearing on the result.
class SavingTrainer final : public Solver {
public:
    SavingTrainer(StageContext& context, SplatTrainer& trainer)
        : context_(context), trainer_(trainer), key_(context.keyBeforeEdits().add("checkpoint")) {
        const auto saved = context.find<SplatCheckpoint>(key_);
        if (!saved || saved->iteration == 0) return;
        trainer.resume(*saved);
        hasSaved_ = true;
    }

    [[nodiscard]] bool finished() const override { return trainer_.finished(); }
    [[nodiscard]] SplatOptions& options() { return trainer_.options(); }
    StepRecord step(Watch watch) override {
        constexpr double kSecondsApart = 30;
        if (sinceSaved_.seconds() > kSecondsApart) save();
        return trainer_.step(watch);
    }

    void save() {
        if (!trainer_.isTraining()) return;
        context_.save(key_, trainer_.checkpoint());
        sinceSaved_ = {};
        hasSaved_ = true;
    }
    /// A checkpoint is three times as large as the result.
    void discard() {
        if (hasSaved_) context_.save(key_, SplatCheckpoint{});
    }

private:
    StageContext& context_;
    SplatTrainer& trainer_;
    Key key_;
    Stopwatch sinceSaved_;
    bool hasSaved_ = false;
};

bool hasTurned(const StageContext& context, const PosedPhotos& posed) {
    if (!std::ranges::any_of(context.captures(), [](const Reader& one) { return one.kind().hasPhotos; }))
        return false;
    const Turntable wish = context.options<TurntableOptions>().turntable;
    if (wish != Turntable::Auto) return wish == Turntable::On;
    int backdropPhotos = 0;
    for (const PlacedCapture& capture : placedCaptures(context))
        if (const auto count = capture.results.read(kBackdropPhotos)) backdropPhotos += *count;
    return isTurntable(posed.model, backdropPhotos);
}

std::shared_ptr<const SplatScene> trained(StageContext& context, const PosedPhotos& posed,
                                          const std::vector<bool>& isHeldOut) {
    auto options = context.options<SplatOptions>();
    options.quality = context.quality();
    options.hasTurned = hasTurned(context, posed);
    std::vector<SplatView> views;
    std::vector<int> order = firstNumbers(posed.photos.size());
    for (const int view : order)
        views.push_back({{undistortedCamera(posed.model.lensOf(view), options.longestSide()),
                          posed.model.photos[view].cameraFromWorld.as<float>()},
                         isHeldOut[view]});
    std::erase_if(order, [&](int view) { return isHeldOut[view]; });
    PreparedPhotos<> photos(context,
                            undistorting(posed, [&](int view) { return views[view].camera.pinhole; }), order);

    const auto cloud = context.read(kWholeCloud);
    if (order.empty() || cloud->positions.empty())
        throw Error(
            {.code = "no_splats",
             .subject = "splats",
             .cause = "they need colour pictures and a cloud to start from, and one of those is missing",
             .remedy = "Add photos, or a recording with colour.",
             .fault = Fault::Job});
    SplatTrainer trainer(
        *cloud, views, [&](int view) { return photos.get(view); }, options);
    SavingTrainer solver(context, trainer);
    try {
        context.drive(solver, {.progressTo = kTrainingShare});
    } catch (const Cancelled&) {
        solver.save();
        throw;
    }
    auto scene = context.save(context.keyBeforeEdits(), trainer.takeScene());
    solver.discard();
    return scene;
}

/// The file of a data set as a script reads it, with the mask.
Image<Rgba8> scoredImageOf(Backend& cpu, const PosedPhotos& posed, int view) {
    const Image<Rgba8> masked = datasetImageOf(cpu, posed, view);
    Image<Rgba8> image = decodePhoto(datasetJpegOf(masked), posed.photos[view].name);
    for (std::size_t i = 0; i < image.pixels.size(); ++i) image.pixels[i].a = masked.pixels[i].a;
    return image;
}

void noteScore(StageContext& context, const SplatScene& scene, const PosedPhotos& posed,
               const std::vector<bool>& isHeldOut) {
    std::vector<int> views = firstNumbers(posed.photos.size());
    std::erase_if(views, [&](int view) { return !isHeldOut[view]; });
    const std::unique_ptr<Backend> cpu = makeCpuBackend();
    ReadAhead<Image<Rgba8>> photos(views, [&](int view) { return scoredImageOf(*cpu, posed, view); });
    SplatPainter painter(context.backend());
    double sum = 0, count = 0;
    for (const int view : views) {
        context.checkpoint(kTrainingShare);
        painter.draw(scene.spans(), datasetCameraOf(posed, view));
        const std::optional<double> psnr =
            splat::psnrOf(painter.developed(scene.exposures[view]), {context.backend(), photos.take(view)});
        sum += psnr.value_or(0);
        count += psnr ? 1 : 0;
    }
    if (count > 0) context.note("psnr", sum / count);
}

void runSplats(StageContext& context) {
    const PosedPhotos posed = viewsOf(context);
    context.workOn(posed.roster());
    const std::vector<bool> isHeldOut = heldOutAmong(posed.photos, context.options<HoldOutOptions>().every);
    Key key = context.keyBeforeEdits();
    auto scene = context.find<SplatScene>(key);
    if (!scene) scene = trained(context, posed, isHeldOut);
    if (const IsWanted isWanted = trimOf(context)) {
        context.keep(key);
        scene = context.save(key = context.key(), partWhere(*scene, isWanted));
    }
    context.writeUnits(kSplats, {key}, posed.roster());
    context.note("splats", scene->splats.count());
    noteScore(context, *scene, posed, isHeldOut);
}

}  // namespace

Stage splatsStage(const Plan& plan) {
    Stage stage{
        .name = "splats",
        .presence = anyHas(plan.captures, &CaptureKind::views) ? Presence::On : Presence::Absent,
        .isOnRequest = true,
        .reads = {{kWholeCloud}},
        .settings = {settingsOf<QualityOptions>, settingsOf<SplatOptions>, settingsOf<HoldOutOptions>},
        .writes = {kSplats},
        .effort = 40,
        .run = runSplats};
    if (anyHas(plan.captures, &CaptureKind::hasPhotos))
        stage.settings.push_back(settingsOf<TurntableOptions>);
    return readingInTheWorld(trimmedByEdits(std::move(stage)), [](const CaptureKind& kind) {
        return kind.views.reads + Reads{.ifThere = {kBackdropPhotos}};
    });
}

}  // namespace maquette
