#include "core/asset/packing.h"

#include <algorithm>
#include <array>

#include "core/base/parallel.h"
#include "core/base/planar.h"

namespace maquette::asset {
namespace {

/// Charts are placed on a grid of at most this many cells across, and each keeps one cell free around it.
constexpr int kMostCells = 512, kSmallestCell = 4;
/// A chart's own cell, and the free one on either side.
constexpr int kNarrowest = 3;
/// The scale falls by this factor, which halves the charts' area, until they fit. Then it is bisected.
constexpr float kShrink = 0.7f;
constexpr int kTurns = 4, kBisections = 5;
/// Where the gaps between the charts leave them less of the map than this, it is too small.
constexpr double kLeastFill = 1e-3;

/// The cells from x up to y, in one row.
using Run = Vec2i;

Vec2f turned(Vec2f point, int quarters) {
    for (int turn = 0; turn < quarters; ++turn) point = {-point.y, point.x};
    return point;
}

/// Turns it to where its box is smallest, and from y up to y down. Returns the area of that box.
float straighten(FlatChart& chart) {
    constexpr int kAngles = 30;
    const auto at = [](Vec2f point, Vec2f axis) { return Vec2f{dot(point, axis), planarCross(point, axis)}; };
    Vec2f best{1, 0};
    float least = HUGE_VALF;
    for (int step = 0; step < kAngles; ++step) {
        const float angle = float(kPi / 2 * step / kAngles);
        const Vec2f axis{std::cos(angle), std::sin(angle)};
        Vec2f low = at(chart.corners.front(), axis), high = low;
        for (const Vec2f corner : chart.corners) {
            low = lowest(low, at(corner, axis));
            high = highest(high, at(corner, axis));
        }
        if (const float area = (high.x - low.x) * (high.y - low.y); area < least) {
            least = area;
            best = axis;
        }
    }
    for (Vec2f& corner : chart.corners) corner = at(corner, best);
    return least;
}

/// The cells that a chart needs, as one run in each row.
struct Footprint {
    Vec2f shift;  ///< From its turned and scaled corners to those cells.
    std::vector<Run> rows;
    int width = 0;

    Footprint(const FlatChart& chart, int quarters, float cellsPerUnit) {
        const auto at = [&](std::size_t corner) {
            return turned(chart.corners[corner], quarters) * cellsPerUnit;
        };
        Vec2f low = at(0), high = low;
        for (std::size_t corner = 0; corner < chart.corners.size(); ++corner) {
            low = lowest(low, at(corner));
            high = highest(high, at(corner));
        }
        shift = Vec2f{1, 1} - low;
        width = int(high.x - low.x) + kNarrowest;
        rows.assign(int(high.y - low.y) + kNarrowest, {width, 0});
        for (std::size_t corner = 0; corner < chart.corners.size(); ++corner)
            addEdge(at(corner) - low, at(corner - corner % 3 + (corner + 1) % 3) - low);
    }

    void addEdge(Vec2f from, Vec2f to) {
        if (from.y > to.y) std::swap(from, to);
        const float slope = to.y > from.y ? (to.x - from.x) / (to.y - from.y) : 0;
        const int last = minOf(int(to.y), int(rows.size()) - kNarrowest);
        for (int y = minOf(int(from.y), last); y <= last; ++y) {
            const float a = float(y) <= from.y ? from.x : from.x + slope * (float(y) - from.y);
            const float b = y == last ? to.x : from.x + slope * (float(y + 1) - from.y);
            for (int row = y; row < y + kNarrowest; ++row)
                rows[row] = {minOf(rows[row].x, int(minOf(a, b))),
                             maxOf(rows[row].y, int(maxOf(a, b)) + kNarrowest)};
        }
    }
};

/// The cells that are taken.
class Sheet {
public:
    explicit Sheet(int cells) : rows_(cells) {}

    /// The place nearest the top whose last row is above `end`, and then the leftmost.
    [[nodiscard]] std::optional<Vec2i> placeFor(const Footprint& print, int end) const {
        const int height = int(print.rows.size()), room = int(rows_.size()) - print.width;
        for (int y = 0; y + height <= end; ++y) {
            int x = 0;
            for (int row = height / 2, clear = 0; x <= room; row = (row + 1) % height) {
                const int free = firstFree(y + row, x, print.rows[row]);
                clear = free == x ? clear + 1 : 1;
                x = free;
                if (clear == height && x <= room) return Vec2i{x, y};
            }
        }
        return {};
    }

    void take(const Footprint& print, Vec2i place) {
        for (std::size_t row = 0; row < print.rows.size(); ++row) {
            std::vector<Run>& runs = rows_[place.y + row];
            Run run = print.rows[row] + Vec2i{place.x, place.x};
            auto next = std::ranges::lower_bound(runs, run.x, {}, &Run::x);
            // A gap that nothing fits into is as good as taken.
            if (next != runs.end() && next->x - run.y < kNarrowest) {
                run.y = next->y;
                next = runs.erase(next);
            }
            if (next != runs.begin() && run.x - std::prev(next)->y < kNarrowest)
                std::prev(next)->y = run.y;
            else
                runs.insert(next, run);
        }
    }

private:
    /// The least shift, from `x` on, at which the run meets none in that row.
    [[nodiscard]] int firstFree(int row, int x, Run run) const {
        for (const Run taken : rows_[row]) {
            if (taken.x >= x + run.y) break;
            x = maxOf(x, taken.y - run.x);
        }
        return x;
    }

    std::vector<std::vector<Run>> rows_;
};

struct ChartPlace {
    int quarters = 0;
    Vec2f shift;  ///< In cells.
};

/// Empty if they do not fit.
std::vector<ChartPlace> placesAt(const std::vector<FlatChart>& charts, int cells, float cellsPerUnit) {
    std::vector<std::vector<Footprint>> prints(charts.size());
    parallelFor(charts.size(), [&](std::size_t chart) {
        for (int quarters = 0; quarters < kTurns; ++quarters)
            prints[chart].emplace_back(charts[chart], quarters, cellsPerUnit);
    });
    Sheet sheet(cells);
    std::vector<ChartPlace> places;
    for (const std::vector<Footprint>& turns : prints) {
        int best = -1, end = cells;
        Vec2i place;
        for (int quarters = 0; quarters < kTurns; ++quarters) {
            const std::optional<Vec2i> found = sheet.placeFor(turns[quarters], end);
            if (!found) continue;
            best = quarters;
            place = *found;
            end = place.y + int(turns[quarters].rows.size()) - 1;
        }
        if (best < 0) return {};
        sheet.take(turns[best], place);
        places.push_back({best, turns[best].shift + place.as<float>()});
    }
    return places;
}

}  // namespace

std::optional<ChartLayout> packCharts(std::vector<FlatChart> charts, int side) {
    const int cell = maxOf(kSmallestCell, ceilDiv(side, kMostCells)), cells = side / cell;
    std::vector<std::pair<float, std::size_t>> order(charts.size());
    parallelFor(charts.size(), [&](std::size_t chart) {
        order[chart] = {-straighten(charts[chart]), chart};
    });
    std::ranges::sort(order);
    std::vector<FlatChart> sorted;
    double area = 0;
    float longest = 0;
    std::size_t cornerCount = 0;
    for (const auto& [boxArea, chart] : order) {
        const std::vector<Vec2f>& corners = sorted.emplace_back(std::move(charts[chart])).corners;
        cornerCount += corners.size();
        for (std::size_t i = 0; i < corners.size(); i += 3) {
            const Vec2f a = corners[i + 1] - corners[i], b = corners[i + 2] - corners[i];
            area += std::abs(planarCross(a, b)) / 2;
            longest = maxOf(longest, norm(corners[i] - corners.front()) + norm(a) + norm(b));
        }
    }

    // No scale above this one can fit.
    const float ceiling = float(cells) * minOf(float(1 / std::sqrt(area)), 4 / maxOf(longest, 1e-20f));
    float tooLarge = ceiling, scale = ceiling * kShrink;
    std::vector<ChartPlace> places;
    for (; (places = placesAt(sorted, cells, scale)).empty(); scale *= kShrink) {
        if (square(scale / ceiling) < kLeastFill) return {};
        tooLarge = scale;
    }
    for (int round = 0; round < kBisections; ++round) {
        const float between = (scale + tooLarge) / 2;
        std::vector<ChartPlace> tighter = placesAt(sorted, cells, between);
        (tighter.empty() ? tooLarge : scale) = between;
        if (!tighter.empty()) places = std::move(tighter);
    }

    ChartLayout layout{std::vector<Vec2f>(cornerCount), scale * float(cell)};
    for (std::size_t chart = 0; chart < sorted.size(); ++chart)
        for (std::size_t i = 0; i < sorted[chart].corners.size(); ++i)
            layout.corners[3 * std::size_t(sorted[chart].faces[i / 3]) + i % 3] =
                (turned(sorted[chart].corners[i], places[chart].quarters) * scale + places[chart].shift) *
                float(cell);
    return layout;
}

}  // namespace maquette::asset
