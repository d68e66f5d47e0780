#include "core/geo/map_frame.h"

#include <mutex>

#include "core/base/parallel.h"
#include "core/geo/ellipsoid.h"
#include "core/geo/tangent_frame.h"

namespace maquette {
namespace {

/// Long enough that PROJ's rounding does not show in the second derivatives.
constexpr double kWarpStepM = 500;
/// A file's own step is ten times this.
constexpr double kWarpToleranceM = 1e-4;

/// By central differences.
MapWarp fitted(const Delivery::Mapping& exact, double step, bool isLinear) {
    MapWarp warp{.constant = exact({})};
    const Mat3d steps = Mat3d::identity() * step;
    Mat3d linear, squares, products;
    for (int axis = 0; axis < 3; ++axis) {
        const Vec3d ahead = exact(steps.rows[axis]), behind = exact(-steps.rows[axis]),
                    a = steps.rows[(axis + 1) % 3], b = steps.rows[(axis + 2) % 3];
        linear.rows[axis] = (ahead - behind) / (2 * step);
        if (isLinear) continue;
        squares.rows[axis] = (ahead + behind - warp.constant * 2) / (2 * step * step);
        products.rows[axis] =
            (exact(a + b) + exact(-a - b) - exact(a - b) - exact(b - a)) / (4 * step * step);
    }
    return {warp.constant, transposed(linear), transposed(squares), transposed(products)};
}

}  // namespace

struct MapFrame::Lock : std::mutex {};

MapFrame::MapFrame() : MapFrame(geo::deliveryOfScans({}, {}, {}), false) {}

MapFrame::MapFrame(Delivery delivery, bool isInMetres)
    : delivery_(std::make_shared<const Delivery>(std::move(delivery))),
      lock_(std::make_shared<Lock>()),
      isInMetres_(isInMetres) {
    const Vec3d middle = mapFromWorld({});
    origin_ = {std::round(middle.x) + 0.0, std::round(middle.y) + 0.0,
               std::round(middle.z) + 0.0};  // Never -0.
    flatFromWorld_ = fitted([&](Vec3d point) { return flatFromMap(mapFromWorld(point)); },
                            kWarpStepM / worldUnitM(), delivery_->isLinear);
    worldFromFlat_ =
        fitted([&](Vec3d flat) { return worldFromMap(mapFromFlat(flat)); }, kWarpStepM, delivery_->isLinear);
}

Vec3d MapFrame::mapFromWorld(Vec3d point) const {
    const std::lock_guard<std::mutex> guard(*lock_);
    return delivery_->mapFromModel(point);
}

Vec3d MapFrame::worldFromMap(Vec3d position) const {
    const std::lock_guard<std::mutex> guard(*lock_);
    return delivery_->modelFromMap(position);
}

Vec3d MapFrame::mapFromFlat(Vec3d flat) const {
    return origin_ + Vec3d{flat.x / system().unitM, flat.y / system().unitM, flat.z / system().heightUnitM};
}

Vec3d MapFrame::flatFromMap(Vec3d position) const {
    const Vec3d offset = position - origin_;
    return {offset.x * system().unitM, offset.y * system().unitM, offset.z * system().heightUnitM};
}

Vec3d MapFrame::placeFromWorld(Vec3d point) const {
    require(isOnEarth(), "the model has a place on the earth");
    const std::lock_guard<std::mutex> guard(*lock_);
    return delivery_->placeFromModel(point);
}

Vec3d MapFrame::earthFromWorld(Vec3d point) const {
    return geo::Ellipsoid().pointAt(placeFromWorld(point));
}

Similarity MapFrame::earthFromWorld() const {
    const MapWarp warp =
        fitted([&](Vec3d point) { return earthFromWorld(point); }, kWarpStepM / worldUnitM(), true);
    return geo::earthFromSteps(warp.linear.column(0), warp.linear.column(1),
                               normalized(warp.linear.column(2)), warp.constant);
}

void MapFrame::moveToMap(Geometry& geometry) const {
    const auto worldOf = [&](std::size_t i) { return geometry.origin + geometry.positions[i].as<double>(); };
    // A sample tells whether the site is small enough, and the change smooth enough, for the quick way.
    constexpr std::size_t kSamples = 500;
    bool isQuick = true;
    for (std::size_t i = 0; i < geometry.positions.size(); i += 1 + geometry.positions.size() / kSamples)
        isQuick &= norm(flatFromWorld_(worldOf(i)) - flatFromMap(mapFromWorld(worldOf(i)))) < kWarpToleranceM;
    const Mat3d& linear = flatFromWorld_.linear;
    const Vec3d units = mapFromFlat({1, 1, 1}) - origin_;
    const Mat3d mapFromWorldNear{
        {linear.rows[0] * units.x, linear.rows[1] * units.y, linear.rows[2] * units.z}};
    const Mat3f forNormals = transposed(inverse(mapFromWorldNear)).as<float>();
    const auto scale = float(norm(mapFromWorldNear.column(0)));
    parallelRanges(geometry.positions.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            const Vec3d position =
                isQuick ? mapFromFlat(flatFromWorld_(worldOf(i))) : mapFromWorld(worldOf(i));
            geometry.positions[i] = (position - origin_).as<float>();
            if (!geometry.normals.empty()) geometry.normals[i] = normalized(forNormals * geometry.normals[i]);
            if (!geometry.deviations.empty()) geometry.deviations[i] *= scale;
        }
    });
    geometry.origin = origin_;
    if (determinant(mapFromWorldNear) < 0)
        for (Vec3i& face : geometry.faces) std::swap(face.y, face.z);
}

// Each camera is turned as the map is where it stands.
void MapFrame::moveToMap(SparseModel& model) const {
    for (PhotoPose& photo : model.photos) {
        if (!photo.placed) continue;
        const Vec3d centre = photo.cameraFromWorld.centre(),
                    up = normalized(flatFromWorld_.stepAt(centre, {0, 0, 1})),
                    y = normalized(cross(up, flatFromWorld_.stepAt(centre, {1, 0, 0})));
        const Mat3d rotation = photo.cameraFromWorld.rotation * Mat3d{{cross(y, up), y, up}};
        photo.cameraFromWorld = {rotation, -(rotation * (mapFromWorld(centre) - origin_))};
    }
    for (TiePoint& point : model.points) point.position = mapFromWorld(point.position) - origin_;
}

}  // namespace maquette
