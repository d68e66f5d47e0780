#include "core/project/frame_choice.h"

#include <algorithm>
#include <climits>
#include <cmath>

namespace maquette {
namespace {

using Grey = Image<std::uint8_t>;

// In pixels of a frame at half of `kLongSide`.
constexpr int kBlock = 16, kBlockSpacing = 20, kReach = 12;
constexpr double kMotionPerReference = 4;

/// In long sides. Around an object this is a turn of about 12°.
constexpr double kUsualSpacing = 0.05;
/// A short video is cut more finely, to give about this many frames.
constexpr int kFewestFrames = 12;

Grey halved(const Grey& image) {
    Grey half(image.width / 2, image.height / 2);
    for (int y = 0; y < half.height; ++y)
        for (int x = 0; x < half.width; ++x)
            half(x, y) = std::uint8_t((image(2 * x, 2 * y) + image(2 * x + 1, 2 * y) +
                                       image(2 * x, 2 * y + 1) + image(2 * x + 1, 2 * y + 1)) /
                                      4);
    return half;
}

int blockDifference(const Grey& a, const Grey& b, int x, int y, int dx, int dy) {
    int sum = 0;
    for (int row = 0; row < kBlock; ++row) {
        const std::uint8_t *first = &a(x, y + row), *second = &b(x + dx, y + dy + row);
        for (int column = 0; column < kBlock; ++column) sum += std::abs(first[column] - second[column]);
    }
    return sum;
}

/// A bare block, or one on a straight edge, matches in many places.
bool hasDetail(const Grey& image, int x, int y) {
    constexpr int kLeastContrast = 3 * kBlock * kBlock;
    return std::min({blockDifference(image, image, x, y, 2, 0), blockDifference(image, image, x, y, 0, 2),
                     blockDifference(image, image, x, y, 2, 2), blockDifference(image, image, x, y, 2, -2)}) >
           kLeastContrast;
}

double blockMotion(const Grey& before, const Grey& after, int x, int y) {
    std::pair<int, int> best{INT_MAX, 0};
    for (int dy = -kReach; dy <= kReach; ++dy)
        for (int dx = -kReach; dx <= kReach; ++dx)
            best = std::min(best, {blockDifference(before, after, x, y, dx, dy), dx * dx + dy * dy});
    return std::sqrt(best.second);
}

/// That of the faster parts, since an object may turn before a still background. Without any detail to
/// follow it is enough to take a new reference.
double motionBetween(const Grey& before, const Grey& after) {
    std::vector<double> motions;
    for (int y = kReach; y + kBlock + kReach <= before.height; y += kBlockSpacing)
        for (int x = kReach; x + kBlock + kReach <= before.width; x += kBlockSpacing)
            if (hasDetail(before, x, y)) motions.push_back(blockMotion(before, after, x, y));
    if (motions.empty()) return kMotionPerReference;
    std::sort(motions.begin(), motions.end());
    return motions[motions.size() * 4 / 5];
}

/// The mean squared Laplacian, which blur lowers sharply.
double sharpnessOf(const Grey& image) {
    std::int64_t sum = 0;
    for (int y = 1; y + 1 < image.height; ++y)
        for (int x = 1; x + 1 < image.width; ++x)
            sum += square(4 * image(x, y) - image(x - 1, y) - image(x + 1, y) - image(x, y - 1) -
                          image(x, y + 1));
    return double(sum) / double(maxOf<std::size_t>(image.pixels.size(), 1));
}

}  // namespace

void FrameChooser::add(const Grey& frame) {
    Grey half = halved(frame);
    const bool comparable = half.width == reference_.width && half.height == reference_.height;
    const double motion = comparable ? motionBetween(reference_, half) : 0;
    frames_.push_back({referenceTravel_ + motion / (kLongSide / 2.0), sharpnessOf(frame)});
    if (comparable && motion < kMotionPerReference) return;
    reference_ = std::move(half);
    referenceTravel_ = frames_.back().travel;
}

std::vector<int> FrameChooser::choose() const {
    double total = 0;
    for (const Frame& frame : frames_) total = std::max(total, frame.travel);
    const double spacing = std::max({std::min(kUsualSpacing, total / kFewestFrames),
                                     total / (kMostFrames - 1), 2 * kMotionPerReference / kLongSide});
    std::vector<int> chosen(kMostFrames, -1);
    std::vector<double> merits(kMostFrames, -1);
    for (int number = 0; number < int(frames_.size()); ++number) {
        const double place = frames_[number].travel / spacing, offCentre = place - std::round(place);
        const double merit = frames_[number].sharpness * (1 - 2 * square(offCentre));
        const auto stretch = std::size_t(std::lround(place));
        if (merit > merits[stretch]) merits[stretch] = merit, chosen[stretch] = number;
    }
    std::erase(chosen, -1);
    std::sort(chosen.begin(), chosen.end());
    return chosen;
}

}  // namespace maquette
