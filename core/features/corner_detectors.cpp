#include "core/features/corner_kernels.h"
#include "core/features/scale_space.h"
#include "core/features/screened.h"

namespace maquette {
namespace {

DeviceImage<float> fastScores(Backend& backend, ImageView<const float> grey, const FeatureOptions& options) {
    DeviceImage<float> scores(backend, grey.width, grey.height);
    scores.pixels.fillBytes(0);
    searchPixels(backend, grey.width, grey.height, ScoreFast::kRadius,
                 ScoreFast{grey, float(options.fastThreshold), options.fastArc, scores.view()});
    return scores;
}

DeviceImage<float> harrisScores(Backend& backend, ImageView<const float> grey,
                                const FeatureOptions& options) {
    const auto image = [&] { return DeviceImage<float>(backend, grey.width, grey.height); };
    DeviceImage<float> xx = image(), xy = image(), yy = image(), spare = image();
    forEachPixel(backend, grey.width, grey.height, GradientProducts{grey, xx.view(), xy.view(), yy.view()});
    const int radius = options.harrisWindowRadius;
    const Taps window = options.harrisWindow == HarrisWindow::Box
                            ? boxTaps(radius)
                            : gaussianTaps(0.5f * float(radius), radius);
    for (DeviceImage<float>* product : {&xx, &xy, &yy}) {
        convolveSeparable<float>(backend, product->view(), window, window, spare.view());
        std::swap(*product, spare);
    }
    forEach(backend, spare.pixels.count(),
            HarrisResponse{xx.pixels, xy.pixels, yy.pixels, options.harrisK, spare.pixels});
    return spare;
}

/// Harris and FAST: the peaks of one score, at the image's own resolution.
class PeakDetector final : public Detector {
public:
    PeakDetector(Backend& backend, DeviceImage<float> scores, float minimum, Suppression suppression,
                 int margin)
        : backend_(backend),
          scores_(std::move(scores)),
          minimum_(minimum),
          suppression_(suppression),
          margin_(margin) {}

    int levelCount() const override { return 1; }
    Spread spread() const override { return Spread::None; }

    void search(int, CandidateSink sink) override {
        searchPixels(backend_, scores_.width, scores_.height, maxOf(margin_, 1),
                     FindCorners{scores_.view(), minimum_, suppression_, sink});
    }

    DeviceImage<float> response(int) override {
        DeviceImage<float> copy(backend_, scores_.width, scores_.height);
        copy.pixels = scores_.pixels.clone();
        return copy;
    }

private:
    Backend& backend_;
    DeviceImage<float> scores_;
    float minimum_;
    Suppression suppression_;
    int margin_;
};

class OrbDetector final : public Detector {
public:
    OrbDetector(Backend& backend, ImageView<const float> grey, const FeatureOptions& options)
        : backend_(backend), options_(options), levels_{grey} {
        for (int level = 1; level < options.orbLevels; ++level) {
            const double shrink = std::pow(double(options.orbLevelRatio), -level);
            const int width = int(std::lround(grey.width * shrink)),
                      height = int(std::lround(grey.height * shrink));
            if (minOf(width, height) <= 2 * FindOrbCorners::kCentroidRadius) break;
            const ImageView<float> smaller = storage_.emplace_back(backend, width, height).view();
            forEachPixel(backend, width, height,
                         Interpolate{levels_.back(), spacing(levels_.back(), smaller), smaller});
            levels_.push_back(smaller);
        }
    }

    int levelCount() const override { return int(levels_.size()); }
    Spread spread() const override { return Spread::OverLevels; }

    void search(int level, CandidateSink sink) override {
        const DeviceImage<float> scores = response(level);
        const FindCorners corners{scores.view(), 0, Suppression::Strict, sink};
        searchPixels(backend_, scores.width, scores.height,
                     maxOf(options_.margin, FindOrbCorners::kCentroidRadius),
                     FindOrbCorners{corners, levels_[level], level, spacing(levels_[0], levels_[level]),
                                    options_.harrisK});
    }

    DeviceImage<float> response(int level) override { return fastScores(backend_, levels_[level], options_); }

private:
    static Vec2f spacing(ImageView<const float> larger, ImageView<const float> smaller) {
        return {float(larger.width) / float(smaller.width), float(larger.height) / float(smaller.height)};
    }

    Backend& backend_;
    FeatureOptions options_;
    std::vector<ImageView<const float>> levels_;
    std::vector<DeviceImage<float>> storage_;
};

}  // namespace

std::unique_ptr<Detector> makeHarrisDetector(Backend& backend, ImageView<const float> grey,
                                             const FeatureOptions& options) {
    return std::make_unique<PeakDetector>(backend, harrisScores(backend, grey, options),
                                          options.harrisMinResponse, Suppression::FirstOfEquals,
                                          options.margin);
}

std::unique_ptr<Detector> makeFastDetector(Backend& backend, ImageView<const float> grey,
                                           const FeatureOptions& options) {
    return std::make_unique<PeakDetector>(backend, fastScores(backend, grey, options), 0,
                                          options.fastSuppress ? Suppression::Strict : Suppression::None,
                                          options.margin);
}

std::unique_ptr<Detector> makeOrbDetector(Backend& backend, ImageView<const float> grey,
                                          const FeatureOptions& options) {
    return std::make_unique<OrbDetector>(backend, grey, options);
}

}  // namespace maquette
