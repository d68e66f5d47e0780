#include "core/pipeline/edits/bars.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/measure/units.h"
#include "core/pipeline/edits/lost.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/measuring.h"

namespace maquette {
namespace {

/// A tape and two careful clicks are better than this share of a bar's length.
constexpr double kWorstResidual = 0.02;

constexpr const char* kClicking = "clicking_m";

Edit editOf(const SeenFrame& frame, const std::vector<ScaleBar>& bars) {
    Scale scale = *editAs<Scale>(scaleEdit({frame.anchoring}, bars[0].a, bars[0].b, bars[0].lengthM));
    scale.others.assign(bars.begin() + 1, bars.end());
    Edit edit = savedForm(scale);
    std::vector<std::string> clicking;
    for (const ScaleBar& bar : bars) clicking.push_back(fmt::format("{:.4g}", bar.clickingM));
    if (std::ranges::any_of(bars, &ScaleBar::clickingM)) edit.values[kClicking] = joined(clicking, ",");
    return edit;
}

}  // namespace

std::vector<ScaleBar> scaleBarsOf(const Workspace& workspace) {
    const std::vector<Scale> scales = editsOf<Scale>(workspace.project());
    if (scales.empty() || !arePosesSolved(workspace)) return {};
    std::vector<ScaleBar> bars = scales.back().bars();
    SettingValues values = savedEdits<Scale>(workspace.project()).back()->values;
    std::vector<double> clicking = parseNumbers(values[kClicking]).value_or(std::vector<double>());
    clicking.resize(bars.size());
    for (ScaleBar& bar : bars) {
        const auto ends = inModelFrame(workspace, Scale::kKind, scales.back().anchoring, {bar.a, bar.b});
        bar = {ends[0], ends[1], bar.lengthM, clicking[&bar - bars.data()]};
    }
    return bars;
}

Edit addBarEdit(const Workspace& workspace, const SeenFrame& frame, const ScaleBar& bar) {
    const Scale alone = *editAs<Scale>(scaleEdit(frame, bar.a, bar.b, bar.lengthM));
    const SeenFrame now = frameOfResults(workspace);
    static_cast<void>(now.required(Scale::kKind));
    const auto ends = inModelFrame(workspace, Scale::kKind, alone.anchoring, {alone.a, alone.b});
    std::vector<ScaleBar> bars = scaleBarsOf(workspace);
    bars.push_back({ends[0], ends[1], bar.lengthM, bar.clickingM});
    return editOf(now, bars);
}

Edit removeBarEdit(const Workspace& workspace, double number) {
    std::vector<ScaleBar> bars = scaleBarsOf(workspace);
    checkEdit(number >= 1 && number <= double(bars.size()) && number == std::floor(number), "unbar",
              "there is no such scale bar", "\"maquette measure PROJECT list\" numbers them.");
    bars.erase(bars.begin() + std::ptrdiff_t(number) - 1);
    return bars.empty() ? forgetEdit(workspace, {Scale::kKind}) : editOf(frameOfResults(workspace), bars);
}

std::string residualText(const ScaleBar& bar) {
    // Below a micrometre it is the rounding of the fit.
    if (std::abs(bar.residualM()) < 1e-6) return "0";
    return fmt::format("{} ({:+.2f} %)", measure::amountText(bar.residualM(), 0, 1, true),
                       100 * bar.residualM() / bar.lengthM);
}

void doubtBars(const Project& project, std::vector<Warning>& warnings) {
    const std::vector<Scale> scales = editsOf<Scale>(project);
    if (scales.empty()) return;
    double worst = 0;
    for (const ScaleBar& bar : scales.back().bars())
        worst = maxOf(worst, std::abs(norm(bar.b - bar.a) * scales.back().factor() / bar.lengthM - 1));
    if (worst > kWorstResidual)
        warnings.push_back(
            {"bars_disagree", fmt::format("The scale bars disagree: one is off by {:.1f} %. Check "
                                          "their lengths and their ends.",
                                          100 * worst)});
}

EditActions barActions() {
    return {
        {"bar", "X,Y,Z X,Y,Z LENGTH", 3, 3,
         [](Project& project, const Workspace& workspace, const EditWords& words) {
             project.apply(addBarEdit(workspace, frameOfExports(workspace),
                                      {words.point(0), words.point(1), lengthIn(words[2])}));
         }},
        {"unbar", "NUMBER", 1, 1, [](Project& project, const Workspace& workspace, const EditWords& words) {
             project.apply(removeBarEdit(workspace, words.number(0)));
         }}};
}

}  // namespace maquette
