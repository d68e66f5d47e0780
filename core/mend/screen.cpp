#include "core/mend/screen.h"

#include <algorithm>
#include <atomic>

namespace maquette::mend {

void Screen::draw(const std::vector<Vec3i>& faces, float widestPx) {
    depths_ = Image<float>(size_.x, size_.y);
    std::ranges::fill(depths_.pixels, kNoDepth);
    forAll(faces.size(),
           [&](std::size_t i) { drawFace(at(faces[i].x), at(faces[i].y), at(faces[i].z), widestPx); });
}

void Screen::drawFace(Vec3f a, Vec3f b, Vec3f c, float widestPx) {
    // Neighbours overlap by this share, so that rounding leaves no gap between them.
    constexpr float kOverlap = 1e-4f;
    const Vec3f low = lowest(a, lowest(b, c)), high = highest(a, highest(b, c)), ab = b - a, ac = c - a;
    const float area = ab.x * ac.y - ab.y * ac.x;
    if (!(std::abs(area) > 0) || high.x - low.x > widestPx) return;
    // The first pixel whose centre lies beyond the coordinate.
    const auto after = [](float at, int size) { return int(clampTo(at + 0.5f, 0.0f, float(size))); };
    const int left = after(low.x, size_.x), right = after(high.x, size_.x), bottom = after(high.y, size_.y);
    for (int y = after(low.y, size_.y); y < bottom; ++y) {
        for (int x = left; x < right; ++x) {
            const float dx = float(x) + 0.5f - a.x, dy = float(y) + 0.5f - a.y;
            const float u = (dx * ac.y - dy * ac.x) / area, v = (ab.x * dy - ab.y * dx) / area;
            if (u < -kOverlap || v < -kOverlap || u + v > 1 + kOverlap) continue;
            const float depth = a.z + u * ab.z + v * ac.z;
            const std::atomic_ref<float> nearest(depths_(x, y));
            float known = nearest.load(std::memory_order_relaxed);
            while (depth < known && !nearest.compare_exchange_weak(known, depth)) {
            }
        }
    }
}

// On a slope the point lies between the four pixels around it, so the furthest of those decides.
bool Screen::hides(Vec3f point, float slack) const {
    float furthest = -kNoDepth;
    for (const float dy : {-0.5f, 0.5f})
        for (const float dx : {-0.5f, 0.5f}) {
            const float depth =
                depths_(minOf(int(point.x + dx), size_.x - 1), minOf(int(point.y + dy), size_.y - 1));
            if (depth < kNoDepth) furthest = maxOf(furthest, depth);
        }
    return furthest > -kNoDepth && point.z > furthest + slack;
}

}  // namespace maquette::mend
