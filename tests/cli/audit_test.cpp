// Renderings that are spoiled on purpose: the cameras come out right, or the verdict says that they do not.
#include "core/io/colmap.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/synthetic/sample_scenes.h"
#include "tests/cli/shots.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using test::Outcome;
using Spoil = std::function<Image<Rgba8>(int photo)>;

constexpr int kPhotoCount = 8;
/// Unspoiled, the worst camera is a millimetre or two off.
constexpr double kLargestErrorM = 0.01;

Spoil through(const std::function<void(Lensd&, int photo)>& change) {
    return [change](int photo) {
        synthetic::Camera camera = test::shotCamera(photo);
        change(camera.lens, photo);
        return test::photoOfSample(camera);
    };
}

/// Each row is shifted in proportion to its height, as when the camera turns while it is read.
Image<Rgba8> skewed(int photo) {
    const Image<Rgba8>& straight = test::shot(photo);
    Image<Rgba8> image = straight;
    const double slope = 0.1 * (photo * 5 % 3 - 1);
    for (int y = 0; y < image.height; ++y) {
        const double shift = slope * (y - image.height / 2.0) + 8 * slope * std::sin(y / 12.0);
        for (int x = 0; x < image.width; ++x)
            image(x, y) = straight(clampTo(x + int(std::lround(shift)), 0, image.width - 1), y);
    }
    return image;
}

/// Half way through, half of the solids are pushed aside.
Image<Rgba8> rearranged(int photo) {
    synthetic::Scene scene = synthetic::sampleScene();
    for (std::size_t i = 1; photo >= kPhotoCount / 2 && i < scene.solids.size(); i += 2)
        scene.solids[i].shape.shapeFromWorld.translation += Vec3d{0.02, 0.01, 0};
    return synthetic::render(scene, test::shotCamera(photo)).color;
}

Image<Rgba8> mirroredInPart(int photo) {
    Image<Rgba8> image = test::shot(photo);
    for (int y = 0; photo >= 6 && y < image.height; ++y)
        std::reverse(&image(0, y), &image(0, y) + image.width);
    return image;
}

/// Stretched along one axis, as by a program that has resized them to a square.
void squeeze(Lensd& lens, int photo) {
    lens.fy *= photo % 2 == 0 ? 1 : 0.8;
}

}  // namespace

class AuditTest : public QObject {
    Q_OBJECT

    test::Desk desk_;

    Outcome solve(const QString& name, const Spoil& spoil, const QString& options = {}) {
        for (int photo = 0; photo < kPhotoCount; ++photo)
            writeJpeg(desk_ / name.toStdString() / (std::to_string(photo) + ".jpg"), spoil(photo),
                      {.quality = 95});
        return desk_.run("reconstruct " + name + " --strict --cameras cameras" + options);
    }
    bool isRight(const Outcome& outcome) {
        return outcome.status == 0 && outcome.json["verdict"] == "sound" &&
               test::unusedInputs(outcome).isEmpty() &&
               test::worstCameraErrorM(desk_ / "cameras") < kLargestErrorM;
    }

private slots:
    void aPlainCaptureIsSound() {
        const Outcome outcome = solve("plain", test::shot);
        QVERIFY(isRight(outcome));
        QCOMPARE(outcome.column("audit", "passed"), QStringList(3, "true"));
        QCOMPARE(outcome.column("lenses", "photos"), QStringList{"8"});
    }

    void pointsWithoutTracksAreAsGoodAsNone() {
        QVERIFY(isRight(solve("seeds", test::shot)));
        ColmapModel model = readColmap(desk_ / "cameras");
        for (ColmapModel::Point& point : model.points) point.track.clear();
        for (const auto& [folder, format] :
             {std::pair{"packed", ColmapFormat::Binary}, {"text", ColmapFormat::Text}}) {
            model.format = format;
            writeColmap(desk_ / folder, model);
            desk_.must(
                QString("reconstruct seeds %1 --project %1.maquette --strict --cameras %1-out").arg(folder));
            QCOMPARE_GT(readColmap(desk_ / (folder + std::string("-out"))).points.size(),
                        model.points.size() / 2);
        }
    }

    void aZoomThatNoTagRecordsIsFound() {
        const Outcome outcome = solve(
            "zoomed", through([](Lensd& lens, int photo) { lens.fx = lens.fy *= 1 + 0.12 * (photo % 3); }));
        QVERIFY2(isRight(outcome), qPrintable(outcome.messages));
        const QStringList focals = outcome.column("lenses", "focal_px");
        QCOMPARE_LT(std::abs(focals.at(2).toDouble() / focals.at(0).toDouble() - 1.24), 0.01);
    }

    void wrongIntrinsicsAreDoubtful() {
        const Outcome outcome = solve("given", test::shot, " --set camera.intrinsics=35,35,160,120");
        QCOMPARE(outcome.status, 3);
        QCOMPARE(outcome.json["verdict"].toString(), "doubtful");
        QVERIFY(outcome.column("warnings", "code").contains("lens_misfit"));
        desk_.must("export given.maquette --report report.html");
        QVERIFY(readFile(desk_ / "report.html").find("Verdict: doubtful") != std::string::npos);
        QCOMPARE(desk_.run("run given.maquette --until cameras").status, 0);
    }

    void nothingIsBothSoundAndWrong() {
        const std::pair<const char*, Spoil> spoils[] = {
            {"moved", rearranged},
            {"skewed", skewed},
            {"mirrored", mirroredInPart},
            {"squeezed", through(squeeze)},
            {"cropped", through([](Lensd& lens, int) { lens.cx += 40, lens.cy -= 30; })},
            {"shifted", through([](Lensd& lens, int photo) { lens.cx += 25 * (photo % 3 - 1); })},
            {"bent", through([](Lensd& lens, int photo) { lens.k1 = photo < 4 ? -0.3 : 0.1; })},
            {"rolled", through([](Lensd& lens, int photo) {
                 lens.rolls = true;
                 lens.spin = Vec3d{std::sin(3 * photo), std::cos(5 * photo), 0} * 0.03;
             })}};
        for (const auto& [name, spoil] : spoils) {
            const Outcome outcome = solve(name, spoil);
            const double errorM = test::worstCameraErrorM(desk_ / "cameras");
            qInfo("%s: status %d, %.1f mm", name, outcome.status, 1000 * errorM);
            QVERIFY2(outcome.status == 3 || (outcome.status == 0 && errorM < kLargestErrorM), name);
        }
    }
};
MAQUETTE_TEST(AuditTest)

}  // namespace maquette

#include "audit_test.moc"
