#include "core/io/text_file.h"

#include "core/io/colmap.h"
#include "core/io/file.h"
#include "core/io/intrinsics.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

std::string utf16(std::u16string_view text, bool bigEndian = false) {
    std::string bytes = bigEndian ? "\xFE\xFF" : "\xFF\xFE";
    for (const char16_t unit : text)
        bytes += {char(unit >> (bigEndian ? 8 : 0)), char(unit >> (bigEndian ? 0 : 8))};
    return bytes;
}

}  // namespace

class TextFileTest : public QObject {
    Q_OBJECT
private slots:
    void everyEncodingGivesTheSameText() {
        // One, two, three and four bytes in UTF-8; the last is a surrogate pair in UTF-16.
        const std::string expected = "aé€𠮷";
        for (const std::string& bytes :
             {expected, "\xEF\xBB\xBF" + expected, utf16(u"aé€𠮷"), utf16(u"aé€𠮷", true)})
            QCOMPARE(decodeText(bytes, "list"), expected);
        QCOMPARE(decodeText(utf16(u""), "list"), "");
    }

    void bytesWithoutAMarkAreUntouched() {
        for (const std::string bytes : {"", "\xFF", "\xEF\xBB", "caf\xE9"})
            QCOMPARE(decodeText(bytes, "list"), bytes);
    }

    void halfASurrogatePairIsRefused() {
        for (const char16_t* text : {u"a\xD842", u"\xD842z", u"\xDFB7z"})
            QCOMPARE(test::errorCodeOf([&] { return decodeText(utf16(text), "list"); }), "unreadable");
    }

    void modelsAndIntrinsicsMayBeUtf16() {
        const test::Scratch scratch;
        writeFile(scratch / "model/cameras.txt", "\xEF\xBB\xBF# cameras\n1 PINHOLE 64 48 50 50 32 24\n");
        writeFile(scratch / "model/images.txt", utf16(u"1 1 0 0 0 0 0 0 1 𠮷.jpg\r\n\r\n"));
        writeFile(scratch / "model/points3D.txt", utf16(u"# none\n", true));
        QCOMPARE(readColmap(scratch / "model").images.at(0).name, "𠮷.jpg");
        writeFile(scratch / "intrinsics.txt", utf16(u"500 510 320 240\r\n"));
        QCOMPARE(readIntrinsics(scratch / "intrinsics.txt").camera.fy, 510.0f);
    }
};
MAQUETTE_TEST(TextFileTest)

}  // namespace maquette

#include "text_file_test.moc"
