#include "core/project/transfers.h"

#include "core/base/depth_map.h"
#include "core/base/error.h"
#include "core/base/geometry.h"
#include "core/base/keypoint.h"
#include "core/base/photo_info.h"
#include "core/base/photo_pair.h"
#include "core/base/sparse_model.h"
#include "core/base/textured_mesh.h"
#include "core/project/soundness.h"

namespace maquette {

void transfer(Archive& archive, Features& features) {
    archive(features.width, features.height, features.keypoints, features.colors, features.descriptorBits,
            features.descriptors);
    const std::size_t count = features.keypoints.size();
    if (archive.reading())
        requireSound(features.colors.size() == count &&
                     features.descriptors.size() * 32 == count * features.descriptorBits);
}

void transfer(Archive& archive, PhotoPair& pair) {
    archive(pair.first, pair.second, pair.candidateCount, pair.inliers, pair.fundamental, pair.homography,
            pair.homographyInlierCount, pair.secondFromFirst, pair.essentialInlierCount);
}

static void transfer(Archive& archive, Lensd& lens) {
    archive(lens.fx, lens.fy, lens.cx, lens.cy, lens.k1, lens.k2, lens.k3, lens.k4, lens.p1, lens.p2,
            lens.width, lens.height);
    // A spin or a travel follows only where its bit is set, so every other lens has the form of the first
    // format.
    constexpr int kRolls = 1 << 8, kTravels = 1 << 9;
    int kind = int(lens.model) | (lens.rolls ? kRolls : 0) | (lens.travels ? kTravels : 0);
    archive(kind);
    if ((kind & kRolls) != 0) archive(lens.spin);
    if ((kind & kTravels) != 0) archive(lens.travel);
    if (!archive.reading()) return;
    lens.model = LensModel(kind & ~(kRolls | kTravels));
    lens.travels = (kind & kTravels) != 0;
    lens.rolls = (kind & kRolls) != 0;
    requireSound(lens.model >= LensModel::SimplePinhole && lens.model <= LensModel::Spherical);
}

static void transfer(Archive& archive, PhotoPose& pose) {
    std::uint8_t placed = pose.placed ? 1 : 0;
    archive(placed, pose.lens, pose.cameraFromWorld);
    if (archive.reading()) pose.placed = placed != 0;
}

static void transfer(Archive& archive, TiePoint& point) {
    archive(point.position, point.color, point.errorPx, point.track);
}

void transfer(Archive& archive, SparseModel& model) {
    archive(model.lenses, model.photos, model.points);
    if (!archive.reading()) return;
    for (const PhotoPose& photo : model.photos)
        requireSound(!photo.placed || isIndex(photo.lens, model.lenses.size()));
    for (const TiePoint& point : model.points)
        for (const Observation& seen : point.track)
            requireSound(isIndex(seen.photo, model.photos.size()) && model.photos[seen.photo].placed);
}

void transfer(Archive& archive, DepthMap& map) {
    archive(map.camera, map.cameraFromWorld, map.depth);
}

/// Clouds and meshes have had them since format 2.
template <class Points>
static void transferDeviations(Archive& archive, Points& points) {
    if (!archive.readsOlderThan(2)) archive(points.deviations);
    requireSound(!archive.reading() || points.deviations.empty() ||
                 points.deviations.size() == points.positions.size());
}

void transfer(Archive& archive, DeviceCloud& cloud) {
    archive(cloud.positions, cloud.normals, cloud.colors, cloud.footprints, cloud.weights);
    for (const std::size_t size :
         {cloud.normals.size(), cloud.colors.size(), cloud.footprints.size(), cloud.weights.size()})
        requireSound(!archive.reading() || size == cloud.positions.size());
    transferDeviations(archive, cloud);
}

void transfer(Archive& archive, DeviceMesh& mesh) {
    archive(mesh.positions, mesh.normals, mesh.colors, mesh.faces);
    transferDeviations(archive, mesh);
    if (!archive.reading()) return;
    requireSound(mesh.normals.size() == mesh.positions.size() && mesh.colors.size() == mesh.positions.size());
    requireSound(mesh.faces.download(), mesh.positions.size());
}

void transfer(Archive& archive, TexturedMesh& mesh) {
    Geometry& shape = mesh.geometry;
    archive(shape.origin, shape.positions, shape.normals, shape.colors, shape.faces, mesh.faces, mesh.pages);
    transferDeviations(archive, shape);
    if (!archive.reading()) return;
    requireSound(shape.faces, shape.positions.size());
    for (const FaceTexture& face : mesh.faces) requireSound(isIndex(face.page, mesh.pages.size()));
}

static void transfer(Archive& archive, GpsPosition& gps) {
    archive(gps.latitudeDeg, gps.longitudeDeg, gps.altitudeM);
    if (!archive.readsOlderThan(2)) archive(gps.acrossM, gps.heightM);
}

void transfer(Archive& archive, PhotoInfo& info) {
    archive(info.format, info.width, info.height, info.channels, info.bitsPerChannel, info.orientation,
            info.make, info.model, info.focalMm, info.focalPx, info.gps);
    if (archive.readsOlderThan(2)) return;
    std::uint8_t isSpherical = info.isSpherical ? 1 : 0;
    archive(info.serials, info.digitalZoom, info.equivalentMm, info.timeS, info.down, isSpherical);
    if (archive.reading()) info.isSpherical = isSpherical != 0;
}

void transfer(Archive& archive, Warning& warning) {
    archive(warning.code, warning.message);
}

}  // namespace maquette
