#include "core/base/slabs.h"

#include <algorithm>
#include <span>

#include "core/base/random.h"
#include "tests/support/test.h"

namespace maquette {

class SlabsTest : public QObject {
    Q_OBJECT
private slots:
    void blocksNeverOverlapNorSpanSlabs() {
        constexpr std::size_t kSlab = 1 << 14;
        std::vector<char> memory(3 * kSlab);
        Slabs slabs;
        for (std::size_t start = 0; start < memory.size(); start += kSlab) slabs.add(&memory[start], kSlab);
        Random random(1);
        std::vector<std::span<char>> blocks;
        for (int step = 0; step < 3000; ++step) {
            const std::size_t bytes = 1 + random.below(kSlab / 2);
            if (char* const block = slabs.take(bytes)) {
                const std::size_t start = block - memory.data();
                QCOMPARE(start / kSlab, (start + bytes - 1) / kSlab);
                QCOMPARE(std::ranges::count(blocks.emplace_back(block, bytes), 1), 0);
                std::ranges::fill(blocks.back(), 1);
            } else {
                std::swap(blocks.at(random.below(int(blocks.size()))), blocks.back());
                std::ranges::fill(blocks.back(), 0);
                QVERIFY(slabs.giveBack(blocks.back().data()));
                blocks.pop_back();
            }
        }
        for (const std::span<char> block : blocks) QVERIFY(slabs.giveBack(block.data()));
        QVERIFY(!slabs.giveBack(memory.data()));
        QVERIFY(slabs.take(kSlab) != nullptr);
        QCOMPARE(slabs.removeIdle().size(), 2u);
        QCOMPARE(slabs.bytes(), kSlab);
        QVERIFY(slabs.take(1) == nullptr);
    }
};
MAQUETTE_TEST(SlabsTest)

}  // namespace maquette

#include "slabs_test.moc"
