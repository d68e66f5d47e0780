#include "core/markers/marker_frame.h"

#include <fmt/core.h>

#include <map>
#include <numeric>

#include "core/base/flattest.h"
#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/geo/intersection.h"
#include "core/markers/sheet.h"
#include "core/sfm/scene.h"
#include "core/sfm/similarity_fit.h"
#include "core/sfm/upright.h"

namespace maquette {
namespace {

constexpr const char* kTestName = "marker_fit";
/// Three tags fit any sheet nearly, so it takes a fourth to show that they are on ours.
constexpr std::size_t kFewestOnSheet = 4;

struct LocatedTag {
    int id = 0;
    std::array<Vec3d, 4> corners;

    [[nodiscard]] Vec3d centre() const { return (corners[0] + corners[1] + corners[2] + corners[3]) / 4.0; }
    [[nodiscard]] Vec3d normal() const {
        return normalized(cross(corners[2] - corners[0], corners[3] - corners[1]));
    }
    [[nodiscard]] double side() const {
        return (norm(corners[2] - corners[0]) + norm(corners[3] - corners[1])) / std::sqrt(8.0);
    }
};

using Views = std::vector<std::pair<int, TagSighting>>;

/// The most views whose rays meet. A tag that has moved, or has a twin, has others that do not.
Views agreeing(const SparseModel& model, const Views& views) {
    constexpr std::size_t kMostStarts = 8;
    constexpr double kLargestErrorPx = 2.5, kLeastAngle = radians(3.0);
    const auto markOf = [](const auto& view) { return Observation{view.first, -1, view.second.centre()}; };
    const auto towards = [&](const auto& view, Vec3d point) {
        return normalized(model.photos[view.first].cameraFromWorld.centre() - point);
    };
    const Views starts = thinned(views, kMostStarts);
    Views best;
    for (std::size_t a = 0; a < starts.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) {
            const auto point = geo::intersect(model, {markOf(starts[a]), markOf(starts[b])});
            if (!point || dot(towards(starts[a], *point), towards(starts[b], *point)) > std::cos(kLeastAngle))
                continue;
            Views found = views;
            std::erase_if(found, [&](const auto& view) {
                return !(geo::errorPx(model, markOf(view), *point) <
                         kLargestErrorPx * sfm::pixelScale(model.lensOf(view.first)));
            });
            if (found.size() > best.size()) best = std::move(found);
        }
    }
    return best;
}

std::optional<LocatedTag> locate(const SparseModel& model, const Views& all) {
    const Views views = agreeing(model, all);
    if (views.size() < 2 || 3 * views.size() <= all.size()) return {};
    LocatedTag tag{views.front().second.id};
    for (int corner = 0; corner < 4; ++corner) {
        std::vector<Observation> track;
        for (const auto& [photo, seen] : views) track.push_back({photo, -1, seen.corners[corner]});
        const std::optional<Vec3d> position = geo::intersect(model, track);
        if (!position) return {};
        tag.corners[corner] = *position;
    }
    return tag;
}

/// From the tags' centres alone: ink that spreads, or light, changes the size of a tag but not its place.
MarkerFrame sheetFrame(std::vector<LocatedTag> tags, double sizeM) {
    // In tag sizes. A printer stretches a page by less than the first, and paper curls by less than the
    // second.
    constexpr double kLargestShift = 0.04, kLargestLift = 0.2;
    std::erase_if(tags, [](const LocatedTag& tag) { return !placeOnSheetM(tag.id); });
    for (const std::size_t all = tags.size(); tags.size() >= kFewestOnSheet && 3 * tags.size() >= 2 * all;) {
        std::vector<Vec3d> found, printed;
        for (const LocatedTag& tag : tags) {
            const Vec2d place = *placeOnSheetM(tag.id) * (sizeM / kSheetTagSizeM);
            found.push_back(tag.centre());
            printed.push_back({place.x, place.y, 0});
        }
        Similarity fit = fitSimilarity(found, printed);
        // The turn comes from the corners, since the centres of one row leave it open.
        Mat3d covariance;
        const Vec3d middle = inverse(fit) * (std::accumulate(printed.begin(), printed.end(), Vec3d{}) /
                                             double(printed.size()));
        const Vec3d printedMiddle = fit * middle;
        for (std::size_t index = 0; index < tags.size(); ++index) {
            for (int corner = 0; corner < 4; ++corner) {
                const Vec3d offset{corner == 1 || corner == 2 ? 0.5 : -0.5, corner >= 2 ? 0.5 : -0.5, 0};
                covariance = covariance + outer(printed[index] + offset * sizeM - printedMiddle,
                                                tags[index].corners[corner] - middle);
            }
        }
        fit.rotation = bestRotation(covariance);
        fit.translation = printedMiddle - fit.rotation * middle * fit.scale;

        std::vector<double> excesses;
        double squares = 0;
        for (std::size_t index = 0; index < tags.size(); ++index) {
            const Vec3d error = fit * found[index] - printed[index];
            squares += squaredNorm(error);
            excesses.push_back(
                maxOf(std::hypot(error.x, error.y) / kLargestShift, std::abs(error.z) / kLargestLift) /
                sizeM);
        }
        if (const auto worst = std::ranges::max_element(excesses); !(*worst <= 1)) {
            tags.erase(tags.begin() + (worst - excesses.begin()));
            continue;
        }
        const double errorM = std::sqrt(squares / double(tags.size()));
        return {fit, int(tags.size()), errorM,
                Finding{kTestName, true,
                        fmt::format(
                            "The marker sheet gives the scale: its {} lie within {:.2f} mm of their places.",
                            counted(tags.size(), "tag"), 1000 * errorM)}};
    }
    return {};
}

/// The identity unless all the tags lie in one plane that is about level.
Similarity groundOf(const std::vector<LocatedTag>& tags) {
    // A tag on a wall is no ground, and up is seldom misjudged by more than the first.
    constexpr double kLargestTilt = radians(25.0), kLargestLift = 0.02;
    Vec3d middle, facing;
    for (const LocatedTag& tag : tags) middle += tag.centre() / double(tags.size()), facing += tag.normal();
    Mat3d scatter;
    for (const LocatedTag& tag : tags)
        for (const Vec3d corner : tag.corners) scatter = scatter + outer(corner - middle, corner - middle);
    const Vec3d up = flattestDirection(scatter, facing);
    if (up.z < std::cos(kLargestTilt) || dot(up, scatter * up) > square(kLargestLift) * trace(scatter))
        return {};
    const Vec3d across = normalized(cross(up, {1, 0, 0}));
    const Mat3d rotation =
        grounding(middle, middle + across, middle + cross(up, across), middle + up).rotation;
    return {1, rotation, -(rotation * middle)};
}

MarkerFrame looseFrame(std::vector<LocatedTag> tags, double sizeM) {
    // Even a tag of twenty pixels is measured better than this, so it is one of another size.
    constexpr double kOtherSize = 0.05;
    const std::size_t all = tags.size();
    const double typical = quantile(tags, 0.5, [](const LocatedTag& tag) { return tag.side(); });
    std::erase_if(tags,
                  [&](const LocatedTag& tag) { return std::abs(tag.side() / typical - 1) > kOtherSize; });
    if (2 * tags.size() <= all)
        return {.finding =
                    Finding{kTestName, false,
                            "The tags differ in size, so they give no scale. Mask all but those of the "
                            "size markers.size."}};
    double mean = 0, variance = 0;
    for (const LocatedTag& tag : tags) mean += tag.side() / double(tags.size());
    for (const LocatedTag& tag : tags) variance += square(tag.side() / mean - 1) / double(tags.size());
    return {Similarity{.scale = sizeM / mean} * groundOf(tags), int(tags.size()), sizeM * std::sqrt(variance),
            Finding{kTestName, true,
                    fmt::format("The scale comes from {} of {:g} mm; their sizes agree to {:.2f} %.",
                                counted(tags.size(), "loose tag"), 1000 * sizeM, 100 * std::sqrt(variance))}};
}

}  // namespace

std::vector<Setting> MarkerOptions::settings() {
    return {realSetting("markers.size", sizeM, 0, 100,
                        "The side of a tag's black square in metres, for loose tags or a sheet printed at "
                        "another size; 0 takes the sheet as it is.")};
}

MarkerFrame markerFrameOf(const SparseModel& model, const TagSightings& sightings,
                          const MarkerOptions& options) {
    std::map<int, Views> views;
    for (int photo = 0; photo < int(sightings.size()); ++photo)
        for (const TagSighting& tag : sightings[photo]) views[tag.id].emplace_back(photo, tag);
    std::vector<LocatedTag> tags;
    std::size_t seenOnSheet = 0;
    for (const auto& [id, ofTag] : views) {
        if (const auto tag = locate(model, ofTag)) tags.push_back(*tag);
        if (ofTag.size() >= 2 && placeOnSheetM(id)) ++seenOnSheet;
    }
    const bool hasSize = options.sizeM > 0;
    if (MarkerFrame frame = sheetFrame(tags, hasSize ? options.sizeM : kSheetTagSizeM);
        frame.markersFromModel)
        return frame;
    if (hasSize && !tags.empty()) return looseFrame(std::move(tags), options.sizeM);
    if (!hasSize && seenOnSheet == 0) return {};
    const auto failed = [](const char* message) {
        return MarkerFrame{.finding = Finding{kTestName, false, message}};
    };
    if (views.empty())
        return failed(
            "No tag is found, so markers.size gives no scale. Use AprilTags of the family 36h11 with a "
            "white margin, and if they are small in the photos set markers.search=thorough.");
    if (!hasSize && seenOnSheet < kFewestOnSheet)
        return failed(
            "Too little of the marker sheet is seen to give a scale. Show four of its tags, each in two "
            "photos.");
    if (tags.size() < kFewestOnSheet)
        return failed(
            "The photos do not agree on where the tags are, so they give no scale. Show each in two photos "
            "or "
            "more, and keep them at rest beside the object; on a turntable they must turn with it.");
    return failed(
        "The tags do not lie as on the marker sheet, so they give no scale. Lay the sheet flat, or if it was "
        "cut up, set markers.size.");
}

}  // namespace maquette
