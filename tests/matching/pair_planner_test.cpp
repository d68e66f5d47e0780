#include "core/matching/pair_planner.h"

#include "core/base/random.h"
#include "tests/support/test.h"

namespace maquette {

class PairPlannerTest : public QObject {
    Q_OBJECT
private slots:
    void proposesEachPhotosNearestByGps() {
        constexpr int kCount = 300, kNearest = 6;
        std::vector<std::optional<Vec3d>> positions(kCount);
        Random random(5);
        for (int photo = 0; photo < kCount; ++photo)
            if (photo % 10 != 0)
                positions[photo] = Vec3d{5e5 + random.uniform(0, 900), 4e6 + random.uniform(0, 300), 0};
        std::set<std::pair<int, int>> expected, proposed;
        for (int photo = 0; photo < kCount; ++photo) {
            for (int other = maxOf(0, photo - 2); other < photo; ++other) expected.emplace(other, photo);
            std::set<std::pair<double, int>> others;
            for (int other = 0; other < kCount && positions[photo]; ++other)
                if (other != photo && positions[other])
                    others.emplace(norm(*positions[other] - *positions[photo]), other);
            for (int i = 0; i < kNearest && !others.empty(); ++i)
                expected.insert(std::minmax(photo, others.extract(others.begin()).value().second));
        }
        for (const Vec2i pair : PairPlanner(positions).firstRound()) proposed.emplace(pair.x, pair.y);
        QVERIFY(proposed == expected);
    }

    void aStuckReceiverAddsFewPairs() {
        constexpr std::size_t kCount = 20'000;
        const std::vector<std::optional<Vec3d>> positions(kCount, Vec3d{1, 2, 0});
        QCOMPARE_LE(PairPlanner(positions).firstRound().size(), 8 * kCount);
    }
};
MAQUETTE_TEST(PairPlannerTest)

}  // namespace maquette

#include "pair_planner_test.moc"
