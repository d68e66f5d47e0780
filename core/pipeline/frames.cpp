#include "core/pipeline/frames.h"

#include "core/base/parallel.h"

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

/// People keep the horizon level but tilt freely, so up is the direction square to every photo's horizontal.
/// Where that leaves it open, as on a walk along a wall, the photos' own up decides, and where those cancel,
/// as in a survey from the air, the cameras look down.
Vec3d estimateUp(const SparseModel& model, const std::vector<int>& orientations) {
    Mat3d horizontals;
    Vec3d ups, forwards;
    const double share = 1.0 / model.placedCount();
    for (std::size_t photo = 0; photo < model.photos.size(); ++photo) {
        if (!model.photos[photo].placed) continue;
        const Mat3d& rotation = model.photos[photo].cameraFromWorld.rotation;
        const Vec3d up = transposedTimes(rotation, upInCamera(orientations[photo])),
                    across = cross(up, rotation.rows[2]);
        horizontals = horizontals + outer(across, across) * share;
        ups += up * share;
        forwards += rotation.rows[2] * share;
    }
    const Vec3d hint = norm(ups) > 0.75 ? ups : ups - forwards;
    constexpr double kRollVariance = 0.003;  // About 3°.
    const Vec3d up = normalized(inverse(horizontals + Mat3d::identity() * kRollVariance) * hint);
    return norm(up) > 0 ? up : Vec3d{0, 0, 1};
}

/// The rotation that takes `up` to z, and `across` as near to x as that allows.
Mat3d levelled(Vec3d up, Vec3d across) {
    Vec3d y = cross(up, across);
    if (norm(y) < 1e-6) y = cross(up, std::abs(up.x) < 0.5 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0});
    y = normalized(y);
    return {{cross(y, up), y, up}};
}

/// The rotation nearest to a sum of rotations that are alike, by Newton's iteration for the polar factor.
Mat3d nearestRotation(Mat3d sum) {
    for (int iteration = 0; iteration < 30; ++iteration) sum = (sum + transposed(inverse(sum))) * 0.5;
    return sum;
}

Vec3d pointOf(const Edit& edit, std::size_t index) {
    return {edit.numbers.at(3 * index), edit.numbers.at(3 * index + 1), edit.numbers.at(3 * index + 2)};
}

/// Puts the three points' plane at z = 0, with the cameras above it.
Similarity grounding(Vec3d a, Vec3d b, Vec3d c, Vec3d viewpoint) {
    Vec3d up = normalized(cross(b - a, c - a));
    if (dot(up, viewpoint - a) < 0) up = -up;
    const Mat3d rotation = levelled(up, {1, 0, 0});
    return {1, rotation, {0, 0, -dot(up, a)}};
}

Vec3d meanCentre(const SparseModel& model) {
    Vec3d sum;
    for (const PhotoPose& photo : model.photos)
        if (photo.placed) sum += photo.cameraFromWorld.centre();
    return sum / double(model.placedCount());
}

}  // namespace

const char* posesStageOf(const std::string& projectKind) {
    return projectKind == "rgbd" ? "track" : projectKind == "scans" ? "align" : "cameras";
}

std::shared_ptr<const SparseModel> solvedPoses(const Workspace& workspace) {
    return workspace.result<SparseModel>(posesStageOf(workspace.project().kind));
}

void standUpright(SparseModel& model, const std::vector<int>& orientations) {
    for (std::size_t photo = 0; photo < model.photos.size(); ++photo) {
        if (!model.photos[photo].placed) continue;
        const Vec3d right = cross(Vec3d{0, 0, 1}, upInCamera(orientations[photo]));
        const Vec3d across = transposedTimes(model.photos[photo].cameraFromWorld.rotation, right);
        return transform(model, {.rotation = levelled(estimateUp(model, orientations), across)});
    }
}

Similarity modelFromWorld(const Workspace& workspace) {
    Similarity frame;
    const std::vector<const Edit*> edits = workspace.project().editsOf({"ground", "scale"});
    const auto cameras = edits.empty() ? nullptr : solvedPoses(workspace);
    if (!cameras) return frame;
    for (const Edit* edit : edits) {
        const Similarity modelFromEdit = frame * inverse(editFromWorld(workspace, *edit));
        const Vec3d a = modelFromEdit * pointOf(*edit, 0), b = modelFromEdit * pointOf(*edit, 1);
        frame = (edit->kind == "scale"
                     ? Similarity{.scale = edit->numbers.at(6) / norm(b - a)}
                     : grounding(a, b, modelFromEdit * pointOf(*edit, 2), frame * meanCentre(*cameras))) *
                frame;
    }
    return frame;
}

std::vector<Anchor> currentAnchors(const Workspace& workspace) {
    std::vector<Anchor> anchors;
    const auto cameras = solvedPoses(workspace);
    const Similarity frame = modelFromWorld(workspace);
    for (std::size_t photo = 0; cameras && photo < cameras->photos.size(); ++photo)
        if (cameras->photos[photo].placed)
            anchors.push_back(
                {workspace.photos()[photo].name, movedCamera(cameras->photos[photo].cameraFromWorld, frame)});
    return anchors;
}

// The rotation comes from how the cameras are turned, since centres on one line would leave it open.
Similarity editFromWorld(const Workspace& workspace, const Edit& edit) {
    const auto cameras = solvedPoses(workspace);
    if (edit.anchors.empty() || !cameras) return {};
    std::map<std::string, Rigid3d> now;
    for (std::size_t photo = 0; photo < cameras->photos.size(); ++photo)
        if (cameras->photos[photo].placed)
            now[workspace.photos()[photo].name] = cameras->photos[photo].cameraFromWorld;

    Mat3d turns;
    Vec3d sumThen, sumNow;
    double squaresThen = 0, squaresNow = 0, count = 0;
    for (const auto& [photo, then] : edit.anchors) {
        const auto found = now.find(photo);
        if (found == now.end()) continue;
        turns = turns + transposed(then.rotation) * found->second.rotation;
        sumThen += then.centre();
        sumNow += found->second.centre();
        squaresThen += squaredNorm(then.centre());
        squaresNow += squaredNorm(found->second.centre());
        ++count;
    }
    if (count < 2)
        throw Error({.code = "lost_edit",
                     .subject = "The " + edit.kind + " edit",
                     .cause = "fewer than two of the photos that it was made with are placed now",
                     .remedy = "Undo it, or enable those photos again.",
                     .fault = Fault::Job});
    const double spreadThen = squaresThen - squaredNorm(sumThen) / count,
                 spreadNow = squaresNow - squaredNorm(sumNow) / count;
    // A depth camera on a tripod has one centre, and a scale of its own.
    const double scale = spreadNow > 1e-12 * squaresNow ? std::sqrt(spreadThen / spreadNow) : 1;
    const Mat3d rotation = nearestRotation(turns * (1 / count));
    return {scale, rotation, (sumThen - rotation * sumNow * scale) / count};
}

void transform(SparseModel& model, const Similarity& newFromOld) {
    for (PhotoPose& photo : model.photos)
        if (photo.placed) photo.cameraFromWorld = movedCamera(photo.cameraFromWorld, newFromOld);
    for (TiePoint& point : model.points) point.position = newFromOld * point.position;
}

void transform(Geometry& geometry, const Similarity& newFromOld) {
    geometry.origin = newFromOld * geometry.origin;
    const Mat3f rotation = newFromOld.rotation.as<float>(),
                scaled = (newFromOld.rotation * newFromOld.scale).as<float>();
    parallelRanges(geometry.positions.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            geometry.positions[i] = scaled * geometry.positions[i];
            if (!geometry.normals.empty()) geometry.normals[i] = rotation * geometry.normals[i];
        }
    });
}

}  // namespace maquette
