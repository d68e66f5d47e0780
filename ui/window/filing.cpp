#include "ui/window/filing.h"

#include <QFileDialog>
#include <QMenu>

#include "core/base/listing.h"
#include "core/base/text.h"
#include "core/pipeline/borrowed_settings.h"
#include "core/pipeline/edits/recipe.h"
#include "core/project/copy.h"
#include "core/project/relink.h"
#include "ui/panels/inputs_panel.h"
#include "ui/session/titles.h"
#include "ui/text.h"
#include "ui/window/opening.h"

namespace maquette {
namespace {

/// Empty if the user cancels.
QString askForProjectName(QWidget& window, const QString& title, const QString& suggestion) {
    QFileDialog dialog(&window, title, suggestion, "Projects (*.maquette)");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("maquette");
    dialog.setOption(QFileDialog::DontConfirmOverwrite);  // No project is ever replaced.
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

}  // namespace

void askForNamedProject(Session& session, QWidget& window) {
    const QString inputs = QFileDialog::getExistingDirectory(&window, "Choose a folder of photos");
    if (inputs.isEmpty()) return;
    const QString folder = askForProjectName(window, "Name the project", inputs + ".maquette");
    if (!folder.isEmpty()) openAsNewProject(session, {inputs}, folder);
}

void askForCopy(Session& session, QWidget& window, bool packs) {
    const QString path = askForProjectName(
        window, packs ? "Pack the project with its inputs" : "Save a copy",
        outputStem(session.workspace()->project()) + (packs ? "-packed" : "-copy") + ".maquette");
    if (path.isEmpty()) return;
    const auto work = [&session, path, packs, workspace = session.workspace()](JobControl& control) -> Reply {
        workspace->store().flush();
        const Copied copied =
            saveCopy(workspace->project().folder, toPath(path), {.withInputs = packs}, [&](float share) {
                control.report("copy", share);
                control.checkpoint();
            });
        return [&session, copied, packs] {
            session.tell(Severity::Note,
                         toQt("Saved " + copied.folder.string() + ", " + describeBytes(double(copied.bytes)) +
                              (packs ? ". That folder holds all that it needs."
                                     : ". You are still in the original.")));
        };
    };
    session.submit({.title = kCopyJobTitle, .urgent = true}, &session, work);
}

void askForRecipe(Session& session, QWidget& window) {
    const QString path = QFileDialog::getExistingDirectory(&window, "Take the settings of a project",
                                                           besideProject(session.workspace()->project()));
    if (path.isEmpty()) return;
    const auto borrowed = std::make_shared<BorrowedSettings>();
    session.edit(
        [borrowed, path](Project& project, const Workspace&) {
            *borrowed = borrowSettings(project, toPath(path));
            if (!borrowed->values.empty()) project.apply(settingsEdit(project, borrowed->values));
        },
        [borrowed, &session] {
            session.tell(Severity::Note,
                         toQt("Took " + counted(borrowed->values.size(), "setting") + ". " + borrowed->note())
                             .trimmed());
        });
}

void askForFolderToAdd(Session& session, QWidget& window) {
    const QString path = QFileDialog::getExistingDirectory(&window, "Add a folder",
                                                           besideProject(session.workspace()->project()));
    if (!path.isEmpty()) addToProject(session, {path});
}

void askForMovedInputs(Session& session, QWidget& window) {
    const QString path = QFileDialog::getExistingDirectory(&window, "Where are the inputs now?",
                                                           besideProject(session.workspace()->project()));
    if (path.isEmpty()) return;
    const auto note = std::make_shared<std::string>();
    session.edit(
        [note, path](Project& project, const Workspace&) {
            const std::size_t found = relinkInputs(project, {toPath(path)}).size();
            const std::vector<std::string> missing = missingInputs(project);
            *note = "Found " + counted(found, "input") + " again. " +
                    (missing.empty() ? "None is missing." : "Still missing: " + someOf(missing) + '.');
        },
        [note, &session] { session.tell(Severity::Note, toQt(*note)); });
}

void listRecentProjects(QMenu& menu, Session& session, std::function<bool()> mayLeave) {
    QObject::connect(&menu, &QMenu::aboutToShow, &menu, [&menu, &session, mayLeave = std::move(mayLeave)] {
        menu.clear();
        for (const QString& folder : recentProjects()) {
            const QFileInfo file(folder);
            const QString place = menu.fontMetrics().elidedText(file.path(), Qt::ElideMiddle, 280);
            menu.addAction(QString(file.completeBaseName() + '\t' + place).replace('&', "&&"), &menu,
                           [&session, mayLeave, folder] {
                               if (mayLeave()) openPaths(session, {folder});
                           });
        }
        if (menu.isEmpty()) menu.addAction("None yet")->setEnabled(false);
    });
}

}  // namespace maquette
