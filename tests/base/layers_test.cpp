#include <filesystem>
#include <set>
#include <sstream>

#include "core/io/file.h"
#include "tests/support/sources.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

bool startsWithAny(const std::string& text, const std::set<std::string>& prefixes) {
    return std::any_of(prefixes.begin(), prefixes.end(),
                       [&](const std::string& prefix) { return text.starts_with(prefix); });
}

/// What another operating system would lack.
bool isPlatformHeader(const std::string& header) {
    return startsWithAny(header,
                         {"sys/", "linux/", "unistd.h", "fcntl.h", "dlfcn.h", "spawn.h", "pthread.h"});
}

/// The table in docs/architecture.md.
bool mayInclude(const std::string& file, const std::string& header) {
    if (isPlatformHeader(header)) return file.starts_with("core/base/platform/");
    if (file.starts_with("app/")) return !header.starts_with("tests/");
    if (file.starts_with("gpu/")) return !startsWithAny(header, {"Q", "ui/", "app/", "tests/"});
    if (file.starts_with("ui/")) return !startsWithAny(header, {"cuda", "gpu/", "app/", "tests/"});
    if (startsWithAny(header, {"Q", "cuda", "gpu/", "ui/", "app/", "tests/"})) return false;
    if (!header.starts_with("core/") || header.starts_with("core/base/") ||
        file.starts_with("core/pipeline/"))
        return true;
    if (file.starts_with("core/base/")) return false;
    if (file.starts_with("core/project/")) return startsWithAny(header, {"core/io/", "core/project/"});
    if (file.starts_with("core/io/"))
        return header.starts_with("core/io/") || header == "core/bundle/problem.h";
    return !startsWithAny(header, {"core/io/", "core/project/", "core/pipeline/"});
}

}  // namespace

class LayersTest : public QObject {
    Q_OBJECT
private slots:
    void includesPointOneWay() {
        const fs::path root = test::sourcePath(".").lexically_normal();
        if (!fs::exists(root / "core")) QSKIP("The sources are not here");
        QStringList wrong;
        int includes = 0;
        for (const char* folder : {"app", "core", "gpu", "ui"}) {
            for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root / folder)) {
                const std::string file = entry.path().lexically_relative(root).string();
                std::istringstream lines(entry.is_regular_file() ? readFile(entry.path()) : "");
                for (std::string line; std::getline(lines, line);) {
                    if (!line.starts_with("#include ")) continue;
                    ++includes;
                    const std::string header = line.substr(10, line.find_first_of("\">", 10) - 10);
                    if (!mayInclude(file, header))
                        wrong << QString::fromStdString(file + " includes " + header);
                }
            }
        }
        QCOMPARE_GT(includes, 100);
        QCOMPARE(wrong.join('\n'), "");
    }
};
MAQUETTE_TEST(LayersTest)

}  // namespace maquette

#include "layers_test.moc"
