#include "core/mend/select.h"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "core/base/color.h"
#include "core/mend/face_list.h"
#include "core/mend/screen.h"

namespace maquette::mend {
namespace {

using Kind = Pick::Kind;

constexpr std::size_t kViewNumbers = 12;
/// The longer side of the raster that an outline is drawn on: about as fine as the screen that it came from.
constexpr double kStencilPx = 1024;
/// A face counts as visible this many of those pixels behind the surface, which allows for its creases.
constexpr float kDepthSlackPx = 3;

Vec3d pointAt(const std::vector<double>& numbers, std::size_t first) {
    return {numbers[first], numbers[first + 1], numbers[first + 2]};
}

Vec3f centreOf(const Geometry& mesh, Vec3i face) {
    return (mesh.positions[face.x] + mesh.positions[face.y] + mesh.positions[face.z]) / 3;
}

/// The part of a view that an outline or a stroke covers.
struct Stencil {
    Vec2d corner;
    double pixelsPerUnit = 1;
    Image<std::uint8_t> cover;
};

void fillOutline(Image<std::uint8_t>& cover, const std::vector<Vec2d>& outline, int y) {
    const double at = y + 0.5;
    std::vector<double> crossings;
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const Vec2d a = outline[i], b = outline[(i + 1) % outline.size()];
        if ((a.y > at) != (b.y > at)) crossings.push_back(a.x + (b.x - a.x) * (at - a.y) / (b.y - a.y));
    }
    std::ranges::sort(crossings);
    for (std::size_t i = 0; i + 1 < crossings.size(); i += 2)
        for (int x = int(std::lround(crossings[i])); x + 0.5 < crossings[i + 1]; ++x) cover(x, y) = 1;
}

void fillStroke(Image<std::uint8_t>& cover, const std::vector<Vec2d>& path, double radius, int y) {
    for (std::size_t i = 0; i < path.size(); ++i) {
        const Vec2d a = path[i], b = path[minOf(i + 1, path.size() - 1)];
        if (y + 0.5 < minOf(a.y, b.y) - radius || y + 0.5 > maxOf(a.y, b.y) + radius) continue;
        const int end = minOf(int(maxOf(a.x, b.x) + radius) + 1, cover.width);
        for (int x = maxOf(int(minOf(a.x, b.x) - radius), 0); x < end; ++x) {
            if (cover(x, y) != 0) continue;
            const Vec2d offset = Vec2d{x + 0.5, y + 0.5} - a;
            const double along = a == b ? 0 : clampTo(dot(offset, b - a) / squaredNorm(b - a), 0.0, 1.0);
            if (squaredNorm(offset - (b - a) * along) <= radius * radius) cover(x, y) = 1;
        }
    }
}

Stencil stencilOf(const Pick& pick) {
    const bool isBrush = pick.kind == Kind::Brush || pick.kind == Kind::VisibleBrush;
    const double radius = isBrush ? pick.numbers[kViewNumbers] : 0;
    std::vector<Vec2d> path;
    for (std::size_t i = kViewNumbers + (isBrush ? 1 : 0); i < pick.numbers.size(); i += 2)
        path.push_back({pick.numbers[i], pick.numbers[i + 1]});
    Vec2d low = path.front(), high = low;
    for (const Vec2d point : path) {
        low = lowest(low, point - Vec2d{radius, radius});
        high = highest(high, point + Vec2d{radius, radius});
    }
    const double side = maxOf(high.x - low.x, high.y - low.y);
    Stencil stencil{low, side > 1e-30 ? kStencilPx / side : 1};
    const Vec2d size = (high - low) * stencil.pixelsPerUnit;
    stencil.cover = Image<std::uint8_t>(int(size.x) + 1, int(size.y) + 1);
    for (Vec2d& point : path) point = (point - low) * stencil.pixelsPerUnit;
    parallelFor(stencil.cover.height, [&](std::size_t y) {
        isBrush ? fillStroke(stencil.cover, path, radius * stencil.pixelsPerUnit, int(y))
                : fillOutline(stencil.cover, path, int(y));
    });
    return stencil;
}

/// Sets the flags of the faces that pass a test.
struct Marker {
    Flags& flags;
    const Geometry& mesh;
    std::uint8_t value;

    template <class Test>
    void operator()(const Test& passes) const {
        forAll(flags.size(), [&](std::size_t i) {
            if (flags[i] != value && passes(mesh.faces[i])) flags[i] = value;
        });
    }
};

void markInView(const Marker& mark, const Pick& pick, const Similarity& pickFromMesh) {
    const Stencil stencil = stencilOf(pick);
    const std::vector<double>& n = pick.numbers;
    const Mat3d given{{pointAt(n, 0), pointAt(n, 4), pointAt(n, 8)}};
    const Mat3d linear = given * pickFromMesh.rotation * pickFromMesh.scale;
    const Vec3d offset = given * pickFromMesh.translation + Vec3d{n[3], n[7], n[11]};
    const bool isParallel = linear.rows[2] == Vec3d{};
    // Depths are scaled so that one of them is as long as a pixel is wide there.
    const Vec3d forward = normalized(isParallel ? cross(linear.rows[0], linear.rows[1]) : linear.rows[2]);
    const double focal = stencil.pixelsPerUnit * norm(cross(linear.rows[0], forward)) /
                         (isParallel ? offset.z : norm(linear.rows[2]));
    const auto project = [&](Vec3f position) {
        const Vec3d p = linear * position.as<double>() + offset;
        if (!(p.z > 0)) return Screen::kOutOfView;
        const Vec2d pixel = (Vec2d{p.x, p.y} * (1 / p.z) - stencil.corner) * stencil.pixelsPerUnit;
        return Vec3f{float(pixel.x), float(pixel.y),
                     float(isParallel ? dot(forward, position.as<double>()) : -1 / p.z)};
    };
    Screen screen(mark.mesh.positions, {stencil.cover.width, stencil.cover.height}, project);
    const bool isVisibleOnly = pick.kind == Kind::VisibleLasso || pick.kind == Kind::VisibleBrush;
    if (isVisibleOnly) screen.draw(mark.mesh.faces);
    // Floats round a depth by about this share of it.
    constexpr float kRounding = 1e-6f;
    const auto slack = float(kDepthSlackPx / focal);
    mark([&](Vec3i face) {
        const Vec3f p = screen.centreOf(face);
        if (!screen.holds(p) || stencil.cover(int(p.x), int(p.y)) == 0) return false;
        return !isVisibleOnly ||
               !screen.hides(p, (isParallel ? slack : -p.z * slack) + kRounding * std::abs(p.z));
    });
}

void markSmall(const Marker& mark, double percent) {
    const Geometry& mesh = mark.mesh;
    const std::vector<int> pieces = piecesOf(mesh.positions.size(), mesh.faces);
    // Faces of one piece come in runs, so each range of them has few sums.
    std::vector<std::vector<std::pair<int, float>>> runs(mesh.faces.size() / kGrain + 1);
    parallelRanges(mesh.faces.size(), kGrain, [&](std::size_t begin, std::size_t end) {
        auto& own = runs[begin / kGrain];
        for (std::size_t i = begin; i < end; ++i) {
            const int piece = pieces[mesh.faces[i].x];
            if (own.empty() || own.back().first != piece) own.emplace_back(piece, 0);
            own.back().second += norm(areaVectorOf(mesh.positions, mesh.faces[i]));
        }
    });
    std::vector<float> areas(pieces.size());
    float largest = 0;
    for (const auto& range : runs)
        for (const auto& [piece, area] : range) largest = maxOf(largest, areas[piece] += area);
    mark([&](Vec3i face) { return areas[pieces[face.x]] < largest * percent / 100; });
}

}  // namespace

bool Pick::isComplete() const {
    const std::size_t count = numbers.size();
    switch (kind) {
    case Kind::All:
    case Kind::Invert:
    case Kind::Grow: return count == 0;
    case Kind::Box: return count == 6;
    case Kind::Ball:
    case Kind::Color: return count == 4 && numbers[3] >= 0;
    case Kind::Lasso:
    case Kind::VisibleLasso: return count >= kViewNumbers + 6 && count % 2 == 0;
    case Kind::Brush:
    case Kind::VisibleBrush: return count >= kViewNumbers + 3 && count % 2 == 1 && numbers[kViewNumbers] > 0;
    case Kind::Piece: return count == 3;
    case Kind::Small:
    case Kind::Uncertain: return count == 1 && numbers[0] >= 0;
    }
    return false;
}

void select(Flags& selected, const Geometry& mesh, const Pick& pick, const Similarity& pickFromMesh) {
    if (mesh.faces.empty()) return;
    const Marker mark{selected, mesh, std::uint8_t(pick.subtracts ? 0 : 1)};
    const std::vector<double>& n = pick.numbers;
    const auto placeOf = [&](Vec3i face) { return pickFromMesh * centreOf(mesh, face).as<double>(); };
    switch (pick.kind) {
    case Kind::All: return mark([](Vec3i) { return true; });
    case Kind::Invert: return forAll(selected.size(), [&](std::size_t i) { selected[i] ^= 1; });
    case Kind::Grow:
        return mark([touched = verticesOf(mesh, selected, !pick.subtracts)](Vec3i face) {
            return (touched[face.x] | touched[face.y] | touched[face.z]) != 0;
        });
    case Kind::Box:
        return mark([&, a = pointAt(n, 0), b = pointAt(n, 3)](Vec3i face) {
            const Vec3d p = placeOf(face);
            return highest(lowest(a, b), lowest(highest(a, b), p)) == p;
        });
    case Kind::Ball: return mark([&](Vec3i face) { return norm(placeOf(face) - pointAt(n, 0)) <= n[3]; });
    case Kind::Lasso:
    case Kind::VisibleLasso:
    case Kind::Brush:
    case Kind::VisibleBrush: return markInView(mark, pick, pickFromMesh);
    case Kind::Piece: {
        const std::vector<int> pieces = piecesOf(mesh.positions.size(), mesh.faces);
        const int nearest = nearestFace(mesh, (inverse(pickFromMesh) * pointAt(n, 0)).as<float>());
        return mark(
            [&, piece = pieces[mesh.faces[nearest].x]](Vec3i face) { return pieces[face.x] == piece; });
    }
    case Kind::Small: return markSmall(mark, n[0]);
    case Kind::Color:
        if (mesh.colors.empty()) return;
        return mark([&, wanted = pointAt(n, 0).as<float>()](Vec3i face) {
            const Vec3f off = colorOf(mesh, face) - wanted;
            return maxOf(std::abs(off.x), maxOf(std::abs(off.y), std::abs(off.z))) <= n[3];
        });
    case Kind::Uncertain:
        if (mesh.deviations.empty()) return;
        return mark([&](Vec3i face) {
            const float a = mesh.deviations[face.x], b = mesh.deviations[face.y], c = mesh.deviations[face.z];
            return minOf(a, minOf(b, c)) < 0 || (a + b + c) / 3 * pickFromMesh.scale > n[0];
        });
    }
}

Flags selectionOf(const Geometry& mesh, const std::vector<Pick>& picks, const Similarity& pickFromMesh) {
    Flags selected(mesh.faces.size());
    for (const Pick& pick : picks) select(selected, mesh, pick, pickFromMesh);
    return selected;
}

FaceList listFaces(const std::vector<Vec3i>& faces, const Flags& selected) {
    std::vector<std::size_t> starts(faces.size() / kGrain + 2);
    parallelRanges(faces.size(), kGrain, [&](std::size_t begin, std::size_t end) {
        starts[begin / kGrain + 1] = std::count(selected.data() + begin, selected.data() + end, 1);
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    const std::size_t count = starts.back();
    Vec3i* chosen = std::allocator<Vec3i>().allocate(count);
    FaceList list{{chosen, [count](Vec3i* memory) { std::allocator<Vec3i>().deallocate(memory, count); }},
                  count};
    parallelRanges(faces.size(), kGrain, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin, next = starts[begin / kGrain]; i < end; ++i)
            if (selected[i] != 0) chosen[next++] = faces[i];
    });
    return list;
}

std::vector<Vec3i> facesAmong(const std::vector<Vec3i>& faces, const Flags& selected) {
    const FaceList list = listFaces(faces, selected);
    return {list.faces.get(), list.faces.get() + list.count};
}

Flags verticesOf(const Geometry& mesh, const Flags& selected, bool value) {
    Flags touched(mesh.positions.size());
    forAll(selected.size(), [&](std::size_t i) {
        for (int k = 0; k < 3 && (selected[i] != 0) == value; ++k)
            std::atomic_ref(touched[mesh.faces[i][k]]).store(1, std::memory_order_relaxed);
    });
    return touched;
}

int nearestFace(const Geometry& mesh, Vec3f position) {
    std::vector<std::pair<float, int>> best(mesh.faces.size() / kGrain + 1, {Screen::kNoDepth, 0});
    parallelRanges(mesh.faces.size(), kGrain, [&](std::size_t begin, std::size_t end) {
        std::pair<float, int> own = best[begin / kGrain];
        for (std::size_t i = begin; i < end; ++i)
            own = std::min(own, {squaredNorm(centreOf(mesh, mesh.faces[i]) - position), int(i)});
        best[begin / kGrain] = own;
    });
    return std::ranges::min(best).second;
}

Vec3f colorOf(const Geometry& mesh, Vec3i face) {
    Vec3f sum;
    for (int k = 0; k < 3; ++k) sum += toFloats(mesh.colors[face[k]]);
    return sum / 3;
}

}  // namespace maquette::mend
