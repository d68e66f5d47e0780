#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "core/base/geometry.h"

// Finds faces that cut or touch each other, in exact integers, with no code of the product's.
namespace maquette::test::crossings {

using Point = Vec3<std::int64_t>;
using Face = std::array<Point, 3>;
__extension__ using Wide = __int128;

inline int signOf(Wide value) {
    return value > 0 ? 1 : value < 0 ? -1 : 0;
}

inline int sideOf(Point a, Point b, Point c, Point d) {
    return signOf(dot(cross((b - a).as<Wide>(), (c - a).as<Wide>()), (d - a).as<Wide>()));
}

/// Of three points in a face's plane, seen from its front.
inline int turnOf(const Face& face, Point a, Point b, Point c) {
    const Point normal = cross(face[1] - face[0], face[2] - face[0]);
    return signOf(dot(normal.as<Wide>(), cross(b - a, c - a).as<Wide>()));
}

inline bool meets(const Face& face, Point p, Point q) {
    const int first = sideOf(face[0], face[1], face[2], p), second = sideOf(face[0], face[1], face[2], q);
    if (first * second > 0) return false;
    std::array<int, 3> sides{};
    if (first != 0 || second != 0) {
        for (int k = 0; k < 3; ++k) sides[k] = sideOf(p, q, face[k], face[(k + 1) % 3]);
        return std::ranges::min(sides) >= 0 || std::ranges::max(sides) <= 0;
    }
    // In one plane, they are apart if the line of an edge or of the segment parts them.
    for (int k = 0; k < 3; ++k) {
        const Point from = face[k], to = face[(k + 1) % 3];
        if (turnOf(face, from, to, p) < 0 && turnOf(face, from, to, q) < 0) return false;
        sides[k] = turnOf(face, p, q, from);
    }
    return std::ranges::min(sides) <= 0 && std::ranges::max(sides) >= 0;
}

/// Anywhere but in the corners and the edge that they share.
inline bool cut(const std::vector<Point>& points, Vec3i first, Vec3i second) {
    const auto has = [](Vec3i face, int vertex) {
        return face.x == vertex || face.y == vertex || face.z == vertex;
    };
    for (int turn = 0; turn < 2; ++turn, std::swap(first, second)) {
        const Face face{points[first.x], points[first.y], points[first.z]};
        for (int k = 0; k < 3; ++k) {
            const int p = second[k], q = second[(k + 1) % 3], tip = second[(k + 2) % 3];
            if (!has(first, p) && !has(first, q) && meets(face, points[p], points[q])) return true;
            if (has(first, p) && has(first, q) && sideOf(face[0], face[1], face[2], points[tip]) == 0 &&
                turnOf(face, points[p], points[q], points[tip]) ==
                    turnOf(face, points[p], points[q], points[first.x + first.y + first.z - p - q]))
                return true;
        }
    }
    return false;
}

/// The pairs of faces that do, in a mesh whose faces are of about one size.
inline int countIn(const Geometry& mesh) {
    float largest = 0;
    for (const Vec3f position : mesh.positions) largest = std::max(largest, norm(position));
    std::vector<Point> points;
    for (const Vec3f position : mesh.positions)
        points.push_back(
            (position.as<double>() * std::ldexp(1.0, 27 - std::ilogb(largest))).as<std::int64_t>());
    struct Bounds {
        Point low, high;
    };
    std::vector<Bounds> bounds;
    std::int64_t cell = 1;
    for (const auto [a, b, c] : mesh.faces) {
        const auto [low, high] =
            bounds.emplace_back(Bounds{lowest(points[a], lowest(points[b], points[c])),
                                       highest(points[a], highest(points[b], points[c]))});
        cell = std::max({cell, high.x - low.x, high.y - low.y, high.z - low.z});
    }
    const auto cellOf = [cell](Point p) { return (p + Point{1 << 28, 1 << 28, 1 << 28}) / cell; };
    const auto keyOf = [](Point p) { return p.x << 42 | p.y << 21 | p.z; };
    std::vector<std::pair<std::int64_t, int>> entries;
    for (int face = 0; face < int(bounds.size()); ++face) {
        const Point low = cellOf(bounds[face].low), high = cellOf(bounds[face].high);
        for (auto x = low.x; x <= high.x; ++x)
            for (auto y = low.y; y <= high.y; ++y)
                for (auto z = low.z; z <= high.z; ++z) entries.emplace_back(keyOf({x, y, z}), face);
    }
    std::ranges::sort(entries);
    int count = 0;
    for (std::size_t i = 0; i < entries.size(); ++i)
        for (std::size_t k = i + 1; k < entries.size() && entries[k].first == entries[i].first; ++k) {
            const int a = entries[i].second, b = entries[k].second;
            const Point low = highest(bounds[a].low, bounds[b].low),
                        high = lowest(bounds[a].high, bounds[b].high);
            if (highest(low, high) == high && keyOf(cellOf(low)) == entries[i].first)
                count += cut(points, mesh.faces[a], mesh.faces[b]) ? 1 : 0;
        }
    return count;
}

}  // namespace maquette::test::crossings
