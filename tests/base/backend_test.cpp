#include <algorithm>
#include <numeric>

#include "core/base/block_pool.h"
#include "core/base/buffer.h"
#include "core/base/random.h"
#include "core/base/shelved_image.h"
#include "tests/support/test.h"

namespace maquette {

class BackendTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void buffersKeepAndReturnTheirMemory() {
        FETCH_BACKEND();
        const std::size_t before = backend.bytesInUse();
        {
            Buffer<int> original(backend, std::vector{1, 2, 3});
            const Buffer<int> copy = original.clone();
            original.fillBytes(0);
            QCOMPARE(copy.download(), (std::vector{1, 2, 3}));
            QCOMPARE(original.downloadOne(2), 0);
            QCOMPARE(backend.bytesInUse(), before + 24);
        }
        QCOMPARE(backend.bytesInUse(), before);
    }

    void thePoolUsesBlocksAgainAndNeverGrowsPastItsPeak() {
        constexpr std::size_t kMega = 1 << 20;
        BlockPool pool(16 * kMega);
        void* const first = pool.take(8 * kMega);
        pool.giveBack(first, 8 * kMega);
        QCOMPARE(pool.keptBytes(), 8 * kMega);
        QVERIFY(pool.take(8 * kMega - 100) == first);
        pool.giveBack(first, 8 * kMega - 100);
        void* const other = pool.take(2 * kMega);
        QCOMPARE(pool.keptBytes(), 0U);
        pool.giveBack(other, 2 * kMega);
        pool.giveBack(pool.take(32 * kMega), 32 * kMega);
        QCOMPARE(pool.keptBytes(), 0U);
    }

    void aLongDownloadWaitsForEarlierWorkAndIsWhole() {
        FETCH_BACKEND();
        std::vector<std::uint32_t> expected(3'000'001);
        std::iota(expected.begin(), expected.end(), 0);
        Buffer<std::uint32_t> buffer(backend, std::vector<std::uint32_t>(expected.size(), 1));
        backend.exclusiveScan(buffer);
        QVERIFY(buffer.download() == expected);
    }

    void aShelvedImageTakesNoRoomAndComesBack() {
        FETCH_BACKEND();
        Image<int> image(40, 30);
        std::iota(image.pixels.begin(), image.pixels.end(), 0);
        const std::size_t before = backend.bytesInUse();
        auto shelved = ShelvedImage<int>::of({backend, image});
        QCOMPARE(backend.bytesInUse(), before);
        QCOMPARE(shelved.has_value(), backend.kind() == BackendKind::Cuda);
        if (shelved) QCOMPARE(shelved->fetch().download().pixels, image.pixels);
        shelved.reset();
        QCOMPARE(backend.bytesInUse(), before);
    }

    void scansAnyLength() {
        FETCH_BACKEND();
        for (const int count : {0, 1, 255, 256, 257, 70'001}) {
            Random random(count);
            std::vector<std::uint32_t> values(count), expected(count);
            for (std::uint32_t& value : values) value = random.below(9);
            std::exclusive_scan(values.begin(), values.end(), expected.begin(), 0U);
            Buffer<std::uint32_t> buffer(backend, values);
            backend.exclusiveScan(buffer);
            QCOMPARE(buffer.download(), expected);
        }
    }

    void sortsStablyByTheLowBits() {
        FETCH_BACKEND();
        for (const auto& [count, bits] : {std::pair{0, 8}, {1, 64}, {257, 5}, {140'000, 13}, {5000, 64}}) {
            Random random(count);
            std::vector<std::uint64_t> keys(count);
            for (std::uint64_t& key : keys) key = std::uint64_t{random.bits()} << 32 | random.bits();
            std::vector<std::uint32_t> order(count);
            std::iota(order.begin(), order.end(), 0);
            Buffer<std::uint64_t> keyBuffer(backend, keys), keysAlone(backend, keys);
            Buffer<std::uint32_t> orderBuffer(backend, order);
            backend.sortByKey(keyBuffer, orderBuffer, bits);
            backend.sortByKey(keysAlone, {}, bits);
            const int drop = 64 - bits;
            std::stable_sort(order.begin(), order.end(),
                             [&](int a, int b) { return keys[a] << drop < keys[b] << drop; });
            QCOMPARE(orderBuffer.download(), order);
            QCOMPARE(keysAlone.download(), keyBuffer.download());
        }
    }
};
MAQUETTE_TEST(BackendTest)

}  // namespace maquette

#include "backend_test.moc"
