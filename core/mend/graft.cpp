#include "core/mend/graft.h"

#include <unordered_set>

#include "core/base/planar.h"
#include "core/mend/select.h"

namespace maquette::mend {
namespace {

/// A hole with a shorter rim is too small for a blend to stand out.
constexpr std::size_t kShortestRim = 12;
constexpr int kDirections = 16;
/// The shifts that are tried, in widths of the hole along them.
constexpr float kShifts[] = {1.05f, 1.3f};
/// In radii of the hole: as far as a shifted one reaches, and how far off its plane a source may lie.
constexpr float kReach = 3.6f, kMostHeight = 1;
/// A face that is turned further from the patch would lend a squeezed texture.
constexpr float kLeastCosine = 0.5f;
/// The share of the patch that may go without a source, and keep the blend.
constexpr float kMostGaps = 0.03f;
constexpr std::size_t kMostProbes = 400;

}  // namespace

std::optional<Graft> Graft::find(const Geometry& mesh, const Links& links, const std::vector<int>& rim,
                                 const Patch& patch) {
    if (rim.size() < kShortestRim || mesh.colors.empty()) return {};
    Graft graft;
    Vec3f normal;
    for (const Vec3i face : patch.faces) normal += areaVectorOf(patch.positions, face);
    for (const int vertex : rim) graft.centre_ += mesh.positions[vertex] / float(rim.size());
    for (const int vertex : rim)
        graft.reach_ = maxOf(graft.reach_, kReach * norm(mesh.positions[vertex] - graft.centre_));
    if (!(norm(normal) > 0 && graft.reach_ > 0)) return {};
    normal = normalized(normal);
    graft.across_ = normalized(cross(std::abs(normal.y) < 0.9f ? Vec3f{0, 1, 0} : Vec3f{1, 0, 0}, normal));
    graft.down_ = cross(normal, graft.across_);
    graft.gather(mesh, links, rim, normal);

    float least = HUGE_VALF;
    Vec2f best;
    for (int step = 0; step < kDirections; ++step) {
        const float angle = 2 * float(kPi) * float(step) / kDirections;
        const Vec2f direction{std::cos(angle), std::sin(angle)};
        const auto along = [&](int vertex) { return dot(graft.onPlane(mesh.positions[vertex]), direction); };
        const auto [first, last] = std::ranges::minmax(rim, {}, along);
        for (const float widths : kShifts) {
            graft.shift_ = direction * (widths * (along(last) - along(first)));
            if (const float misfit = graft.misfit(mesh, patch); misfit < least)
                least = misfit, best = graft.shift_;
        }
    }
    if (!std::isfinite(least)) return {};
    graft.shift_ = best;

    Vec3f mean;
    for (std::size_t i = 0; i < rim.size(); ++i) {
        graft.tints_.push_back(patch.colors[i] -
                               graft.colorFor(mesh, patch.positions[i]).value_or(patch.colors[i]));
        mean += graft.tints_.back() / float(rim.size());
    }
    graft.tints_.resize(patch.positions.size(), mean);
    relax(graft.tints_, Links(patch.positions.size(), patch.faces), int(rim.size()));
    return graft;
}

/// Walks outward from the rim, and files each face under the cells that it may touch.
void Graft::gather(const Geometry& mesh, const Links& links, const std::vector<int>& rim, Vec3f normal) {
    std::vector<int> vertices = rim, faces;
    std::unordered_set<int> isMet(rim.begin(), rim.end());
    for (std::size_t i = 0; i < vertices.size(); ++i)
        for (const Links::Corner& corner : links.around(vertices[i])) {
            const Vec3i face = mesh.faces[corner.face];
            if (face.x == vertices[i] &&
                dot(normalized(areaVectorOf(mesh.positions, face)), normal) > kLeastCosine)
                faces.push_back(corner.face);
            const Vec3f offset = mesh.positions[corner.next] - centre_;
            if (norm(offset) < reach_ && std::abs(dot(offset, normal)) < kMostHeight * reach_ / kReach &&
                isMet.insert(corner.next).second)
                vertices.push_back(corner.next);
        }
    cellsAcross_ = 1 + int(std::sqrt(double(faces.size())) / 2);
    cells_.resize(square(std::size_t(cellsAcross_)));
    for (const int face : faces) {
        FlatFace flat{face};
        for (int k = 0; k < 3; ++k) flat.corners[k] = onPlane(mesh.positions[mesh.faces[face][k]]);
        const auto& [a, b, c] = flat.corners;
        const Vec2i low = cellOf(lowest(a, lowest(b, c))), high = cellOf(highest(a, highest(b, c)));
        for (int y = low.y; y <= high.y; ++y)
            for (int x = low.x; x <= high.x; ++x) cells_[y * cellsAcross_ + x].push_back(flat);
    }
}

Vec2f Graft::onPlane(Vec3f position) const {
    return {dot(position - centre_, across_), dot(position - centre_, down_)};
}

Vec2i Graft::cellOf(Vec2f place) const {
    const auto index = [this](float value) {
        return int(clampTo((value / reach_ + 1) / 2 * float(cellsAcross_), 0.0f, float(cellsAcross_ - 1)));
    };
    return {index(place.x), index(place.y)};
}

std::optional<Graft::Spot> Graft::sourceOf(Vec3f position) const {
    constexpr float kOnTheEdge = -1e-4f;
    const Vec2f place = onPlane(position) + shift_;
    const Vec2i cell = cellOf(place);
    for (const FlatFace& flat : cells_[cell.y * cellsAcross_ + cell.x]) {
        const auto& [a, b, c] = flat.corners;
        const Vec3f weights =
            Vec3f{planarTurn(place, b, c), planarTurn(a, place, c), planarTurn(a, b, place)} /
            planarTurn(a, b, c);
        if (weights.x >= kOnTheEdge && weights.y >= kOnTheEdge && weights.z >= kOnTheEdge)
            return Spot{flat.face, weights};
    }
    return {};
}

std::optional<Vec3f> Graft::colorFor(const Geometry& mesh, Vec3f position) const {
    const std::optional<Spot> spot = sourceOf(position);
    if (!spot) return {};
    Vec3f color;
    for (int k = 0; k < 3; ++k) {
        const int vertex = mesh.faces[spot->face][k];
        color += colorOf(mesh, {vertex, vertex, vertex}) * spot->weights[k];
    }
    return color;
}

/// How the source's colours vary about the patch's. That is least where it continues the rim, and holds
/// nothing that would be seen twice.
float Graft::misfit(const Geometry& mesh, const Patch& patch) const {
    float probes = 0, found = 0, squares = 0;
    Vec3f sum;
    for (std::size_t i = 0; i < patch.positions.size(); i += 1 + patch.positions.size() / kMostProbes) {
        probes += 1;
        const std::optional<Vec3f> color = colorFor(mesh, patch.positions[i]);
        if (!color) continue;
        found += 1;
        sum += *color - patch.colors[i];
        squares += squaredNorm(*color - patch.colors[i]);
    }
    return found < (1 - kMostGaps) * probes ? HUGE_VALF : squares / found - squaredNorm(sum / found);
}

}  // namespace maquette::mend
