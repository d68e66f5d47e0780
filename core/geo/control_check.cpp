#include "core/geo/control_check.h"

#include <fmt/core.h>

#include "core/base/statistics.h"
#include "core/geo/reprojection.h"

namespace maquette::geo {
namespace {

/// Typing errors spoil a mark here and there; photos larger by a twentieth already put this share outside.
constexpr double kMostStrayMarks = 0.1;
/// No target can be marked from farther, and the least slip in naming a zone moves it by a hundred times
/// this.
constexpr double kFarthestSightM = 5000;

bool liesOutside(const Observation& mark, const PhotoInfo& info) {
    // Tools differ by up to a pixel in where they start counting.
    return info.width > 0 && (minOf(mark.pixel.x, mark.pixel.y) < -1 ||
                              mark.pixel.x > float(info.width + 1) || mark.pixel.y > float(info.height + 1));
}

}  // namespace

void checkMarks(Survey& survey, const std::vector<PhotoInfo>& infos, const std::string& subject,
                std::vector<Warning>& warnings) {
    std::size_t markCount = 0;
    std::vector<std::pair<std::string, Observation>> strays;
    for (ControlPoint& point : survey.control) {
        markCount += point.marks.size();
        const auto isStray = [&](const Observation& mark) { return liesOutside(mark, infos[mark.photo]); };
        for (const Observation& mark : point.marks)
            if (isStray(mark)) strays.emplace_back(point.name, mark);
        std::erase_if(point.marks, isStray);
    }
    if (double(strays.size()) > maxOf(1.0, kMostStrayMarks * double(markCount))) {
        const auto& [name, mark] = strays.front();
        throw Error(
            {.code = "bad_control",
             .subject = subject,
             .cause = fmt::format("{} of its {} marks lie outside the photos: {} is at {:.0f}, {:.0f} in "
                                  "{}, which is {} by {} pixels",
                                  strays.size(), markCount, name, mark.pixel.x, mark.pixel.y,
                                  survey.photoNames[mark.photo], infos[mark.photo].width,
                                  infos[mark.photo].height),
             .remedy = "Give the photos that were marked, or scale the marks to these. Pixels count as "
                       "the file stores them, before any turn."});
    }
    for (const auto& [name, mark] : strays)
        warnings.push_back({"bad_control", fmt::format("The mark of {} lies outside {}, and is ignored.",
                                                       name, survey.photoNames[mark.photo])});
}

void checkPlace(const Survey& survey, const std::string& subject) {
    if (survey.fixes.empty() || survey.control.empty()) return;
    std::vector<Vec3d> positions;
    for (const ControlPoint& point : survey.control) positions.push_back(point.position);
    const auto middle = reprojected({medianPoint(positions)}, survey.controlCrs, survey.gpsCrs);
    if (!middle) return;
    double nearestM = HUGE_VAL;
    for (const GpsFix& fix : survey.fixes) {
        const Vec3d gap = fix.position - middle->front();
        nearestM = minOf(nearestM, std::hypot(gap.x, gap.y));
    }
    if (nearestM > kFarthestSightM + radiusHolding(positions, medianPoint(positions), 0.5))
        throw Error({.code = "bad_control",
                     .subject = subject,
                     .cause = fmt::format("its points lie {:.0f} km from the photos' GPS, which is in {}",
                                          nearestM / 1000, survey.gpsCrs.name),
                     .remedy = "Check the coordinate system in its first line, and give the easting or the "
                               "longitude first. If the GPS is wrong, set gps.enabled=false."});
}

}  // namespace maquette::geo
