#include <deque>
#include <future>

#include "core/base/parallel.h"
#include "core/features/feature_solver.h"
#include "core/pipeline/parts.h"
#include "core/pipeline/photo_quality.h"
#include "core/pipeline/shards.h"
#include "core/pipeline/stage.h"
#include "core/project/transfers.h"

namespace maquette {
namespace {

constexpr int kMaxPhotosAhead = 16;

struct DecodedPhoto {
    PhotoInfo info;
    Image<Rgba8> pixels;  ///< Perhaps reduced.
    PhotoQuality quality;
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
                DecodedPhoto decoded{readPhotoInfo(photo->path), loadPhoto(*photo, side)};
                decoded.quality = qualityOf(decoded.pixels);
                return decoded;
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

struct Findings {
    Key featuresKey, qualityKey;
    std::optional<std::size_t> keypointCount;  ///< Set once both results are stored.
    PhotoQuality quality;
};

Findings keysOf(const StageContext& context, const Photo& photo) {
    return {context.unitKey().add(photo.hash), context.unitKey().add(photo.hash).add("quality")};
}

Findings lookUp(StageContext& context, const Photo& photo) {
    Findings found = keysOf(context, photo);
    const auto quality = context.find<PhotoQuality>(found.qualityKey);
    const auto features = quality ? context.find<Features>(found.featuresKey) : nullptr;
    if (features) found.keypointCount = features->keypoints.size(), found.quality = *quality;
    return found;
}

void outputSharpPhotos(StageContext& context, const std::vector<Findings>& findings) {
    std::vector<PhotoQuality> qualities;
    for (const Findings& found : findings) qualities.push_back(found.quality);
    std::vector<bool> isBlurred(findings.size());
    for (const int index : blurredAmong(qualities, context.options<BlurOptions>())) {
        isBlurred[index] = true;
        context.leaveOut(index, kBlurredReason);
        context.warn(blurredWarning(context.photos()[index].name));
    }
    double keypointCount = 0;
    for (int index = 0; index < int(findings.size()); ++index) {
        if (!findings[index].keypointCount) continue;
        context.outputFor(isBlurred[index] ? kSparePart : index, findings[index].featuresKey);
        context.outputFor(kSparePart, findings[index].qualityKey);
        if (!isBlurred[index]) keypointCount += double(*findings[index].keypointCount);
    }
    context.note("keypoints", keypointCount);
}

/// Returns the findings for `indices`. Those of a photo that cannot be read have no count.
std::vector<Findings> findOrCompute(StageContext& context, const std::vector<int>& indices) {
    std::vector<Findings> findings;
    std::deque<const Photo*> missing;
    for (const int index : indices) {
        const Photo& photo = context.photos()[index];
        findings.push_back(lookUp(context, photo));
        if (!findings.back().keypointCount) missing.push_back(&photo);
    }
    PhotoQueue queue(std::move(missing), context.options<FeatureOptions>().maxSide);
    const int count = int(findings.size());
    for (int place = 0; place < count; ++place) {
        const int index = indices[place];
        Findings& found = findings[place];
        if (found.keypointCount) continue;
        try {
            const DecodedPhoto photo = queue.next();
            Features features = featuresOf(context, photo, Unit::nth(place, count, index));
            found.keypointCount = context.save(found.featuresKey, std::move(features))->keypoints.size();
            found.quality = *context.save(found.qualityKey, photo.quality);
        } catch (const Error& error) {
            if (error.info().code != "unreadable") throw;
            context.leaveOut(index, "It cannot be read: " + error.info().cause + ". " + error.info().remedy);
            context.warn({"unreadable", error.what()});
        }
    }
    return findings;
}

std::vector<int> photosOf(const StageContext& context, Shard shard) {
    std::vector<int> indices;
    const int count = int(context.photos().size());
    for (int index = 0; index < count; ++index)
        if (shard.owns(index, count)) indices.push_back(index);
    return indices;
}

void runFeatures(StageContext& context) {
    outputSharpPhotos(context, findOrCompute(context, photosOf(context, {})));
}

bool shareFeatures(StageContext& context, Shard shard) {
    // A mark stands in for the features of a photo that cannot be read.
    const auto markOf = [](const Findings& found) { return Key(found.featuresKey).add("tried"); };
    for (const Findings& found : findOrCompute(context, photosOf(context, shard)))
        if (!found.keypointCount) context.save(markOf(found), true);
    context.workspace().store().flush();
    return std::all_of(context.photos().begin(), context.photos().end(), [&](const Photo& photo) {
        const Findings keys = keysOf(context, photo);
        return isStored(context, keys.featuresKey) || isStored(context, markOf(keys));
    });
}

}  // namespace

Stage featuresStage() {
    return {.name = "features",
            .settings = {settingsOf<FeatureOptions>, settingsOf<BlurOptions>},
            .run = runFeatures,
            .share = shareFeatures};
}

}  // namespace maquette
