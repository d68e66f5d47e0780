#include "core/project/result_store.h"

#include "core/base/geometry.h"
#include "core/io/file.h"
#include "tests/support/scratch.h"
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

    void damageIsNoticed() {
        FETCH_BACKEND();
        const test::Scratch scratch;
        ResultStore store(scratch / "", backend);
        store.put("text", std::make_shared<const std::string>(100, 'x'), ResultStore::Retain::Forget);
        store.flush();
        std::string bytes = readFile(scratch / "results/text");
        bytes.back() = 'y';
        writeFile(scratch / "results/text", bytes);
        QVERIFY(!store.get<std::string>("text"));
        QVERIFY(store.checksumOf("text", ResultStore::Check::Contents).empty());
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
