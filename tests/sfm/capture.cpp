#include "tests/sfm/capture.h"

#include "core/sfm/similarity_fit.h"
#include "core/synthetic/render.h"

namespace maquette::test {
namespace {

constexpr int kWidth = 1200, kHeight = 900;

/// Adds the photo's keypoints; returns each point's keypoint, or -1.
std::vector<int> observe(const Capture& capture, int index, SfmPhoto& photo) {
    const Shot& shot = capture.shots[index];
    Random random(7, index);
    std::vector<int> keypointOf(capture.points.size(), -1);
    for (std::size_t point = 0; point < capture.points.size(); ++point) {
        const Vec3d p = shot.cameraFromWorld * capture.points[point];
        if (p.z < 0.3 || std::hypot(p.x, p.y) > capture.maxTangent * p.z || random.uniform() < 0.3f) continue;
        const Vec2f pixel = capture.lenses[shot.lens].project(p).as<float>() +
                            Vec2f{random.normal(), random.normal()} * capture.noisePx;
        if (pixel.x < 0 || pixel.y < 0 || pixel.x > kWidth || pixel.y > kHeight) continue;
        keypointOf[point] = int(photo.keypoints.size());
        photo.keypoints.push_back({.position = pixel, .scale = random.uniform(1, 3)});
        photo.colors.push_back({std::uint8_t(point), 100, 200, 255});
    }
    return keypointOf;
}

}  // namespace

Lensd testLens(double focalPx, double k1) {
    return {.fx = focalPx,
            .fy = focalPx,
            .cx = kWidth / 2.0,
            .cy = kHeight / 2.0,
            .k1 = k1,
            .width = kWidth,
            .height = kHeight,
            .model = LensModel::SimpleRadial};
}

Vec3d randomVector(Random& random, Vec3f halfSize) {
    return {random.uniform(-1, 1) * halfSize.x, random.uniform(-1, 1) * halfSize.y,
            random.uniform(-1, 1) * halfSize.z};
}

std::vector<Vec3d> pointsInBox(int count, Vec3d centre, Vec3f halfSize) {
    Random random(count);
    std::vector<Vec3d> points(count);
    for (Vec3d& point : points) point = centre + randomVector(random, halfSize);
    return points;
}

Capture orbit(int photoCount, const Lensd& lens, double distance) {
    Capture capture{.lenses = {lens}, .points = pointsInBox(700, {}, {1, 1, 1})};
    Random random(1);
    for (int i = 0; i < photoCount; ++i) {
        const double angle = radians(14.0 * i);
        const Vec3d eye =
            Vec3d{std::cos(angle), std::sin(angle), 0.3} + randomVector(random, {0.1f, 0.1f, 0.2f});
        capture.shots.push_back(
            {synthetic::lookAt(eye * distance, randomVector(random, {0.4f, 0.4f, 0.4f}))});
    }
    return capture;
}

Capture survey(int rows, int columns, const Lensd& lens) {
    Capture capture{.lenses = {lens},
                    .points = pointsInBox(60 * (rows + 3) * (columns + 4), {columns / 2.0, 0.6 * rows, 0},
                                          {float(columns) / 2 + 2, 0.6f * float(rows) + 2, 0.01f})};
    Random random(2);
    for (int i = 0; i < rows * columns; ++i) {
        const int row = i / columns;
        const Vec3d eye =
            Vec3d{double(i % columns), 1.2 * row, 4} + randomVector(random, {0.1f, 0.1f, 0.05f});
        const Mat3d rotation = rotationFromAxisAngle(randomVector(random, {0.03f, 0.03f, 0.03f})) *
                               rotationFromAxisAngle(row % 2 == 0 ? Vec3d{kPi, 0, 0} : Vec3d{0, kPi, 0});
        capture.shots.push_back({{rotation, -(rotation * eye)}});
    }
    return capture;
}

Capture walk(int photoCount, const Lensd& lens) {
    Capture capture{
        .lenses = {lens},
        .points = pointsInBox(1200, {0, photoCount / 2.0 + 8, 1}, {0.3f, float(photoCount) / 2 + 8, 2}),
        .maxViewAngle = radians(12.0)};
    for (Vec3d& point : capture.points) point.x += point.x < 0 ? -2.5 : 2.5;
    Random random(3);
    for (int i = 0; i < photoCount; ++i) {
        const Vec3d eye = Vec3d{0, double(i), 1} + randomVector(random, {0.1f, 0.1f, 0.03f});
        capture.shots.push_back(
            {synthetic::lookAt(eye, eye + Vec3d{0, 1, 0} + randomVector(random, {0.1f, 0, 0.05f}))});
    }
    return capture;
}

SfmInput inputOf(const Capture& capture) {
    SfmInput input;
    input.lenses.assign(capture.lenses.size(), {testLens(1.2 * kWidth), LensTrust::Unknown});
    std::vector<std::vector<int>> keypointOf;
    for (int i = 0; i < int(capture.shots.size()); ++i) {
        input.photos.push_back({.name = "photo" + std::to_string(i), .lens = capture.shots[i].lens});
        keypointOf.push_back(observe(capture, i, input.photos.back()));
    }
    for (int second = 0; second < int(capture.shots.size()); ++second) {
        std::vector<std::size_t> seen;
        for (std::size_t point = 0; point < capture.points.size(); ++point)
            if (keypointOf[second][point] >= 0) seen.push_back(point);
        for (int first = 0; first < second; ++first) {
            PhotoPair pair{.first = first, .second = second};
            Random random(9, first, second);
            const Vec3d a = capture.shots[first].cameraFromWorld.centre(),
                        b = capture.shots[second].cameraFromWorld.centre();
            for (const std::size_t point : seen) {
                Match match{keypointOf[first][point], keypointOf[second][point]};
                if (match.first < 0) continue;
                const double cosine =
                    dot(normalized(capture.points[point] - a), normalized(capture.points[point] - b));
                if (cosine < std::cos(capture.maxViewAngle)) continue;
                if (random.uniform() < capture.falseMatchShare)
                    match.second = random.below(int(input.photos[second].keypoints.size()));
                pair.inliers.push_back(match);
            }
            if (pair.inliers.size() >= 15) input.pairs.push_back(std::move(pair));
        }
    }
    return input;
}

double cameraError(const SparseModel& model, const Capture& capture) {
    std::vector<Vec3d> found, truth;
    Vec3d centroid;
    for (std::size_t i = 0; i < capture.shots.size(); ++i) {
        if (!model.photos[i].placed) continue;
        found.push_back(model.photos[i].cameraFromWorld.centre());
        truth.push_back(capture.shots[i].cameraFromWorld.centre());
        centroid += truth.back() / model.placedCount();
    }
    const Similarity truthFromFound = fitSimilarity(found, truth);
    double error = 0, spread = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
        error += norm(truthFromFound * found[i] - truth[i]);
        spread += norm(truth[i] - centroid);
    }
    return error / spread;
}

}  // namespace maquette::test
