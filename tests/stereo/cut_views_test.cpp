#include "core/stereo/cut_views.h"

#include "tests/support/test.h"

namespace maquette {
namespace {

Lensd fisheye(int width, int height, double degreesAcross) {
    const double focal = width / radians(degreesAcross);
    return {.fx = focal,
            .fy = focal,
            .cx = width / 2.0,
            .cy = height / 2.0,
            .width = width,
            .height = height,
            .model = LensModel::Fisheye};
}

const std::vector kLenses{Lensd::spherical(256, 128), fisheye(200, 150, 122), fisheye(200, 200, 190),
                          fisheye(240, 120, 170)};

Rgba8 colorOf(Vec3d ray) {
    const Vec3<std::uint8_t> shade = (Vec3d{128, 128, 128} + ray * 100).as<std::uint8_t>();
    return {shade.x, shade.y, shade.z, 255};
}

}  // namespace

class CutViewsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void eachViewShowsWhatLiesAlongItsRays() {
        FETCH_BACKEND();
        for (const Lensd& lens : kLenses) {
            Image<Rgba8> photo(lens.width, lens.height);
            for (int y = 0; y < photo.height; ++y)
                for (int x = 0; x < photo.width; ++x) photo(x, y) = colorOf(lens.bearing({x + 0.5, y + 0.5}));
            for (const ViewCut& cut : cutsOf(lens)) {
                const Image<Rgba8> view = cutOut({backend, photo}, cut).download();
                int shown = 0, worst = 0;
                for (int i = 0; i < int(view.pixels.size()); ++i) {
                    const Rgba8 found = view.pixels[i],
                                right = colorOf(
                                    normalized(cut.photoFromView *
                                               cut.camera.ray(i % view.width, i / view.width).as<double>()));
                    if (found.a == 0) continue;
                    ++shown;
                    worst = std::max({worst, std::abs(found.r - right.r), std::abs(found.g - right.g),
                                      std::abs(found.b - right.b)});
                }
                QCOMPARE_LE(worst, 2);
                QCOMPARE_GT(shown, int(view.pixels.size()) * 3 / 4);
            }
        }
    }

    void tiePointsFollowIntoViewsThatCoverThePhoto() {
        for (const Lensd& lens : kLenses) {
            const Rigid3d pose{rotationFromAxisAngle(Vec3d{0.3, 1, -0.5}), {1, 2, 3}};
            SparseModel model{{lens, {.width = 9, .height = 9}}, {{true, 1, pose}, {true, 0, pose}}};
            for (float y = 2; y < float(lens.height); y += 4)
                for (float x = 2; x < float(lens.width); x += 4)
                    if (lens.model == LensModel::Spherical || std::hypot(x - lens.cx, y - lens.cy) < lens.cx)
                        model.points.push_back(
                            {inverse(pose) * lens.bearing({x, y}), {}, 0, {{1, 0, {x, y}}}});
            const CutModel cut = cutIntoViews(model);
            QVERIFY(!cut.cuts.front() && cut.photoOfView.back() == 1);
            int lost = 0;
            for (const TiePoint& point : cut.model.points) {
                lost += point.track.empty() ? 1 : 0;
                for (const Observation& seen : point.track) {
                    const Vec3d inView = cut.model.photos[seen.photo].cameraFromWorld * point.position;
                    QCOMPARE_LT(norm(cut.model.lensOf(seen.photo).residual(inView, seen.pixel.as<double>())),
                                1e-3);
                }
            }
            QCOMPARE_LT(lost, int(model.points.size()) / 20);
        }
    }
};
MAQUETTE_TEST(CutViewsTest)

}  // namespace maquette

#include "cut_views_test.moc"
