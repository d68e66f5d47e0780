#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/pipeline/exports/html.h"
#include "core/pipeline/exports/report.h"
#include "core/pipeline/run.h"
#include "core/pipeline/timeline.h"

namespace maquette::report {
namespace {

constexpr std::size_t kMinSteps = 3, kMaxPoints = 400;
/// The plot's area within its picture of 340 by 150.
constexpr double kLeft = 62, kRight = 330, kTop = 10, kBottom = 128;

/// The numbers that tell whether a solver got somewhere; the others are bookkeeping.
const std::vector<std::string> kPlotted{"cost",   "error",   "energy", "seam_step", "seam_edges", "coverage",
                                        "photos", "inliers", "points", "faces",     "zncc"};

struct Series {
    std::string phase, name;
    std::vector<double> values;
};

std::vector<Series> seriesOf(const StageSteps& steps) {
    std::vector<Series> all;
    std::string previousPhase;
    for (const StepRecord& record : steps.records) {
        // Each adjustment has other points, so only the costs of one compare. Triangulating repeats joining.
        if (std::exchange(previousPhase, record.phase) != "adjust" && record.phase == "adjust")
            std::erase_if(all, [](const Series& one) { return one.phase == "adjust"; });
        if (record.phase == "triangulate") continue;
        for (const auto& value : record.values) {
            if (!std::isfinite(value.second) || std::ranges::count(kPlotted, value.first) == 0) continue;
            auto own = std::ranges::find_if(
                all, [&](const Series& one) { return one.phase == record.phase && one.name == value.first; });
            if (own == all.end()) own = all.insert(own, {record.phase, value.first});
            own->values.push_back(value.second);
        }
    }
    return all;
}

std::string plot(const std::string& stage, const Series& series) {
    const std::vector<double>& values = series.values;
    const auto [low, high] = std::ranges::minmax(values);
    if (values.size() < kMinSteps || low == high) return {};
    constexpr double kWidestLinear = 50;  // Beyond, the low values would lie on the axis.
    const bool logarithmic = low > 0 && high > kWidestLinear * low;
    const auto height = [&](double value) { return logarithmic ? std::log(value) : value; };
    const std::size_t count = std::min(values.size(), kMaxPoints);
    std::string points;
    for (std::size_t i = 0; i < count; ++i) {
        const double value = values[i * (values.size() - 1) / (count - 1)];
        points += fmt::format(
            "{:.1f},{:.1f} ", std::lerp(kLeft, kRight, double(i) / double(count - 1)),
            std::lerp(kBottom, kTop, (height(value) - height(low)) / (height(high) - height(low))));
    }
    const auto label = [](double x, double y, const std::string& text) {
        return fmt::format(R"(<text x="{}" y="{}" text-anchor="end" font-size="11" fill="#656b78">{}</text>)",
                           x, y, text);
    };
    const auto figure = [](double value) {
        return value >= 1e7 ? fmt::format("{:.2e}", value) : html::number(value);
    };
    return fmt::format(
        R"(<figure class="plot"><svg viewBox="0 0 340 150" width="340" height="150" role="img">)"
        R"(<path d="M{} {}V{}H{}" fill="none" stroke="#c9ccd3"/>)"
        R"(<polyline points="{}" fill="none" stroke="#2f6fde" stroke-width="1.5" )"
        R"(stroke-linejoin="round"/>{}</svg><figcaption>{}{}</figcaption></figure>)",
        kLeft, kTop, kBottom, kRight, points,
        label(kLeft - 6, kTop + 6, figure(high)) + label(kLeft - 6, kBottom, figure(low)) +
            label(kRight, kBottom + 15, fmt::format("{} steps", values.size())),
        html::escaped(html::words(stage + ", " + series.phase + ": " + series.name)),
        logarithmic ? " (logarithmic)" : "");
}

}  // namespace

std::string plots(const Workspace& workspace) {
    std::string markup;
    for (const StageStatus& status : workspace.listedStages()) {
        const auto steps = savedSteps(workspace, status);
        for (const Series& series : steps ? seriesOf(*steps) : std::vector<Series>{})
            markup += plot(status.name, series);
    }
    return markup;
}

}  // namespace maquette::report
