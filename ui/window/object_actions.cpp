#include "ui/window/object_actions.h"

#include <QFileDialog>
#include <QLocale>
#include <QMenu>
#include <QToolBar>

#include "core/io/file.h"
#include "core/markers/sheet.h"
#include "core/object/gaze.h"
#include "core/object/object.h"
#include "core/pipeline/edits/recipe.h"
#include "core/project/supplied.h"
#include "ui/text.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

bool isolates(const Session& session) {
    return session.workspace() && optionsFrom<ObjectOptions>(session.workspace()->project().settings).isolate;
}

void setIsolating(Session& session, bool isOn) {
    session.edit(
        [isOn](Project& project, const Workspace&) {
            project.apply(settingsEdit(project, {{"object.isolate", isOn ? "true" : "false"}}));
        },
        [&session] {
            if (!session.activeRun()) session.run();
            session.follow();
        });
}

bool goRoundSomething(const SolvedCameras& cameras) {
    SparseModel model{cameras.model->lenses};
    for (const CameraGlyph& glyph : cameras.glyphs)
        model.photos.push_back(cameras.model->photos[glyph.photo]);
    return suppliedInput(cameras.workspace->project(), "mesh") == nullptr &&
           object::Gaze::of(model).has_value();
}

void saveMarkerSheet(Session& session, QWidget& window) try {
    const QStringList papers{"A4 (*.svg)", "Letter (*.svg)"};
    QFileDialog dialog(&window, "Save a marker sheet", "markers.svg");
    dialog.setNameFilters(papers);
    dialog.selectNameFilter(papers[QLocale().measurementSystem() == QLocale::ImperialUSSystem ? 1 : 0]);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("svg");
    if (dialog.exec() != QDialog::Accepted) return;
    const QString path = dialog.selectedFiles().value(0), paper = dialog.selectedNameFilter();
    writeFile(toPath(path), markerSheetSvg(paper == papers[0] ? SheetPaper::A4 : SheetPaper::Letter));
    session.tell(Severity::Note, "Saved " + path + " for " + paper.section(' ', 0, 0) +
                                     ". Print it at 100 %, and check its ruler.");
} catch (const Error& error) {
    session.tell(error.info());
}

}  // namespace

void addIsolateAction(QMenu& menu, Session& session) {
    QAction* action = menu.addAction("Isolate the o&bject", &session,
                                     [&session](bool isOn) { setIsolating(session, isOn); });
    action->setCheckable(true);
    QObject::connect(&session, &Session::workspaceChanged, action,
                     [&session, action] { action->setChecked(isolates(session)); });
}

void addIsolateOffer(QToolBar& bar, Session& session) {
    QPushButton* button = makeButton("Isolate", [&session] { setIsolating(session, true); });
    button->setToolTip(
        "The cameras go round one thing. Take off its support and surroundings, and stand it upright.");
    QAction* offer = bar.addWidget(button);
    const auto refresh = [&session, offer, judged = std::weak_ptr<const SolvedCameras>(),
                          isRound = false]() mutable {
        const auto cameras = session.results().cameras();
        if (cameras != judged.lock()) isRound = cameras && goRoundSomething(*cameras);
        judged = cameras;
        offer->setVisible(cameras && isRound && !isolates(session));
    };
    for (const auto signal : {&Session::opened, &Session::workspaceChanged, &Session::loaded})
        QObject::connect(&session, signal, offer, refresh);
    offer->setVisible(false);
}

void addMarkerSheetAction(QMenu& menu, Session& session, QWidget& window) {
    menu.addAction("Save a marker s&heet…", &window,
                   [&session, &window] { saveMarkerSheet(session, window); });
}

}  // namespace maquette
