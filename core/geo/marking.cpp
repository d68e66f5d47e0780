#include "core/geo/marking.h"

#include "core/base/parallel.h"
#include "core/base/statistics.h"
#include "core/geo/intersection.h"
#include "core/geo/map_fit.h"
#include "core/geo/reprojection.h"
#include "core/geo/surveyed_model.h"

namespace maquette::geo {
namespace {

/// The tie points that stand for the ground about a spot.
constexpr std::size_t kNeighbours = 24;
/// In cells of a patch: half its width, and how far it is sought.
constexpr int kPatchRadius = 12, kSearchRadius = 12;
/// A cell is a pixel of a photo of this width, so that a patch holds as much of a target in larger ones.
constexpr double kCellsAcrossPhoto = 1500;
/// Unrelated patches of this size hardly reach half of it.
constexpr double kLeastCorrelation = 0.7;
/// A match whose ray misses the others' by more cells than this is another spot.
constexpr double kLargestMiss = 3;
/// In radians. Distortion folds what lies far outside the frame back into it, on the pixel of another ray.
constexpr double kSameRay = 0.01;

template <class Distance>
std::vector<Vec3d> nearestTiePoints(const SparseModel& model, const Distance& distanceOf) {
    std::vector<std::pair<double, std::size_t>> order;
    for (std::size_t i = 0; i < model.points.size(); ++i)
        if (const double distance = distanceOf(model.points[i]); std::isfinite(distance))
            order.emplace_back(distance, i);
    const std::size_t count = minOf(kNeighbours, order.size());
    std::partial_sort(order.begin(), order.begin() + std::ptrdiff_t(count), order.end());
    std::vector<Vec3d> nearest;
    for (std::size_t i = 0; i < count; ++i) nearest.push_back(model.points[order[i].second].position);
    return nearest;
}

/// On the mark's ray, as far away as the tie points around it in its photo.
std::optional<Vec3d> behindMark(const SparseModel& model, const Observation& mark) {
    const std::vector<Vec3d> around = nearestTiePoints(model, [&](const TiePoint& point) {
        const auto seen = std::ranges::find(point.track, mark.photo, &Observation::photo);
        return seen == point.track.end() ? HUGE_VAL : norm(seen->pixel - mark.pixel);
    });
    if (around.empty()) return {};
    const Rigid3d& pose = model.photos[mark.photo].cameraFromWorld;
    const double range = quantile(around, 0.5, [&](Vec3d point) { return norm(pose * point); });
    return inverse(pose) * (model.lensOf(mark.photo).bearing(mark.pixel.as<double>()) * range);
}

/// Two landmarks fix a turn about z, a scale and a shift.
Similarity levelFit(const Landmark& a, const Landmark& b) {
    const Vec3d inModel = b.inModel - a.inModel, onMap = b.onMap - a.onMap;
    Similarity fit{
        std::hypot(onMap.x, onMap.y) / std::hypot(inModel.x, inModel.y),
        rotationFromAxisAngle(Vec3d{0, 0, std::atan2(onMap.y, onMap.x) - std::atan2(inModel.y, inModel.x)})};
    fit.translation = a.onMap - fit * a.inModel;
    return fit;
}

std::optional<Vec3d> fromSurvey(const SparseModel& model, const Survey& survey, const ControlPoint& wanted) {
    std::vector<Landmark> marked, cameras;
    std::vector<Warning> ignored;
    for (ControlPoint other : survey.control)
        if (const auto position = locate(other, model, survey.photoNames, ignored))
            marked.push_back({*position, other.position, other.hasHeight});
    for (const GpsFix& fix : survey.fixes)
        if (model.photos[fix.photo].placed)
            cameras.push_back(
                {model.photos[fix.photo].cameraFromWorld.centre(), fix.position, fix.hasHeight});
    const MapFitOptions options{.view = meanViewOf(model)};
    Vec3d position;
    if (const auto fit = fitToMap(marked, options)) {
        position = inverse(fit->mapFromModel) * wanted.position;
        if (wanted.hasHeight && std::ranges::all_of(marked, &Landmark::hasHeight)) return position;
    } else if (marked.size() == 2) {
        position = inverse(levelFit(marked[0], marked[1])) * wanted.position;
    } else {
        const auto byGps = fitToMap(cameras, options);
        const auto place =
            byGps ? reprojected({wanted.position}, survey.controlCrs, survey.gpsCrs) : std::nullopt;
        if (!place) return {};
        position = inverse(byGps->mapFromModel) *
                   Vec3d{place->front().x, place->front().y, (byGps->mapFromModel * Vec3d{}).z};
    }
    // These heights are rough, or count from another zero: the point is taken to lie on the ground.
    const std::vector<Vec3d> ground = nearestTiePoints(model, [&](const TiePoint& point) {
        return std::hypot(point.position.x - position.x, point.position.y - position.y);
    });
    if (ground.empty()) return {};
    return Vec3d{position.x, position.y, medianPoint(ground).z};
}

double cellPx(const Lensd& lens) {
    return maxOf(1.0, maxOf(lens.width, lens.height) / kCellsAcrossPhoto);
}

/// A grid on the ground about a position, with cells as wide as the marked photo shows them.
struct Grid {
    Vec3d middle, across, down;

    Grid(const SparseModel& model, Vec3d position, int photo) : middle(position) {
        const Rigid3d& pose = model.photos[photo].cameraFromWorld;
        const std::vector<Vec3d> around =
            nearestTiePoints(model, [&](const TiePoint& point) { return norm(point.position - position); });
        Mat3d scatter;
        const Vec3d centre = medianPoint(around);
        for (const Vec3d point : around) scatter = scatter + outer(point - centre, point - centre);
        Vec3d normal = normalized(pose.centre() - position);
        // Inverse iteration, to the direction in which they spread least.
        for (int round = 0; round < 10 && trace(scatter) > 0; ++round)
            normal = normalized(inverse(scatter * (1 / trace(scatter)) + Mat3d::identity() * 1e-4) * normal);
        const double width = norm(pose * position) / model.lensOf(photo).fx * cellPx(model.lensOf(photo));
        across = normalized(cross(pose.rotation.rows[1], normal)) * width;
        down = cross(normal, across);
    }

    [[nodiscard]] Vec2d pixelOf(const SparseModel& model, int photo, double x, double y) const {
        return model.lensOf(photo).project(model.photos[photo].cameraFromWorld *
                                           (middle + across * x + down * y));
    }
};

/// The grid's brightness in a photo, with its middle laid on the spot. Beyond the photo it is NaN.
Image<float> patchOf(const SparseModel& model, const Grid& grid, const Observation& spot,
                     const Image<Rgba8>& image, int radius) {
    const Vec2d shift = spot.pixel.as<double>() - grid.pixelOf(model, spot.photo, 0, 0);
    const double scale = double(image.width) / model.lensOf(spot.photo).width;
    const auto grey = [&](int x, int y) { return double(image(x, y).r + 2 * image(x, y).g + image(x, y).b); };
    Image<float> patch(2 * radius + 1, 2 * radius + 1, NAN);
    for (int row = 0; row < patch.height; ++row)
        for (int column = 0; column < patch.width; ++column) {
            const Vec2d at =
                (grid.pixelOf(model, spot.photo, column - radius, row - radius) + shift) * scale -
                Vec2d{0.5, 0.5};
            if (!(at.x >= 0 && at.y >= 0 && at.x < image.width - 1 && at.y < image.height - 1)) continue;
            const int x = int(at.x), y = int(at.y);
            patch(column, row) =
                float(std::lerp(std::lerp(grey(x, y), grey(x + 1, y), at.x - x),
                                std::lerp(grey(x, y + 1), grey(x + 1, y + 1), at.x - x), at.y - y));
        }
    return patch;
}

/// With the part of `area` that starts at that cell. It is -1 unless both photos show half of the cells.
double correlation(const Image<float>& patch, const Image<float>& area, int left, int top) {
    double count = 0, sumA = 0, sumB = 0, sumAA = 0, sumBB = 0, sumAB = 0;
    for (int y = 0; y < patch.height; ++y)
        for (int x = 0; x < patch.width; ++x) {
            const double a = patch(x, y), b = area(left + x, top + y);
            if (std::isnan(a + b)) continue;
            count += 1, sumA += a, sumB += b, sumAA += a * a, sumBB += b * b, sumAB += a * b;
        }
    const double spread = (count * sumAA - sumA * sumA) * (count * sumBB - sumB * sumB);
    return 2 * count > double(patch.pixels.size()) && spread > 0
               ? (count * sumAB - sumA * sumB) / std::sqrt(spread)
               : -1;
}

/// The shift in cells at which the patch fits the area, if there is a clear one.
std::optional<Vec2d> bestShift(const Image<float>& patch, const Image<float>& area) {
    Image<double> scores(2 * kSearchRadius + 1, 2 * kSearchRadius + 1);
    for (int y = 0; y < scores.height; ++y)
        for (int x = 0; x < scores.width; ++x) scores(x, y) = correlation(patch, area, x, y);
    const int best = int(std::ranges::max_element(scores.pixels) - scores.pixels.begin());
    const int x = best % scores.width, y = best / scores.width;
    if (scores(x, y) < kLeastCorrelation || minOf(x, y) == 0 || maxOf(x, y) == 2 * kSearchRadius) return {};
    const auto peak = [&](double before, double after) {
        return (after - before) / (2 * maxOf(1e-9, 2 * scores(x, y) - before - after));
    };
    return Vec2d{x - kSearchRadius + peak(scores(x - 1, y), scores(x + 1, y)),
                 y - kSearchRadius + peak(scores(x, y - 1), scores(x, y + 1))};
}

void dropStrays(const SparseModel& model, const std::vector<Observation>& marks,
                std::vector<Observation>& matches) {
    while (!matches.empty()) {
        std::vector<Observation> all = marks;
        all.insert(all.end(), matches.begin(), matches.end());
        const std::optional<Vec3d> position = intersect(model, all);
        if (!position) return matches.clear();
        const auto missOf = [&](const Observation& one) {
            return errorPx(model, one, *position) / cellPx(model.lensOf(one.photo));
        };
        const auto worst = std::ranges::max_element(matches, {}, missOf);
        if (missOf(*worst) <= kLargestMiss) return;
        matches.erase(worst);
    }
}

}  // namespace

std::optional<Forecast> forecast(const SparseModel& model, const Survey& survey, std::size_t point) {
    ControlPoint own = survey.control[point];
    std::erase_if(own.marks, [&](const Observation& mark) { return !model.photos[mark.photo].placed; });
    if (own.marks.empty()) {
        const auto position = fromSurvey(model, survey, own);
        return position ? std::optional(Forecast{*position}) : std::nullopt;
    }
    const Observation first = own.marks.front();
    std::vector<Warning> ignored;
    if (const auto position = locate(own, model, survey.photoNames, ignored))
        return Forecast{*position, Forecast::Basis::Marks};
    const auto position = behindMark(model, first);
    return position ? std::optional(Forecast{*position, Forecast::Basis::OneMark}) : std::nullopt;
}

std::vector<Observation> spotsOf(const SparseModel& model, Vec3d position) {
    std::vector<Observation> spots;
    for (int photo = 0; photo < int(model.photos.size()); ++photo) {
        if (!model.photos[photo].placed) continue;
        const Lensd& lens = model.lensOf(photo);
        const Vec3d inCamera = model.photos[photo].cameraFromWorld * position;
        if (!lens.faces(inCamera)) continue;
        const Vec2d pixel = lens.project(inCamera);
        if (minOf(pixel.x, pixel.y) >= 0 && pixel.x <= lens.width && pixel.y <= lens.height &&
            norm(lens.bearing(pixel) - normalized(inCamera)) < kSameRay)
            spots.push_back({photo, -1, pixel.as<float>()});
    }
    std::ranges::stable_sort(spots, {}, [&](const Observation& spot) {
        return -normalized(model.photos[spot.photo].cameraFromWorld * position).z;
    });
    return spots;
}

std::vector<Observation> matchMarks(const SparseModel& model, const std::vector<Observation>& marks,
                                    Vec3d position, const std::vector<Observation>& spots,
                                    const PhotoSource& photoOf) {
    if (marks.empty()) return {};
    const Grid grid(model, position, marks.front().photo);
    std::vector<Image<float>> patches(marks.size());
    parallelFor(marks.size(), [&](std::size_t i) {
        patches[i] = patchOf(model, grid, marks[i], photoOf(marks[i].photo), kPatchRadius);
    });
    const auto viewOf = [&](int photo) {
        return normalized(model.photos[photo].cameraFromWorld.centre() - position);
    };
    std::vector<Observation> matches = spots;
    parallelFor(spots.size(), [&](std::size_t i) {
        const Observation& spot = spots[i];
        const auto likest = std::ranges::max_element(
            marks, {}, [&](const Observation& mark) { return dot(viewOf(mark.photo), viewOf(spot.photo)); });
        const auto shift =
            bestShift(patches[likest - marks.begin()],
                      patchOf(model, grid, spot, photoOf(spot.photo), kPatchRadius + kSearchRadius));
        if (shift)
            matches[i].pixel +=
                (grid.pixelOf(model, spot.photo, shift->x, shift->y) - grid.pixelOf(model, spot.photo, 0, 0))
                    .as<float>();
        const Lensd& lens = model.lensOf(spot.photo);
        const Vec2f pixel = matches[i].pixel;
        if (!shift || minOf(pixel.x, pixel.y) < 0 || pixel.x > float(lens.width) ||
            pixel.y > float(lens.height))
            matches[i].photo = -1;
    });
    std::erase_if(matches, [](const Observation& match) { return match.photo < 0; });
    dropStrays(model, marks, matches);
    return matches;
}

}  // namespace maquette::geo
