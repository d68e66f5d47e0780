#include "core/features/still_parts.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/statistics.h"

namespace maquette {
namespace {

using Map = Image<std::uint8_t>;

// A cell of a steadiness map has a bit for each side towards which its shade rises, if that edge is upright
// or level.
constexpr std::uint8_t kSideBits = 0xf, kEdgeBit = 0x10, kConstantBit = 0x20;
constexpr std::size_t kFewestPhotos = 6, kMostPhotos = 24;
constexpr double kSteadyShare = 0.85;
/// In grey levels: over two cells, well above a JPEG's noise; and within it.
constexpr int kLeastStep = 24, kLargestFlicker = 6;
/// Half a letter's height, or more, in cells.
constexpr int kLetterReach = 4;

std::uint8_t steadinessAt(const std::vector<const Glance*>& glances, int x, int y) {
    const int width = glances[0]->width, height = glances[0]->height;
    const int left = maxOf(x - 1, 0), right = minOf(x + 1, width - 1), top = maxOf(y - 1, 0),
              bottom = minOf(y + 1, height - 1);
    std::array<int, 4> counts{};
    int darkest = 255, brightest = 0;
    Vec2i sum;
    for (const Glance* glance : glances) {
        const int dx = (*glance)(right, y) - (*glance)(left, y),
                  dy = (*glance)(x, bottom) - (*glance)(x, top);
        // A slanted edge counts for two directions.
        if (std::abs(dx) >= maxOf(kLeastStep, std::abs(dy) / 2)) ++counts[dx > 0 ? 0 : 1];
        if (std::abs(dy) >= maxOf(kLeastStep, std::abs(dx) / 2)) ++counts[dy > 0 ? 2 : 3];
        sum += {std::abs(dx), std::abs(dy)};
        darkest = minOf<int>(darkest, (*glance)(x, y));
        brightest = maxOf<int>(brightest, (*glance)(x, y));
    }
    unsigned bits = brightest - darkest <= kLargestFlicker ? kConstantBit : 0;
    for (int side = 0; side < int(counts.size()); ++side)
        if (counts[side] >= kSteadyShare * double(glances.size()))
            bits |= kEdgeBit | (sum[side / 2] > 2 * sum[1 - side / 2] ? 1U << side : 0);
    return std::uint8_t(bits);
}

template <class Change>
Map mapped(Map map, const Change& change) {
    for (std::uint8_t& cell : map.pixels) cell = std::uint8_t(change(cell));
    return map;
}

/// Each cell gets the bits of all within a square around it.
Map grown(Map map, int reach) {
    for (const Vec2i axis : {Vec2i{1, 0}, {0, 1}}) {
        const Map from = map;
        for (int y = 0; y < map.height; ++y)
            for (int x = 0; x < map.width; ++x)
                for (int step = -reach; step <= reach; ++step)
                    map(x, y) |= from(clampTo(x + step * axis.x, 0, map.width - 1),
                                      clampTo(y + step * axis.y, 0, map.height - 1));
    }
    return map;
}

/// With the gaps filled that are narrower than twice the reach.
Map closed(const Map& map, int reach) {
    return mapped(grown(mapped(grown(map, reach), std::logical_not()), reach), std::logical_not());
}

/// Finds the still parts of one camera's frame, as connected groups of cells.
class StillFinder {
public:
    StillFinder(const Map& steadiness, Image<int> ties)
        : steadiness_(steadiness),
          ties_(std::move(ties)),
          edges_(mapped(steadiness, [](int cell) { return (cell & kEdgeBit) != 0; })),
          still_(steadiness.width, steadiness.height) {
        for (const int count : ties_.pixels) tiesPerCell_ += double(count) / double(ties_.pixels.size());
    }

    /// 1 where something is still.
    Map find() {
        const Map nearEdges = grown(edges_, 2);
        // A horizon or a turning rim may be steady too, but has no corners.
        Map letters = grown(mapped(steadiness_, [](int cell) { return cell & kSideBits; }), kLetterReach);
        for (std::size_t i = 0; i < letters.pixels.size(); ++i)
            letters.pixels[i] = letters.pixels[i] == kSideBits ? edges_.pixels[i] : 0;
        for (const Group& group : groupsOf(closed(letters, kLetterReach), nearEdges))
            if (int(group.cells.size()) >= square(kLetterReach) && tieShareOf(group) < kMostTiesOnLetters)
                take(group, 1);

        // A border keeps its shade. A sky or a black cloth may too, but has no steady outline.
        for (const Group& group :
             groupsOf(mapped(steadiness_, [](int cell) { return cell == kConstantBit; }), nearEdges))
            if (isAtRim(group) && group.steadyOutline > kLeastSteadyOutline * group.outline) take(group, 1);
        // A rig's body changes with the light, so its outline must be whole.
        for (const Group& group : groupsOf(mapped(grown(edges_, 1), std::logical_not()), nearEdges))
            if (isAtRim(group) && double(group.cells.size()) < kLargestBody * double(still_.pixels.size()))
                take(group, 3);
        return still_;
    }

private:
    /// As shares of the frame's mean density. Keypoints between letters still match.
    static constexpr double kMostTiesOnLetters = 0.5, kMostTiesOnABody = 0.02;
    static constexpr double kLeastSteadyOutline = 0.6, kSmallestBody = 0.002, kLargestBody = 0.4;

    struct Group {
        std::vector<Vec2i> cells;
        bool touchesRim = false;
        int outline = 0, steadyOutline = 0;
    };

    static std::vector<Group> groupsOf(const Map& members, const Map& nearEdges) {
        std::vector<Group> groups;
        Map open = members;
        for (int first = 0; first < int(open.pixels.size()); ++first) {
            if (std::exchange(open.pixels[first], 0) == 0) continue;
            Group& group = groups.emplace_back(Group{{{first % open.width, first / open.width}}});
            for (std::size_t i = 0; i < group.cells.size(); ++i) {
                for (const Vec2i step : {Vec2i{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
                    const Vec2i next = group.cells[i] + step;
                    if (next.x < 0 || next.y < 0 || next.x == open.width || next.y == open.height) {
                        group.touchesRim = true;
                    } else if (members(next.x, next.y) == 0) {
                        ++group.outline;
                        group.steadyOutline += nearEdges(next.x, next.y);
                    } else if (std::exchange(open(next.x, next.y), 0) != 0) {
                        group.cells.push_back(next);
                    }
                }
            }
        }
        return groups;
    }

    [[nodiscard]] double tieShareOf(const Group& group) const {
        double count = 0;
        for (const Vec2i cell : group.cells) count += ties_(cell.x, cell.y);
        return count / (tiesPerCell_ * double(group.cells.size()));
    }

    [[nodiscard]] bool isAtRim(const Group& group) const {
        return group.touchesRim &&
               double(group.cells.size()) > kSmallestBody * double(still_.pixels.size()) &&
               tieShareOf(group) < kMostTiesOnABody;
    }

    void take(const Group& group, int margin) {
        for (const Vec2i cell : group.cells)
            for (int y = maxOf(cell.y - margin, 0); y <= minOf(cell.y + margin, still_.height - 1); ++y)
                for (int x = maxOf(cell.x - margin, 0); x <= minOf(cell.x + margin, still_.width - 1); ++x)
                    still_(x, y) = 1;
    }

    const Map& steadiness_;
    Image<int> ties_;
    Map edges_, still_;
    double tiesPerCell_ = 0;
};

}  // namespace

FrameMaps steadinessOf(const std::vector<const Glance*>& glances, const std::vector<int>& cameras) {
    std::map<std::array<int, 3>, std::vector<int>> groups;
    for (int photo = 0; photo < int(glances.size()); ++photo)
        groups[{cameras[photo], glances[photo]->width, glances[photo]->height}].push_back(photo);
    FrameMaps steadiness{std::vector<int>(glances.size(), -1)};
    for (const auto& group : groups) {
        const std::vector<int>& photos = group.second;
        if (photos.size() < kFewestPhotos) continue;
        std::vector<const Glance*> sample;
        for (const int photo : thinned(photos, kMostPhotos)) sample.push_back(glances[photo]);
        for (const int photo : photos) steadiness.ofPhoto[photo] = int(steadiness.maps.size());
        Map& map = steadiness.maps.emplace_back(sample[0]->width, sample[0]->height);
        parallelFor(map.height, [&](std::size_t y) {
            for (int x = 0; x < map.width; ++x) map(x, int(y)) = steadinessAt(sample, x, int(y));
        });
    }
    return steadiness;
}

FrameMaps stillMasksOf(const FrameMaps& steadiness, const SparseModel& model) {
    std::vector<Image<int>> ties;
    for (const Map& map : steadiness.maps) ties.emplace_back(map.width, map.height);
    for (const TiePoint& point : model.points) {
        for (const Observation& seen : point.track) {
            if (steadiness.of(seen.photo) == nullptr) continue;
            Image<int>& counts = ties[steadiness.ofPhoto[seen.photo]];
            const Lensd& lens = model.lensOf(seen.photo);
            const auto cellOf = [](float at, int side, int cells) {
                return clampTo(int(at * float(cells) / float(side)), 0, cells - 1);
            };
            ++counts(cellOf(seen.pixel.x, lens.width, counts.width),
                     cellOf(seen.pixel.y, lens.height, counts.height));
        }
    }
    FrameMaps masks{std::vector<int>(steadiness.ofPhoto.size(), -1)};
    for (int camera = 0; camera < int(ties.size()); ++camera) {
        const Map& map = steadiness.maps[camera];
        if (std::ranges::none_of(map.pixels, [](int cell) { return (cell & kEdgeBit) != 0; })) continue;
        const Map still = StillFinder(map, std::move(ties[camera])).find();
        if (std::ranges::count(still.pixels, 1) == 0) continue;
        for (std::size_t photo = 0; photo < masks.ofPhoto.size(); ++photo)
            if (steadiness.ofPhoto[photo] == camera) masks.ofPhoto[photo] = int(masks.maps.size());
        masks.maps.push_back(mapped(still, [](int cell) { return cell != 0 ? 0 : 255; }));
    }
    return masks;
}

}  // namespace maquette
