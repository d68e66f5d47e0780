#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/io/geometry/reading.h"

namespace maquette::geometry_io {
namespace {

/// Whether floats can hold it, which rules out NaN too.
bool isUsable(Vec3d v) {
    return squaredNorm(v) < 1e72;
}

/// Clips ears, so that a concave polygon keeps its outline. A convex one becomes a fan.
void triangulate(std::vector<int>& ring, const std::vector<Vec3d>& points, std::vector<Vec3i>& faces) {
    constexpr std::size_t kLongestClipped = 500;  // The work is cubic at worst.
    Vec3d normal;
    for (std::size_t i = 2; i < ring.size() && ring.size() > 3; ++i)
        normal += cross(points[ring[i - 1]] - points[ring[0]], points[ring[i]] - points[ring[0]]);
    const auto turn = [&](int a, int b, int c) {
        return dot(cross(points[b] - points[a], points[c] - points[a]), normal);
    };
    for (std::size_t at = 1; ring.size() > 3 && ring.size() <= kLongestClipped && at <= ring.size();) {
        const int a = ring[at - 1], b = ring[at % ring.size()], c = ring[(at + 1) % ring.size()];
        const auto inside = [&](int p) {
            return p != a && p != b && p != c && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 &&
                   turn(c, a, p) >= 0;
        };
        if (turn(a, b, c) <= 0 || std::ranges::any_of(ring, inside)) {
            ++at;
            continue;
        }
        faces.push_back({a, b, c});
        ring.erase(ring.begin() + std::ptrdiff_t(at % ring.size()));
        at = 1;
    }
    for (std::size_t i = 2; i < ring.size(); ++i) faces.push_back({ring[0], ring[i - 1], ring[i]});
}

/// `newIndex` is -1 for a vertex that is left out.
std::vector<Vec3i> facesOf(const Source& source, const Content& content, const std::vector<int>& newIndex) {
    std::vector<Vec3i> faces;
    std::vector<int> ring;
    std::size_t at = 0;
    for (std::size_t polygon = 0; polygon < content.polygonEnds.size(); ++polygon) {
        for (ring.clear(); at < content.polygonEnds[polygon]; ++at) {
            if (content.corners[at] < 0 || content.corners[at] >= std::ssize(newIndex))
                source.refuse(fmt::format("face {} uses a vertex that is not among the file's {}",
                                          polygon + 1, newIndex.size()));
            ring.push_back(newIndex[content.corners[at]]);
        }
        if (std::ranges::count(ring, -1) == 0) triangulate(ring, content.positions, faces);
    }
    return faces;
}

std::vector<int> dropUnusable(Content& content) {
    std::vector<int> newIndex(content.positions.size(), -1);
    int kept = 0;
    for (std::size_t i = 0; i < newIndex.size(); ++i) {
        if (!isUsable(content.positions[i])) continue;
        content.positions[kept] = content.positions[i];
        if (!content.normals.empty())
            content.normals[kept] = isUsable(content.normals[i].as<double>()) ? content.normals[i] : Vec3f{};
        if (!content.colors.empty()) content.colors[kept] = content.colors[i];
        newIndex[i] = kept++;
    }
    content.positions.resize(kept);
    if (!content.normals.empty()) content.normals.resize(kept);
    if (!content.colors.empty()) content.colors.resize(kept);
    return newIndex;
}

/// Zero, unless floats would lose detail. Medians keep a few stray points from deciding it.
Vec3d originOf(const std::vector<Vec3d>& points) {
    const std::vector<Vec3d> sample = thinned(points, 4096);
    const Vec3d middle = medianPoint(sample);
    const double spread = radiusHolding(sample, middle, 0.5);
    if (norm(middle) < 1024 && (norm(middle) < 64 * spread || spread == 0)) return {};
    // A round origin can be taken off a float without loss.
    const double unit = spread > 0 ? minOf(1.0, std::exp2(std::floor(std::log2(spread)))) : 1;
    return Vec3d{std::round(middle.x / unit), std::round(middle.y / unit), std::round(middle.z / unit)} *
           unit;
}

std::vector<Rgba8> colorsOf(const Content& content) {
    float largest = 0;
    for (const Vec3f color : content.colors)
        largest = maxOf(maxOf(maxOf(largest, color.x), color.y), color.z);
    const float scale = largest > 255.5F ? 1 / 256.0F : (largest <= 1.001F && !content.wholeColors ? 255 : 1);
    const float rounding = largest > 255.5F ? 0 : 0.5F;
    const auto byte = [&](float value) {
        return std::uint8_t(value > 0 ? minOf(value * scale + rounding, 255.0F) : 0);
    };
    std::vector<Rgba8> colors;
    colors.reserve(content.colors.size());
    for (const Vec3f color : content.colors)
        colors.push_back({byte(color.x), byte(color.y), byte(color.z), 255});
    return colors;
}

}  // namespace

Geometry assemble(const Source& source, Content& content) {
    if (content.positions.size() > std::size_t(std::numeric_limits<int>::max()))
        source.refuse("it holds more than 2,147,483,647 points");
    const std::vector<int> newIndex = dropUnusable(content);
    if (content.positions.empty()) source.refuse("it holds no points");
    if (const std::size_t dropped = newIndex.size() - content.positions.size(); dropped > 0)
        content.extras.warnings.push_back(
            {"points_not_finite", fmt::format("{}: left out {} without finite coordinates.",
                                              source.path.filename().string(), counted(dropped, "point"))});

    Geometry geometry{.origin = originOf(content.positions),
                      .normals = std::move(content.normals),
                      .colors = colorsOf(content),
                      .faces = facesOf(source, content, newIndex)};
    geometry.positions.reserve(content.positions.size());
    std::vector<Vec3f>& remainders = content.extras.remainders;
    for (const Vec3d position : content.positions)
        geometry.positions.push_back((position - geometry.origin).as<float>());
    for (std::size_t i = 0; i < content.positions.size(); ++i) {
        const Vec3d lost = content.positions[i] - geometry.origin - geometry.positions[i].as<double>();
        if (lost == Vec3d{}) continue;
        remainders.resize(content.positions.size());
        remainders[i] = lost.as<float>();
    }
    return geometry;
}

}  // namespace maquette::geometry_io
