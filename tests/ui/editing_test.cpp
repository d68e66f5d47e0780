#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QProcess>
#include <QSlider>
#include <QTreeWidget>

#include "core/base/geometry.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/pipeline/frames.h"
#include "tests/ui/workbench.h"
#include "ui/model/edit_tools.h"
#include "ui/render/image_canvas.h"
#include "ui/text.h"

namespace maquette {

namespace fs = std::filesystem;
using test::findShown;
using test::shown;

class EditingTest : public QObject {
    Q_OBJECT

    std::unique_ptr<test::Workbench> bench_;

    Viewport& viewport() { return bench_->viewport(); }
    Edit lastEdit() { return bench_->saved().edits.at(bench_->saved().editsApplied - 1); }
    QString projectFolder() { return toQt(bench_->workspace().project().folder.string()); }
    bool isAllDone() { return bench_->workspace().stages().back().manifest != nullptr; }
    std::vector<Vec3f> positionsOf(const std::string& stage) {
        return bench_->transfer.read<Vec3f>(bench_->session.results().geometry(stage)->positions);
    }
    void clickPhoto(int row) {
        auto& list = shown<QListWidget>("Inputs");
        bench_->click(*list.viewport(), list.visualItemRect(list.item(row)).center());
    }
    /// The edit is the only one, and undoing it brings every result back.
    void expectOneUndoable(const std::string& kind) {
        QCOMPARE(bench_->errors, QStringList());
        QCOMPARE(bench_->saved().editsApplied, 1U);
        QCOMPARE(lastEdit().kind, kind);
        bench_->press("Ctrl+Z");
        QCOMPARE(bench_->saved().editsApplied, 0U);
        QVERIFY(isAllDone());
    }
    /// Runs a line of shell that calls the `maquette` beside the test program.
    int runScript(const QString& line) {
        return QProcess::execute("sh", {"-c", "PATH=$0:$PATH; " + line + " --quiet --backend cpu",
                                        QApplication::applicationDirPath()});
    }

private slots:
    void init() {
        bench_ = std::make_unique<test::Workbench>();
        bench_->openFinished();
        bench_->showView("mesh");
    }

    void cleanup() { bench_.reset(); }

    void disablesAndRemovesPhotos() {
        clickPhoto(1);
        bench_->press("D");
        QCOMPARE(bench_->saved().stateOf("001.jpg"), InputState::Disabled);
        QVERIFY(!isAllDone() && findShown("Enable") != nullptr);
        expectOneUndoable("disable");
        bench_->press("Ctrl+Shift+Z");
        bench_->click("Enable");
        QVERIFY(isAllDone());
        bench_->press("Del");
        QCOMPARE(shown<QListWidget>("Inputs").count(), test::Workbench::kPhotoCount - 1);
        QVERIFY(fs::exists(bench_->scratch / "images/001.jpg"));
        bench_->click("Undo remove 001.jpg");
        QCOMPARE(shown<QListWidget>("Inputs").count(), test::Workbench::kPhotoCount);
    }

    void keepsTheCamerasUntilAskedToSolveAnew() {
        const auto lastCentre = [&] {
            bench_->session.run({.targets = {"cameras"}});
            bench_->settle();
            return bench_->workspace().results().read(kPoses)->photos.back().cameraFromWorld.centre();
        };
        const Vec3d before = lastCentre();
        clickPhoto(0);
        bench_->press("D");
        QVERIFY(lastCentre() == before);
        bench_->window.findChild<QAction*>("solve_anew")->trigger();
        bench_->settle();
        QCOMPARE_GT(norm(lastCentre() - before), 0.01);
    }

    void addsAPhoto() {
        writeJpeg(bench_->scratch / "extra.jpg", readPhoto(bench_->scratch / "images/000.jpg"),
                  {.quality = 70});
        bench_->onFileDialog(bench_->scratch / "extra.jpg");
        bench_->click("Add photos…");
        QCOMPARE(bench_->workspace().photos().back().name, "extra.jpg");
        expectOneUndoable("add");
    }

    void givesAFileAnotherRole() {
        writePng(bench_->scratch / "images/masks/000.png", Image<std::uint8_t>(40, 30, 0));
        bench_->click("Files and their roles…");
        auto& tree = shown<QTreeWidget>("Files");
        QCOMPARE(tree.topLevelItem(1)->text(0) + tree.topLevelItem(1)->text(1), "1 maskNo");
        bench_->click(*tree.viewport(), tree.visualItemRect(tree.topLevelItem(1)).center());
        bench_->keepPicture("roles");
        bench_->click("Mask");
        QCOMPARE(tree.topLevelItem(1)->text(1), "Yes");
        QCOMPARE(loadPhoto(bench_->workspace().photos()[0])(9, 9).a, 0);
        bench_->click("Close");
    }

    void paintsAMask() {
        clickPhoto(2);
        bench_->click("Paint a mask…");
        auto& canvas = shown<ImageCanvas>({}, QApplication::activeModalWidget());
        const QImage before = canvas.grabFramebuffer();
        bench_->drag(canvas, {canvas.toWidget({50, 100}), canvas.toWidget({350, 100})});
        bench_->drag(canvas, {canvas.toWidget({200, 50}), canvas.toWidget({200, 150})}, Qt::LeftButton,
                     Qt::ShiftModifier);
        QVERIFY(test::changedShare(before, canvas.grabFramebuffer()) > 0.02);
        bench_->keepPicture("mask");
        bench_->click("Save mask");
        const Image<Rgba8> masked = loadPhoto(bench_->workspace().photos()[2]);
        QVERIFY(masked(100, 100).a == 0 && masked(200, 100).a == 255 && masked(100, 200).a == 255);
        QVERIFY(!isAllDone());
        expectOneUndoable("mask");
    }

    void importsAMask() {
        QImage drawn(200, 150, QImage::Format_RGB32);
        drawn.fill(Qt::white);
        drawn.copy(-100, 0, 200, 150).save(toQt((bench_->scratch / "left.png").string()));
        bench_->click("Paint a mask…");
        bench_->onFileDialog(bench_->scratch / "left.png");
        bench_->click("Import…");
        const Image<Rgba8> masked = loadPhoto(bench_->workspace().photos()[0]);
        QVERIFY(masked(100, 150).a == 0 && masked(300, 150).a == 255);
        expectOneUndoable("mask");
    }

    void dragsACropBox() {
        const std::vector<Vec3f> whole = positionsOf("mesh");
        viewport().setFocus();
        bench_->press("7");
        bench_->press("C");
        const QImage before = viewport().grabFramebuffer();
        const QPointF centre = viewport().rect().center();
        const QList<QPointF> handles = shown<EditTool>().handles();
        bench_->drag(viewport(), {handles.at(1), {centre.x(), handles.at(1).y()}});
        QVERIFY(test::drawnShare(viewport().grabFramebuffer()) < 0.8 * test::drawnShare(before));
        bench_->keepPicture("crop");
        bench_->press("Return");
        const std::vector<Vec3f> cropped = positionsOf("mesh");
        QVERIFY(cropped.size() > whole.size() / 5 && cropped.size() < whole.size() * 4 / 5);
        for (const Vec3f& point : cropped) QVERIFY(point.x <= lastEdit().numbers.at(3));
        expectOneUndoable("crop");
        QCOMPARE(positionsOf("mesh").size(), whole.size());
    }

    void turnsTheCropBoxAsAScriptWould() {
        bench_->click("Crop to a box");
        shown<QSlider>("Turn of the box").setFocus();
        for (int turns = 0; turns < 3; ++turns) bench_->press("PgUp");
        const QList<QPointF> handles = shown<EditTool>().handles();
        for (const QPointF& handle : handles) QVERIFY(QRectF(viewport().rect()).contains(handle));
        bench_->drag(viewport(), {handles.at(1), (handles.at(0) + handles.at(1)) / 2});
        bench_->keepPicture("crop-turned");
        bench_->press("Return");
        const std::vector<double> box = lastEdit().numbers;
        const std::vector<Vec3f> cropped = positionsOf("mesh");
        float reach = -1e9f;
        for (const Vec3f& point : cropped) reach = maxOf(reach, dot(point, Vec3f{std::sqrt(0.75f), 0.5f, 0}));
        QVERIFY(reach < box.at(3) + 1e-4 && reach > box.at(3) - 0.02 * (box.at(3) - box.at(0)));

        QStringList numbers;
        for (const double number : box) numbers << QString::number(number, 'g', 17);
        bench_->press("Ctrl+Z");
        QCOMPARE(runScript("maquette edit '" + projectFolder() + "' crop " + numbers.join(',') + " 30"), 0);
        bench_->session.reload();
        bench_->settle();
        QVERIFY(bench_->saved().editsApplied == 1 && bench_->finishedStages().back() == "mesh");
    }

    void lassosPointsAndFaces_data() {
        QTest::addColumn<QString>("stage");
        QTest::addColumn<QString>("kind");
        QTest::newRow("points") << "cloud"
                                << "erase_points";
        QTest::newRow("faces") << "mesh"
                               << "erase_faces";
    }

    void lassosPointsAndFaces() {
        QFETCH(QString, stage);
        QFETCH(QString, kind);
        bench_->showView(stage);
        const QPointF centre = viewport().rect().center();
        const QPolygonF outline(
            {centre + QPointF(-90, 70), centre + QPointF(0, -80), centre + QPointF(90, 70)});
        const OrbitCamera camera = viewport().camera();
        const auto countEnclosed = [&] {
            viewport().setCamera(camera);
            const std::vector<Vec3f> points = positionsOf(stage.toStdString());
            return std::count_if(points.begin(), points.end(), [&](Vec3f point) {
                return outline.containsPoint(viewport().project(point).value_or(QPointF()), Qt::OddEvenFill);
            });
        };
        const auto enclosed = countEnclosed();
        const std::size_t total = positionsOf(stage.toStdString()).size();
        bench_->click("Lasso and delete");
        bench_->drag(viewport(), outline);
        bench_->keepPicture("lasso");
        bench_->press("Del");
        QVERIFY(enclosed > 100 && countEnclosed() <= 2);
        QVERIFY(positionsOf(stage.toStdString()).size() > total - enclosed * 6 / 5);
        QVERIFY(!viewport().pick(centre + QPointF(0, 20)));
        QCOMPARE(bench_->finishedStages().back(), stage);
        expectOneUndoable(kind.toStdString());
    }

    void setsTheGround() {
        const std::vector spots{bench_->spotOnModel({-0.15, 0.15}), bench_->spotOnModel({0.15, 0.15}),
                                bench_->spotOnModel({0, -0.05})};
        bench_->click("Set the ground");
        for (const auto& spot : spots) bench_->click(viewport(), spot.position);
        for (const auto& spot : spots) {
            QVERIFY(std::abs((modelFromWorld(bench_->workspace()) * spot.point.as<double>()).z) < 1e-3);
            QVERIFY(std::abs(viewport().displayFrame().toDisplay(spot.point).z) < 1e-3f);
        }
        QVERIFY(isAllDone());
        expectOneUndoable("ground");
    }

    void setsTheScale() {
        const auto a = bench_->spotOnModel({-0.15, 0.1}), b = bench_->spotOnModel({0.15, 0.1});
        viewport().setFocus();
        bench_->press("K");
        bench_->click(viewport(), a.position);
        bench_->click(viewport(), b.position);
        bench_->keepPicture("scale");
        bench_->type(shown<QLineEdit>("True distance"), "-1");
        bench_->press("Return");
        QVERIFY(bench_->saved().edits.empty() &&
                findShown("Give a length above 0, such as 300 mm:") != nullptr);
        bench_->type(shown<QLineEdit>("True distance"), "0,25");
        bench_->press("Return");
        QCOMPARE(viewport().displayFrame().lengthText(norm(a.point - b.point)), "25 cm");
        QVERIFY(isAllDone());
        expectOneUndoable("scale");
    }

    void addsATiePoint() {
        const SparseModel& model = *bench_->session.results().cameras()->model;
        const Vec3d point = model.points.at(0).position;
        const auto pixelIn = [&](int photo) {
            const Vec2d pixel = model.lensOf(photo).project(model.photos[photo].cameraFromWorld * point);
            return QPointF(pixel.x, pixel.y);
        };
        clickPhoto(3);
        bench_->click("Add tie points…");
        const std::pair<const char*, int> panes[] = {{"Photo 1", 3}, {"Photo 2", 2}, {"Photo 3", 4}};
        for (const auto& [name, photo] : panes) {
            auto& canvas = shown<ImageCanvas>(name);
            QVERIFY(test::drawnShare(canvas.grabFramebuffer()) > 0.1);
            bench_->wheel(canvas, canvas.toWidget(pixelIn(photo)), 8);
            bench_->click(canvas, canvas.toWidget(pixelIn(photo)));
        }
        bench_->click("Add point");
        bench_->keepPicture("tie");
        bench_->click("Done");
        const Edit tie = lastEdit();
        QCOMPARE(tie.photos, (std::vector<std::string>{"003.jpg", "002.jpg", "004.jpg"}));
        QVERIFY(QLineF(pixelIn(2), {tie.numbers.at(2), tie.numbers.at(3)}).length() < 0.5);
        QCOMPARE(bench_->finishedStages(), (QStringList{"features", "matches"}));
        expectOneUndoable("tie");
    }

    void exportsWhatItsCommandExports() {
        const fs::path mesh = bench_->scratch / "it's $(mine).obj";
        bench_->press("Ctrl+E");
        bench_->type(shown<QLineEdit>("Mesh path"), "mesh.doc");
        QVERIFY(!shown<QAbstractButton>("Export").isEnabled());
        bench_->type(shown<QLineEdit>("Mesh path"), toQt((bench_->scratch / mesh.stem()).string() + ".glb"));
        shown<QComboBox>("Mesh format").setFocus();
        bench_->press("Down");
        bench_->click("Report");
        bench_->click("Cameras (COLMAP)");
        bench_->keepPicture("export");
        const QString command = shown<QPlainTextEdit>().toPlainText();
        bench_->click("Export");
        QVERIFY(fs::exists(bench_->scratch / "town-cameras/images.bin"));
        QVERIFY(fs::remove(bench_->scratch / "town-report.html"));
        const std::string fromWindow = readFile(mesh);
        QVERIFY(fromWindow.size() > 10'000 && fs::remove(mesh));
        QCOMPARE(runScript(command), 0);
        QVERIFY(readFile(mesh) == fromWindow && fs::exists(bench_->scratch / "town-report.html"));
    }

    void asksBeforeItReplacesAFile() {
        const fs::path mesh = bench_->scratch / "house.obj", materials = bench_->scratch / "house.mtl";
        writeFile(materials, "mine");
        bench_->press("Ctrl+E");
        bench_->type(shown<QLineEdit>("Mesh path"), toQt(mesh.string()));
        bench_->click("Export");
        QVERIFY(shown<QMessageBox>().text().contains("house.mtl"));
        bench_->keepPicture("replace");
        bench_->click("Cancel");
        QVERIFY(!fs::exists(mesh) && readFile(materials) == "mine");
        bench_->click("Export");
        bench_->click("Replace");
        QVERIFY(fs::exists(mesh) && readFile(materials) != "mine");
    }

    void undoesAScriptsEdit() {
        QWidget terminal;
        terminal.show();
        bench_->click(terminal, {5, 5});
        QCOMPARE(runScript("maquette edit '" + projectFolder() + "' disable 004.jpg"), 0);
        clickPhoto(4);
        QVERIFY(findShown("Enable") != nullptr);
        expectOneUndoable("disable");
    }
};

MAQUETTE_TEST(EditingTest)

}  // namespace maquette

#include "editing_test.moc"
