#include "core/project/transfers.h"

#include "core/base/depth_map.h"
#include "core/base/error.h"
#include "core/base/geometry.h"
#include "core/base/keypoint.h"
#include "core/base/photo_pair.h"
#include "core/base/sparse_model.h"

namespace maquette {

void transfer(Archive& archive, Features& features) {
    archive(features.width, features.height, features.keypoints, features.colors, features.descriptorBits,
            features.descriptors);
}

void transfer(Archive& archive, PhotoPair& pair) {
    archive(pair.first, pair.second, pair.candidateCount, pair.inliers, pair.fundamental, pair.homography,
            pair.homographyInlierCount, pair.secondFromFirst, pair.essentialInlierCount);
}

static void transfer(Archive& archive, Lensd& lens) {
    archive(lens.fx, lens.fy, lens.cx, lens.cy, lens.k1, lens.k2, lens.k3, lens.k4, lens.p1, lens.p2,
            lens.width, lens.height, lens.model);
}

static void transfer(Archive& archive, PhotoPose& pose) {
    archive(pose.placed, pose.lens, pose.cameraFromWorld);
}

static void transfer(Archive& archive, TiePoint& point) {
    archive(point.position, point.color, point.errorPx, point.track);
}

void transfer(Archive& archive, SparseModel& model) {
    archive(model.lenses, model.photos, model.points);
}

void transfer(Archive& archive, DepthMap& map) {
    archive(map.camera, map.cameraFromWorld, map.depth);
}

void transfer(Archive& archive, DeviceCloud& cloud) {
    archive(cloud.positions, cloud.normals, cloud.colors, cloud.footprints, cloud.weights);
}

void transfer(Archive& archive, DeviceMesh& mesh) {
    archive(mesh.positions, mesh.normals, mesh.colors, mesh.faces);
}

void transfer(Archive& archive, Warning& warning) {
    archive(warning.code, warning.message);
}

}  // namespace maquette
