#include "core/base/halving.h"
#include "core/io/image_file.h"
#include "core/pipeline/photos/photo_service.h"
#include "core/pipeline/photos/read_ahead.h"
#include "tests/pipeline/studio.h"
#include "tests/support/test.h"

namespace maquette {

namespace fs = std::filesystem;

class PhotosTest : public QObject {
    Q_OBJECT

private slots:
    void aRunDecodesEachPhotoOnceWithinItsBudget() {
        test::Studio studio;
        const auto spoilsAfterFeatures = [&](const MemoryBudget& budget) {
            fs::copy(studio / "photos", studio / "copies",
                     fs::copy_options::recursive | fs::copy_options::overwrite_existing);
            const auto spoil = [&](const Workspace& workspace, const StageStatus&) {
                for (const Photo& photo : workspace.photos()) fs::resize_file(photo.path, 0);
            };
            return test::run(studio.project({"copies"}), test::cpu(), {.onStage = spoil, .budget = budget});
        };
        QCOMPARE(test::differences(spoilsAfterFeatures({}),
                                   test::run(studio.project({"photos"}), test::cpu(), {.budget = {1}})),
                 "");
        QCOMPARE(test::errorCodeOf([&] { spoilsAfterFeatures({.hostBytes = 1 << 20}); }), "changed_input");
    }

    void aReducedPhotoIsTheMeanOfItsPixelsWhateverIsKept() {
        test::Studio studio;
        const Photo photo = test::look(studio.project({"photos"}), test::cpu()).photos().front();
        PhotoService keeping(1 << 30), forgetting;
        const Image<Rgba8> whole = *keeping.load(photo, 0).pixels, half = *keeping.load(photo, 100).pixels;
        QVERIFY(whole.width == 208 && half.width == 104 && half.height == 78);
        QVERIFY(half.pixels == forgetting.load(photo, 100).pixels->pixels);
        QCOMPARE(keeping.load(photo, 10).pixels->width, 52);  // Its height is then odd.
        for (int x = 0; x < half.width; ++x) {
            const Rgba8 a = whole(2 * x, 80), b = whole(2 * x + 1, 80), c = whole(2 * x, 81),
                        d = whole(2 * x + 1, 81);
            QCOMPARE(int(half(x, 40).r), (a.r + b.r + c.r + d.r + 2) / 4);
            QCOMPARE(int(half(x, 40).g), (a.g + b.g + c.g + d.g + 2) / 4);
            QCOMPARE(int(half(x, 40).b), (a.b + b.b + c.b + d.b + 2) / 4);
        }
        Image<Rgba8> masked(2, 2, {255, 255, 255, 255});
        masked(1, 0).a = 0;
        QVERIFY((halved(masked)(0, 0) == Rgba8{255, 255, 255, 0}));
    }

    void readingAheadLoadsEachItemOnceAndKeepsItsError() {
        std::vector<std::atomic<int>> loads(40);
        ReadAhead<int> ahead(
            firstNumbers(loads.size()),
            [&](int item) {
                ++loads[item];
                if (item == 7) throw Error({.code = "unreadable"});
                return 2 * item;
            },
            4);
        for (int item = 0; item < 40; ++item) {
            if (item == 7)
                QCOMPARE(test::errorCodeOf([&] { return ahead.take(item); }), "unreadable");
            else
                QCOMPARE(ahead.take(item), 2 * item);
        }
        for (const std::atomic<int>& count : loads) QCOMPARE(count.load(), 1);
    }
};
MAQUETTE_TEST(PhotosTest)

}  // namespace maquette

#include "photos_test.moc"
