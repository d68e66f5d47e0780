#include "core/refine/comparison.h"
#include "core/refine/pair.h"
#include "tests/refine/scenes.h"
#include "tests/support/test.h"

namespace maquette::refine {
namespace {

using test::kPixel;

/// Without detail near the size of a pixel, so that differences between pixels are close to derivatives.
std::vector<test::Shot> smoothShots() {
    std::vector<test::Shot> shots;
    for (const synthetic::Camera& camera : test::camerasAbove(6)) {
        Image<Rgba8> color(camera.lens.width, camera.lens.height);
        const Rigid3f pose = camera.cameraFromWorld.as<float>();
        for (int i = 0; i < int(color.pixels.size()); ++i) {
            const Vec3f ray =
                transposedTimes(pose.rotation, camera.pinhole().ray(i % color.width, i / color.width));
            const Vec3f p = (pose.centre() - ray * (pose.centre().z / ray.z)) / kPixel;
            const auto grey = std::uint8_t(
                128 + 40 * (std::sin(0.35f * p.x) + std::sin(0.4f * p.y) + std::sin(0.23f * (p.x + p.y))));
            color.pixels[i] = {grey, grey, grey, 255};
        }
        shots.push_back({camera, color});
    }
    return shots;
}

std::vector<Verdict> verdictsOn(Backend& backend, const Geometry& geometry,
                                const std::vector<RefinePhoto>& photos) {
    WorkMesh mesh(backend, test::upload(backend, geometry));
    mesh.traits.upload(std::vector<Trait>(geometry.positions.size(), {.pixel = kPixel}));
    Comparison comparison(mesh, photos, Survey(mesh, photos).chooseNeighbours(2), 0, PairDirection::Both, 0);
    while (!comparison.finished()) comparison.advance(1);
    return comparison.verdicts().download();
}

}  // namespace

class CompareTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void theGradientMatchesFiniteDifferences() {
        FETCH_BACKEND();
        const std::vector<RefinePhoto> photos = test::photosOf(backend, smoothShots());
        for (const float heightPx : {-1.5f, 1.0f}) {
            Geometry mesh = test::sheet(0.2f, 8);
            for (Vec3f& position : mesh.positions) position.z = heightPx * kPixel;
            const std::vector<Verdict> verdicts = verdictsOn(backend, mesh, photos);
            for (const int vertex : {20, 40, 51}) {
                constexpr float kDeltaPx = 0.2f;
                double difference = 0;
                for (const float side : {-1.0f, 1.0f}) {
                    Geometry moved = mesh;
                    moved.positions[vertex].z += side * kDeltaPx * kPixel;
                    for (const Verdict& verdict : verdictsOn(backend, moved, photos))
                        difference += side * verdict.energy() / (2 * kDeltaPx);
                }
                QCOMPARE_GT(difference * heightPx, 1.0);
                QCOMPARE_LT(std::abs(verdicts[vertex].firstDerivative() / difference - 1), 0.08);
                // Newton's step covers a good part of the way, and does not overshoot.
                const float share =
                    verdicts[vertex].firstDerivative() / verdicts[vertex].secondDerivative() / heightPx;
                QCOMPARE_GT(share, 0.1f);
                QCOMPARE_LT(share, 1.0f);
            }
        }
    }

    void warpsANeighbourExceptWhereItIsHiddenOrMasked() {
        FETCH_BACKEND();
        std::vector<test::Shot> shots = smoothShots();
        const auto pixelOf = [&](int photo, Vec3d point) {
            return shots[photo].camera.lens.project(shots[photo].camera.cameraFromWorld * point).as<int>();
        };
        const Vec3d masked{0.1, 0.1, 0}, hidden{-0.1, 0, 0};
        shots[1].color(pixelOf(1, masked).x, pixelOf(1, masked).y).a = 0;
        Geometry geometry = test::sheet(0.2f, 4);
        const Vec3f blind = ((shots[1].camera.cameraFromWorld.centre() + hidden) / 2).as<float>();
        for (const Vec3f corner : {Vec3f{-1, -1, 0}, Vec3f{1, -1, 0}, Vec3f{0, 1, 0}})
            geometry.positions.push_back(blind + corner * 0.01f);
        geometry.faces.push_back({25, 26, 27});
        const DeviceMesh mesh = test::upload(backend, geometry);
        const std::vector<RefinePhoto> photos = test::photosOf(backend, shots);
        const PairImages pair = comparePair(backend, mesh.positions, mesh.faces, photos[0], photos[1]);
        const Image<float> warped = pair.warped.download(), correlation = pair.correlation.download();
        for (const Vec3d point : {masked, hidden, Vec3d{0.25, 0, 0}})
            QVERIFY(std::isnan(warped(pixelOf(0, point).x, pixelOf(0, point).y)));
        int seen = 0, alike = 0, correlated = 0;
        for (std::size_t i = 0; i < warped.pixels.size(); ++i) {
            seen += std::isnan(warped.pixels[i]) ? 0 : 1;
            alike += std::abs(warped.pixels[i] - luma(shots[0].color.pixels[i])) < 4 ? 1 : 0;
            correlated += correlation.pixels[i] > 0.95f ? 1 : 0;
        }
        QCOMPARE_GT(seen, 11'000);
        QCOMPARE_GT(minOf(alike, correlated), seen * 98 / 100);
    }

    void choosesNeighboursByAngle() {
        FETCH_BACKEND();
        std::vector<test::Shot> shots;
        for (const double angle : {0.0, 1.0, 6.0, 20.0, 65.0}) {
            const Vec3d eye{std::sin(radians(angle - 10)), 0, std::cos(radians(angle - 10))};
            shots.push_back({{synthetic::centredLens(64, 64, 100), synthetic::lookAt(eye, {})}, {64, 64}});
        }
        const WorkMesh mesh(backend, test::upload(backend, test::sheet(0.1f, 2)));
        const Survey survey(mesh, test::photosOf(backend, shots));
        QCOMPARE(survey.chooseNeighbours(8)[0], (std::vector{3, 2}));
        QCOMPARE(survey.chooseNeighbours(1)[0], std::vector{3});
    }
};
MAQUETTE_TEST(CompareTest)

}  // namespace maquette::refine

#include "compare_test.moc"
