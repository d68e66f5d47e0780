#include "tests/fuzz/parsers.h"

#include <QDir>

#include "core/io/file.h"
#include "tests/support/scratch.h"
#include "tests/support/sources.h"
#include "tests/support/test.h"

namespace maquette {

/// An exception other than an Error fails a test here.
class ParsersTest : public QObject {
    Q_OBJECT
private slots:
    void theSeedsAreValidAndEveryStartOfThemIsHandled() {
        for (const test::Parser& parser : test::allParsers()) {
            const test::Scratch scratch;
            const std::filesystem::path folder = scratch / "";
            for (const std::string& seed : parser.seeds(folder)) {
                QCOMPARE(parser.name + test::errorCodeOf([&] { parser.read(seed, folder); }), parser.name);
                for (std::size_t length = 0; length < seed.size(); length += 7)
                    QVERIFY(test::errorCodeOf([&] { parser.read(seed.substr(0, length), folder); }) !=
                            "internal");
            }
        }
    }

    void whatFuzzingFoundIsHandled() {
        const QString found = test::sourcePath("tests/fuzz/found").c_str();
        if (!QDir(found).exists()) QSKIP("The sources are not here");
        for (const test::Parser& parser : test::allParsers()) {
            const test::Scratch scratch;
            for (const QFileInfo& file :
                 QDir(found).entryInfoList({QString::fromStdString(parser.name) + ".*"}))
                QVERIFY(test::errorCodeOf([&] {
                            parser.read(readFile(file.filePath().toStdString()), scratch / "");
                        }) != "internal");
        }
    }
};
MAQUETTE_TEST(ParsersTest)

}  // namespace maquette

#include "parsers_test.moc"
