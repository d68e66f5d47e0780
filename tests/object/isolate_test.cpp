#include <fmt/core.h>

#include "core/align/point_tree.h"
#include "core/align/thinning.h"
#include "core/base/transform.h"
#include "core/io/image_file.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/new_project.h"
#include "core/pipeline/run.h"
#include "core/pipeline/sample_recording.h"
#include "core/pipeline/sample_scans.h"
#include "core/project/inputs.h"
#include "core/project/project_file.h"
#include "core/sfm/similarity_fit.h"
#include "tests/object/scenes.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using synthetic::Camera;
using test::Measured, test::Scratch, test::kThingHeight, test::ring, test::table, test::thing;

constexpr int kWidth = 320;

/// The thing and the table are rendered apart, so that each keeps its pattern. `isElsewhere` gives both
/// another, so that nothing matches.
Image<Rgba8> photoOf(const Camera& camera, const Rigid3d& worldFromThing, bool isElsewhere) {
    const double tableHeight = isElsewhere ? 0.37 : 0;
    synthetic::Scene alone = thing(), around = table({}, tableHeight);
    for (synthetic::Solid& solid : alone.solids) solid.material.grain *= isElsewhere ? 0.83f : 1;
    alone.towardsLight = transposedTimes(worldFromThing.rotation, alone.towardsLight);
    alone.backdrop = around.backdrop = {0.45f, 0.5f, 0.48f};
    const synthetic::Rendering front = render(alone, {camera.lens, camera.cameraFromWorld * worldFromThing});
    Image<Rgba8> photo =
        render(around, {camera.lens, camera.cameraFromWorld * Rigid3d{.translation = {0, 0, -tableHeight}}})
            .color;
    for (std::size_t pixel = 0; pixel < photo.pixels.size(); ++pixel)
        if (front.depth.pixels[pixel] > 0) photo.pixels[pixel] = front.color.pixels[pixel];
    return photo;
}

Workspace isolated(const Scratch& folder, const char* input, Backend& backend, const std::string& target) {
    const Project project = createProject(recipeFor(folder / "a.maquette", findInputs({folder / input}),
                                                    {{"object.isolate", "true"}, {"quality", "draft"}}));
    JobControl control;
    return runProject(project, std::make_shared<ResultStore>(project.folder, backend), {.targets = {target}},
                      control);
}

/// The share of the thing's whole surface that has a vertex near it, in a plane within `tolerance`.
double foundShare(const Geometry& mesh, float tolerance) {
    Measured all;
    all.add(thing(), ring(15, {-80, -35, 0, 35, 80}, 200));
    const std::vector<Vec3f> truth = align::thin(all.positions, {}, 0.002f).positions;
    const align::PointTree tree(mesh.positions);
    const auto isFound = [&](Vec3f point) {
        const int nearest = tree.view().nearest(point, 2 * tolerance);
        return nearest >= 0 &&
               std::abs(dot(mesh.normals[tree.order[nearest]], tree.points[nearest] - point)) < tolerance;
    };
    return double(std::ranges::count_if(truth, isFound)) / double(truth.size());
}

}  // namespace

class IsolateTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void photosOfItTurnedOverGiveItsUnderside_data() {
        QTest::addColumn<bool>("isElsewhere");
        QTest::addColumn<QString>("joint");
        QTest::addRow("on the same table") << false << "1 by matches";
        QTest::addRow("elsewhere") << true << "1 by shape";
    }
    void photosOfItTurnedOverGiveItsUnderside() {
        FETCH_BACKEND();
        QFETCH(bool, isElsewhere);
        QFETCH(QString, joint);
        const Scratch folder;
        const Rigid3d turn{rotationFromAxisAngle(Vec3d{0, 0, 0.7}) * rotationFromAxisAngle(Vec3d{kPi, 0, 0}),
                           {0.01, 0, kThingHeight}};
        std::vector<Vec3d> truth;
        for (const bool isTurned : {false, true}) {
            for (const Camera& camera : ring(16, {12, 28, 44, 28}, kWidth)) {
                const Rigid3d worldFromThing = isTurned ? turn : Rigid3d{};
                writeJpeg(folder / "photos" / fmt::format("{:02}.jpg", truth.size()),
                          photoOf(camera, worldFromThing, isTurned && isElsewhere), {.quality = 95});
                truth.push_back((camera.cameraFromWorld * worldFromThing).centre());
            }
        }
        const Workspace workspace = isolated(folder, "photos", backend, "mesh");
        for (const Warning& warning : workspace.warnings()) QFAIL(warning.message.c_str());
        QVERIFY(std::ranges::any_of(workspace.audit(), [&](const Manifest::Test& test) {
            return QString::fromStdString(test.message).contains(joint);
        }));
        QVERIFY(std::ranges::all_of(workspace.inputs(), &InputStatus::used));

        std::vector<Vec3d> centres;
        const SparseModel poses = *posesOf(workspace);
        for (const PhotoPose& photo : poses.photos) centres.push_back(photo.cameraFromWorld.centre());
        const Similarity truthFromModel = fitSimilarity(centres, truth) * inverse(modelFromWorld(workspace));
        QCOMPARE_GT(truthFromModel.rotation(2, 2), std::cos(radians(1.0)));
        QCOMPARE_LT(std::abs(truthFromModel.translation.z), 0.002);
        Geometry mesh = download(*workspace.resultsAt("mesh").read(kMesh));
        transform(mesh, truthFromModel * modelFromWorld(workspace));
        for (Vec3f& position : mesh.positions) position += mesh.origin.as<float>();
        constexpr float kTwoPixels = 0.002f;
        const synthetic::Scene alone = thing();
        const auto foreign = std::ranges::count_if(
            mesh.positions, [&](Vec3f point) { return alone.distance(point.as<double>()) > 2 * kTwoPixels; });
        qInfo("%.2f %% found, %.2f %% foreign", 100 * foundShare(mesh, kTwoPixels),
              100.0 * double(foreign) / double(mesh.positions.size()));
        QCOMPARE_GT(foundShare(mesh, kTwoPixels), 0.98);
        QCOMPARE_LT(foreign, std::ssize(mesh.positions) / 100);
    }

    void scansAndRecordingsStandAtTheOrigin_data() {
        QTest::addColumn<bool>("isRecording");
        QTest::addRow("scans") << false;
        QTest::addRow("recording") << true;
    }
    void scansAndRecordingsStandAtTheOrigin() {
        FETCH_BACKEND();
        QFETCH(bool, isRecording);
        const Scratch folder;
        JobControl control;
        if (isRecording)
            writeSampleRecording(folder / "input", {.frameCount = 66, .width = 128}, control);
        else
            writeSampleScans(folder / "input", {.scanCount = 6, .width = 128}, control);
        const Workspace workspace = isolated(folder, "input", backend, "mesh");
        const float scale = isRecording ? 3 : 1;
        Vec3f low{9, 9, 9}, high = -low;
        for (const Vec3f point : workspace.resultsAt("mesh").read(kMesh)->positions.download())
            low = lowest(low, point), high = highest(high, point);
        QCOMPARE_LT(norm(Vec3f{low.x + high.x, low.y + high.y, low.z}) / scale, 0.03);
        QCOMPARE_LT(std::abs(high.z / scale - 0.3), 0.03);
    }
};
MAQUETTE_TEST(IsolateTest)

}  // namespace maquette

#include "isolate_test.moc"
