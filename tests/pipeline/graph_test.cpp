#include "core/pipeline/graph/graph.h"

#include <sstream>

#include "core/io/file.h"
#include "core/pipeline/edits/branch.h"
#include "core/pipeline/edits/crop.h"
#include "core/pipeline/export.h"
#include "core/pipeline/graph/context.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/stages/align_stage.h"
#include "core/pipeline/timeline.h"
#include "core/surface/options.h"
#include "tests/pipeline/studio.h"
#include "tests/support/sources.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using Nodes = std::vector<Node>;

/// The project as another release would see it, whose stages differ by `change`.
Workspace inOtherRelease(const Project& project, const std::function<void(Nodes&)>& change) {
    Graph graph = stagesOf(project);
    graph.nodes.resize(graph.plainCount());
    change(graph.nodes);
    graph.connect(project);
    return {project, graph, std::make_shared<ResultStore>(project.folder, test::cpu()),
            ResultStore::Check::Contents};
}

Workspace runOn(const Workspace& workspace, const RunRequest& request = {}) {
    JobControl control;
    return runProject(workspace, request, control);
}

/// A letter for each stage: outdated, done, pending or stale.
std::string statesOf(const Workspace& workspace) {
    std::string letters;
    for (const StageStatus& status : workspace.stages())
        letters += status.isOutdated ? 'o' : nameOf(status.state)[0];
    return letters;
}

Project projectOfKinds(const std::vector<const CaptureKind*>& kinds) {
    Project project;
    for (const CaptureKind* kind : kinds)
        project.inputs.push_back({.name = kind->name, .kind = kind->name, .capture = kind->name});
    return project;
}

std::string namesOf(const Graph& graph, const std::vector<std::string>& targets) {
    std::string names;
    for (const int index : graph.leadingTo(targets))
        names += (names.empty() ? "" : " ") + graph.nodes[index].name;
    return names;
}

/// A result that has gained a field.
struct Count {
    int faces = 0, vertices = -1;
};
struct FirstCount {
    int faces = 0;
};
void transfer(Archive& archive, Count& count) {
    archive(count.faces);
    if (!archive.readsOlderThan(2)) archive(count.vertices);
}

}  // namespace

class GraphTest : public QObject {
    Q_OBJECT

    test::Studio studio_;

private slots:
    void aRunTakesWhatItsTargetsNeed() {
        const Graph photos = graphOf(projectOfKinds({&photosKind()}));
        QCOMPARE(namesOf(photos, {"cameras"}), "features matches cameras georeference");
        const Graph mixed = graphOf(projectOfKinds({&photosKind(), &scansKind()}));
        QCOMPARE(namesOf(mixed, {"align"}), "align");
        QCOMPARE(namesOf(mixed, {"features", "fuse:scans"}), "features align fuse:scans");
        QCOMPARE(namesOf(mixed, {}),
                 "features matches cameras georeference depth fuse:photos align fuse:scans register cloud "
                 "mesh refine simplify texture");
        QCOMPARE(test::errorCodeOf([&] { return photos.leadingTo({"register"}); }), "unknown_stage");
    }

    void aStageOnRequestRunsAndIsListedOnlyOnceItIsAskedFor() {
        const Project project = studio_.project({"scans"});
        const auto addExtra = [](Nodes& nodes) {
            nodes.push_back(
                {{.name = "extra", .isOnRequest = true, .reads = {{kCloud}}, .run = [](auto&) {}}});
        };
        const Workspace asked = runOn(inOtherRelease(project, addExtra), {.targets = {"extra"}});
        QCOMPARE(test::computedIn(asked), "align cloud extra");
        QCOMPARE(asked.listedStages().back().get().name, "extra");
        const Workspace plain = runOn(inOtherRelease(studio_.project({"scans"}), addExtra));
        QCOMPARE(test::computedIn(plain), "align cloud mesh simplify");
        QCOMPARE(plain.listedStages().back().get().name, "simplify");
    }

    void aStageCanUseNothingThatItHasNotDeclared() {
        const Project project = studio_.project({"scans"});
        const auto refuses = [&](const std::function<void(StageContext&)>& use) {
            const Workspace workspace = inOtherRelease(project, [&](Nodes& nodes) {
                nodes.push_back({{.name = "nosy", .reads = {{kMesh}}, .run = use}});
            });
            try {
                runOn(workspace);
            } catch (const std::exception& error) {
                return QString(error.what()).contains("declared");
            }
            return false;
        };
        QVERIFY(refuses([](StageContext& context) { static_cast<void>(context.read(kCloud)); }));
        QVERIFY(refuses(
            [](StageContext& context) { static_cast<void>(context.captures()[0].read(kAlignment)); }));
        QVERIFY(refuses([](StageContext& context) { static_cast<void>(context.filesOf(kMesh)); }));
        QVERIFY(refuses([](StageContext& context) { static_cast<void>(context.options<SurfaceOptions>()); }));
        QVERIFY(refuses([](StageContext& context) { static_cast<void>(context.edits<Crop>()); }));
        QVERIFY(refuses([](StageContext& context) { context.write(kMesh, {}); }));
        QVERIFY(!refuses([](StageContext& context) { static_cast<void>(context.read(kMesh)); }));
    }

    void anOlderAlgorithmsResultIsOutdatedUntilTheNextRun() {
        Project project = studio_.project({"scans"});
        exportResults(test::run(project, test::cpu()), {{{"mesh", studio_ / "first.ply"}}});
        const auto raised = [](Nodes& nodes) { ++nodes[1].stage.version; };
        const Workspace later = inOtherRelease(project, raised);
        QCOMPARE(statesOf(later), "dooo");
        const std::vector<Warning> warnings = exportResults(later, {{{"mesh", studio_ / "later.ply"}}});
        QVERIFY(warnings.size() == 1 && warnings[0].code == "outdated");
        QVERIFY(readFile(studio_ / "later.ply") == readFile(studio_ / "first.ply"));

        project.apply(cropEdit(frameOfResults(later), {-9, -9, -9}, {0, 9, 9}));
        QCOMPARE(statesOf(inOtherRelease(project, raised)), "dsss");
        project.undo();
        QCOMPARE(test::computedIn(runOn(later)), "cloud");
        QCOMPARE(statesOf(inOtherRelease(project, raised)), "dddd");
    }

    void aNewStageStrandsNoProject() {
        const Project project = studio_.project({"scans"});
        test::run(project, test::cpu());
        const auto halve = [](StageContext& context) {
            context.write(kCloud, partWhere(*context.read(kCloud), [](Vec3f point) { return point.x < 0; }));
        };
        const auto added = [&](Nodes& nodes) {
            nodes.insert(nodes.begin() + 2,
                         {{.name = "halve", .reads = {{kCloud}}, .writes = {kCloud}, .run = halve}});
        };
        const Workspace later = inOtherRelease(project, added);
        QCOMPARE(statesOf(later), "ddpoo");
        QCOMPARE(exportResults(later, {{{"mesh", studio_ / "old.ply"}, {"cloud", studio_ / "cloud.ply"}}})
                     .at(0)
                     .code,
                 "outdated");
        // Its result does not go with the mesh that was made without it.
        QCOMPARE(statesOf(runOn(later, {.targets = {"halve"}})), "dddss");
    }

    void aResultIsReadByItsFormat() {
        constexpr Port<FirstCount> kFirst{{"count"}};
        constexpr Port<Count> kSecond{{"count", 2}};
        const Project project = studio_.project({"scans"});
        const auto counting = [&](auto port, auto value) {
            return inOtherRelease(project, [=](Nodes& nodes) {
                nodes.push_back({{.name = "count",
                                  .version = port.format,
                                  .reads = {{kMesh}},
                                  .writes = {port},
                                  .run = [=](StageContext& context) { context.write(port, value); }}});
            });
        };
        runOn(counting(kFirst, FirstCount{7}));
        const auto old = counting(kSecond, Count{8, 9}).results().read(kSecond);
        QVERIFY(old->faces == 7 && old->vertices == -1);
        runOn(counting(kSecond, Count{8, 9}));
        QCOMPARE(counting(kSecond, Count{}).results().read(kSecond)->vertices, 9);
    }

    void aBranchKeepsItsStepsAcrossASplitStage() {
        Project project = studio_.project({"recording"}, {{"mesh.max_faces", "500"}});
        const Workspace trunk = test::run(project, test::cpu());
        const int simplifying = trunk.stage("simplify").manifest->stepCount;
        const int last = simplifying + trunk.stage("texture").manifest->stepCount;
        QCOMPARE_GT(simplifying, 1);
        const auto changedAt = [&](int step, const char* key, const char* value) {
            startBranch(project, {"b", "texture", {{step, key, value}}});
            return test::differences(test::run(project, test::cpu()), trunk);
        };
        QCOMPARE(changedAt(1, "mesh.max_faces", "900"), "simplify texture");
        QCOMPARE(changedAt(simplifying + 1, "mesh.max_faces", "200"), "");
        QCOMPARE(changedAt(simplifying, "texture.photo_size", "64"), "texture");
        QCOMPARE(changedAt(simplifying + 1, "texture.photo_size", "64"), "");
        QCOMPARE(changedAt(last, "texture.level_seams", "false"), "");
    }

    /// A key leaves defaults out, so only the version tells results of the old default from those of the new.
    void aDefaultChangesOnlyWithItsStagesVersion() {
        const std::filesystem::path path = test::sourcePath("tests/pipeline/defaults.txt");
        if (!std::filesystem::exists(path)) QSKIP("The sources are not here");
        std::map<std::string, std::string> known;
        std::istringstream lines(readFile(path));
        for (std::string name, value; std::getline(lines, name, '=') && std::getline(lines, value);)
            QVERIFY2(known.emplace(name, value).second, name.c_str());

        std::vector<Project> projects{projectOfKinds(captureKinds())};
        for (const CaptureKind* kind : captureKinds()) projects.push_back(projectOfKinds({kind}));
        QStringList missing;
        for (const Project& project : projects) {
            const Graph graph = graphOf(project);
            for (const Node& node : graph.nodes) {
                if (graph.captures.size() > 1 && node.name != "register") continue;
                for (const auto& [setting, value] : node.stage.declaredSettings()) {
                    const std::string name = kindOf(graph.captures) + ' ' + node.name + ' ' +
                                             std::to_string(node.stage.version) + ' ' + setting.key;
                    if (!known.contains(name)) missing << QString::fromStdString(name + '=' + value);
                    QVERIFY2(!known.contains(name) || known.at(name) == value,
                             (name + " has a new default, so raise its stage's version").c_str());
                }
            }
        }
        for (const QString& line : missing) qInfo("%s", qPrintable(line));
        QVERIFY2(missing.isEmpty(),
                 "Put the lines above into defaults.txt, in place of those of older versions");
    }
};
MAQUETTE_TEST(GraphTest)

}  // namespace maquette

#include "graph_test.moc"
