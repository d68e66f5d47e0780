#include "core/pipeline/run.h"

#include "core/base/keypoint.h"
#include "core/base/snapshot.h"
#include "core/io/colmap.h"
#include "core/io/file.h"
#include "core/pipeline/edits/branch.h"
#include "core/pipeline/edits/crop.h"
#include "core/pipeline/edits/erase.h"
#include "core/pipeline/edits/frame_finder.h"
#include "core/pipeline/edits/ground.h"
#include "core/pipeline/edits/mask.h"
#include "core/pipeline/edits/recipe.h"
#include "core/pipeline/edits/scale.h"
#include "core/pipeline/export.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/new_project.h"
#include "core/pipeline/sample.h"
#include "core/pipeline/stages/features_stage.h"
#include "core/pipeline/timeline.h"
#include "core/project/inputs.h"
#include "core/project/project_file.h"
#include "core/surface/mesh_health.h"
#include "core/synthetic/sample_scenes.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

/// One letter for each stage up to the mesh: Computed now, Done before, Stale, Pending or Failed.
std::string statesOf(const Workspace& workspace) {
    std::string letters;
    for (const StageStatus& status : workspace.stages())
        letters += status.computedNow ? 'c' : nameOf(status.state)[0];
    return letters.substr(0, 7);
}

std::string digestOf(const Workspace& workspace, const std::string& stage) {
    return workspace.stage(stage).manifest->digest;
}

}  // namespace

class RunTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    int copies_ = 0;

    static Workspace run(const Project& project, Backend& backend,
                         RunRequest request = {.targets = {"mesh"}}) {
        JobControl control;
        return runProject(project, std::make_shared<ResultStore>(project.folder, backend), request, control);
    }
    static Workspace look(const Project& project) {
        return {project, std::make_shared<ResultStore>(project.folder, test::cpu())};
    }

    Project fresh(const std::string& name) {
        return createProject(recipeFor(scratch_ / name, findInputs({scratch_ / "images"})));
    }
    Project fresh() { return fresh(std::to_string(++copies_)); }
    /// A copy of a project that is run once for each back end.
    Project finished(Backend& backend) {
        const fs::path original = scratch_ / nameOf(backend.kind()),
                       copy = scratch_ / std::to_string(++copies_);
        if (!isProject(original)) run(fresh(nameOf(backend.kind())), backend);
        fs::copy(original, copy, fs::copy_options::recursive);
        return loadProject(copy);
    }

    /// Finds the true frame as an edit finds its own.
    Similarity truthFromWorld(const Workspace& workspace) {
        Solve truth;
        for (const ColmapModel::Image& image : readColmap(scratch_ / "truth").images)
            truth.anchors.push_back({image.name, image.cameraFromWorld});
        return FrameFinder(solveOf(workspace.results())).editFromWorld("truth", {shared(truth)});
    }

private slots:
    void initTestCase_data() { test::addBackendRows(); }
    void initTestCase() {
        JobControl control;
        writeSample(scratch_ / "", {.photoCount = 6, .width = 360, .height = 270}, control);
    }

    void photosBecomeAnUprightMeshOnTheTrueSurface() {
        FETCH_BACKEND();
        const Workspace workspace = run(finished(backend), backend);
        QCOMPARE(statesOf(workspace), "ddddddd");
        QCOMPARE(workspace.results().read(kPoses)->placedCount(), 6);
        const Geometry mesh = download(*workspace.resultsAt("mesh").read(kMesh));
        QVERIFY(meshHealth(mesh).sound());
        const Similarity frame = truthFromWorld(workspace);
        QCOMPARE_GT(frame.rotation(2, 2), std::cos(radians(5.0)));
        const synthetic::Scene scene = synthetic::sampleScene();
        int close = 0;
        for (const Vec3f position : mesh.positions)
            close += std::abs(scene.distance(frame * position.as<double>())) < 0.005 ? 1 : 0;
        QCOMPARE_GT(close, 3000);
        QCOMPARE_GT(close, 0.9 * double(mesh.positions.size()));
    }

    void watchingAndRecordingChangeNoByte() {
        FETCH_BACKEND();
        const auto live = std::make_shared<Timeline>(8 << 20);
        const Workspace recorded =
            run(fresh(), backend, {.targets = {"mesh"}, .timeline = live, .record = true});
        QCOMPARE(digestOf(recorded, "mesh"), digestOf(look(finished(backend)), "mesh"));
        Timeline loaded;
        const Workspace reopened = look(recorded.project());
        for (const char* stage : {"features", "matches", "cameras", "depth", "cloud", "mesh"}) {
            loaded.replace(stage, *savedSteps(reopened, reopened.stage(stage)));
            QCOMPARE_GT(loaded.count(stage), 0);
            QCOMPARE(loaded.count(stage), live->count(stage));
        }
        QCOMPARE(loaded.snapshotAt("cameras", 1 << 20).snapshot->bytes(),
                 live->snapshotAt("cameras", 1 << 20).snapshot->bytes());
    }

    void anEditStalesOnlyWhatItTouchesAndUndoIsFree() {
        FETCH_BACKEND();
        Project project = finished(backend);
        project.apply(cropEdit(frameOfResults(look(project)), {-9, -9, -9}, {0, 9, 9}));
        QCOMPARE(statesOf(look(project)), "dddddss");
        QCOMPARE(test::errorCodeOf([&] {
                     exportResults(look(project), {.paths = {{"mesh", scratch_ / "mesh.ply"}}});
                 }),
                 "stale");
        const Workspace cropped = run(project, backend);
        QCOMPARE(statesOf(cropped), "dddddcc");
        for (const Vec3f position : cropped.resultsAt("mesh").read(kMesh)->positions.download())
            QCOMPARE_LE(position.x, 1e-6f);
        project.undo();
        QCOMPARE(statesOf(look(project)), "ddddddd");

        project.apply(eraseEdit(frameOfResults(look(project)), EraseTarget::Faces,
                                {{{{1, 0, 0}, {0, 1, 0}, {}}}, {0, 0, 1}, {{0, -99}, {0, 99}, {-99, 0}}}));
        const Workspace erased = run(project, backend);
        QCOMPARE(statesOf(erased), "ddddddc");
        for (const Vec3f position : erased.resultsAt("mesh").read(kMesh)->positions.download())
            QCOMPARE_GE(position.x, -1e-6f);
    }

    void groundAndScaleOutliveANewSolve() {
        FETCH_BACKEND();
        Project project = finished(backend);
        const Similarity worldFromTruth = inverse(truthFromWorld(look(project)));
        const auto seen = [&](Vec3d truth) {
            return modelFromWorld(look(project)) * (worldFromTruth * truth);
        };
        project.apply(scaleEdit(frameOfResults(look(project)), seen({0, 0, 0}), seen({0.2, 0, 0}), 0.2));
        project.apply(
            groundEdit(frameOfResults(look(project)), seen({0, 0, 0}), seen({0, 0.2, 0}), seen({0.2, 0, 0})));
        QCOMPARE(statesOf(look(project)), "ddddddd");
        project.apply(photosEdit(project, "disable", {"000.jpg"}));
        const Workspace again = run(project, backend, {.targets = {"cameras"}});
        QCOMPARE(statesOf(again), "ccccsss");
        const Similarity modelFromTruth = modelFromWorld(again) * inverse(truthFromWorld(again));
        QCOMPARE_LT(std::abs(modelFromTruth.scale - 1), 0.01);
        QCOMPARE_LT(std::abs((modelFromTruth * Vec3d{0.1, 0.1, 0.1}).z - 0.1), 0.003);
    }

    void aMaskHidesPixelsFromOnePhoto() {
        FETCH_BACKEND();
        Project project = finished(backend);
        const std::string otherBefore = look(project).stage("features").manifest->outputs[0].files[0].name;
        Image<std::uint8_t> mask(4, 3, 255);
        for (int y = 0; y < 3; ++y) mask(0, y) = mask(1, y) = 0;
        project.apply(maskEdit(project, "001.jpg", mask));
        const Workspace masked = run(project, backend, {.targets = {"features"}});
        QCOMPARE(masked.stage("features").manifest->outputs[0].files[0].name, otherBefore);
        const Image<Rgba8> photo = loadPhoto(masked.photos()[1]);
        QVERIFY(photo(179, 100).a == 0 && photo(180, 100).a == 255);
    }

    void aDamagedResultIsComputedAgain() {
        FETCH_BACKEND();
        const Project project = finished(backend);
        const Workspace before = look(project);
        const fs::path file =
            project.folder / "results" / before.stage("cloud").manifest->outputs[0].files[0].name;
        std::string bytes = readFile(file);
        bytes[bytes.size() / 2] ^= 1;
        writeFile(file, bytes);
        const Workspace after = run(project, backend);
        QCOMPARE(statesOf(after), "dddddcd");
        QCOMPARE(digestOf(after, "mesh"), digestOf(before, "mesh"));
    }

    void aReplayPausesTheRealSolverAndABranchLeavesItThere() {
        FETCH_BACKEND();
        Project project = finished(backend);
        const auto timeline = std::make_shared<Timeline>();
        const auto store = std::make_shared<ResultStore>(project.folder, backend);
        JobQueue queue;
        const JobId id = queue.submit({.work = [&](JobControl& control) {
            runProject(project, store,
                       {.targets = {"features"}, .replay = true, .pauseAtStep = 2, .timeline = timeline},
                       control);
        }});
        QTRY_COMPARE_WITH_TIMEOUT(queue.info(id).state, JobState::Paused, 60'000);
        QCOMPARE(timeline->count("features"), 2);
        queue.resume(id);
        QCOMPARE(queue.wait(id).state, JobState::Done);
        const StageSteps steps = timeline->steps("features");
        QVERIFY(steps.exact);

        const auto lastPhoto = std::find_if(steps.records.begin(), steps.records.end(),
                                            [](const StepRecord& record) { return record.photo == 5; });
        const Workspace trunk = look(project);
        startBranch(
            project,
            {"few", "features", {{int(lastPhoto - steps.records.begin()), "features.max_count", "100"}}});
        const Workspace branched = run(project, backend, {.targets = {"features"}});
        const auto countIn = [](const Workspace& workspace, int photo) {
            return workspace.results().read(kFeatures, photo)->keypoints.size();
        };
        QCOMPARE(countIn(branched, 4), countIn(trunk, 4));
        QCOMPARE(countIn(branched, 5), 100U);
    }
};
MAQUETTE_TEST(RunTest)

}  // namespace maquette

#include "run_test.moc"
