#pragma once

#include <memory>

#include "core/base/geometry.h"
#include "core/base/sparse_model.h"
#include "core/geo/delivery.h"
#include "core/geo/map_warp.h"

namespace maquette {

/// How the world, which is the frame of the stages' results, lies on the map that is delivered.
///
/// - "map": the coordinates that files hold, in the system's own units.
/// - "flat": the map less `origin()`, in metres, with heights up. Floats hold it, and its axes are the map's.
/// - "earth": earth-centred metres in WGS 84 (EPSG:4978).
///
/// A model that lies on no map has the frame of the exports for its map. Copies are cheap, and any thread may
/// use one.
class MapFrame {
public:
    /// The world itself, with no scale.
    MapFrame();
    MapFrame(Delivery delivery, bool isInMetres);

    /// There is no coordinate system, and `system()` is empty.
    [[nodiscard]] bool isLocal() const { return system().wkt.empty(); }
    /// Else the unit is unknown, and taken for the metre.
    [[nodiscard]] bool isInMetres() const { return isInMetres_; }
    /// False for a site's own grid too.
    [[nodiscard]] bool isOnEarth() const { return delivery_->placeFromModel != nullptr; }
    [[nodiscard]] const MapSystem& system() const { return delivery_->system; }
    /// Set if the system is not the survey's own.
    [[nodiscard]] const std::optional<MapChange>& change() const { return delivery_->change; }
    /// About that change. Whoever writes a file in this system passes them on.
    [[nodiscard]] const std::vector<Warning>& warnings() const { return delivery_->warnings; }
    /// The ground's metres in one unit of the world.
    [[nodiscard]] double worldUnitM() const { return delivery_->modelUnitM; }

    /// Exact, through PROJ, at about a microsecond each and one at a time.
    [[nodiscard]] Vec3d mapFromWorld(Vec3d point) const;
    [[nodiscard]] Vec3d worldFromMap(Vec3d position) const;

    /// Whole units of the map, amid the scene.
    [[nodiscard]] Vec3d origin() const { return origin_; }
    [[nodiscard]] Vec3d mapFromFlat(Vec3d flat) const;
    [[nodiscard]] Vec3d flatFromMap(Vec3d position) const;
    /// For kernels, and for many points.
    [[nodiscard]] const MapWarp& flatFromWorld() const { return flatFromWorld_; }
    [[nodiscard]] const MapWarp& worldFromFlat() const { return worldFromFlat_; }

    /// These require `isOnEarth()`. Heights that are not known to be ellipsoidal are taken to count from sea
    /// level. A place is a longitude and a latitude in degrees, and a height above the ellipsoid.
    [[nodiscard]] Vec3d placeFromWorld(Vec3d point) const;
    [[nodiscard]] Vec3d earthFromWorld(Vec3d point) const;
    /// Exact for photos. Scans lie in their map's own coordinates, so for them it holds near the origin.
    [[nodiscard]] Similarity earthFromWorld() const;

    /// From the world into the map's coordinates, about `origin()`.
    void moveToMap(Geometry& geometry) const;
    void moveToMap(SparseModel& model) const;

private:
    struct Lock;
    std::shared_ptr<const Delivery> delivery_;
    std::shared_ptr<Lock> lock_;
    bool isInMetres_ = false;
    Vec3d origin_;
    MapWarp flatFromWorld_, worldFromFlat_;
};

}  // namespace maquette
