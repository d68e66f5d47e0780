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
};

MAQUETTE_TEST(MendingTest)

}  // namespace maquette

#include "mending_test.moc"
