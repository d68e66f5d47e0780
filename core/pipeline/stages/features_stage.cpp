#include <deque>
#include <future>

#include "core/base/parallel.h"
#include "core/features/feature_solver.h"
#include "core/pipeline/stage.h"
#include "core/project/transfers.h"

namespace maquette {
namespace {

constexpr int kMaxPhotosAhead = 16;

struct DecodedPhoto {
    PhotoInfo info;
    Image<Rgba8> pixels;  ///< Perhaps reduced.
};

/// Decodes photos on other threads, in their order and a few ahead of their use.
class PhotoQueue {
public:
    PhotoQueue(std::deque<const Photo*> photos, int minLongSide)
        : waiting_(std::move(photos)), minLongSide_(minLongSide) {}

    /// Throws what reading the photo threw.
    DecodedPhoto next() {
        const auto policy = threadCount() > 1 ? std::launch::async : std::launch::deferred;
        for (; !waiting_.empty() && int(started_.size()) < minOf(threadCount(), kMaxPhotosAhead);
             waiting_.pop_front())
            started_.push_back(std::async(policy, [photo = waiting_.front(), side = minLongSide_] {
                return DecodedPhoto{readPhotoInfo(photo->path), loadPhoto(*photo, side)};
            }));
        std::future<DecodedPhoto> first = std::move(started_.front());
        started_.pop_front();
        return first.get();
    }

private:
    std::deque<const Photo*> waiting_;
    std::deque<std::future<DecodedPhoto>> started_;
    int minLongSide_;
};

/// In pixels of the original photo.
Features featuresOf(StageContext& context, const DecodedPhoto& photo, const Unit& unit) {
    const DeviceImage<Rgba8> image(context.backend(), photo.pixels);
    FeatureSolver solver(context.backend(), image.view(), context.options<FeatureOptions>());
    context.drive(solver, unit);
    Features features = solver.takeResult();
    const float enlargement = float(photo.info.width) / float(image.width);
    for (Keypoint& keypoint : features.keypoints) {
        keypoint.position *= enlargement;
        keypoint.scale *= enlargement;
    }
    features.width = photo.info.width;
    features.height = photo.info.height;
    return features;
}

void runFeatures(StageContext& context) {
    const std::vector<Photo>& photos = context.photos();
    const int count = int(photos.size());
    const auto keyOf = [&](int index) { return context.unitKey().add(photos[index].hash); };
    std::vector<std::shared_ptr<const Features>> known(count);
    std::deque<const Photo*> missing;
    for (int index = 0; index < count; ++index) {
        known[index] = context.find<Features>(keyOf(index));
        if (!known[index]) missing.push_back(&photos[index]);
    }

    PhotoQueue queue(std::move(missing), context.options<FeatureOptions>().maxSide);
    double keypointCount = 0;
    for (int index = 0; index < count; ++index) {
        try {
            const auto features =
                known[index] ? std::move(known[index])
                             : context.save(keyOf(index), featuresOf(context, queue.next(),
                                                                     Unit::nth(index, count, index)));
            context.outputFor(index, keyOf(index));
            keypointCount += double(features->keypoints.size());
        } catch (const Error& error) {
            if (error.info().code != "unreadable") throw;
            context.leaveOut(index, "It cannot be read: " + error.info().cause + ". " + error.info().remedy);
            context.warn({"unreadable", error.what()});
        }
    }
    context.note("keypoints", keypointCount);
}

}  // namespace

Stage featuresStage() {
    return {.name = "features", .settings = {settingsOf<FeatureOptions>}, .run = runFeatures};
}

}  // namespace maquette
