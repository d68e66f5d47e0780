#include "core/tracking/locator.h"

namespace maquette::tracking {
namespace {

constexpr double kMinMeasuredShare = 0.01;
constexpr std::size_t kPlacesToTry = 3;
/// A frame that is long past must fit better than `Location::matches` asks, and better still if no features
/// vouch for it.
constexpr float kConfirmedScore = 0.6f, kScoreByShape = 0.85f, kOverlapByShape = 0.3f;

bool isBlank(const Image<std::uint16_t>& depth, const Sensor& sensor) {
    constexpr std::size_t kStride = 61;  // A prime, so that it does not keep to some columns.
    const float farthest = minOf(sensor.maxDepthM * sensor.unitsPerMetre, float(kNoDepth - 1));
    std::size_t measured = 0;
    for (std::size_t i = 0; i < depth.pixels.size(); i += kStride)
        measured += depth.pixels[i] != 0 && float(depth.pixels[i]) <= farthest ? kStride : 0;
    return double(measured) < kMinMeasuredShare * double(depth.pixels.size());
}

}  // namespace

Locator::Locator(Backend& backend, const Sensor& sensor, FrameSource source,
                 const icp::ProjectiveOptions& options)
    : backend_(backend),
      sensor_(sensor),
      source_(std::move(source)),
      options_(options),
      pyramid_(backend, sensor.depthCamera),
      other_(backend, sensor.depthCamera) {}

std::string Locator::load(int index) {
    const std::shared_ptr<const FrameImages> images = source_(index);
    if (!images->problem.empty()) return images->problem;
    if (isBlank(images->depth, sensor_))
        return "It is blank: almost none of its pixels has a depth. The camera was covered, too close or too "
               "far.";
    index_ = index;
    frame_ = uploadFrame(backend_, sensor_, *images);
    pyramid_.build(frame_.depth.pixels, frame_.color.pixels);
    return {};
}

std::optional<Frame> Locator::loadOther(int index) {
    const std::shared_ptr<const FrameImages> images = source_(index);
    if (!images->problem.empty()) return std::nullopt;
    Frame frame = uploadFrame(backend_, sensor_, *images);
    other_.build(frame.depth.pixels, frame.color.pixels);
    return frame;
}

const Landmarks& Locator::landmarks() {
    if (landmarks_.frame != index_) landmarks_ = findLandmarks(backend_, index_, frame_, pyramid_);
    return landmarks_;
}

icp::Fit Locator::reach(const icp::DepthPyramid& target, const Rigid3f& guess) const {
    constexpr float kWideDistance = 0.25f;  // Of the typical depth.
    constexpr float kWideDegrees = 45;
    const icp::ProjectiveOptions wide{
        .coarseIterations = 30,
        .middleIterations = 0,
        .fineIterations = 0,
        .maxDistanceM = maxOf(options_.maxDistanceM, kWideDistance * sensor_.typicalDepthM),
        .maxAngleDegrees = maxOf(options_.maxAngleDegrees, kWideDegrees),
        .colorWeight = options_.colorWeight};
    const Rigid3f nearer = icp::alignProjectively(backend_, pyramid_, target, guess, wide).targetFromSource;
    return icp::alignProjectively(backend_, pyramid_, target, nearer, options_);
}

Location Locator::locateBeside(int target) {
    const std::optional<Frame> frame = loadOther(target);
    if (!frame) return {};
    const Landmarks known = findLandmarks(backend_, target, *frame, other_);
    const std::vector<Recognition> found = recognise(backend_, landmarks(), {&known});
    return {target, reach(other_, found.empty() ? Rigid3f() : found.front().knownFromQuery)};
}

std::optional<Location> Locator::confirm(int target, const Rigid3f& guess) {
    if (!loadOther(target)) return std::nullopt;
    const Location location{target, icp::alignProjectively(backend_, pyramid_, other_, guess, options_)};
    return location.isSound() && location.score() > kConfirmedScore ? std::optional(location) : std::nullopt;
}

std::optional<Location> Locator::locateAmong(const std::vector<const Landmarks*>& places, int minInliers) {
    if (places.empty()) return std::nullopt;
    const std::vector<Recognition> found = recognise(backend_, landmarks(), places);
    for (std::size_t i = 0; i < minOf(found.size(), kPlacesToTry) && found[i].inliers >= minInliers; ++i) {
        if (const auto location = confirm(found[i].frame, found[i].knownFromQuery)) return location;
    }
    return std::nullopt;
}

std::optional<Location> Locator::locateByShape(const std::vector<const Landmarks*>& places) {
    if (places.empty()) return std::nullopt;
    const std::vector<int> alike = lookAlikes(landmarks(), places);
    for (std::size_t i = 0; i < minOf(alike.size(), kPlacesToTry); ++i) {
        if (!loadOther(alike[i])) continue;
        std::vector<Rigid3f> guesses = guessByShape(backend_, pyramid_, other_);
        guesses.emplace_back();
        for (const Rigid3f& guess : guesses) {
            const Location location{alike[i], reach(other_, guess)};
            if (location.isSound() && location.score() > kScoreByShape &&
                location.fit.overlap > kOverlapByShape)
                return location;
        }
    }
    return std::nullopt;
}

}  // namespace maquette::tracking
