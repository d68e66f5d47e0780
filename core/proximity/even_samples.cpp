#include "core/proximity/even_samples.h"

#include "core/base/error.h"
#include "core/base/launch.h"
#include "core/base/random.h"
#include "core/mend/parts.h"
#include "core/proximity/tree_kernels.h"

namespace maquette::proximity {
namespace {

/// One point at random from each stretch, since a fixed stride could fall in step with a scanner's rows.
Geometry someOfTheCloud(const Geometry& cloud, std::size_t count) {
    Geometry samples{cloud.origin};
    const std::size_t size = cloud.positions.size();
    count = minOf(count, size);
    Random random(1);
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t first = i * size / count;
        const std::size_t chosen = first + random.below(int((i + 1) * size / count - first));
        samples.positions.push_back(cloud.positions[chosen]);
        if (!cloud.normals.empty()) samples.normals.push_back(cloud.normals[chosen]);
    }
    return samples;
}

}  // namespace

Geometry evenSamples(const Geometry& shape, int count) {
    const std::vector<Vec3f>& p = shape.positions;
    const double area = 2 * mend::areaOf(shape);  // As the lengths of the area vectors add up.
    if (!(area > 0) || !std::isfinite(area)) return someOfTheCloud(shape, count);
    Geometry samples{shape.origin};
    Random random(1);
    double passed = 0, next = random.uniform();
    for (const Vec3i face : shape.faces) {
        const Vec3f normal = mend::areaVectorOf(p, face);
        passed += norm(normal) * count / area;
        while (next < passed && int(samples.positions.size()) < count) {
            const float root = std::sqrt(random.uniform()), share = random.uniform();
            samples.positions.push_back(p[face.x] + (p[face.y] - p[face.x]) * (root * share) +
                                        (p[face.z] - p[face.x]) * (root * (1 - share)));
            samples.normals.push_back(normalized(normal));
            next = double(samples.positions.size()) + random.uniform();
        }
    }
    return samples;
}

Extent extentOf(const std::vector<Vec3f>& points) {
    Extent extent{points.front(), points.front()};
    for (const Vec3f point : points) extent = {lowest(extent.low, point), highest(extent.high, point)};
    return extent;
}

Extent extentOf(Backend& backend, Span<const Vec3f> points, const Mat3f& turn) {
    require(!points.empty(), "there is something to bound");
    constexpr int kParts = 8192;
    Buffer<TreeNode> parts(backend, kParts);
    forEach(backend, kParts, BoundPoints{points, turn, parts});
    std::vector<Vec3f> corners;
    for (const TreeNode& box : parts.download()) corners.insert(corners.end(), {box.low, box.high});
    return extentOf(corners);
}

}  // namespace maquette::proximity
