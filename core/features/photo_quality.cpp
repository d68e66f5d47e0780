#include "core/features/photo_quality.h"

#include <algorithm>

#include "core/base/statistics.h"

namespace maquette {
namespace {

using Grey = Image<std::uint8_t>;

/// A photo with less than this share of the usual crispness is blurred. The softest photos of real captures
/// have twice as much.
constexpr float kBlurredShare = 0.2f;
constexpr int kFarStep = 4;

/// The green channel's means over `factor` by `factor` pixels.
Grey shrunk(const Image<Rgba8>& image, int factor) {
    Grey small(image.width / factor, image.height / factor);
    std::vector<int> sums(std::size_t(small.width) * factor);
    for (int y = 0; y < small.height && !sums.empty(); ++y) {
        std::fill(sums.begin(), sums.end(), 0);
        for (int row = y * factor; row < (y + 1) * factor; ++row)
            for (int x = 0; x < int(sums.size()); ++x) sums[x] += image(x, row).g;
        for (int x = 0; x < small.width; ++x) {
            int sum = square(factor) / 2;
            for (int column = x * factor; column < (x + 1) * factor; ++column) sum += sums[column];
            small(x, y) = std::uint8_t(sum / square(factor));
        }
    }
    return small;
}

/// The mean squared difference between pixels a step apart.
double contrast(const Grey& image, Vec2i step) {
    std::int64_t sum = 0, count = 0;
    for (int y = kFarStep; y < image.height - kFarStep; ++y)
        for (int x = 0; x < image.width - kFarStep; ++x, ++count)
            sum += square(image(x + step.x, y + step.y) - image(x, y));
    return double(sum) / double(maxOf<std::int64_t>(count, 1));
}

/// In a smooth image, differences grow in proportion to the step; crispness is how far they fall short of
/// that. The softest direction counts, since a moving camera blurs along one.
float crispnessOf(const Grey& image) {
    constexpr double kRoundingContrast = 1.0 / 6, kBareContrast = 2;
    double least = HUGE_VAL;
    for (const Vec2i step : {Vec2i{1, 0}, {0, 1}, {1, 1}, {1, -1}})
        if (const double far = contrast(image, step * kFarStep); far > kBareContrast)
            least = minOf(least, (contrast(image, step) - kRoundingContrast) / far - 1.0 / square(kFarStep));
    return least == HUGE_VAL ? -1 : float(maxOf(least, 0.0));
}

}  // namespace

PhotoQuality qualityOf(const Image<Rgba8>& photo) {
    constexpr int kSide = PhotoQuality::kLongSide;
    const Grey small = shrunk(photo, maxOf(1, (maxOf(photo.width, photo.height) + kSide / 2) / kSide));
    constexpr int kBlack = 8, kWhite = 250;  // JPEG leaves a clipped area a few levels short of its end.
    const auto clipped = std::count_if(small.pixels.begin(), small.pixels.end(),
                                       [](std::uint8_t value) { return value < kBlack || value > kWhite; });
    return {crispnessOf(small), float(clipped) / float(maxOf<std::size_t>(small.pixels.size(), 1))};
}

std::vector<Setting> BlurOptions::settings() {
    return {flagSetting("features.skip_blurred", skipBlurred,
                        "Leaves out the photos that are much more blurred than the others.")};
}

std::vector<int> blurredAmong(const std::vector<PhotoQuality>& qualities, const BlurOptions& options) {
    std::vector<float> known;
    for (const PhotoQuality& quality : qualities)
        if (quality.crispness >= 0) known.push_back(quality.crispness);
    const float limit = options.skipBlurred ? kBlurredShare * median(known) : 0;
    std::vector<int> blurred;
    for (int photo = 0; photo < int(qualities.size()); ++photo)
        if (qualities[photo].crispness >= 0 && qualities[photo].crispness < limit) blurred.push_back(photo);
    return blurred;
}

Warning blurredWarning(const std::string& name) {
    return {"blurred", name + " is much more blurred than the other photos, and is left out."};
}

}  // namespace maquette
