#include "core/sfm/upright.h"

#include <optional>

#include "core/base/random.h"
#include "core/base/statistics.h"
#include "core/base/transform.h"

namespace maquette {
namespace {

/// The direction, in the camera's frame, that is up once the photo is shown as its EXIF code asks.
Vec3d upInCamera(int orientation) {
    switch (orientation) {
    case 3:
    case 4: return {0, 1, 0};
    case 5:
    case 6: return {-1, 0, 0};
    case 7:
    case 8: return {1, 0, 0};
    default: return {0, -1, 0};
    }
}

/// How level a horizon or a flight is kept: about 3°, squared.
constexpr double kRollVariance = 0.003;
/// And how level open ground is: about 6°, squared.
constexpr double kSlopeVariance = 0.012;

/// Means over the placed photos.
struct Holding {
    Vec3d up, forward, centre;
    Mat3d horizontals;  ///< Of the outer products of the photos' horizontal axes.
    Mat3d travel;       ///< The covariance of the cameras' centres.
};

Holding holdingOf(const SparseModel& model, const std::vector<int>& orientations) {
    Holding held;
    const double share = 1.0 / model.placedCount();
    for (std::size_t photo = 0; photo < model.photos.size(); ++photo) {
        if (!model.photos[photo].placed) continue;
        const Mat3d& rotation = model.photos[photo].cameraFromWorld.rotation;
        const Vec3d up = transposedTimes(rotation, upInCamera(orientations[photo])),
                    across = cross(up, rotation.rows[2]);
        held.horizontals = held.horizontals + outer(across, across) * share;
        held.up += up * share;
        // A panorama is level all round, and faces nothing.
        if (model.lensOf(int(photo)).model == LensModel::Spherical)
            held.horizontals = held.horizontals + outer(rotation.rows[2], rotation.rows[2]) * share;
        else
            held.forward += rotation.rows[2] * share;
        held.centre += model.photos[photo].cameraFromWorld.centre() * share;
    }
    for (const PhotoPose& photo : model.photos) {
        const Vec3d offset = photo.cameraFromWorld.centre() - held.centre;
        if (photo.placed) held.travel = held.travel + outer(offset, offset) * share;
    }
    return held;
}

struct Ground {
    Vec3d point, normal;
    double roughness = HUGE_VAL;  ///< The tie points' median distance from it.
};

/// The plane of most tie points, by least median of squares; its normal points to `viewpoint`'s side.
std::optional<Ground> findGround(const SparseModel& model, Vec3d viewpoint) {
    constexpr std::size_t kFewestPoints = 20, kMostPoints = 1000;
    constexpr int kTrials = 200;
    if (model.points.size() < kFewestPoints) return {};
    std::vector<Vec3d> points;
    for (const TiePoint& point : model.points) points.push_back(point.position);
    points = thinned(points, kMostPoints);
    Ground best;
    for (int trial = 0; trial < kTrials; ++trial) {
        Random random(11, trial);
        const auto draw = [&] { return points[random.below(int(points.size()))]; };
        const Vec3d a = draw(), b = draw(), c = draw(), normal = normalized(cross(b - a, c - a));
        if (!(norm(normal) > 0)) continue;
        const double roughness =
            quantile(points, 0.5, [&](Vec3d point) { return std::abs(dot(normal, point - a)); });
        if (roughness < best.roughness)
            best = {a, dot(normal, viewpoint - a) > 0 ? normal : -normal, roughness};
    }
    return best;
}

/// The direction that best keeps the horizons, the flight and the ground level. The first two count for less
/// if they prove unsteady, as under a kite.
Vec3d upAbove(const Ground& ground, const Holding& held) {
    const Mat3d travel = held.travel * (1 / maxOf(trace(held.travel), 1e-300));
    double rollVariance = kRollVariance, climbVariance = kRollVariance;
    Vec3d up;
    for (int round = 0; round < 10; ++round) {
        const Mat3d weights = held.horizontals * (1 / rollVariance) + travel * (1 / climbVariance) +
                              Mat3d::identity() * (1 / kSlopeVariance);
        up = normalized(inverse(weights) * ground.normal);
        rollVariance = maxOf(kRollVariance, dot(up, held.horizontals * up));
        climbVariance = maxOf(kRollVariance, dot(up, travel * up));
    }
    return up;
}

/// A flight at one heading, looking down, holds its photos just as a walk along a wall does. But walkers and
/// drones both keep their height, so cameras that travel far along `heldUp`, at one distance from a plane
/// that they face, are above the ground. So are those that `heldUp` would have face a ceiling: a camera that
/// hangs may swing past straight down.
std::optional<Vec3d> upOfFlight(const SparseModel& model, const Holding& held, Vec3d heldUp) {
    // Shares of the height above the plane. Nobody stoops and stretches by the first, and overlapping photos
    // from the air lie farther apart; scenery rougher than the second is no ground.
    constexpr double kLeastTravel = 0.2, kMostRoughness = 0.1;
    // The cameras' height above the plane varies by at most this share of that travel: a slope of 14°.
    constexpr double kMostClimb = 0.25;
    // The cosine of 45°, past which a photo looks more along the plane than at it.
    constexpr double kLeastFacing = 0.7;
    const auto travelAlong = [&](Vec3d axis) { return std::sqrt(maxOf(0.0, dot(axis, held.travel * axis))); };
    const std::optional<Ground> ground =
        norm(held.forward) > kLeastFacing ? findGround(model, held.centre) : std::nullopt;
    if (!ground) return {};
    const double height = dot(ground->normal, held.centre - ground->point), travel = travelAlong(heldUp);
    if (-dot(ground->normal, held.forward) < kLeastFacing || ground->roughness > kMostRoughness * height)
        return {};
    const bool isCeiling = -dot(ground->normal, heldUp) > kLeastFacing;
    const bool isFlown =
        travel >= kLeastTravel * height && travelAlong(ground->normal) <= kMostClimb * travel;
    return isCeiling || isFlown ? std::optional(upAbove(*ground, held)) : std::nullopt;
}

/// People keep the horizon level but tilt freely, so up is the direction square to every photo's horizontal.
/// Where that leaves it open, as on a walk along a wall, the photos' own up decides, and where those cancel,
/// as in a survey from the air, the cameras look down.
Vec3d estimateUp(const SparseModel& model, const std::vector<int>& orientations) {
    constexpr double kAgreeingUps = 0.75;  // The length of their mean, if they lie about 40° from it.
    const Holding held = holdingOf(model, orientations);
    const Vec3d hint = norm(held.up) > kAgreeingUps ? held.up : held.up - held.forward;
    const Vec3d up = normalized(inverse(held.horizontals + Mat3d::identity() * kRollVariance) * hint);
    return norm(up) > 0 ? upOfFlight(model, held, up).value_or(up) : Vec3d{0, 0, 1};
}

/// If most photos have a tag, and most tags agree.
std::optional<Vec3d> upByGravity(const SparseModel& model, const std::vector<std::optional<Vec3d>>& downs) {
    // A hand that moves tilts the reading by some degrees.
    constexpr double kLargestScatter = radians(10.0);
    std::vector<Vec3d> ups;
    for (std::size_t photo = 0; photo < downs.size(); ++photo)
        if (downs[photo] && model.photos[photo].placed)
            ups.push_back(-transposedTimes(model.photos[photo].cameraFromWorld.rotation, *downs[photo]));
    const Vec3d middle = normalized(medianPoint(ups));
    Vec3d sum;
    int agreeing = 0;
    for (const Vec3d& up : ups)
        if (dot(up, middle) > std::cos(kLargestScatter)) sum += up, ++agreeing;
    return 2 * agreeing > model.placedCount() ? std::optional(normalized(sum)) : std::nullopt;
}

/// The rotation that takes `up` to z, and `across` as near to x as that allows.
Mat3d levelled(Vec3d up, Vec3d across) {
    Vec3d y = cross(up, across);
    if (norm(y) < 1e-6) y = cross(up, std::abs(up.x) < 0.5 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0});
    y = normalized(y);
    return {{cross(y, up), y, up}};
}

}  // namespace

void standUpright(SparseModel& model, const std::vector<int>& orientations,
                  const std::vector<std::optional<Vec3d>>& downs) {
    for (std::size_t photo = 0; photo < model.photos.size(); ++photo) {
        if (!model.photos[photo].placed) continue;
        const Vec3d right = cross(Vec3d{0, 0, 1}, upInCamera(orientations[photo]));
        const Vec3d across = transposedTimes(model.photos[photo].cameraFromWorld.rotation, right);
        const std::optional<Vec3d> tagged = upByGravity(model, downs);
        return transform(model,
                         {.rotation = levelled(tagged ? *tagged : estimateUp(model, orientations), across)});
    }
}

Similarity grounding(Vec3d a, Vec3d b, Vec3d c, Vec3d viewpoint) {
    Vec3d up = normalized(cross(b - a, c - a));
    if (dot(up, viewpoint - a) < 0) up = -up;
    const Mat3d rotation = levelled(up, {1, 0, 0});
    return {1, rotation, {0, 0, -dot(up, a)}};
}

}  // namespace maquette
