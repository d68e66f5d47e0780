#include "core/project/result_store.h"

#include "core/base/geometry.h"
#include "core/base/memory_budget.h"
#include "core/io/file.h"
#include "core/project/result_shelf.h"
#include "tests/support/scratch.h"
#include "tests/support/small_card.h"
#include "tests/support/test.h"

namespace maquette {

class ResultStoreTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void aResultFromOneBackEndOpensOnAnother() {
        FETCH_BACKEND();
        const test::Scratch scratch;
        const std::vector<Vec3f> positions{{1, 2, 3}, {4, 5, 6}};
        const auto mesh = std::make_shared<const DeviceMesh>(
            DeviceMesh{{backend, positions}, {backend, positions}, {backend, std::vector<Rgba8>(2)}});
        ResultStore store(scratch / "", backend);
        store.put("mesh", mesh);
        QCOMPARE(store.get<DeviceMesh>("mesh"), mesh);
        const std::string checksum = store.checksumOf("mesh");
        store.flush();

        ResultStore other(scratch / "", test::cpu());
        QCOMPARE(other.checksumOf("mesh", ResultStore::Check::Contents), checksum);
        QCOMPARE(other.get<DeviceMesh>("mesh")->positions.download(), positions);
        QVERIFY(!other.get<DeviceMesh>("absent"));
    }

    void longArraysAreStoredAsTheQueueLeavesThem() {
        FETCH_BACKEND();
        const test::Scratch scratch;
        std::vector<Vec3f> ramp(700'001);
        for (std::size_t i = 0; i < ramp.size(); ++i) ramp[i] = {float(i), 1, float(i % 100)};
        Buffer<Vec3f> buffer(backend, ramp.size());
        for (int delay = 0; delay < 200; ++delay) buffer.fillBytes(1);
        buffer.upload(ramp);
        ResultStore(scratch / "", backend)
            .put("ramp", std::make_shared<const Buffer<Vec3f>>(std::move(buffer)));
        QVERIFY(ResultStore(scratch / "", backend).get<Buffer<Vec3f>>("ramp")->download() == ramp);
        QCOMPARE_LT(std::filesystem::file_size(scratch / "results/ramp"), ramp.size());
    }

    void aPassingResultIsWrittenOnlyIfItStays() {
        FETCH_BACKEND();
        const test::Scratch scratch;
        ResultStore store(scratch / "", backend);
        for (const char* name : {"brief", "lasting"})
            store.put(name, std::make_shared<const int>(7), ResultStore::Retain::Passing);
        QCOMPARE(*store.get<int>("brief"), 7);
        QVERIFY(!std::filesystem::exists(scratch / "results"));
        store.remove("brief");
        store.flush();
        QVERIFY(!store.get<int>("brief") && !std::filesystem::exists(scratch / "results/brief"));
        QCOMPARE(*ResultStore(scratch / "", backend).get<int>("lasting"), 7);
    }

    void moreStaysInMemoryWhileThatIsAskedFor() {
        constexpr std::size_t kBudget = 64 << 20, kResultBytes = 1 << 20;
        const test::Scratch scratch;
        const auto backend = makeCpuBackend({.hostBytes = kBudget});
        const auto total = double(backend->bytesFree());
        ResultStore store(scratch / "", *backend);
        const auto shareAfterFilling = [&] {
            for (int number = 0; number < 40; ++number) {
                Buffer<char> bytes(*backend, kResultBytes);
                bytes.fillBytes(0);
                store.put(std::to_string(number), std::make_shared<const Buffer<char>>(std::move(bytes)));
                store.flush();
            }
            return double(backend->bytesInUse()) / total;
        };
        std::shared_ptr<const void> room = store.keepMore();
        QCOMPARE_LT(std::abs(shareAfterFilling() - 2.0 / 3), 0.05);
        room.reset();
        QCOMPARE_LT(std::abs(shareAfterFilling() - 1.0 / 3), 0.05);
    }

    void theShelfGivesBackWhatWasPut() {
        FETCH_BACKEND();
        Image<int> image(300, 200);
        std::iota(image.pixels.begin(), image.pixels.end(), 0);
        std::pair<DeviceImage<int>, std::string> value{DeviceImage<int>(backend, image), "behind the array"};
        const Archive::Encode encode = [&value](Archive& archive) { archive(value); };
        test::SmallCard card;
        card.capacity = card.capacityAside = 1 << 20;
        Backend& shelving = backend.kind() == BackendKind::Cuda ? backend : card;
        ResultShelf shelf(shelving);
        shelf.put("encoded", "", encode);
        shelf.put("read", "", Archive::bytesOf(encode));
        for (const char* name : {"encoded", "read"}) {
            const ResultShelf::Item item = shelf.find(name).value();
            decltype(value) back;
            item.reader(shelving, 1)(back);
            QCOMPARE(back.first.download().pixels, image.pixels);
            QCOMPARE(back.second, value.second);
        }
    }

    void whatLeavesASmallCardComesBackWithoutItsFile() {
        constexpr int kCount = 30, kBytes = 100'000;
        const test::Scratch scratch;
        test::SmallCard card;
        card.capacity = 15 * std::size_t{kBytes};
        card.capacityAside = 12 * std::size_t{kBytes};
        ResultStore store(scratch / "", card);
        const auto room = store.keepMore();
        const auto contentsOf = [](int number) { return std::vector<char>(kBytes, char(number)); };
        const auto get = [&](int number) { return store.get<Buffer<char>>(std::to_string(number)); };
        for (int number = 0; number < kCount; ++number) {
            store.put(std::to_string(number), std::make_shared<const Buffer<char>>(card, contentsOf(number)));
            store.flush();
        }
        QCOMPARE(get(0)->download(), contentsOf(0));  // From its file, since the shelf is full too.
        std::filesystem::remove_all(scratch / "results");
        QVERIFY(!get(1));
        for (const int number : {15, 16, 17}) QCOMPARE(get(number)->download(), contentsOf(number));
        // The shelf must not hide that a file is gone.
        QVERIFY(store.checksumOf("18").empty());
        QVERIFY(!get(18));
        store.emptyShelf();
        QCOMPARE(card.bytesAside.load(), 0u);
    }

    void damageIsNoticed() {
        FETCH_BACKEND();
        const test::Scratch scratch;
        ResultStore store(scratch / "", backend);
        store.put("text", std::make_shared<const std::string>(100, 'x'), ResultStore::Retain::Forget);
        store.flush();
        const std::string bytes = readFile(scratch / "results/text");
        for (std::size_t place = 0; place < bytes.size(); place += 9) {
            std::string damaged = bytes;
            damaged[place] ^= 1;
            writeFile(scratch / "results/text", damaged);
            QVERIFY(!store.get<std::string>("text"));
            QVERIFY(store.checksumOf("text", ResultStore::Check::Contents).empty());
        }
        writeFile(scratch / "results/text", bytes.substr(0, 90));
        QVERIFY(store.checksumOf("text").empty());
    }

    void aFailedWriteIsReportedOnce() {
        FETCH_BACKEND();
        const test::Scratch scratch;
        writeFile(scratch / "results", "in the way");
        ResultStore store(scratch / "", backend);
        store.put("number", std::make_shared<const int>(7));
        QCOMPARE(test::errorCodeOf([&] { store.flush(); }), "unwritable");
        QVERIFY(!store.get<int>("number"));
        std::filesystem::remove(scratch / "results");
        store.put("number", std::make_shared<const int>(7));
        QCOMPARE(test::errorCodeOf([&] { store.flush(); }), "");
    }
};
MAQUETTE_TEST(ResultStoreTest)

}  // namespace maquette

#include "result_store_test.moc"
