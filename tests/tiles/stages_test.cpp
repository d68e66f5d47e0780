#include "core/pipeline/graph/ports.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/new_project.h"
#include "core/pipeline/run.h"
#include "core/pipeline/sample.h"
#include "core/pipeline/stages/refine_stage.h"
#include "core/pipeline/timeline.h"
#include "core/project/inputs.h"
#include "core/project/project_file.h"
#include "core/surface/mesh_health.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

const SettingValues kSmallTiles{
    {"mesh.tile_above", "8000"}, {"refine.tile_above", "16000"}, {"texture.tile_above", "6000"}};

double figureOf(const Workspace& workspace, const std::string& stage, const std::string& name) {
    for (const auto& [key, value] : workspace.stage(stage).manifest->figures)
        if (key == name) return value;
    return 0;
}

}  // namespace

class StagesTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    fs::path photos_;

    Project projectFor(Backend& backend, const std::string& name, SettingValues settings) {
        settings.insert({{"quality", "draft"}, {"texture.page_size", "256"}});
        return createProject(
            recipeFor(scratch_ / (name + nameOf(backend.kind())), findInputs({photos_}), settings));
    }
    static Workspace run(const Project& project, Backend& backend, const RunRequest& request = {}) {
        JobControl control;
        return runProject(project, std::make_shared<ResultStore>(project.folder, backend), request, control);
    }
    /// With the results of another, to save time.
    Project projectAfter(const Project& other, Backend& backend, const std::string& name,
                         const SettingValues& settings) {
        Project project = projectFor(backend, name, settings);
        fs::copy(other.folder / "results", project.folder / "results", fs::copy_options::recursive);
        return project;
    }

private slots:
    void initTestCase_data() { test::addBackendRows(); }
    void initTestCase() {
        JobControl control;
        photos_ = writeSample(scratch_ / "", {.photoCount = 5, .width = 240, .height = 180}, control);
    }

    void tilesGiveOneSoundModelAndTheSameBytesInShards() {
        FETCH_BACKEND();
        const Project wholeProject = projectFor(backend, "whole", {});
        const Workspace whole = run(wholeProject, backend);
        const Workspace tiled = run(projectAfter(wholeProject, backend, "tiled", kSmallTiles), backend);
        for (const char* stage : {"mesh", "refine", "texture"}) {
            QCOMPARE(figureOf(whole, stage, "tiles"), 0.0);
            QCOMPARE_GE(figureOf(tiled, stage, "tiles"), 5.0);
        }
        const MeshHealth health = meshHealth(tiled.results().read(kTexturedMesh)->geometry),
                         expected = meshHealth(whole.results().read(kTexturedMesh)->geometry);
        QVERIFY(health.sound());
        QCOMPARE_LE(health.pieces, expected.pieces);
        QCOMPARE_LT(std::abs(health.area / expected.area - 1), 0.01);
        QCOMPARE_GT(figureOf(tiled, "refine", "consistency"),
                    figureOf(whole, "refine", "consistency") - 0.01);
        QVERIFY(refineResultOf(tiled)->find("normals_before") != nullptr);

        // As the window watches it.
        for (const auto& [stage, phase] :
             {std::pair("mesh", "weigh_tile"), std::pair("refine", "choose_pairs"),
              std::pair("texture", "survey")}) {
            const auto timeline = std::make_shared<Timeline>();
            static_cast<void>(
                run(tiled.project(), backend, {.targets = {stage}, .replay = true, .timeline = timeline}));
            const std::vector<StepRecord> steps = timeline->steps(stage).records;
            QCOMPARE(int(steps.size()), tiled.stage(stage).manifest->stepCount);
            QCOMPARE_GE(int(std::ranges::count(steps, phase, &StepRecord::phase)), 5);
            QVERIFY(std::ranges::is_sorted(steps, {}, &StepRecord::progress) && steps.back().snapshot);
        }

        const Project shared = projectAfter(wholeProject, backend, "shared", kSmallTiles);
        int runs = 0;
        // Two rounds for the mesh, one to refine it and two for the texture, of which each leads into the
        // next.
        while (!run(shared, backend, {.shard = {runs % 3, 3}}).stage("texture").manifest)
            QCOMPARE_LT(++runs, 15);
        QCOMPARE_GE(runs, 10);
        const Workspace sharded = run(shared, backend);
        for (const char* stage : {"mesh", "refine", "texture"})
            QCOMPARE(sharded.stage(stage).manifest->digest, tiled.stage(stage).manifest->digest);

        // No tile is left over.
        const auto fileCount = [](const Project& project) {
            return std::ranges::count_if(
                fs::directory_iterator(project.folder / "results"), [](const fs::path& file) {
                    return !file.has_extension() && file.filename().string().starts_with("mesh-");
                });
        };
        QCOMPARE(fileCount(shared), 2 * fileCount(wholeProject));
    }

    void aTextureInPartsHasTheColoursOfOneMadeWhole() {
        FETCH_BACKEND();
        const Project wholeProject = projectFor(backend, "one", {{"refine.enabled", "false"}});
        const Workspace whole = run(wholeProject, backend);
        const Workspace parts =
            run(projectAfter(wholeProject, backend, "parts",
                             {{"refine.enabled", "false"}, {"texture.tile_above", "16000"}}),
                backend);
        QCOMPARE_GE(figureOf(parts, "texture", "tiles"), 5.0);
        const auto a = whole.results().read(kTexturedMesh), b = parts.results().read(kTexturedMesh);
        QCOMPARE_GE(int(a->pages.size()), 2);
        // With no more photos than a face keeps, even their order is the same.
        QVERIFY(a->pages == b->pages && a->geometry.colors == b->geometry.colors);
    }
};
MAQUETTE_TEST(StagesTest)

}  // namespace maquette

#include "stages_test.moc"
