#include "ui/window/picture_actions.h"

#include <QFileDialog>
#include <QMenu>
#include <QProgressDialog>

#include "ui/text.h"
#include "ui/timeline/player.h"
#include "ui/window/capture.h"

namespace maquette {
namespace {

/// Empty if the user has cancelled.
QString askForFile(const Session& session, QWidget& window, const QString& title, const QString& suffix) {
    const std::filesystem::path& folder = session.workspace()->project().folder;
    const std::string name = folder.stem().string() + '-' + viewKindOf(session.selection().stage).name;
    QFileDialog dialog(&window, title, toQt((folder.parent_path() / name).string()) + '.' + suffix,
                       "*." + suffix);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(suffix);
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

void savePicture(Session& session, QWidget& window) try {
    const QImage picture = playerOf(window).view()->grabPicture();
    const QString path = askForFile(session, window, "Save picture", "png");
    if (path.isEmpty()) return;
    savePng(picture, path);
    session.tell(Severity::Note, "Saved " + path + '.');
} catch (const Error& error) {
    session.tell(error.info());
}

void recordMovie(Session& session, QWidget& window) try {
    constexpr int kWhole = 1000;
    const QString path = askForFile(session, window, "Record movie", "mp4");
    if (path.isEmpty()) return;
    QProgressDialog progress("Recording this view's steps…", "Cancel", 0, kWhole, &window);
    progress.setWindowTitle("Record movie");
    progress.setWindowModality(Qt::WindowModal);
    progress.show();
    QObject::connect(&progress, &QProgressDialog::canceled, &progress,
                     [&window] { playerOf(window).leave(); });
    saveMovie(session, window, path, [&progress](double share) {
        if (progress.wasCanceled()) throw Cancelled();
        progress.setValue(int(share * kWhole));
    });
    session.tell(Severity::Note, "Saved " + path + '.');
} catch (const Cancelled&) {
    session.tell(Severity::Note, "The movie was cancelled.");
} catch (const Error& error) {
    session.tell(error.info());
}

}  // namespace

void addPictureActions(QMenu& menu, Session& session, QWidget& window) {
    QAction* picture = menu.addAction("Save p&icture…", QKeySequence("Ctrl+Shift+P"), &window,
                                      [&session, &window] { savePicture(session, window); });
    QAction* movie = menu.addAction("Record &movie…", QKeySequence("Ctrl+Shift+M"), &window,
                                    [&session, &window] { recordMovie(session, window); });
    // A movie takes the solver through the stage, which a run under way would keep waiting.
    const auto refresh = [&session, picture, movie] {
        picture->setEnabled(session.workspace() != nullptr);
        movie->setEnabled(picture->isEnabled() && !session.isRunning());
    };
    for (const auto signal : {&Session::opened, &Session::progressed})
        QObject::connect(&session, signal, picture, refresh);
    refresh();
}

}  // namespace maquette
