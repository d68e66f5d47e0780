#include "core/texture/texture.h"

#include <algorithm>
#include <cstring>

#include "core/base/parallel.h"
#include "core/base/snapshot.h"
#include "core/base/statistics.h"
#include "core/texture/color.h"
#include "core/texture/sky_mask.h"
#include "tests/support/test.h"
#include "tests/texture/meshes.h"
#include "tests/texture/studio.h"

namespace maquette {
namespace {

using test::Studio;

/// Below photo 0, which is the best for it.
constexpr Vec2f kSpot{0.7f, 0.15f};

}  // namespace

class TextureTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void paintsWhatThePhotosShowAndNotWhatHidesIt() {
        FETCH_BACKEND();
        const Studio::Result result = Studio().texture(backend);
        QCOMPARE(result.facesFrom(-1), 0);
        QCOMPARE_LT(quantile(result.errors(), 0.5), 1.5f);
        QCOMPARE_LT(result.errors().back(), 8.0f);
        const Geometry& shape = result.mesh.geometry;
        for (std::size_t i = 0; i < shape.positions.size(); ++i)
            if (shape.positions[i].z == 0)
                QCOMPARE_LT(norm(toFloats(shape.colors[i]) - Studio::trueColor(shape.positions[i])), 30.0f);
    }

    void followsPerspectiveAcrossLargeFaces() {
        FETCH_BACKEND();
        Studio studio(2);
        studio.mesh.faces.resize(8);
        for (Vec3f& position : studio.mesh.positions) position = position * 0.3f + Vec3f{0.7f, 0, 0};
        studio.cameras.resize(1);
        QCOMPARE_LT(studio.texture(backend).errors().back(), 2.5f);
    }

    void lowersTheEnergyAndTheSeams() {
        FETCH_BACKEND();
        const Studio::Result result = Studio().texture(backend);
        double energy = HUGE_VAL;
        for (const StepRecord& step : result.steps) {
            if (step.phase != "choose_photos") continue;
            QCOMPARE_LE(step.value("energy"), energy + 1);
            energy = step.value("energy");
        }
        QCOMPARE_LT(result.figures.seamEdges,
                    0.8 * Studio().texture(backend, {.seamCost = 0}).figures.seamEdges);
    }

    void levelsExposureAndVignetting() {
        FETCH_BACKEND();
        Studio studio;
        for (int photo = 0; photo < 6; ++photo) {
            studio.retouch(photo, [&](Vec2i at, Rgba8 color) {
                const float fall = 0.12f * squaredNorm((at - Vec2i{160, 120}).as<float>() / 160);
                return toBytes(toFloats(color) * ((photo % 2 == 0 ? 1.22f : 0.82f) * (1.03f - fall)));
            });
        }
        QCOMPARE_GT(
            quantile(studio.texture(backend, {.levelExposure = false, .levelSeams = false}).errors(), 0.5),
            15.0f);
        QCOMPARE_LT(quantile(studio.texture(backend).errors(), 0.95), 5.0f);
    }

    void blendsSeamsThatExposureDoesNotExplain() {
        FETCH_BACKEND();
        Studio studio;
        for (int photo = 0; photo < 6; photo += 2)
            studio.retouch(photo, [](Vec2i, Rgba8 color) {
                return toBytes(toFloats(color) + Vec3f{14, 14, 14});
            });
        const auto stepAtSeams = [&](bool levelSeams) {
            // Faces 2n and 2n + 1 share an edge. Their departures from the truth should agree.
            const Studio::Result result =
                studio.texture(backend, {.levelExposure = false, .levelSeams = levelSeams});
            const Geometry& shape = result.mesh.geometry;
            const auto departure = [&](std::size_t face) {
                return result.colorAtCentre(face).y - Studio::trueColor(test::centreOf(shape, face)).y;
            };
            double sum = 0, count = 0;
            for (std::size_t face = 0; face < shape.faces.size(); face += 2) {
                if ((result.mesh.faces[face].photo - result.mesh.faces[face + 1].photo) % 2 == 0) continue;
                sum += std::abs(departure(face) - departure(face + 1));
                ++count;
            }
            return sum / count;
        };
        QCOMPARE_GT(stepAtSeams(false), 12.0);
        QCOMPARE_LT(stepAtSeams(true), 3.0);
    }

    void leavesOutAPasserBy() {
        FETCH_BACKEND();
        Studio studio;
        studio.cover(0, kSpot, {230, 220, 40});
        QCOMPARE_GT(studio.texture(backend, {.rejectOutliers = false}).errors().back(), 50.0f);
        QCOMPARE_LT(studio.texture(backend).errors().back(), 10.0f);
    }

    void avoidsABlurredPhoto() {
        FETCH_BACKEND();
        Studio studio;
        const int before = studio.texture(backend).facesFrom(0);
        const Image<Rgba8> sharp = studio.photos[0];
        studio.retouch(0, [&](Vec2i at, Rgba8) {
            Vec3f sum;
            for (int k = 0; k < 81; ++k)
                sum += toFloats(sharp.view().clamped(at.x + k % 9 - 4, at.y + k / 9 - 4));
            return toBytes(sum / 81);
        });
        QCOMPARE_GT(before, 500);
        QCOMPARE_LT(studio.texture(backend).facesFrom(0), before / 10);
    }

    void obeysMasksAndFillsWhatNoPhotoShows() {
        FETCH_BACKEND();
        Studio studio;
        for (int photo = 0; photo < 6; ++photo) studio.cover(photo, kSpot, {255, 0, 255, 0});
        const Studio::Result result = studio.texture(backend);
        QCOMPARE_GT(result.facesFrom(-1), 200);
        QCOMPARE_LT(result.errors().back(), 35.0f);
        for (const Rgba8 texel : result.pages.at(0).pixels)
            if (texel.a == 0 || texel.g < 25 || texel.b > 190)
                QFAIL("A texel is empty, or comes from under a mask");
    }

    void masksTheSkyAndAThinMargin() {
        FETCH_BACKEND();
        Image<float> depths(40, 30, 2);
        std::fill_n(depths.pixels.begin(), 40 * 10, -1);
        const DepthMap map{{50, 50, 20, 15, 40, 30}, {}, {backend, depths}};
        DeviceImage<Rgba8> photo(backend, Image<Rgba8>(80, 60));
        maskSky(backend, map.view(), {.fx = 200, .fy = 200, .cx = 80, .cy = 60, .width = 160, .height = 120},
                photo);
        const Image<Rgba8> masked = photo.download();
        for (int x = 0; x < 80; ++x)
            QVERIFY(masked(x, 0).a != 255 && masked(x, 21).a != 255 && masked(x, 23).a == 255);
    }

    void takesNoColorFromWhatStandsBeforeTheSky() {
        FETCH_BACKEND();
        Studio studio;
        for (int photo = 1; photo < 6; ++photo)
            studio.cover(photo, kSpot, {255, 255, 255, texture::kSkyAlpha});
        studio.cover(0, kSpot, {20, 200, 20});
        QCOMPARE_LT(quantile(studio.texture(backend).errors(), 0.99), 25.0f);
    }

    void fallsBackOnTheMeshsOwnColors() {
        FETCH_BACKEND();
        Studio studio;
        for (const Vec3f position : studio.mesh.positions)
            studio.mesh.colors.push_back(toBytes(Studio::trueColor(position)));
        studio.cameras.clear();
        const Studio::Result result = studio.texture(backend);
        QCOMPARE(result.figures.unseenShare, 1.0);
        QCOMPARE_LT(result.errors().back(), 15.0f);
    }

    void spreadsOverPagesOrShrinks() {
        FETCH_BACKEND();
        Studio studio;
        for (Image<Rgba8>& photo : studio.photos) {
            const Image<Rgba8> small = std::exchange(photo, Image<Rgba8>(960, 720));
            for (int i = 0; i < 960 * 720; ++i) photo.pixels[i] = small(i % 960 / 3, i / 960 / 3);
        }
        const Studio::Result spread = studio.texture(backend, {.pageSize = 256, .maxPages = 100});
        QCOMPARE_GT(spread.pages.size(), 3U);
        QCOMPARE_LT(quantile(spread.errors(), 0.99), 7.0f);
        const Studio::Result shrunk = studio.texture(backend, {.pageSize = 256, .maxPages = 1});
        QCOMPARE(shrunk.pages.size(), 1U);
        QCOMPARE_LT(quantile(shrunk.errors(), 0.99), 9.0f);
    }

    void givesTheSameBytesWatchedAndOnOneThread() {
        FETCH_BACKEND();
        Studio studio;
        for (int photo = 0; photo < 6; ++photo) studio.cover(photo, kSpot, {0, 0, 0, 0});
        const Studio::Result first = studio.texture(backend);
        const ThreadLimit limit(1);
        const Studio::Result second = studio.texture(backend, {}, Watch::Snapshots);
        QVERIFY(first.pages.at(0).pixels == second.pages.at(0).pixels);
        QVERIFY(first.mesh.geometry.colors == second.mesh.geometry.colors);
        QCOMPARE(std::memcmp(first.mesh.faces.data(), second.mesh.faces.data(),
                             first.mesh.faces.size() * sizeof(FaceTexture)),
                 0);
        for (const StepRecord& step : second.steps) {
            QCOMPARE(step.snapshot->find("photo_colors")->count(), int(studio.mesh.positions.size()));
            QCOMPARE(step.snapshot->find("atlas") != nullptr, step.phase == "paint");
        }
        QCOMPARE(second.steps.back().progress, 1.0f);
    }
};
MAQUETTE_TEST(TextureTest)

}  // namespace maquette

#include "texture_test.moc"
