#include "core/bundle/bundle.h"
#include "core/geo/geo_solver.h"
#include "core/geo/map_fit.h"
#include "tests/sfm/capture.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

constexpr Vec3d kSite{310'000, 4'545'000, 220};
constexpr double kFlyingHeightM = 50;

/// Flat ground at z = 0 under six rows of photos, in metres.
SparseModel trueFlight() {
    SparseModel model{.lenses = {test::testLens(900, -0.03)}};
    model.lenses[0].model = LensModel::SimpleRadial;
    Random random(3);
    for (int i = 0; i < 36; ++i) {
        const Vec3d centre{20.0 * (i % 6) - 50, 15.0 * (i - i % 6) / 6 - 37, kFlyingHeightM};
        const Mat3d down{{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};
        model.photos.push_back({true, 0, {down, -(down * centre)}});
    }
    for (const Vec3d position : test::pointsInBox(1200, {}, {75, 55, 0})) {
        TiePoint point{position};
        for (int photo = 0; photo < 36; ++photo) {
            const Lensd& lens = model.lenses[0];
            const Vec2d pixel = lens.project(model.photos[photo].cameraFromWorld * position);
            if (norm(position - model.photos[photo].cameraFromWorld.centre()) < 80 && pixel.x > 0 &&
                pixel.y > 0 && pixel.x < lens.width && pixel.y < lens.height)
                point.track.push_back(
                    {photo, 0, pixel.as<float>() + Vec2f{random.normal(), random.normal()} * 0.3f});
        }
        if (point.track.size() >= 3) model.points.push_back(point);
    }
    return model;
}

/// As it is solved with the wrong distortion, in a frame of its own.
SparseModel domed(SparseModel model) {
    model.lenses[0].k1 = 0;
    BundleProblem problem{.lenses = {{model.lenses[0]}}};
    const Similarity frame{0.02, rotationFromAxisAngle(Vec3d{0.03, 0.02, 1})};
    for (const PhotoPose& photo : model.photos)
        problem.cameras.push_back({movedCamera(photo.cameraFromWorld, frame)});
    for (const TiePoint& point : model.points) {
        for (const Observation& seen : point.track)
            problem.observations.push_back({seen.photo, int(problem.points.size()), seen.pixel.as<double>()});
        problem.points.push_back(frame * point.position);
    }
    adjustBundle(test::cpu(), problem, {.maxIterations = 15});
    for (std::size_t i = 0; i < model.photos.size(); ++i)
        model.photos[i].cameraFromWorld = problem.cameras[i].cameraFromWorld;
    for (std::size_t i = 0; i < model.points.size(); ++i) model.points[i].position = problem.points[i];
    return model;
}

GeoResult solve(Backend& backend, const SparseModel& model, Survey survey) {
    for (std::size_t photo = 0; photo < model.photos.size(); ++photo)
        survey.photoNames.push_back("photo" + std::to_string(photo));
    GeoSolver solver(backend, model, survey, {}, true);
    solver.runToEnd();
    return solver.takeResult();
}

}  // namespace

class GeoTest : public QObject {
    Q_OBJECT

    SparseModel truth_, domed_;

    [[nodiscard]] double groundErrorM(const GeoResult& result) const {
        double sum = 0;
        for (std::size_t i = 0; i < truth_.points.size(); ++i)
            sum += squaredNorm(result.model.points[i].position + result.georeference->origin - kSite -
                               truth_.points[i].position);
        return std::sqrt(sum / double(truth_.points.size()));
    }
    [[nodiscard]] std::vector<GpsFix> fixes(float noiseM, double scale = 1) const {
        Random random(4);
        std::vector<GpsFix> all;
        for (const PhotoPose& photo : truth_.photos)
            all.push_back({int(all.size()), kSite + photo.cameraFromWorld.centre() * scale +
                                                test::randomVector(random, Vec3f{1, 1, 1} * noiseM)});
        return all;
    }
    [[nodiscard]] std::vector<ControlPoint> control(int count) const {
        std::vector<ControlPoint> all;
        for (int i = 0; i < count; ++i)
            all.push_back({"point" + std::to_string(i), kSite + truth_.points[i].position, true,
                           truth_.points[i].track});
        return all;
    }

private slots:
    void initTestCase_data() { test::addBackendRows(); }
    void initTestCase() { domed_ = domed(truth_ = trueFlight()); }

    void gpsGivesThePlaceAndFlattensTheDome() {
        FETCH_BACKEND();
        std::vector<geo::Landmark> ground;
        for (std::size_t i = 0; i < truth_.points.size(); ++i)
            ground.push_back({domed_.points[i].position, truth_.points[i].position});
        QCOMPARE_GT(geo::fitToMap(ground, {})->heightM, 0.7);

        Survey survey{.fixes = fixes(0.5f)};
        survey.fixes[7].position.x += 60;
        survey.fixes[9] = {9, {survey.fixes[9].position.x, survey.fixes[9].position.y, 0}, false};
        const GeoResult result = solve(backend, domed_, survey);
        QCOMPARE_LT(groundErrorM(result), 0.25);
        QCOMPARE(result.georeference->gpsCount, 35);
        QCOMPARE(result.warnings.size(), 1U);
        QVERIFY(result.warnings[0].code == "bad_gps" &&
                result.warnings[0].message.find("photo7 ") != std::string::npos);
    }

    void gpsThatErrsAsFarAsThePhotosLieApartIsNotUsed() {
        FETCH_BACKEND();
        const GeoResult result = solve(backend, domed_, {.fixes = fixes(8, 0.02)});
        QVERIFY(!result.georeference);
        QCOMPARE(result.warnings.at(0).code, "coarse_gps");
        QVERIFY(result.model.points[0].position == domed_.points[0].position);
    }

    void controlPointsOverruleGpsAndTheirMistakesAreFound() {
        FETCH_BACKEND();
        Survey survey{.fixes = fixes(0.5f), .control = control(9)};
        for (GpsFix& fix : survey.fixes) fix.position += {3, -2, 35};
        survey.control[2].position.y += 100;
        survey.control[4].marks[1].pixel.y += 90;
        survey.control[5].marks.resize(1);
        const GeoResult result = solve(backend, domed_, survey);
        QCOMPARE_LT(groundErrorM(result), 0.1);
        QCOMPARE(result.warnings.size(), 3U);
        const std::vector<ControlError>& errors = result.georeference->control;
        QCOMPARE_LT(std::abs(errors[2].errorM.y + 100), 0.2);
        for (int i = 0; i < 9; ++i) {
            QCOMPARE(errors[i].used, i != 2 && i != 5);
            if (errors[i].used) QCOMPARE_LT(norm(errors[i].errorM), 0.1);
        }
    }

    void controlPointsThatCannotPlaceTheModelAreRefused() {
        FETCH_BACKEND();
        Survey swapped{.control = control(6)};
        for (ControlPoint& point : swapped.control) std::swap(point.position.x, point.position.y);
        for (const Survey& survey : {swapped, Survey{.control = control(2)}})
            QCOMPARE(test::errorCodeOf([&] { return solve(backend, domed_, survey); }), "bad_control");
    }

    void aStraightWalkStaysUprightWithOrWithoutHeights() {
        for (const bool hasHeight : {true, false}) {
            Random random(5);
            std::vector<geo::Landmark> walk;
            for (int i = 0; i < 30; ++i)
                walk.push_back({{0.1 * i, 0, 0},
                                kSite + Vec3d{0, 3.0 * i, 0} + test::randomVector(random, {2, 2, 2}),
                                hasHeight});
            const Similarity fit = geo::fitToMap(walk, {})->mapFromModel;
            QCOMPARE_LT(std::abs(fit.scale - 30), 1);
            QCOMPARE_GT(fit.rotation(2, 2), std::cos(radians(2.0)));
        }
    }

    void gpsStandsUpAFlightThatLookedLikeAWalkAlongAWall() {
        const Mat3d onItsSide = rotationFromAxisAngle(Vec3d{radians(90.0), 0, 0});
        std::vector<geo::Landmark> flight;
        for (const GpsFix& fix : fixes(2))
            flight.push_back({onItsSide * truth_.photos[fix.photo].cameraFromWorld.centre(), fix.position});
        const Similarity fit = geo::fitToMap(flight, {.view = onItsSide * Vec3d{0, 0, -1}})->mapFromModel;
        QCOMPARE_GT((fit.rotation * onItsSide)(2, 2), std::cos(radians(1.0)));
    }

    void everyKindOfSystemEndsInMetres() {
        const auto converted = [](const char* system, Vec3d point, const char* expectedSystem) {
            std::vector<Vec3d> points{point};
            return geo::convertToMetres(system, points, "list").name == expectedSystem ? points[0] : Vec3d{};
        };
        if (test::errorCodeOf([&] { return converted("EPSG:4326", {}, ""); }) == "missing_library")
            QSKIP("PROJ is not installed");
        // The expected numbers are PROJ's.
        QCOMPARE_LT(
            norm(converted("EPSG:4326", {-83.3, 41.03, 9}, "EPSG:32617") - Vec3d{306646.936, 4544635.689, 9}),
            0.002);
        QCOMPARE_LT(norm(converted("+proj=longlat +datum=WGS84", {151.2, -33.9, 9}, "EPSG:32756") -
                         Vec3d{333568.941, 6247473.337, 9}),
                    0.002);
        QCOMPARE_LT(norm(converted("EPSG:3734", {1'750'000, 500'000, 100}, "EPSG:32617") -
                         Vec3d{307332.601, 4545323.340, 30.48}),
                    2);
        QVERIFY(converted("WGS84 UTM 17N", kSite, "EPSG:32617") == kSite);
        QVERIFY(converted("epsg: 2056", {2'600'000, 1'200'000, 500}, "EPSG:2056") ==
                (Vec3d{2'600'000, 1'200'000, 500}));
        QCOMPARE(test::errorCodeOf([&] { return converted("EPSG:1", kSite, ""); }), "bad_control");
        QCOMPARE(test::errorCodeOf([&] { return converted("EPSG:4326", kSite, ""); }), "bad_control");
    }
};
MAQUETTE_TEST(GeoTest)

}  // namespace maquette

#include "geo_test.moc"
