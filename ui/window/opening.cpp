#include "ui/window/opening.h"

#include <QDir>
#include <QSettings>
#include <QStandardPaths>

#include "core/pipeline/new_project.h"
#include "core/pipeline/project_files.h"
#include "core/pipeline/sample.h"
#include "core/project/inputs.h"
#include "core/project/project_file.h"
#include "ui/panels/inputs_panel.h"
#include "ui/text.h"
#include "ui/window/upkeep.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr int kProjectsRemembered = 6;
constexpr const char* kRecentKey = "recentProjects";

bool namesProject(const fs::path& path) {
    return isProject(path) || path.filename() == "project.json" || path.extension() == ".maquette" ||
           !fs::exists(path);
}

QString folderFor(const QFileInfo& input) {
    QDir capture = input.isDir() ? QDir(input.absoluteFilePath()) : input.absoluteDir();
    const QDir parent(QFileInfo(capture.absolutePath()).absolutePath());
    // "images" says nothing about a capture, but the folder that holds it does.
    const bool isGeneric = QStringList{"images", "photos", "dcim"}.contains(capture.dirName().toLower());
    const QString name = (isGeneric && !parent.isRoot() ? parent : capture).dirName() + ".maquette";
    if (QFileInfo(parent.path()).isWritable()) return parent.filePath(name);
    return QDir(QStandardPaths::writableLocation(QStandardPaths::DocumentsLocation)).filePath(name);
}

/// On the CPU, photos at the usual quality would keep a new user waiting for too long.
bool startsAsDraft(const Project& project, BackendKind backend) {
    return backend == BackendKind::Cpu && !project.settings.contains("quality") && project.edits.empty() &&
           !fs::exists(project.folder / "results") && anyHas(capturesOf(project), &CaptureKind::hasPhotos);
}

void openInputs(Session& session, const QStringList& paths, const QString& folder,
                Project (*create)(const Project&), Reply onOpen) {
    const auto reading = std::make_shared<Reading>();
    const auto isDraft = std::make_shared<bool>();
    session.open(
        [=, files = toPaths(paths), backend = session.backend().kind()] {
            *reading = readFolders(files);
            const Project project = withLists(create(recipeFor(toPath(folder), reading->inputs)), *reading);
            *isDraft = startsAsDraft(project, backend);
            return !*isDraft ? project : updateProject(project.folder, [](Project& saved) {
                saved.setLasting({{"quality", "draft"}});
            });
        },
        [&session, reading, isDraft, onOpen = std::move(onOpen)] {
            tellReading(session, *reading);
            if (*isDraft)
                session.tell(Severity::Note, "The quality starts at draft, since no GPU is in use.");
            if (!session.workspace()->stages().front().manifest) checkInputs(session);
            if (onOpen) onOpen();
        });
}

}  // namespace

void openPaths(Session& session, const QStringList& paths, Reply onOpen) {
    const fs::path first = toPaths(paths).front();
    if (paths.size() == 1 && namesProject(first))
        session.open([first] { return loadProject(first); }, std::move(onOpen));
    else
        openInputs(session, paths, folderFor(QFileInfo(paths.front())), createOrReuse, std::move(onOpen));
}

void openAsNewProject(Session& session, const QStringList& paths, const QString& folder) {
    openInputs(session, paths, folder, [](const Project& recipe) { return createProject(recipe); }, {});
}

void openSample(Session& session) {
    const fs::path folder =
        toPath(QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation)) / "sample";
    session.submit({.title = "Render the sample", .replaceKey = "sample"}, &session,
                   [&session, folder](JobControl& control) -> Reply {
                       const fs::path project = folder / "sample.maquette";
                       const bool isCpu = session.backend().kind() == BackendKind::Cpu;
                       if (!isProject(project))
                           createProject(recipeFor(project, findInputs({writeSample(folder, {}, control)}),
                                                   {{"quality", isCpu ? "draft" : "normal"}}));
                       return [&session, project] {
                           openPaths(session, {toQt(project.string())},
                                     [&session] { runAndFollow(session); });
                       };
                   });
}

void runAndFollow(Session& session) {
    if (const std::optional<JobInfo> job = session.activeRun(); job && job->state == JobState::Paused)
        session.jobs().resume(job->id);
    const Workspace& workspace = *session.workspace();
    std::vector<std::string> targets;
    for (const std::string& stage : session.listedStages())
        if (workspace.stage(stage).stage->isOnRequest) targets.push_back(stage);
    if (!targets.empty()) targets.insert(targets.begin(), workspace.stages().back().name);
    session.run({.targets = targets});
    session.follow();
}

QStringList recentProjects() {
    QStringList folders = QSettings().value(kRecentKey).toStringList();
    folders.removeIf([](const QString& folder) { return !isProject(toPath(folder)); });
    return folders;
}

void rememberProject(const QString& folder) {
    QStringList folders = recentProjects();
    folders.removeAll(folder);
    folders.prepend(folder);
    QSettings().setValue(kRecentKey, folders.mid(0, kProjectsRemembered));
}

}  // namespace maquette
