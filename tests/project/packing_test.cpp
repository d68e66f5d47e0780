#include "core/project/packing.h"

#include <cmath>
#include <random>

#include "core/base/rounding.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

/// Noise, a ramp or one value, changing every so often.
std::string mixedBytes(std::size_t count, std::mt19937& random) {
    std::string bytes(count, '\0');
    unsigned kind = 0;
    for (std::size_t i = 0; i < count; ++i) {
        if (random() % 5000 == 0) kind = random() % 3;
        bytes[i] = char(kind == 0 ? random() : (kind == 1 ? i / 7 : 42));
    }
    return bytes;
}

}  // namespace

class PackingTest : public QObject {
    Q_OBJECT
private slots:
    void framesOfAnyShapeComeBackAsTheyWere() {
        std::mt19937 random(1);
        std::string all, frames;
        for (const std::size_t elementBytes : {1, 2, 3, 4, 7, 12, 20, 236, 5000}) {
            for (const std::size_t count :
                 {std::size_t{1}, std::size_t{255}, std::size_t{257}, kFrameBytes}) {
                const std::string bytes =
                    mixedBytes(std::min(count, kFrameBytes / elementBytes) * elementBytes, random);
                all += bytes;
                frames += packFrame(bytes, elementBytes);
            }
        }
        QVERIFY(unpackFrames(frames) == all);
        QVERIFY(unpackFrames("") == "");
    }

    void roundedMeasurementsTakeAQuarterOfTheRoom() {
        constexpr float kFootprint = 0.002f;
        std::mt19937 random(2);
        std::normal_distribution<float> noise(0, kFootprint / 2);
        std::vector<float> depths(100'000);
        for (std::size_t i = 0; i < depths.size(); ++i) {
            const float exact = 3 + 0.1f * std::sin(float(i) / 200) + noise(random);
            depths[i] = roundedWithin(exact, kFootprintStep * kFootprint);
            QCOMPARE_LE(std::abs(depths[i] - exact), kFootprint / 32);
        }
        const std::string_view bytes(reinterpret_cast<const char*>(depths.data()), 4 * depths.size());
        QCOMPARE_LT(packFrame(bytes, 4).size(), bytes.size() / 4);
    }

    void damageNeverGivesMoreThanWasPacked() {
        std::mt19937 random(3);
        const std::string bytes = mixedBytes(12 * 2000, random), frame = packFrame(bytes, 12);
        for (std::size_t length = 1; length < frame.size(); length += 97)
            QVERIFY(!unpackFrames(frame.substr(0, length)));
        for (int trial = 0; trial < 500; ++trial) {
            std::string damaged = frame;
            damaged[trial < 100 ? trial % 24 : random() % damaged.size()] = char(random());
            QCOMPARE_LE(unpackFrames(damaged).value_or("").size(), bytes.size());
        }
    }
};
MAQUETTE_TEST(PackingTest)

}  // namespace maquette

#include "packing_test.moc"
