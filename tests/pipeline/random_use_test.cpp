// Whatever a user does, in whatever order: their files stay, the project opens, and the cache changes
// nothing.
#include <set>

#include "core/base/random.h"
#include "core/io/file.h"
#include "core/pipeline/clean.h"
#include "core/pipeline/edits/crop.h"
#include "core/pipeline/edits/erase.h"
#include "core/pipeline/edits/mask.h"
#include "core/pipeline/edits/recipe.h"
#include "core/pipeline/edits/scale.h"
#include "core/pipeline/export.h"
#include "core/pipeline/new_project.h"
#include "core/project/inputs.h"
#include "core/project/project_file.h"
#include "core/project/relink.h"
#include "tests/pipeline/studio.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

class User {
public:
    User(int seed, const std::string& capture) : random_(seed), inputs_(studio_ / capture) {
        fs::rename(files().back(), spare_);
        folder_ = studio_.project({capture}, {{"mesh.smoothing", "1"}}).folder;
        for (const char* name : {"results/mine.glb", "masks/0.png", "video-frames/notes.txt"})
            plant(folder_ / name);
        for (const char* name : {"set/images/mine.jpg", "model/notes.txt", "m_texture.jpg"})
            plant(out_ / name);
    }

    /// A refusal is an answer too, as long as it harms nothing.
    void act() try {
        using Action = void (User::*)();
        constexpr std::array<Action, 10> kActions{&User::edit,   &User::edit,   &User::edit,  &User::add,
                                                  &User::rename, &User::undo,   &User::write, &User::write,
                                                  &User::clean,  &User::intrude};
        (this->*kActions[random_.below(kActions.size())])();
    } catch (const Error& error) {
        const std::set<std::string> refusals{"bad_output",      "bad_edit",      "nothing_to_undo",
                                             "nothing_to_redo", "unknown_input", "too_few_photos",
                                             "empty_crop",      "no_surface",    "no_depth",
                                             "lost_edit",       "too_few_points"};
        if (!refusals.contains(error.info().code)) throw;
    }

    [[nodiscard]] bool areOwnFilesUntouched() const {
        return std::ranges::all_of(
            planted_, [](const fs::path& file) { return fs::exists(file) && readFile(file) == "mine"; });
    }

    /// The hash of the exports, or the code of the error.
    std::string exported(bool withCache) {
        const Project project = loadProject(folder_);
        std::string hash;
        const std::string code = test::errorCodeOf([&] {
            const test::Scratch place;
            exportResults(withCache ? test::run(project, test::cpu()) : studio_.afresh(project, test::cpu()),
                          {{{"mesh", place / "m.glb"}, {"cloud", place / "c.ply"}, {"cameras", place / ""}}});
            hash = hashOf(
                {readFile(place / "m.glb"), readFile(place / "c.ply"), readFile(place / "images.bin")});
        });
        return code.empty() ? hash : code;
    }

private:
    [[nodiscard]] std::vector<fs::path> files() const {
        std::set<fs::path> found(fs::directory_iterator(inputs_), {});
        std::erase_if(found, [](const fs::path& file) { return file.extension() == ".txt"; });
        return {found.begin(), found.end()};
    }
    fs::path anyFile() { return files()[random_.below(int(files().size()))]; }
    void plant(const fs::path& file) { writeFile(*planted_.insert(file).first, "mine"); }

    void edit() {
        updateProject(folder_, [&](Project& project) {
            const SeenFrame frame = frameOfExports(test::look(project, test::cpu()));
            const double at = random_.uniform(0, 0.1f);
            Image<std::uint8_t> mask(52, 39, 255);
            std::fill_n(mask.pixels.begin(), 52 * (1 + random_.below(12)), 0);
            switch (random_.below(inputs_.filename() == "photos" ? 6 : 5)) {
            case 0: return project.apply(cropEdit(frame, {-99, -99, -99}, {at, 99, 99}));
            case 1: return project.apply(scaleEdit(frame, {}, {1, 0, 0}, 1 + at));
            case 2:
                return project.apply(
                    eraseEdit(frame, EraseTarget(random_.below(2)),
                              {{{{1, 0, 0}, {0, 1, 0}, {}}}, {0, 0, 1}, {{0, 0}, {-at, 0}, {0, 9}}}));
            case 3:
                return project.apply(
                    photosEdit(project, random_.below(2) == 0 ? "disable" : "remove", {anyFile()}));
            case 4:
                return project.apply(
                    settingsEdit(project, {{"mesh.smoothing", std::to_string(random_.below(3))}}));
            default: return project.apply(maskEdit(project, anyFile(), mask));
            }
        });
    }
    void takeInFolder() { static_cast<void>(createOrReuse(recipeFor(folder_, findInputs({inputs_})))); }
    void add() {
        if (fs::exists(spare_)) fs::rename(spare_, inputs_ / ("late" + files().front().extension().string()));
        if (random_.below(2) == 0) return takeInFolder();
        updateProject(folder_, [&](Project& project) { addInputs(project, findInputs({inputs_})); });
    }
    void rename() {
        const fs::path first = anyFile(), second = anyFile();
        const fs::path other = inputs_ / (std::to_string(random_.bits()) + first.extension().string());
        fs::rename(first, other);
        if (first != second && random_.below(2) == 0) {
            fs::rename(second, first);
            fs::rename(other, second);
        } else if (random_.below(2) == 0) {
            takeInFolder();
        } else {
            updateProject(folder_, [&](Project& project) { relinkInputs(project, {inputs_}); });
        }
    }
    void undo() {
        updateProject(folder_,
                      [&](Project& project) { random_.below(3) == 0 ? project.redo() : project.undo(); });
    }
    void write() {
        const std::array<std::pair<const char*, const char*>, 4> choices{
            {{"mesh", "m.obj"}, {"cameras", "model"}, {"cloud", "c.xyz"}, {"dataset", "set2"}}};
        const auto [name, file] = choices[random_.below(inputs_.filename() == "photos" ? 4 : 3)];
        exportResults(test::run(loadProject(folder_), test::cpu()), {{{name, out_ / file}}});
    }
    void clean() { cleanProject(folder_, CleanScope(random_.below(2))); }
    /// Under a name that an export uses.
    void intrude() {
        constexpr std::array kNames{"m.mtl",
                                    "m_texture1.jpg",
                                    "model/rigs.bin",
                                    "model/cameras.bin",
                                    "set2/images/frame_00001.jpg",
                                    "set2/masks/frame_00002.png"};
        plant(out_ / kNames[random_.below(kNames.size())]);
    }

    Random random_;
    test::Studio studio_;
    fs::path inputs_, folder_, out_ = studio_ / "out", spare_ = studio_ / "spare";
    std::set<fs::path> planted_;
};

}  // namespace

class RandomUseTest : public QObject {
    Q_OBJECT

private slots:
    void nothingIsLostAndTheCacheChangesNothing_data() {
        QTest::addColumn<int>("seed");
        const int count = qEnvironmentVariableIsSet("MAQUETTE_TEST_SEEDS")
                              ? qEnvironmentVariableIntValue("MAQUETTE_TEST_SEEDS")
                              : 4;
        for (int seed = 0; seed < count; ++seed) QTest::addRow("%d", seed) << seed;
    }

    void nothingIsLostAndTheCacheChangesNothing() {
        QFETCH(int, seed);
        User user(seed, seed % 2 == 0 ? "photos" : "scans");
        int models = 0;
        for (int step = 0; step < 16; ++step) {
            // Several actions at a time, so that some meet results that are stale.
            for (int action = 0; action < step % 3; ++action) user.act();
            QVERIFY(user.areOwnFilesUntouched());
            if (step % 3 != 0) continue;
            const std::string cached = user.exported(true);
            QCOMPARE(cached, user.exported(false));
            models += cached.size() == hashOf({}).size() ? 1 : 0;
        }
        QCOMPARE_GT(models, 0);
    }
};
MAQUETTE_TEST(RandomUseTest)

}  // namespace maquette

#include "random_use_test.moc"
