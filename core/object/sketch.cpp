#include "core/object/sketch.h"

#include <numeric>
#include <utility>

#include "core/align/point_tree.h"
#include "core/base/directions.h"
#include "core/base/disjoint_sets.h"
#include "core/base/parallel.h"
#include "core/surface/sightings.h"

namespace maquette::object {
namespace {

struct Linker {
    float squaredReach;
    DisjointSets sets;
    int point;

    void operator()(int other, float) const {
        if (other < point) sets.join(point, other);
    }
};

}  // namespace

std::vector<Vec3f> Sketch::positionsOf(const Members& members) const {
    std::vector<Vec3f> points;
    for (const int member : members) points.push_back(positions[member]);
    return points;
}

double Sketch::attentionOn(const Members& members) const {
    double sum = 0;
    for (const int member : members) sum += regards[member].central;
    return sum;
}

std::vector<std::uint8_t> seenThrough(const std::vector<Vec3f>& points, float slack, const DepthMaps& maps) {
    std::vector<Image<float>> depths;
    std::vector<DepthView> views;
    depths.reserve(maps.size());
    for (const auto& map : maps)
        if (map)
            views.push_back({map->camera, map->cameraFromWorld,
                             std::as_const(depths.emplace_back(map->depth.download())).view()});
    std::vector<int> chosen(views.size() + surface::kGroupViews, -1);
    std::iota(chosen.begin(), chosen.begin() + std::ssize(views), 0);
    const surface::Witnesses witnesses{{views.data(), views.size()}, {chosen.data(), chosen.size()}};
    std::vector<std::uint8_t> isFree(points.size());
    parallelRanges(points.size(), 1024, [&](std::size_t begin, std::size_t end) {
        for (std::size_t point = begin; point < end; ++point) {
            surface::Sightings all;
            for (int group = 0; group * surface::kGroupViews < std::ssize(views); ++group) {
                const surface::Sightings some =
                    witnesses.ask(group * surface::kGroupPoints, points[point], {}, slack);
                all.agreeing += some.agreeing;
                all.through += some.through;
            }
            isFree[point] = all.inFreeSpace() ? 1 : 0;
        }
    });
    return isFree;
}

std::vector<Members> piecesOf(const std::vector<Vec3f>& positions, const Members& members, float cell) {
    if (members.empty()) return {};
    std::vector<Vec3f> points;
    for (const int member : members) points.push_back(positions[member]);
    const align::PointTree tree(points);
    std::vector<int> parents(points.size());
    std::iota(parents.begin(), parents.end(), 0);
    const DisjointSets sets{{parents.data(), parents.size()}};
    parallelRanges(points.size(), 4096, [&](std::size_t begin, std::size_t end) {
        for (std::size_t point = begin; point < end; ++point) {
            Linker linker{square(2 * cell), sets, int(point)};
            tree.view().visit(tree.points[point], linker);
        }
    });
    std::vector<Members> pieces;
    std::vector<int> pieceOfRoot(points.size(), -1);
    for (int point = 0; point < int(points.size()); ++point) {
        int& piece = pieceOfRoot[sets.rootOf(point)];
        if (piece < 0) piece = int(pieces.size()), pieces.emplace_back();
        pieces[piece].push_back(members[tree.order[point]]);
    }
    return pieces;
}

Footprint::Footprint(const std::vector<Vec3f>& points, Vec3f up) {
    const Vec3f x = squareTo(up), y = cross(up, x);
    for (int side = 0; side < kSides; ++side) {
        const auto angle = float(2 * kPi * side / kSides);
        outwards_[side] = x * std::cos(angle) + y * std::sin(angle);
        reaches_[side] = -HUGE_VALF;
        for (const Vec3f point : points) reaches_[side] = maxOf(reaches_[side], dot(outwards_[side], point));
    }
}

std::pair<int, float> Footprint::beyond(Vec3f point) const {
    std::pair<int, float> farthest{0, -HUGE_VALF};
    for (int side = 0; side < kSides; ++side)
        if (const float gap = dot(outwards_[side], point) - reaches_[side]; gap > farthest.second)
            farthest = {side, gap};
    return farthest;
}

float Footprint::area() const {
    const double step = 2 * kPi / kSides;
    double sum = 0;
    for (int side = 0; side < kSides; ++side) {
        const double neighbours =
            double(reaches_[(side + 1) % kSides]) + reaches_[(side + kSides - 1) % kSides];
        sum += reaches_[side] * (neighbours - 2 * std::cos(step) * reaches_[side]) / std::sin(step);
    }
    return float(sum / 2);
}

}  // namespace maquette::object
