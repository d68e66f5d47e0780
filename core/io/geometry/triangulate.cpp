#include <algorithm>

#include "core/io/geometry/reading.h"

namespace maquette::geometry_io {

// Clips ears, so that a concave polygon keeps its outline. A convex one becomes a fan.
bool triangulate(const std::vector<int>& ring, const std::vector<Vec3d>& points, std::vector<Vec3i>& faces) {
    constexpr std::size_t kMostTests = 400'000'000;  // About a second; a star of 20,000 corners takes less.
    const int count = int(ring.size());
    if (count == 3) faces.push_back({ring[0], ring[1], ring[2]});
    if (count <= 3) return true;
    Vec3d normal;
    for (int i = 2; i < count; ++i)
        normal += cross(points[ring[i - 1]] - points[ring[0]], points[ring[i]] - points[ring[0]]);
    const auto turn = [&](int a, int b, int c) {
        return dot(cross(points[ring[b]] - points[ring[a]], points[ring[c]] - points[ring[a]]), normal);
    };
    std::vector<int> before(count), after(count),
        dents;  // Only a corner that is not convex can lie in an ear.
    for (int i = 0; i < count; ++i) {
        before[i] = (i + count - 1) % count;
        after[i] = (i + 1) % count;
        if (!(turn(before[i], i, after[i]) > 0)) dents.push_back(i);
    }
    int b = 1;
    std::size_t tests = 0;
    for (int left = count, tried = 0; left > 3 && tried < left; b = after[b]) {
        const int a = before[b], c = after[b];
        const auto inside = [&](int p) {
            return ring[p] != ring[a] && ring[p] != ring[b] && ring[p] != ring[c] && turn(a, b, p) >= 0 &&
                   turn(b, c, p) >= 0 && turn(c, a, p) >= 0;
        };
        ++tried;
        if (!(turn(a, b, c) > 0)) continue;
        if ((tests += dents.size()) > kMostTests) return false;
        if (std::ranges::any_of(dents, inside)) continue;
        faces.push_back({ring[a], ring[b], ring[c]});
        after[a] = c;
        before[c] = a;
        --left;
        tried = 0;
        for (const int beside : {a, c})
            if (turn(before[beside], beside, after[beside]) > 0) std::erase(dents, beside);
    }
    for (const int first = before[b]; after[b] != first; b = after[b])
        faces.push_back({ring[first], ring[b], ring[after[b]]});
    return true;
}

}  // namespace maquette::geometry_io
