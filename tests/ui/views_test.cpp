#include <QSlider>

#include "core/base/keypoint.h"
#include "core/base/photo_pair.h"
#include "core/pipeline/stages/depth_stage.h"
#include "core/pipeline/stages/features_stage.h"
#include "core/pipeline/stages/matches_stage.h"
#include "tests/ui/stepping.h"
#include "ui/model/model_view.h"
#include "ui/theme.h"
#include "ui/timeline/plot.h"
#include "ui/views/marks.h"
#include "ui/views/pair_canvas.h"
#include "ui/views/pair_charts.h"

namespace maquette {
namespace {

using test::changedShare;
using test::pressAndWait;
using test::shareOfColor;
using test::shown;
using test::stepAtCursor;
using test::Workbench;

template <class L>
const L& layerIn(const Canvas& canvas, const QString& name) {
    const auto* layer = dynamic_cast<const L*>(canvas.layer(name));
    if (layer == nullptr) test::failToFind(name);
    return *layer;
}

std::vector<Keypoint> drawnKeypoints(Workbench& bench) {
    return bench.transfer.read<Keypoint>(
        layerIn<KeypointsLayer>(shown<Canvas>("Keypoints"), "Keypoints").keypoints);
}

/// A small square of a canvas's picture.
QImage around(Canvas& canvas, QPointF position, int reach) {
    return canvas.grabFramebuffer().copy(QRect(position.toPoint(), QSize(1, 1)) +
                                         QMargins(reach, reach, reach, reach));
}

/// Steps are compared with results, so both must come from one back end.
void openComputed(Workbench& bench) {
    if (bench.session.backend().kind() == BackendKind::Cpu) return bench.openFinished();
    bench.openUnfinished();
    bench.session.run({.targets = {"mesh"}});
    bench.settle();
}

void stepTo(Workbench& bench, const std::string& phase) {
    for (int step = 0; step < 200 && stepAtCursor(bench).phase != phase; ++step) pressAndWait(bench, "Right");
    QCOMPARE(stepAtCursor(bench).phase, phase);
}

}  // namespace

class ViewsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void keypointsAreDrawnWhereTheyAreAndGatherLevelByLevel() {
        FETCH_BACKEND();
        Workbench bench(backend);
        openComputed(bench);
        bench.press("Alt+1");
        auto& canvas = shown<ImageCanvas>("Keypoints");
        const std::vector<Keypoint> stored = bench.workspace().results().read(kFeatures, 0)->keypoints;
        QCOMPARE(drawnKeypoints(bench).size(), stored.size());

        const QPointF spot(stored[0].position.x, stored[0].position.y);
        bench.wheel(canvas, canvas.toWidget(spot), 12);
        const double radius = KeypointsLayer::kRadiusPerScale * stored[0].scale;
        const QPointF tip =
            canvas.toWidget(spot + QPointF(std::cos(stored[0].angle), std::sin(stored[0].angle)) * radius);
        const QColor ink = layerIn<KeypointsLayer>(canvas, "Keypoints").scale.colorOf(float(radius));
        QCOMPARE_GT(shareOfColor(around(canvas, tip, 3), ink), 0.0);
        bench.keepPicture("keypoints-zoomed");
        bench.press("F");

        pressAndWait(bench, "Right");
        const std::size_t onFirstLevel = drawnKeypoints(bench).size();
        const QImage first = canvas.grabFramebuffer();
        QVERIFY(canvas.layer("Response") != nullptr &&
                bench.window.currentView()->explanation().contains("level"));
        pressAndWait(bench, "Right", 4);
        QCOMPARE(stepAtCursor(bench).value("level"), 4.0);
        QVERIFY(onFirstLevel < drawnKeypoints(bench).size() && drawnKeypoints(bench).size() < stored.size());
        QCOMPARE_GT(changedShare(first, canvas.grabFramebuffer()), 0.1);
        bench.keepPicture("keypoints-level");
        bench.click("Photo");
        QVERIFY(canvas.layer("Response") == nullptr);
    }

    void aThresholdAndARegionAreTriedOutLive() {
        FETCH_BACKEND();
        Workbench bench(backend);
        openComputed(bench);
        bench.showView("keypoints");
        auto& canvas = shown<ImageCanvas>("Keypoints");
        const std::size_t all = drawnKeypoints(bench).size();
        const QImage before = canvas.grabFramebuffer();

        bench.press("R");
        bench.drag(canvas,
                   {canvas.toWidget({100, 80}), canvas.toWidget({200, 150}), canvas.toWidget({260, 220})});
        const QMatrix4x4 photoFromRegion = canvas.layer("Keypoints")->worldFromModel;
        QVERIFY(drawnKeypoints(bench).size() > 20 && drawnKeypoints(bench).size() < all);
        for (const Keypoint& keypoint : drawnKeypoints(bench))
            QVERIFY(QRectF(98, 78, 164, 144)
                        .contains(photoFromRegion.map(QPointF(keypoint.position.x, keypoint.position.y))));
        bench.keepPicture("keypoints-region");
        bench.press("R");
        QCOMPARE(changedShare(before, canvas.grabFramebuffer()), 0.0);

        auto& slider = shown<QSlider>("Threshold");
        bench.drag(slider, {QPointF(slider.width() * 0.5, 8), QPointF(slider.width() * 0.7, 8)});
        const std::size_t fewer = drawnKeypoints(bench).size();
        QVERIFY(fewer > 0 && fewer < all);
        QCOMPARE_GT(changedShare(before, canvas.grabFramebuffer()), 0.01);
        QVERIFY(!bench.saved().settings.contains("features.contrast"));
        bench.click("Apply");
        QVERIFY(bench.saved().settings.contains("features.contrast") && bench.finishedStages().isEmpty());
        pressAndWait(bench, "End");
        QCOMPARE(bench.workspace().results().read(kFeatures, 0)->keypoints.size(), fewer);
    }

    void aPairGoesThroughItsTests() {
        FETCH_BACKEND();
        Workbench bench(backend);
        openComputed(bench);
        bench.showView("matches");
        auto& canvas = shown<PairCanvas>();
        double left = std::numeric_limits<double>::max();
        for (const std::string phase : {"nearest", "distance_test", "cross_check", "verify"}) {
            pressAndWait(bench, "Right");
            QCOMPARE(stepAtCursor(bench).phase, phase);
            QCOMPARE_LE(stepAtCursor(bench).value("matches"), left);
            left = stepAtCursor(bench).value("matches");
            QVERIFY(QString(shown<DistanceHistogram>().note())
                        .remove(',')
                        .startsWith(QString::number(left) + " of"));
            const double red = shareOfColor(canvas.grabFramebuffer(), theme::kBad);
            if (phase == "distance_test") QCOMPARE_GT(red, 0.001);
            if (phase == "nearest") QCOMPARE_LT(red, 0.0001);
            bench.keepPicture(("matches-" + phase).c_str());
        }
        const PhotoPair pair = bench.workspace().results().read(kPairs)->front();
        QCOMPARE(left, double(pair.inliers.size()));

        const Match match = pair.inliers.front();
        const auto placeOf = [&](int side, int feature) {
            return canvas.placeOf(
                side, bench.workspace().results().read(kFeatures, side)->keypoints[feature].position);
        };
        const auto amberAtPartner = [&] {
            const QRect near(placeOf(1, match.second).toPoint() - QPoint(4, 4), QSize(9, 9));
            return shareOfColor(canvas.grab().toImage().copy(near), theme::kWarning);
        };
        QCOMPARE(amberAtPartner(), 0.0);
        bench.hover(canvas, placeOf(0, match.first));
        QCOMPARE_GE(canvas.hovered(), 0);
        QCOMPARE_GT(amberAtPartner(), 0.0);  // The epipolar line.
        QCOMPARE_GT(shareOfColor(canvas.grab().toImage(), theme::kPanel), 0.01);
        bench.keepPicture("matches-hover");
    }

    void theMatrixAndTheGraphPickThePair() {
        FETCH_BACKEND();
        Workbench bench(backend);
        openComputed(bench);
        bench.showView("matches");
        const QImage before = shown<PairCanvas>().grabFramebuffer();
        const auto pair = [&] {
            return std::pair(bench.session.selection().photo, bench.session.selection().otherPhoto);
        };
        bench.click(shown<MatchMatrix>(), shown<MatchMatrix>().cellOf(3, 4).center());
        QVERIFY(pair() == std::pair(3, 4));
        QCOMPARE_GT(changedShare(before, shown<PairCanvas>().grabFramebuffer()), 0.2);
        bench.click(shown<ViewGraph>(), shown<ViewGraph>().placeOf(5));
        QVERIFY(pair().first == 5 && pair().second != 5);
        const int partner = pair().second;
        bench.press("[");
        QVERIFY(pair().first == 5 && pair().second != partner);
    }

    void photosJoinAndTheAdjusterLowersTheCost() {
        FETCH_BACKEND();
        Workbench bench(backend);
        openComputed(bench);
        bench.showView("cameras");
        const auto placed = [&] {
            const auto& glyphs = layerIn<CamerasLayer>(bench.viewport(), ModelView::kCameras).cameras;
            return int(std::count_if(glyphs.begin(), glyphs.end(),
                                     [](const CameraGlyph& glyph) { return glyph.color.alpha() == 255; }));
        };
        QCOMPARE(placed(), Workbench::kPhotoCount);
        stepTo(bench, "seed");
        QCOMPARE(placed(), 2);
        QCOMPARE(bench.session.selection().photo, stepAtCursor(bench).photo);
        bench.keepPicture("cameras-seed");

        stepTo(bench, "adjust");
        auto& residuals = shown<Canvas>("Residuals");
        const double firstCost = stepAtCursor(bench).value("cost");
        const QImage needles = residuals.grabFramebuffer(), model = bench.viewport().grabFramebuffer();
        QVERIFY(bench.window.currentView()->explanation().contains("Bundle adjustment"));
        QCOMPARE(layerIn<PointsLayer>(bench.viewport(), ModelView::kPoints).legend()->unit, "px");
        stepTo(bench, "triangulate");
        pressAndWait(bench, "Left");
        QCOMPARE_LE(stepAtCursor(bench).value("cost"), firstCost);
        for (const char* title : {"Mean cost", "Damping", "Step size (px)"})
            QVERIFY(!shown<Plot>(title).note().isEmpty());
        bench.keepPicture("cameras-adjust");
        stepTo(bench, "join");
        QCOMPARE_GT(placed(), 2);
        QCOMPARE_GT(changedShare(needles, residuals.grabFramebuffer()), 0.005);
        QCOMPARE_GT(changedShare(model, bench.viewport().grabFramebuffer()), 0.002);
        bench.keepPicture("cameras-join");

        const QImage withNeedles = residuals.grabFramebuffer();
        residuals.setLayerVisible("Residuals", false);
        QCOMPARE_GT(changedShare(withNeedles, residuals.grabFramebuffer()), 0.002);
    }

    void depthGrowsScaleByScaleForOnePhoto() {
        FETCH_BACKEND();
        Workbench bench(backend);
        openComputed(bench);
        bench.session.selectPhotos(2);
        bench.showView("depth");
        auto& canvas = shown<ImageCanvas>("Depth maps");
        const auto depths = [&]() -> const ImageLayer& { return layerIn<ImageLayer>(canvas, "Depth"); };
        const Image<float> stored = bench.workspace().results().read(kDepthMaps, 2)->depth.download();
        QCOMPARE(bench.transfer.read<float>(depths().pixels), stored.pixels);
        const int pixel = int(std::find_if(stored.pixels.begin() + stored.width * stored.height / 2,
                                           stored.pixels.end(), [](float depth) { return depth > 0; }) -
                              stored.pixels.begin());
        const int x = pixel % stored.width, y = pixel / stored.width;
        const QPointF place = canvas.toWidget(
            depths().worldFromModel.map(QPointF((x + 0.5) / stored.width, (y + 0.5) / stored.height)));
        QCOMPARE_GT(shareOfColor(around(canvas, place, 1), depths().scale.colorOf(stored(x, y))), 0.0);
        const QImage result = canvas.grabFramebuffer();

        pressAndWait(bench, "Home");
        const double firstCost = stepAtCursor(bench).value("cost");
        QCOMPARE_LT(depths().pixels->width, stored.width);
        bench.keepPicture("depth-first");
        pressAndWait(bench, "Right");
        QCOMPARE_LT(stepAtCursor(bench).value("cost"), firstCost);
        for (int step = 0; step < 100 && stepAtCursor(bench).value("scale") < 1; ++step) {
            pressAndWait(bench, "Right");
            QCOMPARE(stepAtCursor(bench).photo, 2);
        }
        QCOMPARE(depths().pixels->width, stored.width);
        bench.hover(canvas, place);
        bench.keepPicture("depth-full");
        stepTo(bench, "filter");
        QCOMPARE(changedShare(result, canvas.grabFramebuffer()), 0.0);

        const auto widthOf = [&](const char* name) { return canvas.layer(name)->worldFromModel(0, 0); };
        bench.click(canvas, canvas.toWidget(canvas.layer("Normals")->worldFromModel.map(QPointF(0.5, 0.5))));
        QCOMPARE_GT(widthOf("Normals"), widthOf("Depth"));
    }

    void theCloudGrowsAndTheMeshTakesShape() {
        FETCH_BACKEND();
        Workbench bench(backend);
        openComputed(bench);
        bench.showView("cloud");
        const auto pointCount = [&] {
            return countOf(layerIn<PointsLayer>(bench.viewport(), ModelView::kPoints).positions.array);
        };
        const int all = pointCount();
        pressAndWait(bench, "Right");
        const int first = pointCount();
        pressAndWait(bench, "Right", 2);
        QVERIFY(first < pointCount() && pointCount() < all);
        bench.keepPicture("cloud-growing");

        bench.showView("mesh");
        const int faceCount = countOf(layerIn<MeshLayer>(bench.viewport(), ModelView::kMesh).faces);
        pressAndWait(bench, "Right");
        QVERIFY(bench.viewport().layer(ModelView::kMesh) == nullptr && pointCount() == all);
        stepTo(bench, "contour");
        bench.keepPicture("mesh-level");
        stepTo(bench, "fair");
        QCOMPARE(countOf(layerIn<MeshLayer>(bench.viewport(), ModelView::kMesh).faces), faceCount);
        QCOMPARE_GT(test::drawnShare(bench.viewport().grabFramebuffer()), 0.03);
        QCOMPARE(bench.errors, QStringList());
    }

    void aPhotoThatCannotBeReadBreaksNoView() {
        FETCH_BACKEND();
        Workbench bench(backend);
        bench.openFinished();
        std::filesystem::resize_file(bench.workspace().photos()[0].path, 0);
        bench.session.photos().clear();
        for (const char* view : {"keypoints", "matches", "depth"}) {
            bench.showView(view);
            QVERIFY2(shown<Canvas>({}, bench.window.currentView()).layerNames().isEmpty(), view);
        }
        QCOMPARE(bench.errors.join('\n'), "");
    }
};
MAQUETTE_TEST(ViewsTest)

}  // namespace maquette

#include "views_test.moc"
