#include "core/base/similarity.h"
#include "core/io/colmap.h"
#include "core/io/geometry_file.h"

#include "core/synthetic/sample_scenes.h"
#include "tests/cli/program.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
using test::Outcome;

double medianError(const fs::path& mesh) {
    const synthetic::Scene scene = synthetic::sampleScene();
    std::vector<double> errors;
    for (const Vec3f position : readGeometry(mesh).positions)
        errors.push_back(std::abs(scene.distance(position.as<double>())));
    std::sort(errors.begin(), errors.end());
    return errors[errors.size() / 2];
}

}  // namespace

/// A user's own COLMAP model and mesh.
class SuppliedTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    Outcome run(const QString& line) { return test::runJson(scratch_ / "", line.split(' ')); }
    static QString statesOf(const Outcome& outcome) {
        return outcome.column("stages", "state").join(' ') + outcome.errorCode();
    }

    /// Writes the exported model again, with a change.
    void changeModel(const char* folder, const std::function<void(ColmapModel&)>& change) {
        ColmapModel model = readColmap(scratch_ / "sparse/0");
        change(model);
        writeColmap(scratch_ / folder, model);
    }

private slots:
    /// The sample's true model has no points, so they are triangulated first. Its frame is kept.
    void initTestCase() {
        QCOMPARE(run("demo demo --count 5 --width 320").status, 0);
        const Outcome first = run("reconstruct demo/images demo/truth --set refine.enabled=false -o raw.ply");
        QCOMPARE(statesOf(first), "done done done skipped done done done skipped done done");
        QCOMPARE_LT(medianError(scratch_ / "raw.ply"), 0.002);
        QCOMPARE(run("export raw.maquette --cameras sparse/0").status, 0);
    }

    void aModelReplacesTheFirstStages() {
        const Outcome outcome = run("reconstruct demo/images sparse --project model --until cameras");
        QVERIFY(statesOf(outcome).startsWith("skipped skipped done skipped pending"));
        QCOMPARE(outcome.column("inputs", "used"), QStringList(6, "true"));
        QCOMPARE(run("export model --report model.html").status, 0);
        QCOMPARE(run("edit model disable 0/images.bin").status, 0);
        QVERIFY(statesOf(run("status model")).startsWith("pending pending"));
    }

    void aMeshIsRefinedAndTextured() {
        Geometry mesh = readGeometry(scratch_ / "raw.ply");
        for (Vec3f& position : mesh.positions) position.z += 0.003f;
        writeGeometry(scratch_ / "lifted.stl", mesh);
        const Outcome outcome = run("reconstruct lifted.stl sparse/0/cameras.bin demo/images -o own.ply");
        QCOMPARE(statesOf(outcome), "skipped skipped done skipped skipped skipped done done done done");
        QCOMPARE_LT(medianError(scratch_ / "own.ply"), medianError(scratch_ / "lifted.stl") / 2);
        QCOMPARE(run("export own.maquette --cloud cloud.ply").errorCode(), "skipped");
        QCOMPARE(run("add own.maquette raw.ply").status, 0);
        QCOMPARE(statesOf(run("status own.maquette")),
                 "skipped skipped done skipped skipped skipped stale stale stale stale");
    }

    void whatMerelyLiesAmongPhotosIsNotUsed() {
        fs::copy(scratch_ / "demo/images", scratch_ / "mixed");
        fs::copy(scratch_ / "sparse/0", scratch_ / "mixed");
        fs::copy(scratch_ / "raw.ply", scratch_ / "mixed");
        QCOMPARE(run("new lying mixed").status, 0);
        QCOMPARE(run("status lying").column("inputs", "name").size(), 5);
    }

    void findsPhotosThatWereRenamedOrResized() {
        changeModel("other", [](ColmapModel& model) {
            model.format = ColmapFormat::Text;
            for (ColmapModel::Image& image : model.images)
                image.name = "left/" + fs::path(image.name).stem().string() + ".tif";
            model.images.back().name = "elsewhere.jpg";
            for (ColmapModel::Camera& camera : model.cameras) camera.lens = camera.lens.resized(960, 720);
        });
        const Outcome outcome = run("reconstruct demo/images other --project renamed --until cameras");
        QCOMPARE(outcome.column("inputs", "used").join(' '), "true true true true false true");
        QCOMPARE(run("export renamed --cameras back").status, 0);
        QCOMPARE(readColmap(scratch_ / "back").cameras[0].lens.fx,
                 readColmap(scratch_ / "sparse/0").cameras[0].lens.fx);
    }

    void bringsMapCoordinatesNearTheOrigin() {
        const Vec3d far{500'000, 4'000'000, 100};
        changeModel("far", [&](ColmapModel& model) {
            for (ColmapModel::Image& image : model.images)
                image.cameraFromWorld = movedCamera(image.cameraFromWorld, {.translation = far});
            for (ColmapModel::Point& point : model.points) point.position += far;
        });
        Geometry mesh = readGeometry(scratch_ / "raw.ply");
        mesh.origin = far;
        writeGeometry(scratch_ / "far.obj", mesh);
        const Outcome outcome = run("reconstruct demo/images far far.obj --project mapped --until mesh");
        QCOMPARE(outcome.status, 0);
        QVERIFY(outcome.column("warnings", "code").contains("moved_origin"));
    }

    void turnsBackInvertedPosesAndRefusesSwappedOnes() {
        changeModel("inverted", [](ColmapModel& model) {
            model.points.clear();
            for (ColmapModel::Image& image : model.images) {
                image.keypoints.clear();
                image.cameraFromWorld = inverse(image.cameraFromWorld);
            }
        });
        const Outcome outcome = run("reconstruct demo/images inverted --project turned --until cameras");
        QVERIFY(outcome.column("warnings", "code").contains("pose_convention"));
        QCOMPARE(outcome.json["verdict"].toString(), "sound");

        ColmapModel model = readColmap(scratch_ / "demo/truth");
        std::swap(model.images[0].cameraFromWorld, model.images[3].cameraFromWorld);
        std::swap(model.images[1].cameraFromWorld, model.images[4].cameraFromWorld);
        writeColmap(scratch_ / "swapped", model);
        QCOMPARE(run("reconstruct demo/images swapped --project swap --until cameras").errorCode(),
                 "wrong_model");
    }

    void turnsBackAMeshWithYUpAndRefusesOneOfAnotherScale() {
        Geometry mesh = readGeometry(scratch_ / "raw.ply");
        for (Vec3f& position : mesh.positions) position = {position.x, position.z, -position.y};
        writeGeometry(scratch_ / "y-up.ply", mesh);
        const Outcome outcome =
            run("reconstruct demo/images sparse y-up.ply --set refine.enabled=false -o z-up.ply");
        QVERIFY(outcome.column("warnings", "code").contains("turned_mesh"));
        QCOMPARE(outcome.json["verdict"].toString(), "sound");
        QCOMPARE_LT(medianError(scratch_ / "z-up.ply"), 0.002);

        for (Vec3f& position : mesh.positions) position = position * 3.28f;
        writeGeometry(scratch_ / "feet.ply", mesh);
        QCOMPARE(run("reconstruct demo/images sparse feet.ply --project feet --until mesh").errorCode(),
                 "wrong_mesh");
    }

    void refusesIntrinsicsOfAnotherImageSize() {
        QCOMPARE(run("check demo/images --set camera.intrinsics=704,704,322,238").errorCode(),
                 "bad_intrinsics");
        QCOMPARE(run("check demo/images --set camera.intrinsics=176,176,80,60").errorCode(),
                 "bad_intrinsics");
        QCOMPARE(run("check demo/images --set camera.intrinsics=352,352,100,120").errorCode(), "");
    }

    void saysWhatDoesNotFit() {
        changeModel("foreign", [](ColmapModel& model) {
            for (ColmapModel::Image& image : model.images) image.name = "other-" + image.name;
        });
        Geometry mesh = readGeometry(scratch_ / "raw.ply");
        for (Vec3f& position : mesh.positions) position.z += 100;
        writeGeometry(scratch_ / "away.ply", mesh);
        mesh.faces.clear();
        writeGeometry(scratch_ / "points.ply", mesh);
        for (const auto& [inputs, code] :
             {std::pair{"foreign", "wrong_model"}, {"sparse away.ply", "wrong_mesh"}}) {
            const Outcome outcome = run(QString("reconstruct demo/images %1 --project %2").arg(inputs, code));
            QCOMPARE(outcome.errorCode(), code);
            QCOMPARE(outcome.status, 2);
        }
        // A file without faces is a scan, and without a COLMAP model so is a mesh.
        for (const QString inputs : {"scanned demo/images sparse points.ply", "meshed demo/images raw.ply"})
            QCOMPARE(run("new " + inputs).column("captures", "name"), (QStringList{"photos", "scans"}));
        QCOMPARE(run("reconstruct sparse --project alone").errorCode(), "too_few_photos");
    }
};
MAQUETTE_TEST(SuppliedTest)

}  // namespace maquette

#include "supplied_test.moc"
