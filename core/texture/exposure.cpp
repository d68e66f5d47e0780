#include "core/texture/exposure.h"

#include "core/base/parallel.h"

// Alternates between each face's true colour and each view's exposure, in logarithms, with a robust loss that
// tightens as they settle.
namespace maquette::texture {
namespace {

constexpr int kRounds = 32;
constexpr float kFirstScale = 1, kLastScale = 0.08f, kTightening = 0.8f;
/// Pulls the slopes to zero. It decides what the photos leave open, such as a trend that they all share.
constexpr float kSlopeStiffness = 0.01f;
/// A clipped colour says next to nothing about the gain, and a dark one is mostly noise.
constexpr int kClipped = 250;
constexpr float kClippedTrust = 1e-3f, kDarkGrey = 60;

/// One face in one view.
struct Reading {
    int face = 0, view = 0;
    Vec3f terms, color;
    float detail = 0;
    float trust = 0;
    float weight = 0;  ///< `trust`, less for an outlier.
};

struct Truth {
    Vec3f color;
    float detail = 0;
};

class ExposureFit {
public:
    ExposureFit(const std::vector<FaceSample>& samples, const std::vector<View>& views)
        : readingsOfView_(views.size()), exposures_(views.size()) {
        for (const FaceSample& sample : samples)
            if (sample.candidates.count() >= 2) addFace(sample, views);
        truths_.resize(starts_.size() - 1);
    }

    std::vector<Exposure> solve() {
        for (int round = 0; round < kRounds; ++round) {
            const float scale = maxOf(kLastScale, kFirstScale * std::pow(kTightening, float(round)));
            parallelRanges(truths_.size(), 512, [&](std::size_t begin, std::size_t end) {
                for (std::size_t face = begin; face < end; ++face) fitFace(face, scale);
            });
            parallelFor(exposures_.size(), [&](std::size_t view) { fitView(view); });
        }
        return exposures_;
    }

private:
    void addFace(const FaceSample& sample, const std::vector<View>& views) {
        const auto logOf = [](int value) { return std::log(float(value) + kBlackOffset); };
        for (int slot = 0; slot < sample.candidates.count(); ++slot) {
            const int view = sample.candidates.views[slot];
            const Rgba8 c = sample.candidates.colors[slot];
            const bool clipped = maxOf(c.r, maxOf(c.g, c.b)) >= kClipped;
            const float trust = clipped ? kClippedTrust : square(minOf(1.0f, (luma(c) + 1) / kDarkGrey));
            readingsOfView_[view].push_back(int(readings_.size()));
            readings_.push_back({int(starts_.size()) - 1,
                                 view,
                                 views[view].termsAt(views[view].project(sample.centre)),
                                 {logOf(c.r), logOf(c.g), logOf(c.b)},
                                 std::log(float(c.a) + kDetailScale) - logOf(c.g),
                                 trust,
                                 trust});
        }
        starts_.push_back(readings_.size());
    }

    [[nodiscard]] Vec3f levelled(const Reading& reading) const {
        const Exposure& exposure = exposures_[reading.view];
        return reading.color - exposure.base - exposure.slopes * reading.terms;
    }

    void fitFace(std::size_t face, float scale) {
        Truth sum;
        float total = 0;
        for (std::size_t i = starts_[face]; i < starts_[face + 1]; ++i) {
            const Reading& reading = readings_[i];
            sum.color += levelled(reading) * reading.weight;
            sum.detail += (reading.detail - exposures_[reading.view].sharpness) * reading.weight;
            total += reading.weight;
        }
        truths_[face] = {sum.color / total, sum.detail / total};
        for (std::size_t i = starts_[face]; i < starts_[face + 1]; ++i) {
            const float misfit = squaredNorm(levelled(readings_[i]) - truths_[face].color) / square(scale);
            readings_[i].weight = readings_[i].trust / (1 + misfit);
        }
    }

    void fitView(std::size_t view) {
        float total = 1e-3f, sharpness = 0;
        Vec3f terms, gains;
        Mat3f termsByTerms, gainsByTerms;
        for (const int i : readingsOfView_[view]) {
            const Reading& reading = readings_[i];
            const Vec3f gain = reading.color - truths_[reading.face].color;
            const Vec3f weighted = reading.terms * reading.weight;
            total += reading.weight;
            sharpness += (reading.detail - truths_[reading.face].detail) * reading.weight;
            terms += weighted;
            gains += gain * reading.weight;
            termsByTerms = termsByTerms + outer(reading.terms, weighted);
            gainsByTerms = gainsByTerms + outer(gain, weighted);
        }
        terms = terms / total;
        gains = gains / total;
        const Mat3f spread = termsByTerms * (1 / total) - outer(terms, terms) +
                             Mat3f::identity() * (kSlopeStiffness + 1 / total);
        const Mat3f slopes = (gainsByTerms * (1 / total) - outer(gains, terms)) * inverse(spread);
        exposures_[view] = {gains - slopes * terms, slopes, sharpness / total};
    }

    std::vector<Reading> readings_;
    std::vector<std::size_t> starts_{0};  ///< Of each face's readings, and their end.
    std::vector<std::vector<int>> readingsOfView_;
    std::vector<Truth> truths_;
    std::vector<Exposure> exposures_;
};

}  // namespace

std::vector<Exposure> fitExposures(const std::vector<FaceSample>& samples, const std::vector<View>& views) {
    return ExposureFit(samples, views).solve();
}

}  // namespace maquette::texture
