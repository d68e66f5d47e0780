#include "core/pipeline/bounds.h"
#include "core/pipeline/edits/mend.h"
#include "tests/pipeline/studio.h"
#include "tests/support/test.h"

namespace maquette {

class MendingTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void mendsScansOneEditAtATimeAsAFreshRunWould() {
        FETCH_BACKEND();
        test::Studio studio;
        Project project = studio.project({"scans"});
        const Workspace whole = test::run(project, backend);
        const auto [low, high, of] = *boundsOf(whole);
        const double middle = (low.x + high.x) / 2;
        const mend::Pick half{mend::Pick::Kind::Box, {low.x, low.y, low.z, middle, high.y, high.z}};
        project.apply(mendEdit(frameOfExports(whole), "keep", {half}));
        const Workspace cut = test::run(project, backend);
        QCOMPARE(test::computedIn(cut), "simplify");
        const auto inHalf = [&](const Workspace& workspace) {
            const Geometry mesh = download(*workspace.results().read(kMesh));
            return int(std::ranges::count(mend::selectionOf(mesh, {half}), 1));
        };
        QCOMPARE(cut.results().read(kMesh)->faces.count(), inHalf(cut));
        QVERIFY(inHalf(cut) > 0.9 * inHalf(whole) && inHalf(cut) <= inHalf(whole));
        project.apply(mendEdit(frameOfExports(whole), "fill", {{mend::Pick::Kind::All}}));
        const Workspace filled = test::run(project, backend);
        QCOMPARE(filled.stage("simplify").manifest->stepCount, 0);
        QVERIFY(filled.results().read(kMesh)->faces.count() > cut.results().read(kMesh)->faces.count());
        QCOMPARE(test::differences(filled, studio.afresh(project, backend)), "");
    }

    void keepsTheLastEightStatesAndMakesOlderOnesAgain() {
        FETCH_BACKEND();
        test::Studio studio;
        Project project = studio.project({"scans"});
        const Edit smooth =
            mendEdit(frameOfExports(test::run(project, backend)), "smooth", {{mend::Pick::Kind::All}});
        std::vector<std::string> digests;
        for (int count = 0; count < 9; ++count) {
            project.apply(smooth);
            digests.push_back(test::run(project, backend).stage("simplify").manifest->digest);
        }
        for (int count = 0; count < 7; ++count) project.undo();
        QCOMPARE(test::computedIn(test::run(project, backend)), "");
        project.undo();
        const Workspace first = test::run(project, backend);
        QCOMPARE(test::computedIn(first), "simplify");
        QVERIFY(first.stage("simplify").manifest->stepCount == 0 &&
                first.stage("simplify").manifest->digest == digests[0]);
    }
};

MAQUETTE_TEST(MendingTest)

}  // namespace maquette

#include "mending_test.moc"
