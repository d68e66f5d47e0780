#include "core/splat/exposure.h"

#include <algorithm>

#include "core/base/launch.h"
#include "core/base/statistics.h"

namespace maquette {
namespace {

/// An exposure less the mean one, in a form that can be added.
struct Shift {
    Vec3f gain, offset;

    void add(const Shift& other, float weight) {
        gain += other.gain * weight;
        offset += other.offset * weight;
    }
};

std::vector<int> trainedAmong(const std::vector<SplatView>& views) {
    std::vector<int> trained;
    for (int view = 0; view < int(views.size()); ++view)
        if (!views[view].isHeldOut) trained.push_back(view);
    return trained;
}

SplatExposure meanOf(const std::vector<SplatExposure>& exposures, const std::vector<int>& trained) {
    Shift sum;
    for (const int view : trained)
        sum.add({exposures[view].gain, exposures[view].offset}, 1 / float(trained.size()));
    return {sum.gain, sum.offset};
}

/// Two guesses at a view's exposure, neither of which uses its own.
class Guesses {
public:
    Guesses(const std::vector<SplatView>& views, const std::vector<SplatExposure>& exposures)
        : trained(trainedAmong(views)), mean(meanOf(exposures, trained)), exposures_(exposures) {
        Vec3f middle;
        for (const SplatView& view : views) {
            centres_.push_back(view.camera.cameraFromWorld.centre());
            axes_.push_back(view.camera.cameraFromWorld.rotation.rows[2]);
            middle += centres_.back() / float(views.size());
        }
        for (const Vec3f centre : centres_) spread_ += squaredNorm(centre - middle) / float(views.size());
    }

    [[nodiscard]] Shift known(int view) const {
        return {exposures_[view].gain - mean.gain, exposures_[view].offset - mean.offset};
    }

    [[nodiscard]] Shift byOrder(int view) const {
        const auto before = std::ranges::lower_bound(trained, view),
                   after = std::ranges::upper_bound(trained, view);
        Shift sum;
        if (before != trained.begin()) sum.add(known(before[-1]), after == trained.end() ? 1 : 0.5f);
        if (after != trained.end()) sum.add(known(*after), before == trained.begin() ? 1 : 0.5f);
        return sum;
    }

    [[nodiscard]] Shift byPlace(int view) const {
        constexpr float kSamePlace = 1e-4f;  // Keeps the weight of a view at the same pose finite.
        Shift sum, result;
        float weights = 0;
        for (const int other : trained) {
            if (other == view) continue;
            const float weight = 1 / square(squaredNorm(centres_[other] - centres_[view]) / spread_ +
                                            squaredNorm(axes_[other] - axes_[view]) + kSamePlace);
            sum.add(known(other), weight);
            weights += weight;
        }
        if (weights > 0) result.add(sum, 1 / weights);
        return result;
    }

    std::vector<int> trained;
    SplatExposure mean;

private:
    const std::vector<SplatExposure>& exposures_;
    std::vector<Vec3f> centres_, axes_;
    float spread_ = 1e-20f;
};

/// The weights of the two guesses, by least squares over the gains that are known.
Vec2f trustIn(const Guesses& guesses) {
    constexpr std::size_t kSamples = 512;
    // The two guesses are often alike, or both zero, which would leave their weights open.
    constexpr double kRidge = 0.01, kTiny = 1e-12;
    double orderSquared = 0, placeSquared = 0, both = 0;
    Vec2d agreement;
    for (const int view : thinned(guesses.trained, kSamples)) {
        const Vec3f order = guesses.byOrder(view).gain, place = guesses.byPlace(view).gain;
        orderSquared += (1 + kRidge) * squaredNorm(order) + kTiny;
        placeSquared += (1 + kRidge) * squaredNorm(place) + kTiny;
        both += dot(order, place);
        agreement += Vec2d{dot(order, guesses.known(view).gain), dot(place, guesses.known(view).gain)};
    }
    const Vec2d weights = Vec2d{placeSquared * agreement.x - both * agreement.y,
                                orderSquared * agreement.y - both * agreement.x} /
                          (orderSquared * placeSquared - both * both);
    const Vec2f positive = highest(weights, Vec2d{}).as<float>();
    return positive / maxOf(1.0f, positive.x + positive.y);
}

}  // namespace

void guessHeldOutExposures(const std::vector<SplatView>& views, std::vector<SplatExposure>& exposures) {
    const Guesses guesses(views, exposures);
    const Vec2f trust = trustIn(guesses);
    for (int view = 0; view < int(views.size()); ++view) {
        if (!views[view].isHeldOut) continue;
        Shift sum{guesses.mean.gain, guesses.mean.offset};
        sum.add(guesses.byOrder(view), trust.x);
        sum.add(guesses.byPlace(view), trust.y);
        exposures[view] = {sum.gain, sum.offset};
    }
}

void centreExposures(const std::vector<SplatView>& views, SplatScene& scene) {
    const SplatExposure mean = meanOf(scene.exposures, trainedAmong(views));
    forEach(*scene.colors.backend(), 3 * scene.colors.count(), splat::ExposeColors{mean, scene.colors});
    for (SplatExposure& exposure : scene.exposures) {
        for (int channel = 0; channel < 3; ++channel) {
            exposure.gain[channel] /= mean.gain[channel];
            exposure.offset[channel] -= exposure.gain[channel] * mean.offset[channel];
        }
    }
}

}  // namespace maquette
