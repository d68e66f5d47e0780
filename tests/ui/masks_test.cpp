#include <QDialog>
#include <QPainter>
#include <QProcess>

#include "core/io/image_file.h"
#include "tests/ui/workbench.h"
#include "ui/dialogs/mask_regions.h"
#include "ui/render/image_canvas.h"
#include "ui/text.h"

namespace maquette {
namespace {

using test::shown;
using test::Workbench;

const QRect kDisc(130, 80, 140, 140);

/// A speckled red disc on speckled blue, as large as the sample's photos.
QImage discPhoto(QSize size = {400, 300}) {
    QImage photo(size, QImage::Format_RGB32);
    for (int y = 0; y < size.height(); ++y)
        for (int x = 0; x < size.width(); ++x) {
            const int noise = (x * 7 + y * 13 + x * y) % 17;
            const bool isOnDisc = QLineF(QPointF(x, y), kDisc.center()).length() < kDisc.width() / 2.0;
            photo.setPixel(x, y,
                           isOnDisc ? qRgb(200 + noise, 60, 40 + noise) : qRgb(40, 80 + noise, 180 + noise));
        }
    return photo;
}

/// Of the pixels, those on which the mask and "everything but the disc" disagree.
double wrongShare(const Photo& photo) {
    const Image<Rgba8> image = loadPhoto(photo);
    int wrong = 0;
    for (int y = 0; y < image.height; ++y)
        for (int x = 0; x < image.width; ++x) wrong += (image(x, y).a == 255) != (image(x, y).r > 120);
    return double(wrong) / double(image.pixels.size());
}

bool isMaskedAt(const Workbench& bench, int photo, int x, int y) {
    return loadPhoto(bench.workspace().photos().at(photo))(x, y).a == 0;
}

int maskedCount(const Workbench& bench) {
    return int(std::ranges::count_if(bench.workspace().photos(), &Photo::isMasked));
}

ImageCanvas& openDialog(Workbench& bench) {
    bench.click("Paint a mask…");
    return shown<ImageCanvas>({}, QApplication::activeModalWidget());
}

/// Adds the disc as the last photo, of a lens of its own.
void openWithDisc(Workbench& bench) {
    bench.openUnfinished();
    discPhoto({420, 300}).save(toQt((bench.scratch / "disc.png").string()));
    bench.drop({bench.scratch / "disc.png"});
}

ImageCanvas& openDialogOnDisc(Workbench& bench) {
    ImageCanvas& canvas = openDialog(bench);
    for (int photo = 0; photo < Workbench::kPhotoCount; ++photo) bench.press("PgDown");
    return canvas;
}

/// Black on the left of `edge`.
void writeMask(const std::filesystem::path& file, int edge) {
    QImage mask(400, 300, QImage::Format_RGB32);
    mask.fill(Qt::white);
    QPainter(&mask).fillRect(0, 0, edge, 300, Qt::black);
    std::filesystem::create_directories(file.parent_path());
    mask.save(toQt(file.string()));
}

int command(Workbench& bench, const QString& name, const QStringList& words = {}) {
    QProcess process;
    process.setWorkingDirectory(toQt((bench.scratch / "").string()));
    process.start(QApplication::applicationDirPath() + "/maquette",
                  QStringList{name, toQt(bench.workspace().project().folder.string())} + words);
    process.waitForFinished(-1);
    bench.session.reload();
    bench.settle();
    return process.exitCode();
}

}  // namespace

class MasksTest : public QObject {
    Q_OBJECT

private slots:
    void theWandTakesTheBackgroundInOneClick() {
        Workbench bench;
        openWithDisc(bench);
        ImageCanvas& canvas = openDialogOnDisc(bench);
        bench.press("W");
        bench.click(canvas, canvas.toWidget({30, 30}));
        bench.keepPicture("mask-wand");
        bench.click("Save mask");
        QCOMPARE(maskedCount(bench), 1);
        QCOMPARE_LT(wrongShare(bench.workspace().photos().back()), 0.005);
    }

    void aBoxCutsTheObjectOut() {
        Workbench bench;
        openWithDisc(bench);
        ImageCanvas& canvas = openDialogOnDisc(bench);
        bench.press("O");
        bench.drag(canvas,
                   {canvas.toWidget({100, 50}), canvas.toWidget({200, 150}), canvas.toWidget({310, 250})});
        QTRY_VERIFY_WITH_TIMEOUT(test::labelsOf(*canvas.window()).contains("To correct it"), 60'000);
        bench.keepPicture("mask-object");
        bench.click("Save mask");
        QCOMPARE_LT(wrongShare(bench.workspace().photos().back()), 0.005);
    }

    void hintsOverruleTheBoxAndNoBackgroundGivesNoObject() {
        const QImage photo = discPhoto();
        QImage hints(photo.size(), QImage::Format_Grayscale8);
        hints.fill(Qt::gray);
        QVERIFY(objectRegion(photo, photo.rect(), hints).isNull());
        QPainter(&hints).fillRect(0, 0, 40, 300, Qt::black);
        const QImage region = objectRegion(photo, photo.rect(), hints);
        QVERIFY(qGray(region.pixel(kDisc.center())) == 255 && qGray(region.pixel(380, 20)) == 0);
    }

    void drawsPolygonsUndoesAndGoesOnToTheNextPhoto() {
        Workbench bench;
        bench.openUnfinished();
        ImageCanvas& canvas = openDialog(bench);
        bench.press("P");
        for (const QPointF corner : {QPointF(20, 20), QPointF(200, 20), QPointF(380, 280)})
            bench.click(canvas, canvas.toWidget(corner));
        bench.press("Backspace");
        bench.click(canvas, canvas.toWidget({20, 200}));
        bench.keepPicture("mask-polygon");
        bench.press("Return");
        bench.press("I");
        bench.press("C");
        for (const char* keys : {"Ctrl+Z", "Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z"}) bench.press(keys);
        bench.click("Next photo");
        QVERIFY(isMaskedAt(bench, 0, 50, 50) && !isMaskedAt(bench, 0, 150, 150));
        QVERIFY(test::labelsOf(*canvas.window()).contains("2 of 6"));
        bench.click("Previous photo");
        bench.click("Save mask");
        QCOMPARE(bench.saved().edits.size(), 1U);
        QCOMPARE(bench.errors, QStringList());
    }

    void oneMaskServesALens() {
        Workbench bench;
        openWithDisc(bench);
        ImageCanvas& canvas = openDialog(bench);
        bench.drag(canvas, {canvas.toWidget({50, 100}), canvas.toWidget({350, 100})});
        auto& box = shown<QAbstractButton>("All photos of this lens");
        bench.click(box, {8, box.height() / 2.0});
        bench.click("Save mask");
        QVERIFY(maskedCount(bench) == Workbench::kPhotoCount && isMaskedAt(bench, 5, 200, 100));
        const QString first = toQt(bench.workspace().photos()[0].name);
        QCOMPARE(command(bench, "edit", {"unmask-lens", first}), 0);
        QCOMPARE(maskedCount(bench), 0);
        writeMask(bench.scratch / "rig.png", 100);
        QCOMPARE(command(bench, "edit", {"mask-lens", first, "rig.png"}), 0);
        QVERIFY(maskedCount(bench) == Workbench::kPhotoCount && isMaskedAt(bench, 3, 50, 250));

        const QString later = toQt((bench.scratch / "later.jpg").string());
        QVERIFY(QFile::copy(toQt(bench.workspace().photos()[0].path.string()), later));
        QFile file(later);
        QVERIFY(file.open(QIODevice::Append) && file.write("another") > 0 && file.flush());
        bench.drop({bench.scratch / "later.jpg"});
        QCOMPARE(maskedCount(bench), Workbench::kPhotoCount + 1);
    }

    void importsAFolderAsOneEdit() {
        Workbench bench;
        bench.openUnfinished();
        const std::vector<Photo> photos = bench.workspace().photos();
        const std::filesystem::path folder = bench.scratch / "drawn";
        writeMask(folder / (photos[1].name + ".png"), 100);
        writeMask(folder / (photos[4].path.stem().string() + "_MASK.png"), 300);
        writeMask(folder / "other.png", 200);
        openDialog(bench);
        bench.onFileDialog(folder);
        bench.click("Import a folder…");
        QCOMPARE(command(bench, "clean"), 0);
        QVERIFY(maskedCount(bench) == 2 && isMaskedAt(bench, 4, 200, 9) && !isMaskedAt(bench, 1, 200, 9));
        QCOMPARE(command(bench, "edit", {"undo"}), 0);

        std::filesystem::copy(photos[0].path, folder);
        QCOMPARE(command(bench, "edit", {"mask-folder", "drawn"}), 2);
        std::filesystem::remove(folder / photos[0].path.filename());
        writeMask(folder / (photos[1].path.stem().string() + ".png"), 50);
        for (const QString& refused :
             {QString("drawn"), QString("nowhere"), toQt(photos[0].path.parent_path().string())})
            QCOMPARE(command(bench, "edit", {"mask-folder", refused}), 2);
        QCOMPARE(maskedCount(bench), 0);
    }
};
MAQUETTE_TEST(MasksTest)

}  // namespace maquette

#include "masks_test.moc"
