#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QProcess>

#include "core/pipeline/bounds.h"
#include "core/pipeline/frames.h"
#include "core/surface/mesh_health.h"
#include "tests/ui/workbench.h"
#include "ui/model/edit_tools.h"
#include "ui/text.h"

namespace maquette {

using test::shown;

class MendingTest : public QObject {
    Q_OBJECT

    std::unique_ptr<test::Workbench> bench_;

    Viewport& viewport() { return bench_->viewport(); }
    TexturedMesh model() { return *bench_->workspace().results().read(kTexturedMesh); }
    int selectedCount() {
        const auto* layer = dynamic_cast<const MeshLayer*>(viewport().layer(EditTool::kSelectionLayer));
        return layer != nullptr ? countOf(layer->faces) : 0;
    }
    void lasso(QPointF centre, double radius, Qt::KeyboardModifiers modifiers = {}) {
        QList<QPointF> path;
        for (int i = 0; i < 12; ++i)
            path << centre + QPointF(std::cos(i * kPi / 6), std::sin(i * kPi / 6)) * radius;
        bench_->drag(viewport(), path, Qt::LeftButton, modifiers);
    }
    void selectBy(const QString& way) { shown<QComboBox>("Select by").setCurrentText(way); }
    void setField(const QString& name, double value) { shown<QDoubleSpinBox>(name).setValue(value); }
    /// Runs a command of `maquette` on the project, and has the window take in what it did.
    int script(const QString& command, const QStringList& words = {}) {
        const int status =
            QProcess::execute(QApplication::applicationDirPath() + "/maquette",
                              QStringList{command, toQt(bench_->workspace().project().folder.string())} +
                                  words + QStringList{"--quiet", "--backend", "cpu"});
        bench_->session.reload();
        bench_->settle();
        return status;
    }
    static QString textOf(Vec3d p) { return QString::asprintf("%.9f,%.9f,%.9f", p.x, p.y, p.z); }

private slots:
    void init() {
        bench_ = std::make_unique<test::Workbench>();
        bench_->openFinished();
        bench_->showView("texture");
        viewport().setFocus();
    }

    void cleanup() {
        const QStringList errors = bench_->errors;
        bench_.reset();
        QCOMPARE(errors, QStringList());
    }

    void deletesAndFillsWithoutTexturingAgain() {
        const TexturedMesh whole = model();
        const QPointF spot = bench_->spotOnModel({0, 0.05}).position;
        bench_->press("L");
        lasso(spot, 25);
        const int selected = selectedCount();
        QVERIFY(selected > 20 && test::labelsOf(shown<EditTool>()).contains(countText(selected) + " of "));
        bench_->keepPicture("select");
        bench_->press("Del");
        const TexturedMesh cut = model();
        QVERIFY(cut.pages == whole.pages && cut.faces.size() <= whole.faces.size() - selected);
        QVERIFY(cut.faces.size() > whole.faces.size() - 2 * selected);
        QCOMPARE(bench_->workspace().stage("texture").manifest->stepCount, 0);
        QVERIFY(!viewport().pick(spot));
        lasso(spot, 45);
        bench_->keepPicture("deleted");
        bench_->press("H");
        bench_->keepPicture("filled");
        QVERIFY(viewport().pick(spot) && model().pages.size() == whole.pages.size() + 1);
        QVERIFY(meshHealth(model().geometry).borderEdges <= meshHealth(whole.geometry).borderEdges);
        bench_->press("Ctrl+Z");
        bench_->press("Ctrl+Z");
        QVERIFY(model().geometry.faces == whole.geometry.faces);
    }

    void selectsInEveryWay() {
        const int all = int(model().faces.size());
        const QPointF spot = bench_->spotOnModel({0, 0}).position;
        bench_->click("Select and mend");
        lasso(spot, 60);
        const int visible = selectedCount();
        lasso(spot, 30, Qt::ControlModifier);
        QVERIFY(selectedCount() > 0 && selectedCount() < visible);
        lasso(spot, 40, Qt::ShiftModifier);
        QVERIFY(std::abs(selectedCount() - visible) < visible / 50);
        shown<QCheckBox>("Right through").setChecked(true);
        lasso(spot, 60);
        const int through = selectedCount();
        QVERIFY(through > visible);
        bench_->press("Ctrl+I");
        QCOMPARE(selectedCount(), all - through);
        bench_->press("]");
        QVERIFY(selectedCount() > all - through);
        for (const char* way : {"Box", "Brush", "Colour", "Piece"}) {
            bench_->press("Ctrl+Shift+A");
            QCOMPARE(selectedCount(), 0);
            selectBy(way);
            way[0] == 'B' ? bench_->drag(viewport(), {spot, spot + QPointF(40, 40)})
                          : bench_->click(viewport(), spot);
            QVERIFY2(selectedCount() > 0 && (way[0] == 'P' || selectedCount() < all / 2), way);
        }
        QVERIFY(selectedCount() > all / 2);
    }

    void smoothsFlattensAndKeeps() {
        const TexturedMesh whole = model();
        bench_->press("L");
        lasso(bench_->spotOnModel({0, 0}).position, 50);
        bench_->click("Smooth");
        const TexturedMesh smoothed = model();
        QVERIFY(smoothed.geometry.positions != whole.geometry.positions && smoothed.pages == whole.pages);
        bench_->click("Flatten");
        QVERIFY(model().geometry.positions != smoothed.geometry.positions);
        bench_->click("Keep only");
        QVERIFY(model().faces.size() < whole.faces.size() / 2);
        bench_->press("Ctrl+A");
        bench_->press("Del");
        QCOMPARE(std::exchange(bench_->errors, {}), QStringList{"empty_crop"});
        QCOMPARE(bench_->saved().editsApplied, 3U);
    }

    void cropsTheFinishedModelByNumbersAndChangesNothingElse() {
        const ModelBounds before = *boundsOf(bench_->workspace());
        const std::vector<Vec3f> whole = model().geometry.positions;
        const double middle = (before.lowest.x + before.highest.x) / 2,
                     width = before.highest.x - before.lowest.x;
        bench_->press("C");
        setField("To X", middle);
        bench_->keepPicture("crop-numbers");
        bench_->press("Return");
        QVERIFY(std::abs(boundsOf(bench_->workspace())->highest.x - middle) < 0.03 * width);
        auto next = whole.begin();
        for (const Vec3f p : model().geometry.positions)
            QVERIFY((next = std::find(next, whole.end(), p)) != whole.end());
    }

    void aScriptsEditsOutliveANewSolve() {
        const Vec3d point = bench_->spotOnModel({0, 0.05}).point.as<double>();
        const ModelBounds box = *boundsOf(bench_->workspace());
        const double radius = 0.08 * norm(box.highest - box.lowest);
        QCOMPARE(script("edit", {"mend", "delete", "ball:1,2"}), 2);
        QCOMPARE(script("edit", {"origin", textOf(point)}), 0);
        QCOMPARE(script("edit", {"mend", "delete", "ball:0,0,0," + QString::number(radius)}), 0);
        QCOMPARE(script("edit", {"mend", "smooth", "all", "not-all"}), 0);
        QCOMPARE(script("edit", {"disable", "000.jpg"}), 0);
        QCOMPARE(script("run"), 0);
        const Similarity frame = modelFromWorld(bench_->workspace());
        double nearest = 1e9;
        for (const Vec3f p : model().geometry.positions)
            nearest = minOf(nearest, norm(frame * p.as<double>()));
        QVERIFY(nearest > 0.7 * radius && nearest < 1.3 * radius);
        QCOMPARE(int(std::ranges::count(bench_->workspace().warnings(), "idle_mend", &Warning::code)), 1);
    }

    void refiningStaysWithinACrop() {
        const ModelBounds whole = *boundsOf(bench_->workspace());
        const Vec3d low = whole.lowest - Vec3d{1, 1, 1},
                    high = Vec3d{whole.highest.x, whole.highest.y, (whole.lowest.z + whole.highest.z) / 2};
        QCOMPARE(script("edit", {"crop", textOf(low) + ',' + textOf(high)}), 0);
        QCOMPARE(script("run", {"--until", "refine"}), 0);
        const auto positions = bench_->workspace().resultsAt("refine").read(kMesh)->positions.download();
        QCOMPARE_LE(std::ranges::max(positions, {}, &Vec3f::z).z, high.z + 1e-5);
    }

    void movesByNumbersAndHandles() {
        const ModelBounds before = *boundsOf(bench_->workspace());
        const Vec3d size = before.highest - before.lowest;
        bench_->press("O");
        QVERIFY(test::labelsOf(shown<EditTool>()).contains("Size " + QString::number(size.x, 'g', 4)));
        setField("Turn about Z", 90);
        setField("Move along Z", 2);
        bench_->click("Apply");
        const ModelBounds after = *boundsOf(bench_->workspace());
        QVERIFY(norm(after.highest - after.lowest - Vec3d{size.y, size.x, size.z}) < 1e-4 * norm(size));
        QVERIFY(std::abs(after.lowest.z - before.lowest.z - 2) < 1e-4);
        bench_->press("O");
        bench_->click("Centre");
        const ModelBounds centred = *boundsOf(bench_->workspace());
        QVERIFY(norm(centred.lowest + centred.highest - Vec3d{0, 0, size.z}) < 1e-4 * norm(size));
        bench_->press("O");
        QPointF handle = shown<EditTool>().handles().at(0);
        const QPointF along =
            handle - *viewport().project(viewport().displayFrame().toWorld({0, 0, float(size.z / 2)}));
        bench_->drag(viewport(), {handle, handle + along * 0.3});
        QVERIFY(shown<QDoubleSpinBox>("Move along X").value() > 0.03 * norm(size));
        handle = shown<EditTool>().handles().at(5);
        bench_->drag(viewport(), {handle, handle + QPointF(25, 25)});
        QVERIFY(shown<QDoubleSpinBox>("Turn about Z").value() != 0);
        bench_->keepPicture("move");
        bench_->press("Esc");
        QCOMPARE(script("edit", {"turn", "0,0,90"}), 0);
        QCOMPARE(script("edit", {"move", "1,0,0"}), 0);
        QVERIFY(std::abs(boundsOf(bench_->workspace())->lowest.x - (1 - size.x / 2)) < 1e-4 * norm(size));
        QVERIFY(isUpToDate(bench_->workspace().stage("texture")));
    }

    void allViewsShareOneCameraAndMode() {
        bench_->press("7");
        bench_->press("5");
        bench_->press("Shift+F2");
        const Vec3f forward = viewport().camera().forward();
        bench_->showView("mesh");
        QVERIFY(viewport().isOrthographic() && dot(viewport().camera().forward(), forward) > 0.9999f);
        QVERIFY(!dynamic_cast<const MeshLayer&>(*viewport().layer("Mesh")).paint.colors);
        const auto spot = bench_->spotOnModel({0.1, 0.1});
        for (const float depth : {0.0f, 50.0f})
            QVERIFY(QLineF(*viewport().project(spot.point + forward * depth), spot.position).length() < 3);
        bench_->keepPicture("orthographic");
    }

    void coloursByHowManyPhotosSeeIt() {
        bench_->press("Shift+F6");
        const auto counts = bench_->transfer.read<float>(
            dynamic_cast<const MeshLayer&>(*viewport().layer("Mesh")).paint.values.array);
        QCOMPARE(counts.size(), model().geometry.positions.size());
        QCOMPARE(std::ranges::max(counts), float(test::Workbench::kPhotoCount));
        QVERIFY(std::ranges::min(counts) < 2);
        bench_->keepPicture("coverage");
    }

    void masksEveryPhotoToTheSelection() {
        const auto spot = bench_->spotOnModel({0, 0});
        const SparseModel poses = *posesOf(bench_->workspace());
        bench_->press("L");
        lasso(spot.position, 30);
        bench_->click("More for the selection");
        bench_->choose("Mask the photos to the selection");
        QCOMPARE(bench_->saved().editsApplied, 1U);
        for (const Photo& photo : bench_->workspace().photos()) {
            const Image<Rgba8> image = loadPhoto(photo);
            const Vec2d at =
                poses.lensOf(photo.index)
                    .project(poses.photos[photo.index].cameraFromWorld * spot.point.as<double>());
            QVERIFY(image(int(at.x), int(at.y)).a == 255);
            QVERIFY(std::ranges::count(image.pixels, 0, &Rgba8::a) > std::ssize(image.pixels) / 2);
        }
    }
};

MAQUETTE_TEST(MendingTest)

}  // namespace maquette

#include "mending_test.moc"
