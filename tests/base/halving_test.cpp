#include "core/base/halving.h"

#include <random>

#include "core/base/device_halving.h"
#include "tests/support/test.h"

namespace maquette {

class HalvingTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void aBackEndGivesTheHostsBytes() {
        FETCH_BACKEND();
        std::mt19937 random(1);
        const auto level = [&] { return std::uint8_t(random()); };
        Image<Rgba8> image(74, 38);
        for (Rgba8& pixel : image.pixels) pixel = {level(), level(), level(), level()};
        QVERIFY(halved(DeviceImage<Rgba8>(backend, image)).download().pixels == halved(image).pixels);
    }
};
MAQUETTE_TEST(HalvingTest)

}  // namespace maquette

#include "halving_test.moc"
