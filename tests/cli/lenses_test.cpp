// A walk through a rendered room, taken through each kind of lens.
#include "core/base/parallel.h"
#include "core/io/colmap.h"
#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/io/image_file.h"
#include "core/io/lens_file.h"
#include "core/sfm/similarity_fit.h"
#include "tests/cli/shots.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using test::Outcome;

constexpr int kPhotoCount = 6;
constexpr Vec3d kHalfRoom{2, 1.6, 1.2};
constexpr const char* kQuickly = " --quality draft --set depth.max_size=96 --set refine.enabled=false";

Rigid3d poseOf(int photo) {
    const Vec3d eye{0.3 * photo - 0.75, 0.2 * std::cos(photo), 0.1 * std::sin(2 * photo)};
    return synthetic::lookAt(eye, eye + Vec3d{0.5 - 0.2 * photo, 1, 0.15 * std::cos(2 * photo)});
}

Rgba8 wallAlong(Vec3d eye, Vec3d ray, double focalPx) {
    double reach = HUGE_VAL;
    Vec3d normal;
    for (int axis = 0; axis < 3; ++axis) {
        const double side = std::copysign(1.0, ray[axis]),
                     own = (side * kHalfRoom[axis] - eye[axis]) / ray[axis];
        if (own < reach) reach = own, normal = {}, normal[axis] = -side;
    }
    const Vec3f color = synthetic::albedo({.grain = 0.3f, .contrast = 1.5f}, {}, eye + ray * reach, normal,
                                          float(reach / focalPx));
    const auto byteOf = [](float value) { return std::uint8_t(clampTo(value * 255, 0.0f, 255.0f)); };
    return {byteOf(color.x), byteOf(color.y), byteOf(color.z), 255};
}

Image<Rgba8> photoThrough(const Lensd& lens, const Rigid3d& pose) {
    Image<Rgba8> image(lens.width, lens.height, {0, 0, 0, 255});
    parallelFor(image.pixels.size(), [&](std::size_t i) {
        const Vec2d pixel = Vec2i{int(i) % lens.width, int(i) / lens.width}.as<double>() + Vec2d{0.5, 0.5};
        if (lens.model != LensModel::Fisheye || norm(pixel - Vec2d{lens.cx, lens.cy}) < lens.cx)
            image.pixels[i] =
                wallAlong(pose.centre(), transposedTimes(pose.rotation, lens.bearing(pixel)), lens.fx);
    });
    return image;
}

}  // namespace

class LensesTest : public QObject {
    Q_OBJECT

    test::Desk desk_;

    void walk(const std::string& folder, const Lensd& lens) {
        for (int photo = 0; photo < kPhotoCount; ++photo)
            writeJpeg(desk_ / folder / (std::to_string(photo) + ".jpg"), photoThrough(lens, poseOf(photo)),
                      {.quality = 95});
    }

    /// Returns the share of the walls that the mesh lies on, after checking the cameras.
    double coveredShareOf(const std::string& name) {
        std::vector<Vec3d> found, truth;
        for (const ColmapModel::Image& image : readColmap(desk_ / (name + "-cameras")).images) {
            found.push_back(image.cameraFromWorld.centre());
            truth.push_back(poseOf(image.name[0] - '0').centre());
        }
        const Similarity fit = fitSimilarity(found, truth);
        for (std::size_t i = 0; i < found.size(); ++i)
            require(norm(fit * found[i] - truth[i]) < 0.003, "a camera is right");
        require(found.size() == kPhotoCount, "all are placed");
        const Geometry mesh = readGeometry(desk_ / (name + ".ply"));
        double area = 0;
        for (const Vec3i face : mesh.faces) {
            const auto corner = [&](int i) { return fit * mesh.positions[face[i]].as<double>(); };
            const Vec3d at = corner(0),
                        gaps = Vec3d{std::abs(at.x), std::abs(at.y), std::abs(at.z)} - kHalfRoom;
            if (std::abs(std::max({gaps.x, gaps.y, gaps.z})) < 0.05)
                area += norm(cross(corner(1) - at, corner(2) - at)) / 2;
        }
        return area /
               (8 * (kHalfRoom.x * kHalfRoom.y + kHalfRoom.y * kHalfRoom.z + kHalfRoom.z * kHalfRoom.x));
    }

private slots:
    void anUntaggedSphereGivesTheWholeRoom() {
        walk("sphere", Lensd::spherical(640, 320));
        const Outcome outcome = desk_.must(
            QString("reconstruct sphere --strict --cameras sphere-cameras --dataset set -o sphere.ply") +
            kQuickly);
        QCOMPARE(outcome.column("lenses", "model"), QStringList{"spherical"});
        QCOMPARE_GT(coveredShareOf("sphere"), 0.8);
        QCOMPARE(readColmap(desk_ / "sphere-cameras").cameras.at(0).lens.model, LensModel::Spherical);
        const ColmapModel views = readColmap(desk_ / "set/sparse/0");
        QCOMPARE(int(views.images.size()), 6 * kPhotoCount);
        QCOMPARE(readPhoto(desk_ / "set/images/frame_00036.jpg").width, views.cameras.back().lens.width);

        const Geometry mesh = readGeometry(desk_ / "sphere.ply");
        const float top = std::ranges::max(mesh.positions, {}, &Vec3f::z).z;
        QCOMPARE_LT(std::abs(outcome.json["bounds"]["max"][2].toDouble() - top), 1e-5);
        desk_.must(
            QString("reconstruct sphere sphere-cameras --project own.maquette --strict --until depth") +
            kQuickly);
    }

    void aCircularFisheyeIsMaskedCutAndCalibrated() {
        const double focal = 400 / radians(190.0);
        walk("circle", {.fx = focal,
                        .fy = focal,
                        .cx = 200,
                        .cy = 200,
                        .width = 400,
                        .height = 400,
                        .model = LensModel::Fisheye});
        const Outcome outcome = desk_.must(
            QString("reconstruct circle --strict --cameras circle-cameras --lens lens.yml -o circle.ply") +
            kQuickly);
        QCOMPARE(outcome.column("lenses", "model"), QStringList{"fisheye"});
        QVERIFY(outcome.column("warnings", "code").contains("still_parts"));
        QCOMPARE_GT(coveredShareOf("circle"), 0.45);
        const Lensd saved = readLensFile(desk_ / "lens.yml");
        QCOMPARE_LT(std::abs(saved.fx / focal - 1), 0.005);

        desk_.must(
            "run circle.maquette --until splats --set splats.iterations=40 --set splats.max_size=64 --set "
            "splats.max_count=6000");
        const QString render = "render circle.maquette -o view.png --view 1 --photo ";
        const Outcome drawn = desk_.must(render + outcome.column("inputs", "name").front());
        QVERIFY(drawn.json["what"] == "splats" && drawn.json["views"].toInt() > 1);

        desk_.must(
            "reconstruct circle --project held.maquette --set camera.lens_file=lens.yml --strict --lens "
            "again.yml");
        QCOMPARE(readFile(desk_ / "again.yml"), readFile(desk_ / "lens.yml"));
        writeFile(desk_ / "lens.yml", "no lens");
        QCOMPARE(desk_.run("run held.maquette --until cameras").json.value("error")["code"].toString(),
                 "unreadable");
    }
};
MAQUETTE_TEST(LensesTest)

}  // namespace maquette

#include "lenses_test.moc"
