#include "core/base/random.h"
#include "core/io/file.h"
#include "core/pipeline/new_project.h"
#include "core/pipeline/photos/photo.h"
#include "core/pipeline/project_files.h"
#include "core/project/capture_levels.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

/// Each seed gives another, which is the same at every width.
Image<Rgba8> picture(int seed, int width = 160) {
    Image<Rgba8> image(width, width * 3 / 4);
    for (int y = 0; y < image.height; ++y) {
        for (int x = 0; x < width; ++x) {
            const int block = Random(seed, y * 8 / width * 8 + x * 8 / width).below(200),
                      grain = Random(x, y).below(20);
            image(x, y) = {std::uint8_t(block + grain), std::uint8_t(block), std::uint8_t(40 + grain), 255};
        }
    }
    return image;
}

Image<std::uint16_t> thermal(int seed, int base) {
    const Image<Rgba8> seen = picture(seed);
    Image<std::uint16_t> image(seen.width, seen.height);
    for (std::size_t i = 0; i < image.pixels.size(); ++i)
        image.pixels[i] = std::uint16_t(base + seen.pixels[i].r);
    return image;
}

class Folder : public test::Scratch {
public:
    void photos(std::initializer_list<const char*> names, int width = 160, int seed = 1) const {
        for (const char* name : names) writeJpeg(*this / name, picture(seed++, width));
    }
    void masks(std::initializer_list<const char*> names, int width = 80, int height = 60) const {
        Image<std::uint8_t> mask(width, height, 255);
        for (int y = 0; y < height; ++y) std::fill_n(&mask(0, y), width / 2, 0);
        for (const char* name : names) writePng(*this / name, mask);
    }
    void files(std::initializer_list<const char*> names, const char* text = "?") const {
        for (const char* name : names) writeFile(*this / name, text);
    }
    [[nodiscard]] Reading read(const std::vector<std::string>& rules = {}) const {
        return readFolders({*this / ""}, RoleRules::from(rules));
    }
    /// The inputs, each with its mask, and "?" for each warning.
    [[nodiscard]] QString inputs(const std::vector<std::string>& rules = {}) const {
        const Reading reading = read(rules);
        QStringList words;
        for (const Input& input : reading.inputs) {
            const std::string mask = folderMaskOf(input).lexically_relative(*this / "");
            words << QString::fromStdString(input.name + (mask.empty() ? "" : '+' + mask));
        }
        return words.join(' ') + QString(qsizetype(reading.warnings.size()), '?');
    }
};

}  // namespace

class FolderTest : public QObject {
    Q_OBJECT
private slots:
    void masksAreFoundInEveryLayout() {
        for (const char* mask : {"masks/A.jpg.png", "masks/a.png", "images/a_mask.png", "other/a_mask.png",
                                 "images/a.jpg.mask.png", "images/a.jpg.png", "images/a.png",
                                 "images/dynamic_mask_a.png", "images/masks/a.png", "alpha/a.png"}) {
            const Folder folder;
            folder.photos({"images/a.jpg", "images/b.jpg"});
            folder.masks({mask});
            QCOMPARE(folder.inputs(), QString("images/a.jpg+%1 images/b.jpg").arg(mask));
        }
    }

    void masksFollowTheirSubfoldersAndTheirLists() {
        const Folder rig;
        rig.photos({"images/left/a.jpg", "images/right/a.jpg"});
        rig.masks({"masks/left/a.jpg.png", "masks/right/a.jpg.png", "masks/right/deleted.jpg.png"});
        QCOMPARE(rig.inputs(),
                 "images/left/a.jpg+masks/left/a.jpg.png images/right/a.jpg+masks/right/a.jpg.png");

        const Folder listed;
        listed.photos({"images/a.jpg", "images/b.jpg"});
        listed.masks({"one.png", "two.png"});
        listed.files({"transforms.json"},
                     R"({"frames": [{"file_path": "./images/a.jpg", "mask_path": "one.png"}]})");
        listed.files({"mask_list.txt"}, "b.jpg two.png\r\n");
        QCOMPARE(listed.inputs(), "images/a.jpg+one.png images/b.jpg+two.png");
    }

    void masksInDoubtAreNamedAndPhotosOfMasksArePhotos() {
        const Folder folder;
        folder.photos({"a.jpg", "b.jpg", "carnival masks/a.jpg", "c_mask.jpg"});
        folder.masks({"masks/b.png"}, 60, 60);
        folder.masks({"lens/mask.png"});
        QCOMPARE(folder.inputs(), "a.jpg b.jpg c_mask.jpg carnival masks/a.jpg??");
        QCOMPARE(folder.inputs({"lens=mask", "c*=other", "masks/=other"}),
                 "a.jpg+lens/mask.png b.jpg+lens/mask.png");
        QCOMPARE(test::errorCodeOf([&] { return folder.read({"d.jpg=photo"}); }), "usage");
        QCOMPARE(test::errorCodeOf([&] { return folder.read({"a.jpg=king"}); }), "usage");
    }

    void reducedCopiesArePassedOverButASecondCameraIsNot() {
        const Folder folder;
        folder.photos({"images/a.jpg", "images/b.jpg"});
        folder.photos({"images_2/a.jpg", "images_2/b.jpg", "images_2/gone.jpg"}, 80);
        folder.photos({"web/a.jpg", "web/b.jpg"}, 120);
        folder.photos({"images/a_thumb.jpg"}, 80);
        folder.photos({"second/a.jpg", "second/b.jpg"}, 120, 7);
        folder.photos({"dense/images/a.jpg", "opensfm/stats/matchgraph.jpg"});
        QCOMPARE(folder.inputs(), "images/a.jpg images/b.jpg second/a.jpg second/b.jpg");
        QCOMPARE(summaryOf(folder.read().files),
                 "Found 4 photos. Passed over: 6 reduced copies, 2 other files.");
    }

    void extraBandsArePassedOver() {
        const Folder folder;
        for (const char* name : {"1_MS_G.png", "1_MS_NIR.png", "2_MS_G.png", "2_MS_NIR.png"})
            writePng(folder / name, thermal(1, 9000));
        QCOMPARE(folder.inputs(), "1_MS_G.png 2_MS_G.png");
        folder.photos({"1_D.jpg", "2_D.jpg", "3_D.jpg"});
        QCOMPARE(folder.inputs(), "1_D.jpg 2_D.jpg 3_D.jpg");
        writePng(folder / "grey.png", thermal(1, 9000));
        QCOMPARE(folder.inputs(), "1_D.jpg 2_D.jpg 3_D.jpg?");
        QCOMPARE(folder.inputs({"grey.png=photo"}), "1_D.jpg 2_D.jpg 3_D.jpg grey.png");
    }

    void narrowPhotosAreStretchedAlike() {
        const Folder folder;
        writePng(folder / "a.png", thermal(1, 29000));
        writePng(folder / "b.png", thermal(1, 29100));
        Project project = recipeFor({}, folder.read().inputs);
        const Levels levels = levelsOf(project.inputs[0]);
        QVERIFY(levels.black >= 29000 && levels.black < 29030 && levels.white > 29290 &&
                levels.white < 29320);
        const auto shown = [&](int index) {
            const Input& input = project.inputs[index];
            return double(loadPhoto({.path = input.path, .input = std::make_shared<Input>(input)})(50, 50).g);
        };
        QCOMPARE_LT(std::abs(shown(1) - shown(0) - 255 * 100 / (levels.white - levels.black)), 1.01);

        writePng(folder / "c.png", thermal(1, 29050));
        addInputs(project, readFolders({folder / "c.png"}).inputs);
        QCOMPARE(levelsOf(project.inputs.at(2)).white, levels.white);
    }

    void previewsAndClipsArePassedOver() {
        const Folder folder;
        const std::string start(
            "\0\0\0\x18"
            "ftypmp42",
            12);
        for (const char* name : {"GX010001.MP4", "GL010001.LRV", "DJI_0002.MP4", "DJI_0002.LRF"})
            writeFile(folder / name, start + name);
        folder.files({"DJI_0002.SRT"}, "1\n00:00:00,000 --> 00:00:01,000\n[latitude: 1] [longitude: 2]\n");
        QCOMPARE(folder.inputs(), "DJI_0002.MP4 GX010001.MP4");
        QVERIFY(readFolders({folder / "DJI_0002.MP4"}).inputs.at(0).companions.contains("positions"));
        folder.photos({"a.jpg", "b.jpg", "GX010001.jpg"});
        const Reading reading = folder.read();
        QVERIFY(reading.inputs.size() == 3 && reading.warnings.size() == 1);
        QVERIFY(reading.warnings[0].message.starts_with("The video DJI_0002.MP4 lies"));
        QCOMPARE(folder.inputs({"DJI*.MP4=video"}), "DJI_0002.MP4 GX010001.jpg a.jpg b.jpg");
    }

    void listsAreTakenUnlessTheUserHasAWord() {
        const Folder folder;
        folder.photos({"images/a.jpg"});
        folder.files({"geo.txt", "opensfm/geo.txt", "one/gcp_list.txt", "two/gcp_list.txt"});
        const Reading reading = folder.read();
        QVERIFY(reading.settings == (SettingValues{{"gps.file", folder / "geo.txt"}}) &&
                reading.warnings.size() == 1);
        Project project = recipeFor({}, reading.inputs, {{"gps.file", ""}});
        adoptLists(project, reading);
        QCOMPARE(project.settings.at("gps.file"), "");
        adoptLists(project, folder.read({"one/*=control"}));
        QCOMPARE(project.settings.at("control.file"), (folder / "one/gcp_list.txt").string());
    }

    void aProjectKeepsTheRolesThatItIsGiven() {
        const Folder folder;
        folder.photos({"images/a.jpg", "images/b.jpg"});
        folder.photos({"images_2/a.jpg", "images_2/b.jpg"}, 80);
        folder.masks({"masks/a.png"});
        Project project = recipeFor({}, folder.read().inputs);
        assignRole(project, {folder / "images/b.jpg", folder / "masks/a.png"}, Role::Other);
        assignRole(project, {folder / "images_2/b.jpg"}, Role::Photo);
        std::string used;
        for (const FileRole& file : filesOf(project))
            if (file.isUsed) used += file.name + ' ';
        QCOMPARE(used, "images/a.jpg images_2/b.jpg ");
        assignRole(project, {folder / "masks/a.png"}, Role::Mask);
        QVERIFY(folderMaskOf(project.input("images/a.jpg")) == folder / "masks/a.png");
    }
};
MAQUETTE_TEST(FolderTest)

}  // namespace maquette

#include "folder_test.moc"
