#include <QRegularExpression>

#include "core/base/random.h"
#include "core/base/transform.h"
#include "core/io/image_file.h"
#include "core/markers/marker_frame.h"
#include "core/markers/sheet.h"
#include "core/pipeline/control_points.h"
#include "core/pipeline/edits/control.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/new_project.h"
#include "core/pipeline/run.h"
#include "core/project/inputs.h"
#include "core/project/project_file.h"
#include "core/sfm/similarity_fit.h"
#include "core/synthetic/render.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using synthetic::Camera;

/// With single quotes.
QString svgFor(SheetPaper paper) {
    return QString::fromStdString(markerSheetSvg(paper)).replace('"', '\'');
}

/// The SVG's tags and dots as a printer would put them on A4, at four pixels to the millimetre.
Image<float> printed() {
    const QString svg = svgFor(SheetPaper::A4);
    Image<float> page(210 * 4, 297 * 4, 0.92f);
    const auto paint = [&](Vec2d low, Vec2d size, float shade, bool isRound) {
        for (int y = int((low.y + 148.5) * 4); y < int((low.y + size.y + 148.5) * 4); ++y)
            for (int x = int((low.x + 105) * 4); x < int((low.x + size.x + 105) * 4); ++x)
                if (!isRound || norm(Vec2d{x / 4.0 - 105, y / 4.0 - 148.5} - low - size / 2.0) < size.x / 2)
                    page(x, y) = shade;
    };
    for (const auto& dot :
         QRegularExpression("cx='([^']+)' cy='([^']+)' r='([^']+)' fill='#(.)").globalMatch(svg)) {
        const double radius = dot.captured(3).toDouble();
        paint({dot.captured(1).toDouble() - radius, dot.captured(2).toDouble() - radius},
              {2 * radius, 2 * radius}, float(dot.captured(4).toInt(nullptr, 16)) / 15, true);
    }
    for (const auto& tag : QRegularExpression("id='tag[0-9]+' d='([^']+)").globalMatch(svg))
        for (const auto& run :
             QRegularExpression("M([^ ]+) ([^h]+)h([^v]+)v([^h]+)").globalMatch(tag.captured(1)))
            paint({run.captured(1).toDouble(), run.captured(2).toDouble()},
                  {run.captured(3).toDouble(), run.captured(4).toDouble()}, 0.08f, false);
    return page;
}

Camera cameraAt(int index, int width) {
    const double azimuth = radians(24.0 * index), elevation = radians(index % 2 == 0 ? 42.0 : 56.0);
    const Vec3d eye = Vec3d{std::cos(azimuth) * std::cos(elevation), std::sin(azimuth) * std::cos(elevation),
                            std::sin(elevation)} *
                      (0.42 + 0.02 * (index % 3));
    return {synthetic::centredLens(width, width * 3 / 4, width, -0.05),
            synthetic::lookAt(eye, {0.01 * (index % 3), 0.01 * (index % 4), 0.01})};
}

/// A block and a ball on the sheet, with the sensor's noise.
Image<Rgba8> photoBy(const Camera& camera) {
    static const Image<float> page = printed();
    synthetic::Scene scene;
    scene.add(synthetic::box({0, 0, 0}, {0.07, 0.05, 0.04}, 20), {.grain = 0.02f});
    scene.add(synthetic::sphere({0.01, 0, 0.055}, 0.025), {.grain = 0.02f});
    synthetic::Rendering shot = synthetic::render(scene, camera);
    const Vec3d eye = camera.cameraFromWorld.centre();
    const auto onPage = [&](int x, int y) {
        const Vec3d ray =
            transposedTimes(camera.cameraFromWorld.rotation, camera.lens.bearing({double(x), double(y)}));
        const Vec3d at = eye - ray * (eye.z / ray.z);
        return Vec2d{at.x + 0.105, 0.1485 - at.y} * 4000.0;
    };
    Image<Vec2d> corners(shot.color.width + 1, shot.color.height + 1);
    for (int y = 0; y < corners.height; ++y)
        for (int x = 0; x < corners.width; ++x) corners(x, y) = onPage(x, y);
    for (int y = 0; y < shot.color.height; ++y) {
        for (int x = 0; x < shot.color.width; ++x) {
            if (shot.depth(x, y) > 0) continue;
            float shade = 0;
            for (int sample = 0; sample < 13; ++sample) {
                const Vec2d at = corners(x, y) + (corners(x + 1, y) - corners(x, y)) * ((sample + 0.5) / 13) +
                                 (corners(x, y + 1) - corners(x, y)) * ((5 * sample % 13 + 0.5) / 13);
                shade += at.x >= 0 && at.y >= 0 && at.x < page.width && at.y < page.height
                             ? page(int(at.x), int(at.y))
                             : 0.5f;
            }
            const auto grey = std::uint8_t(shade * 250 / 13 + Random(1, x, y).uniform(-3, 3));
            shot.color(x, y) = {grey, grey, grey, 255};
        }
    }
    return shot.color;
}

TagSighting sightingOf(const Camera& camera, int id, Vec3d centre, double size) {
    TagSighting tag{id};
    const Vec3d offsets[] = {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}};
    for (int corner = 0; corner < 4; ++corner)
        tag.corners[corner] =
            camera.lens.project(camera.cameraFromWorld * (centre + offsets[corner] * (size / 2))).as<float>();
    return tag;
}

Vec3d onSheet(int id) {
    return {placeOnSheetM(id)->x, placeOnSheetM(id)->y, 0};
}

/// Exact sightings of flat tags, and the cameras in a frame of which 3 units are a metre.
struct Seen {
    SparseModel model{.lenses = {cameraAt(0, 800).lens}};
    TagSightings tags;
    Similarity modelFromTruth{3, rotationFromAxisAngle(Vec3d{0.1, 0.05, 1}), {1, 2, 3}};

    Seen(const std::map<int, Vec3d>& centres, double size) {
        for (int photo = 0; photo < 6; ++photo) {
            model.photos.push_back({true, 0, cameraAt(photo, 800).cameraFromWorld});
            tags.emplace_back();
            for (const auto& [id, centre] : centres)
                tags.back().push_back(sightingOf(cameraAt(photo, 800), id, centre, size));
        }
        transform(model, modelFromTruth);
    }
};

}  // namespace

class MarkersTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void thePageHasItsTrueSize() {
        QVERIFY(
            svgFor(SheetPaper::A4).contains("width='210mm' height='297mm' viewBox='-105 -148.5 210 297'"));
        const QString letter = svgFor(SheetPaper::Letter);
        QVERIFY(letter.contains("width='215.9mm' height='279.4mm' viewBox='-107.95 -139.7 215.9 279.4'"));
        const QStringList ticks = letter.section("id='cm' d='M", 1).section("'", 0, 0).split('M');
        QCOMPARE(ticks.size(), 151);
        QCOMPARE(ticks.back().section(' ', 0, 0).toDouble() - ticks.front().section(' ', 0, 0).toDouble(),
                 150.0);
    }

    void tagsAreFoundWhereTheyWerePrinted() {
        // Large enough to be searched twice, and given as a copy of a photo twice its size.
        Image<Rgba8> photo = photoBy(cameraAt(1, 1200));
        const std::vector<TagSighting> tags = findTags(photo, 2400, TagSearch::Auto);
        QCOMPARE_GE(tags.size(), 20U);
        Vec2f bias;
        for (const TagSighting& tag : tags) {
            const TagSighting truth = sightingOf(cameraAt(1, 2400), tag.id, onSheet(tag.id), kSheetTagSizeM);
            for (int corner = 0; corner < 4; ++corner)
                QCOMPARE_LT(norm(tag.corners[corner] - truth.corners[corner]), 1);
            bias += (tag.centre() - truth.centre()) / float(tags.size());
        }
        QCOMPARE_LT(norm(bias), 0.15);

        const Vec2i masked = (tags[0].corners[0] / 2.0f).as<int>();
        photo(masked.x, masked.y).a = 0;
        QCOMPARE(findTags(photo, 2400, TagSearch::Auto).size(), tags.size() - 1);
        QVERIFY(findTags(photo, 2400, TagSearch::Off).empty());
        for (const Vec2i size : {Vec2i{1, 1}, {5000, 3}, {33, 33}})
            QVERIFY(findTags(Image<Rgba8>(size.x, size.y), size.x, TagSearch::Auto).empty());
    }

    void looseTagsGiveAScaleOnlyWithTheirSize() {
        const Seen seen({{0, {0.1, 0, 0}}, {1, {-0.1, 0.05, 0}}, {7, {0, -0.05, 0}}}, 0.03);
        QVERIFY(!markerFrameOf(seen.model, seen.tags, {}).finding);
        const Similarity error =
            *markerFrameOf(seen.model, seen.tags, {0.03}).markersFromModel * seen.modelFromTruth;
        QCOMPARE_LT(std::abs(error.scale - 1), 1e-4);
        QCOMPARE_LT(norm(error * Vec3d{0, 0, 1} - Vec3d{0, 0, 1}), 1e-3);
        QVERIFY(!markerFrameOf(seen.model, TagSightings(6), {0.03}).finding->passed);
    }

    void aSheetThatIsCutUpOrDoesNotTurnAlongGivesNone() {
        std::map<int, Vec3d> centres;
        for (int id = 500; id < 510; ++id) centres[id] = onSheet(id);
        Seen still(centres, kSheetTagSizeM);
        std::ranges::fill(still.tags, TagSightings::value_type(still.tags[0]));
        for (auto& [id, centre] : centres) centre = onSheet(500 + id * 7 % 22);
        const Seen cut(centres, kSheetTagSizeM);
        for (const Seen& seen : {still, cut}) {
            const MarkerFrame frame = markerFrameOf(seen.model, seen.tags, {});
            QVERIFY(!frame.markersFromModel && !frame.finding->passed);
        }
        QCOMPARE(markerFrameOf(cut.model, cut.tags, {kSheetTagSizeM}).tagCount, 10);
    }

    void oneRowOfTheSheetFixesTheFrame() {
        const Seen seen({{500, onSheet(500)}, {501, onSheet(501)}, {502, onSheet(502)}, {504, onSheet(504)}},
                        kSheetTagSizeM);
        const Similarity error =
            *markerFrameOf(seen.model, seen.tags, {}).markersFromModel * seen.modelFromTruth;
        QCOMPARE_LT(norm(error * Vec3d{0.1, 0.1, 0.1} - Vec3d{0.1, 0.1, 0.1}), 1e-4);
    }

    void namesOfTags() {
        for (const char* name : {"tag7", "Tag 7", "TAG-007"}) QCOMPARE(tagNamed(name), 7);
        for (const char* name : {"", "tag", "7", "tag7a", "stag7", "tag99999999999"})
            QVERIFY(!tagNamed(name));
    }

    void photosOfTheSheetComeOutInItsFrame() {
        FETCH_BACKEND();
        constexpr int kPhotos = 10, kWidth = 720;
        const test::Scratch folder;
        std::vector<Vec3d> truth;
        for (int photo = 0; photo < kPhotos; ++photo) {
            writeJpeg(folder / "photos" / (std::to_string(photo) + ".jpg"), photoBy(cameraAt(photo, kWidth)),
                      {.quality = 92});
            truth.push_back(cameraAt(photo, kWidth).cameraFromWorld.centre());
        }
        Project project = createProject(recipeFor(folder / "a.maquette", findInputs({folder / "photos"}),
                                                  {{"features.max_count", "1500"}}));
        const auto solve = [&] {
            JobControl control;
            return runProject(project, std::make_shared<ResultStore>(project.folder, backend),
                              {.targets = {"cameras"}}, control);
        };
        const auto errorOf = [&](const Workspace& workspace) {
            std::vector<Vec3d> centres;
            const SparseModel model = *posesOf(workspace);
            for (const PhotoPose& photo : model.photos) centres.push_back(photo.cameraFromWorld.centre());
            return modelFromWorld(workspace) * fitSimilarity(truth, centres);
        };
        const Workspace plain = solve();
        const Similarity error = errorOf(plain);
        qInfo("scale %.4f %% off, origin %.3f mm", 100 * (error.scale - 1), 1000 * norm(error.translation));
        QVERIFY(isInMetres(plain) && plain.isSound());
        QCOMPARE_LT(std::abs(error.scale - 1), 0.001);
        QCOMPARE_LT(norm(error.translation), 0.0005);
        QCOMPARE_LT(norm(axisAngleOf(error.rotation)), radians(0.1));
        const std::vector<TiePoint> points = posesOf(plain)->points;
        QCOMPARE_GE(
            std::ranges::count_if(points, [](const TiePoint& point) { return point.track[0].keypoint < 0; }),
            80);

        project.settings["markers.size"] = "0.048";
        QCOMPARE_LT(std::abs(errorOf(solve()).scale - 2), 0.002);

        // As if the sheet were a hundred times its size, and four of its tags surveyed.
        ControlList list{"EPSG:32632"};
        for (const int id : {500, 505, 516, 521})
            list.points.push_back({"tag" + std::to_string(id), Vec3d{5e5, 5e6, 100} + onSheet(id) * 100.0});
        project.apply(controlPointsEdit(plain, list));
        const Workspace surveyed = solve();
        QVERIFY(georeferenceOf(surveyed));
        QCOMPARE_LT(std::abs(errorOf(surveyed).scale - 100), 0.2);
        QCOMPARE_GE(controlTableOf(surveyed).rows.at(0).point.marks.size(), 3U);
    }
};
MAQUETTE_TEST(MarkersTest)

}  // namespace maquette

#include "markers_test.moc"
