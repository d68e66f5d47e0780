#include "core/measure/volume.h"

#include <algorithm>
#include <map>

#include "core/base/directions.h"
#include "core/base/parallel.h"
#include "core/base/partition.h"
#include "core/base/planar.h"

namespace maquette::measure {
namespace {

/// An area below this share of those beside it is left over from rounding.
constexpr double kRounding = 1e-9;

Vec2d flat(Vec3d point) {
    return {point.x, point.y};
}

/// Keeps what lies left of the line from a to b. A concave polygon may come out with edges that run there
/// and back, which add nothing to any integral.
void clip(std::vector<Vec2d>& polygon, Vec2d a, Vec2d b, std::vector<Vec2d>& spare) {
    spare.clear();
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Vec2d from = polygon[i], to = polygon[(i + 1) % polygon.size()];
        const double here = planarTurn(a, b, from), there = planarTurn(a, b, to);
        if (here >= 0) spare.push_back(from);
        if ((here >= 0) != (there >= 0)) spare.push_back(from + (to - from) * (here / (here - there)));
    }
    polygon.swap(spare);
}

/// Adds a face, in the plane's frame, as if z were the side that the surface faces.
void addFace(Heap& heap, Vec3d a, Vec3d b, Vec3d c, std::vector<Vec2d>& polygon, std::vector<Vec2d>& spare) {
    const Vec3d normal = cross(b - a, c - a);
    // A wall holds no volume, and has no shadow to clip.
    if (std::abs(normal.z) <= kRounding * norm(normal)) return;
    if (normal.z < 0) std::swap(b, c);
    for (const auto& [from, to] : {std::pair{a, b}, {b, c}, {c, a}})
        clip(polygon, flat(from), flat(to), spare);
    double area = 0, volume = 0;
    for (std::size_t i = 2; i < polygon.size(); ++i) {
        const double part = planarTurn(polygon[0], polygon[i - 1], polygon[i]) / 2;
        const Vec2d middle = (polygon[0] + polygon[i - 1] + polygon[i]) / 3;
        area += part;
        volume += part * (a.z - dot(flat(normal), middle - flat(a)) / normal.z);
    }
    if (area <= kRounding * std::abs(normal.z)) return;
    const double sign = normal.z > 0 ? 1 : -1;
    (volume > 0 ? heap.above : heap.below) += sign * std::abs(volume);
    heap.coveredArea += sign * area;
    heap.surfaceArea += area * norm(normal) / std::abs(normal.z);
    heap.height = maxOf(heap.height, std::abs(volume) / area);
}

/// The edges that no face runs along the other way.
std::vector<std::pair<int, int>> rimOf(const Geometry& mesh) {
    std::vector<std::pair<int, int>> edges, reversed, rim;
    for (const Vec3i face : mesh.faces)
        for (int corner = 0; corner < 3; ++corner) {
            edges.emplace_back(face[corner], face[(corner + 1) % 3]);
            reversed.emplace_back(face[(corner + 1) % 3], face[corner]);
        }
    std::ranges::sort(edges);
    std::ranges::sort(reversed);
    std::ranges::set_difference(edges, reversed, std::back_inserter(rim));
    return rim;
}

}  // namespace

Outline outlineOf(const std::vector<Vec3d>& points) {
    const std::size_t count = points.size();
    Vec3d middle, normal;
    for (const Vec3d point : points) middle += point / double(count);
    for (std::size_t i = 0; i < count; ++i)
        normal += cross(points[i] - middle, points[(i + 1) % count] - middle);
    Outline outline{.area = norm(normal) / 2};
    const Vec3d z = normalized(normal), x = squareTo(z);
    const Mat3d rotation{{x, cross(z, x), z}};
    outline.planeFromModel = {rotation, -(rotation * middle)};
    for (const Vec3d point : points) {
        const Vec3d onPlane = outline.planeFromModel * point;
        outline.corners.push_back(flat(onPlane));
        if (count > 3) outline.unevenness += square(onPlane.z) / double(count - 3);
    }
    outline.unevenness = std::sqrt(outline.unevenness);
    const auto at = [&](std::size_t i) { return outline.corners[i % count]; };
    const auto parts = [&](std::size_t i, std::size_t j) {
        return planarTurn(at(i), at(i + 1), at(j)) * planarTurn(at(i), at(i + 1), at(j + 1)) <
               -square(kRounding * outline.area);
    };
    for (std::size_t i = 0; i < count; ++i)
        for (std::size_t j = i + 2; j < count; ++j) outline.crossesItself |= parts(i, j) && parts(j, i);
    return outline;
}

Heap heapWithin(const Geometry& mesh, const Outline& outline) {
    constexpr std::size_t kGrain = 1 << 14;
    Vec2d low = outline.corners.front(), high = low;
    for (const Vec2d corner : outline.corners) low = lowest(low, corner), high = highest(high, corner);
    std::vector<Heap> parts(mesh.faces.size() / kGrain + 1);
    parallelRanges(mesh.faces.size(), kGrain, [&](std::size_t begin, std::size_t end) {
        std::vector<Vec2d> polygon, spare;
        for (std::size_t face = begin; face < end; ++face) {
            const auto corner = [&](int i) {
                return outline.planeFromModel * mesh.positions[mesh.faces[face][i]].as<double>();
            };
            const Vec3d a = corner(0), b = corner(1), c = corner(2);
            const Vec3d least = lowest(a, lowest(b, c)), most = highest(a, highest(b, c));
            if (most.x < low.x || most.y < low.y || least.x > high.x || least.y > high.y) continue;
            polygon = outline.corners;
            addFace(parts[face / kGrain], a, b, c, polygon, spare);
        }
    });
    Heap heap;
    for (const Heap& part : parts)
        heap = {heap.above + part.above, heap.below + part.below, heap.surfaceArea + part.surfaceArea,
                heap.coveredArea + part.coveredArea, maxOf(heap.height, part.height)};
    if (heap.coveredArea >= 0) return heap;
    return {0 - heap.below, 0 - heap.above, heap.surfaceArea, -heap.coveredArea, heap.height};
}

Body bodyOf(const Geometry& mesh) {
    Body body;
    if (mesh.faces.empty()) return body;
    const auto at = [&](int vertex) {
        return mesh.positions[vertex].as<double>() - mesh.positions[0].as<double>();
    };
    for (const Vec3i face : mesh.faces) {
        body.area += norm(cross(at(face.y) - at(face.x), at(face.z) - at(face.x))) / 2;
        body.volume += dot(at(face.x), cross(at(face.y), at(face.z))) / 6;
    }
    const std::vector<std::pair<int, int>> rim = rimOf(mesh);
    Partition loops(mesh.positions.size());
    for (const auto& [from, to] : rim) loops.join(from, to);
    std::map<int, std::vector<std::pair<Vec3d, Vec3d>>> openings;
    for (const auto& [from, to] : rim) openings[loops.rootOf(from)].emplace_back(at(from), at(to));
    for (const auto& [loop, edges] : openings) {
        Vec3d middle, normal;
        for (const auto& [from, to] : edges) middle += from / double(edges.size());
        double lidArea = 0, variance = 0;
        for (const auto& [from, to] : edges) {
            body.volume += dot(middle, cross(to, from)) / 6;
            body.rimLength += norm(to - from);
            normal += cross(from - middle, to - middle);
            lidArea += norm(cross(from - middle, to - middle)) / 2;
        }
        for (const auto& [from, to] : edges)
            variance += square(dot(from - middle, normalized(normal))) / double(edges.size());
        body.lidDeviation += lidArea * std::sqrt(variance);
    }
    body.openings = int(openings.size());
    body.volume = std::abs(body.volume);  // A room faces inward.
    return body;
}

}  // namespace maquette::measure
