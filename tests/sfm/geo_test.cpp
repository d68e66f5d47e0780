#include "core/base/transform.h"
#include "core/bundle/bundle.h"
#include "core/geo/control_check.h"
#include "core/geo/control_fit.h"
#include "core/geo/geo_solver.h"
#include "core/geo/intersection.h"
#include "core/io/control_list.h"
#include "core/sfm/upright.h"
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

/// The names of the findings that failed, in order.
std::string failuresOf(const GeoResult& result) {
    std::string names;
    for (const Finding& finding : result.findings)
        if (!finding.passed) names += (names.empty() ? "" : " ") + finding.name;
    return names;
}

/// How far the cameras' mean direction of view is from straight down.
double tiltDeg(const SparseModel& model) {
    Vec3d view;
    for (const PhotoPose& photo : model.photos) view += photo.cameraFromWorld.rotation.rows[2];
    return std::atan2(std::hypot(view.x, view.y), -view.z) / radians(1.0);
}

/// What the Error says; empty if there is none.
template <class Action>
QString complaintOf(const Action& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return {};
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
    /// Marked in the three photos nearest to it.
    [[nodiscard]] ControlPoint marked(Vec3d position, Vec3d surveyErrorM) const {
        ControlPoint point{"point", kSite + position + surveyErrorM};
        for (int photo = 0; photo < int(truth_.photos.size()); ++photo)
            point.marks.push_back(
                {photo, 0,
                 truth_.lenses[0].project(truth_.photos[photo].cameraFromWorld * position).as<float>()});
        std::ranges::stable_sort(point.marks, {}, [&](const Observation& mark) {
            return norm(truth_.photos[mark.photo].cameraFromWorld.centre() - position);
        });
        point.marks.resize(3);
        return point;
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
        QVERIFY(result.findings.size() == 1 && result.findings[0].passed);
        QCOMPARE(result.warnings.size(), 1U);
        QVERIFY(result.warnings[0].code == "bad_gps" &&
                result.warnings[0].message.find("photo7 ") != std::string::npos);
    }

    void statedAccuraciesWeighThePositions() {
        FETCH_BACKEND();
        // A third of the photos have lost their corrections, and one that has not is wrong all the same.
        Survey survey{.fixes = fixes(0.01f)};
        const std::vector<GpsFix> rough = fixes(1.5f);
        for (int i = 0; i < 36; i += 3) survey.fixes[i + i / 6 % 3] = rough[i + i / 6 % 3];
        survey.fixes[14].position.x += 1;
        QCOMPARE_GT(groundErrorM(solve(backend, domed_, survey)), 0.15);
        for (GpsFix& fix : survey.fixes)
            fix.acrossM = fix.heightM = fix.position == rough[fix.photo].position ? 1.5 : 0.01;
        QCOMPARE_LT(groundErrorM(solve(backend, domed_, survey)), 0.04);
    }

    void anOverstatedAccuracyDoesNoHarm() {
        FETCH_BACKEND();
        Survey survey{.fixes = fixes(0.5f)};
        for (GpsFix& fix : survey.fixes) fix.acrossM = fix.heightM = 0.01;
        QCOMPARE_LT(groundErrorM(solve(backend, domed_, survey)), 0.25);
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
        QCOMPARE(result.findings.size(), 4U);
        QCOMPARE(failuresOf(result), "");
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

    void eachFlightGetsItsOwnZeroOfHeight() {
        FETCH_BACKEND();
        Survey survey{.fixes = fixes(0.3f)};
        for (GpsFix& fix : survey.fixes) fix.position.z += fix.photo >= 28 ? -9 : (fix.photo >= 17 ? 15 : 0);
        const GeoResult result = solve(backend, domed_, survey);
        QCOMPARE_LT(tiltDeg(result.model), 1);
        QCOMPARE_LT(groundErrorM(result), 1);
        QCOMPARE(result.warnings.size(), 2U);
        QCOMPARE(result.warnings[0].code, "gps_heights_disagree");
        QVERIFY(result.warnings[0].message.find("photo17 to photo27") != std::string::npos);
    }

    void withoutHeightsTheGroundIsAtZero() {
        FETCH_BACKEND();
        Survey survey{.fixes = fixes(0.5f)};
        for (GpsFix& fix : survey.fixes) fix.position.z = 0, fix.hasHeight = false;
        const GeoResult result = solve(backend, truth_, survey);
        QCOMPARE(result.georeference->origin.z, 0);
        QCOMPARE(result.georeference->gpsHeightM, 0);
        QCOMPARE_LT(std::abs(result.model.photos[14].cameraFromWorld.centre().z - kFlyingHeightM), 2);
    }

    void aSolveThatGpsContradictsIsDoubtful() {
        FETCH_BACKEND();
        Survey folded{.fixes = fixes(0.5f)};
        for (GpsFix& fix : folded.fixes) fix.position.y += fix.photo >= 24 ? 80 : 0;
        const GeoResult result = solve(backend, truth_, folded);
        QCOMPARE(failuresOf(result), "gps_fit");
        QCOMPARE(result.findings[0].photos.size(), 12U);
        QCOMPARE(failuresOf(solve(backend, truth_, {.fixes = fixes(60)})), "gps_fit");
    }

    void controlThatGpsOrThePhotosContradictIsDoubtful() {
        FETCH_BACKEND();
        Survey shifted{.fixes = fixes(0.5f), .control = control(9)};
        for (ControlPoint& point : shifted.control) point.position.x += 100;
        const GeoResult result = solve(backend, truth_, shifted);
        QCOMPARE(failuresOf(result), "control_against_gps");
        QCOMPARE_LT(std::abs(result.georeference->gpsAcrossM - 100), 1);

        Survey spoiled{.control = control(9)};
        for (const int point : {1, 4, 6}) spoiled.control[point].position.x += 10 * point;
        QCOMPARE(failuresOf(solve(backend, truth_, spoiled)), "control_fit");
    }

    void controlOnALineLeavesTheRollToGpsOrIsDoubtful() {
        FETCH_BACKEND();
        Survey survey{
            .control = {marked({-40, 0, 0}, {}), marked({0, 0.5, 0}, {0, 0, 0.3}), marked({40, 0, 0}, {})}};
        const GeoResult alone = solve(backend, truth_, survey);
        QCOMPARE(failuresOf(alone), "control_layout");
        QCOMPARE_LT(tiltDeg(alone.model), 1);
        survey.fixes = fixes(0.5f);
        const GeoResult withGps = solve(backend, domed_, survey);
        QCOMPARE(failuresOf(withGps), "");
        QCOMPARE_LT(tiltDeg(withGps.model), 1);
    }

    void roughControlIsFittedNoWorseThanRigidly() {
        FETCH_BACKEND();
        Random random(6);
        Survey survey;
        std::vector<geo::Landmark> landmarks;
        for (const Vec3d position : test::pointsInBox(7, {}, {45, 15, 0})) {
            const ControlPoint& point =
                survey.control.emplace_back(marked(position, test::randomVector(random, {1, 1, 0})));
            landmarks.push_back({*geo::intersect(truth_, point.marks), point.position});
        }
        const GeoResult result = solve(backend, truth_, survey);
        double sum = 0;
        for (const ControlError& error : result.georeference->control) sum += squaredNorm(error.errorM);
        QCOMPARE_LE(std::sqrt(sum / 7),
                    geo::rmsErrorM(landmarks, geo::fitControl(landmarks, {}, false)) + 1e-6);
        QCOMPARE_LT(tiltDeg(result.model), 1);
    }

    void aFlightAtOneHeadingLooksDownAndAWalkAlongAWallDoesNot() {
        const auto tiltOf = [&](int first, int stride, int count) {
            SparseModel model = truth_;
            model.photos.clear();
            for (int i = 0; i < count; ++i) model.photos.push_back(truth_.photos[first + i * stride]);
            transform(model, {3, rotationFromAxisAngle(Vec3d{1, 2, 0.5})});
            standUpright(model, std::vector<int>(model.photos.size(), 1));
            return tiltDeg(model);
        };
        QCOMPARE_LT(tiltOf(0, 1, 36), 0.1);
        QCOMPARE_LT(tiltOf(2, 6, 6), 0.1);
        QCOMPARE_LT(std::abs(tiltOf(12, 1, 6) - 90), 0.1);
    }

    void aCameraThatSwingsPastStraightDownIsNotUnderACeiling() {
        SparseModel model = truth_;
        for (int photo = 0; photo < 36; ++photo) {
            Rigid3d& pose = model.photos[photo].cameraFromWorld;
            const Vec3d centre = pose.centre();
            pose.rotation = rotationFromAxisAngle(Vec3d{radians(15.0), 0, 0}) * pose.rotation *
                            rotationFromAxisAngle(Vec3d{0, 0, radians(2.0 * photo)});
            pose.translation = -(pose.rotation * centre);
        }
        const Vec3d view = model.photos[0].cameraFromWorld.rotation.rows[2];
        QVERIFY(model.photos[0].cameraFromWorld.rotation(1, 2) > 0);
        standUpright(model, std::vector<int>(36, 1));
        QCOMPARE_LT(std::abs(model.photos[0].cameraFromWorld.rotation(2, 2) - view.z), 0.001);
    }

    void oneWrongPointAmongRoughOnesIsLeftOut() {
        FETCH_BACKEND();
        Survey survey;
        for (int i = 0; i < 8; ++i) {
            const Vec3d outward{std::cos(i * kPi / 4), std::sin(i * kPi / 4), 0};
            survey.control.push_back(
                marked(outward * 20.0, outward * (i == 0 ? 7 : (i % 2 == 0 ? 1.5 : -1.5))));
        }
        const GeoResult result = solve(backend, truth_, survey);
        for (int i = 0; i < 8; ++i) QCOMPARE(result.georeference->control[i].used, i != 0);
    }

    void marksOutsideThePhotosAreDroppedOrRefused() {
        const std::vector<PhotoInfo> infos(
            36, {.width = truth_.lenses[0].width, .height = truth_.lenses[0].height});
        Survey survey{.photoNames = std::vector<std::string>(36, "a.jpg"), .control = control(5)};
        std::vector<Warning> warnings;
        survey.control[0].marks[0].pixel.x = 1e4;
        geo::checkMarks(survey, infos, "list", warnings);
        QCOMPARE(warnings.size(), 1U);
        QCOMPARE(survey.control[0].marks.size() + 1, truth_.points[0].track.size());
        for (ControlPoint& point : survey.control)
            for (Observation& mark : point.marks) mark.pixel = mark.pixel * 2.0f;
        QVERIFY(complaintOf([&] {
                    geo::checkMarks(survey, infos, "list", warnings);
                }).contains("outside the photos"));
    }

    void namesThatFitSeveralPhotosAreRefused() {
        const auto parse = [] {
            (void)parseControlList("WGS84\n1 2 3 4 5 a b.jpg P\n", {"x/a b.jpg", "y/a b.jpg"}, "list");
        };
        QVERIFY(complaintOf(parse).contains("more than one photo is named a b.jpg."));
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
};
MAQUETTE_TEST(GeoTest)

}  // namespace maquette

#include "geo_test.moc"
