#include "core/map/contours.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/statistics.h"
#include "core/map/boundary.h"

namespace maquette {
namespace {

constexpr double kUsualLevels = 30, kMostLevels = 5000;
/// A line through fewer cells is noise.
constexpr std::size_t kFewestPoints = 12;

/// Marching squares. An edge joins the centres of two cells: it is named by the first, and 1 if it runs down.
class LevelTracer {
public:
    LevelTracer(const Image<float>& heights, double level) : heights_(heights), level_(level) {}

    void cross(int x, int y) {
        // Anticlockwise on the sheet, each with the edge that leads to the next.
        const float corners[] = {heights_(x, y), heights_(x, y + 1), heights_(x + 1, y + 1),
                                 heights_(x + 1, y)};
        const int first = 2 * (y * heights_.width + x);
        const int edges[] = {first + 1, first + 2 * heights_.width, first + 3, first};
        const auto isHigh = [&](int corner) { return corners[corner % 4] >= level_; };
        // At a saddle, the middle tells which pair of corners is joined.
        const int turn = (corners[0] + corners[1] + corners[2] + corners[3]) / 4 >= level_ ? 1 : 3;
        for (int from = 0; from < 4; ++from) {
            if (!isHigh(from) || isHigh(from + 1)) continue;
            int to = (from + turn) % 4;
            while (isHigh(to) || !isHigh(to + 1)) to = (to + turn) % 4;
            next_[edges[from]] = edges[to];
        }
    }

    [[nodiscard]] std::vector<ContourLine> lines(const RasterGrid& grid) {
        std::set<int> starts;
        for (const auto& [from, to] : next_) starts.insert(from);
        for (const auto& [from, to] : next_) starts.erase(to);
        std::vector<ContourLine> all;
        while (!next_.empty()) {
            int edge = starts.empty() ? next_.begin()->first : starts.extract(starts.begin()).value();
            ContourLine line{level_, {grid.placeOf(pointOn(edge))}};
            while (const auto link = next_.extract(edge))
                line.points.push_back(grid.placeOf(pointOn(edge = link.mapped())));
            if (line.points.size() >= kFewestPoints) all.push_back(std::move(line));
        }
        return all;
    }

private:
    [[nodiscard]] Vec2d pointOn(int edge) const {
        const Vec2i from{edge / 2 % heights_.width, edge / 2 / heights_.width}, step{1 - edge % 2, edge % 2};
        const double a = heights_(from.x, from.y), b = heights_(from.x + step.x, from.y + step.y);
        return from.as<double>() + Vec2d{0.5, 0.5} + step.as<double>() * ((level_ - a) / (b - a));
    }

    const Image<float>& heights_;
    double level_;
    std::map<int, int> next_;
};

}  // namespace

ContourLines traceContours(const Image<float>& heights, const RasterGrid& grid, double interval,
                           double noise) {
    std::vector<float> known = heights.pixels;
    std::erase_if(known, [](float height) { return std::isnan(height); });
    const double relief = quantile(known, 0.99) - quantile(known, 0.01);
    ContourLines contours{interval > 0 ? interval : roundStepAbove(maxOf(relief / kUsualLevels, noise))};
    if (relief / contours.interval > kMostLevels)
        throw Error({.code = "bad_setting",
                     .subject = "map.contour_interval",
                     .cause = fmt::format("at {:g} there would be contours at {:.0f} heights", interval,
                                          relief / interval),
                     .remedy = "Give a larger step, or 0 for one that suits the relief."});
    std::map<std::int64_t, std::vector<Vec2i>> squaresOfLevel;
    for (int y = 0; y + 1 < heights.height; ++y)
        for (int x = 0; x + 1 < heights.width; ++x) {
            const float a = heights(x, y), b = heights(x + 1, y), c = heights(x, y + 1),
                        d = heights(x + 1, y + 1);
            if (std::isnan(a + b + c + d)) continue;
            const auto [low, high] = std::minmax({a, b, c, d});
            for (auto level = std::int64_t(std::ceil(low / contours.interval));
                 double(level) * contours.interval <= high; ++level)
                squaresOfLevel[level].push_back({x, y});
        }
    const std::vector levels(squaresOfLevel.begin(), squaresOfLevel.end());
    std::vector<std::vector<ContourLine>> ofLevels(levels.size());
    parallelFor(levels.size(), [&](std::size_t i) {
        LevelTracer tracer(heights, double(levels[i].first) * contours.interval);
        for (const Vec2i square : levels[i].second) tracer.cross(square.x, square.y);
        ofLevels[i] = tracer.lines(grid);
    });
    for (std::vector<ContourLine>& lines : ofLevels)
        std::ranges::move(lines, std::back_inserter(contours.lines));
    return contours;
}

ContourLines cutContours(const ContourLines& contours, const std::vector<Vec2d>& polygon) {
    ContourLines cut{contours.interval};
    for (const ContourLine& line : contours.lines) {
        const std::vector<Vec2d>& points = line.points;
        bool isOpen = false;
        for (std::size_t i = 1; i < points.size(); ++i) {
            const auto at = [&](double share) { return points[i - 1] * (1 - share) + points[i] * share; };
            const std::vector<double> crossings = crossingsOf(polygon, points[i - 1], points[i]);
            for (std::size_t pair = 0; pair + 1 < crossings.size(); pair += 2) {
                const double from = maxOf(crossings[pair], 0.0), to = minOf(crossings[pair + 1], 1.0);
                if (from >= to) continue;
                if (!isOpen || from > 0) cut.lines.push_back({line.height, {at(from)}});
                cut.lines.back().points.push_back(at(to));
                isOpen = to == 1;
            }
        }
    }
    return cut;
}

}  // namespace maquette
