#include "core/align/thinning.h"

#include <algorithm>
#include <bit>

#include "core/base/random.h"
#include "core/base/statistics.h"

namespace maquette::align {
namespace {

/// Numbers the distinct keys in the order of their first appearance. Returns each point's number.
template <class KeyOf>
std::vector<int> groupsOf(const std::vector<Vec3f>& points, const KeyOf& keyOf) {
    std::vector<int> table(std::bit_ceil(2 * points.size() + 1), -1), groups(points.size());
    std::vector<Vec3i> keys;
    for (std::size_t i = 0; i < points.size(); ++i) {
        const Vec3i key = keyOf(points[i]);
        std::size_t slot = scramble(scramble(scramble(key.x) + key.y) + key.z) & (table.size() - 1);
        while (table[slot] >= 0 && keys[table[slot]] != key) slot = (slot + 1) & (table.size() - 1);
        if (table[slot] < 0) {
            table[slot] = int(keys.size());
            keys.push_back(key);
        }
        groups[i] = table[slot];
    }
    return groups;
}

std::vector<float> sizesOf(const std::vector<int>& groups) {
    std::vector<float> sizes(groups.empty() ? 0 : *std::ranges::max_element(groups) + 1);
    for (const int group : groups) ++sizes[group];
    return sizes;
}

template <class Keep>
void keepPoints(ScanPoints& scan, const Keep& keep) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < scan.positions.size(); ++i) {
        if (!keep(i)) continue;
        scan.positions[count] = scan.positions[i];
        if (!scan.normals.empty()) scan.normals[count] = scan.normals[i];
        if (!scan.colors.empty()) scan.colors[count] = scan.colors[i];
        ++count;
    }
    scan.positions.resize(count);
    if (!scan.normals.empty()) scan.normals.resize(count);
    if (!scan.colors.empty()) scan.colors.resize(count);
}

/// Gives the vertices their faces' normals, and scatters points over faces that are much larger than a
/// point's share of the area.
void takeFaces(const Geometry& mesh, ScanPoints& scan) {
    constexpr double kFewestPoints = 60'000;
    const auto areaNormal = [&](Vec3i f) {
        return cross(mesh.positions[f.y] - mesh.positions[f.x], mesh.positions[f.z] - mesh.positions[f.x]);
    };
    scan.normals.assign(scan.positions.size(), {});
    double area = 0;
    for (const Vec3i face : mesh.faces) {
        area += norm(areaNormal(face));
        for (int k = 0; k < 3; ++k) scan.normals[face[k]] += areaNormal(face);
    }
    for (Vec3f& normal : scan.normals) normal = normalized(normal);
    Random random(0);
    for (const Vec3i face : mesh.faces) {
        const int count = area > 0 ? int(norm(areaNormal(face)) / area * kFewestPoints) : 0;
        const Vec3f corner = mesh.positions[face.x];
        for (int i = 0; i < count && count > 2; ++i) {
            Vec2f at{random.uniform(), random.uniform()};
            if (at.x + at.y > 1) at = Vec2f{1, 1} - at;
            scan.positions.push_back(corner + (mesh.positions[face.y] - corner) * at.x +
                                     (mesh.positions[face.z] - corner) * at.y);
            scan.normals.push_back(normalized(areaNormal(face)));
            if (!mesh.colors.empty())
                scan.colors.push_back(mesh.colors[face[at.x > 0.5f ? 1 : (at.y > 0.5f ? 2 : 0)]]);
        }
    }
}

void dropRepeats(ScanPoints& scan) {
    constexpr float kSmallestPile = 32, kPileShare = 0.002f;  // Far more than a mesh repeats a vertex.
    const std::vector<int> groups =
        groupsOf(scan.positions, [](Vec3f p) { return std::bit_cast<Vec3i>(p + Vec3f{}); });
    const std::vector<float> sizes = sizesOf(groups);
    const float pile = maxOf(kSmallestPile, kPileShare * float(groups.size()));
    int next = 0;
    keepPoints(scan, [&](std::size_t i) {
        if (groups[i] != next) return false;
        if (sizes[next] >= pile && !scan.viewpoint) scan.viewpoint = scan.positions[i];
        return sizes[next++] < pile;
    });
}

std::vector<Vec3f> sampleOf(const std::vector<Vec3f>& points, int most) {
    if (std::ssize(points) <= most) return points;
    std::vector<Vec3f> sample(most);
    Random random(1);
    const double stride = double(points.size()) / most;
    for (int i = 0; i < most; ++i) sample[i] = points[std::size_t((i + double(random.uniform())) * stride)];
    return sample;
}

std::vector<int> cellsOf(const std::vector<Vec3f>& positions, float cell) {
    const auto index = [scale = 1 / cell](float x) {
        return int(std::floor(clampTo(x * scale, -1e9f, 1e9f)));
    };
    return groupsOf(positions, [&](Vec3f p) { return Vec3i{index(p.x), index(p.y), index(p.z)}; });
}

}  // namespace

ScanPoints pointsOf(const Geometry& geometry, const std::optional<Vec3d>& viewpoint) {
    ScanPoints scan{.positions = geometry.positions, .normals = geometry.normals, .colors = geometry.colors};
    if (viewpoint) scan.viewpoint = (*viewpoint - geometry.origin).as<float>();
    if (!geometry.faces.empty()) takeFaces(geometry, scan);
    dropRepeats(scan);
    const Vec3f middle = medianPoint(sampleOf(scan.positions, kMedianSamples));
    scan.middle = geometry.origin + middle.as<double>();
    for (Vec3f& position : scan.positions) position -= middle;
    if (scan.viewpoint) *scan.viewpoint -= middle;
    return scan;
}

Thinned thin(const std::vector<Vec3f>& positions, const std::vector<Vec3f>& normals, float cell) {
    Thinned cells{.cellOfPoint = cellsOf(positions, cell)};
    cells.counts = sizesOf(cells.cellOfPoint);
    std::vector<Vec3d> sums(cells.counts.size());
    cells.normals.resize(normals.empty() ? 0 : sums.size());
    for (std::size_t i = 0; i < positions.size(); ++i) {
        sums[cells.cellOfPoint[i]] += positions[i].as<double>();
        if (!normals.empty()) cells.normals[cells.cellOfPoint[i]] += normals[i];
    }
    for (std::size_t i = 0; i < sums.size(); ++i)
        cells.positions.push_back((sums[i] / cells.counts[i]).as<float>());
    return cells;
}

float cellSizeFor(const std::vector<Vec3f>& positions, int wanted) {
    constexpr int kSamplesPerCell = 16, kRounds = 12;
    constexpr float kFewestPerCell = 5, kTolerance = 0.05f;
    const std::vector<Vec3f> sample = sampleOf(positions, kSamplesPerCell * wanted);
    std::vector<float> distances;
    for (const Vec3f point : sample) distances.push_back(norm(point));
    const float goal = minOf(float(wanted), float(sample.size()) / kFewestPerCell);
    // Cells with one point are not counted, since strays fill any number of them. That count falls again for
    // cells that are too small, so the search comes from above.
    float cell = median(distances) / 2;
    for (int round = 0; round < kRounds && cell > 0; ++round) {
        const std::vector<float> sizes = sizesOf(cellsOf(sample, cell));
        const float filled = float(std::ranges::count_if(sizes, [](float size) { return size > 1; }));
        if (std::abs(filled - goal) < kTolerance * goal || 2 * sizes.size() > sample.size()) break;
        cell *= clampTo(std::sqrt(filled / goal), 0.5f, 2.0f);
    }
    return cell;
}

void dropStrays(ScanPoints& scan, float cell) {
    constexpr std::size_t kWellFilled = 4;  // Points in a cell, on average.
    const std::vector<int> cells = cellsOf(scan.positions, cell);
    const std::vector<float> sizes = sizesOf(cells);
    if (kWellFilled * sizes.size() < cells.size())
        keepPoints(scan, [&](std::size_t i) { return sizes[cells[i]] > 1; });
}

}  // namespace maquette::align
