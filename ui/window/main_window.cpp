#include "ui/window/main_window.h"

#include <QApplication>
#include <QDockWidget>
#include <QDropEvent>
#include <QFileInfo>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QSettings>

#include "core/pipeline/edits/lost.h"
#include "core/pipeline/kept_cameras.h"
#include "core/project/project_file.h"
#include "ui/compare/compare_dialog.h"
#include "ui/dialogs/export_dialog.h"
#include "ui/measure/control.h"
#include "ui/panels/history_panel.h"
#include "ui/panels/inputs_panel.h"
#include "ui/panels/jobs_panel.h"
#include "ui/panels/messages_panel.h"
#include "ui/panels/settings_panel.h"
#include "ui/panels/stages_panel.h"
#include "ui/render/gl_surface.h"
#include "ui/session/titles.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"
#include "ui/window/filing.h"
#include "ui/window/help.h"
#include "ui/window/mirror.h"
#include "ui/window/object_actions.h"
#include "ui/window/opening.h"
#include "ui/window/picture_actions.h"
#include "ui/window/start_page.h"
#include "ui/window/status_bar.h"
#include "ui/window/upkeep.h"
#include "ui/window/view_menus.h"
#include "ui/window/view_stack.h"
#include "ui/window/view_tabs.h"

namespace maquette {
namespace {

constexpr const char *kGeometryKey = "window/geometry", *kLayoutKey = "window/docks";

QStringList localFiles(const QMimeData& data) {
    QStringList paths;
    for (const QUrl& url : data.urls())
        if (url.isLocalFile()) paths << url.toLocalFile();
    return paths;
}

bool wouldBeMissed(const JobInfo& job) {
    return !job.ended() && job.state != JobState::Paused && job.title != kCheckJobTitle &&
           (!job.urgent || job.title == kExportJobTitle || job.title == kCopyJobTitle);
}

void showPanel(QMainWindow& bench, const char* title) {
    leaveModelOnly(*bench.window());
    auto* dock = bench.findChild<QDockWidget*>(title);
    dock->show();
    dock->raise();
    dock->widget()->setFocus(Qt::ShortcutFocusReason);
}

/// From the view to each panel on show, and round again.
void focusNextPanel(QMainWindow& bench) {
    QWidgetList panels{bench.centralWidget()};
    for (const QDockWidget* dock : bench.findChildren<QDockWidget*>())
        if (dock->isVisible() && dock->widget()->focusPolicy() != Qt::NoFocus) panels << dock->widget();
    const QWidget* focus = QApplication::focusWidget();
    const auto now =
        std::ranges::find_if(panels, [&](const QWidget* panel) { return panel->isAncestorOf(focus); });
    panels.value(now - panels.begin() + 1, panels.front())->setFocus(Qt::ShortcutFocusReason);
}

/// For the buttons of the panels and the banner.
void addPanelEntries(QMenu& menu, QWidget& window) {
    const auto panel = [&window](const char* title) {
        return window.findChild<QDockWidget*>(title)->widget();
    };
    menu.addSeparator();
    keepFilled(menu.addMenu("Steer the jobs"), [panel](QMenu& jobs) {
        for (const QWidget* row : panel("Jobs")->findChildren<QWidget*>("job"))
            mirrorControls(*jobs.addMenu(row->accessibleName().replace('&', "&&")), *row);
        if (jobs.isEmpty()) jobs.addAction("Nothing is running")->setEnabled(false);
    });
    menu.addAction("Clear the messages", &window, [&window, panel] {
        static_cast<QListWidget*>(panel("Messages"))->clear();
        window.findChild<QFrame*>(ErrorBanner::kName)->hide();
    });
}

QList<QAction*> addProjectEntries(QMenu& menu, Session& session, QWidget& window) {
    return {menu.addAction("Co&mpare with a reference…", QKeySequence("Ctrl+D"), &window,
                           [&] { showCompareDialog(session, window); }),
            menu.addAction("&Save a copy…", QKeySequence("Ctrl+Shift+S"), &window,
                           [&] { askForCopy(session, window, false); }),
            menu.addAction("&Pack with the inputs…", &window, [&] { askForCopy(session, window, true); }),
            menu.addSeparator(),
            menu.addAction("&Locate the inputs…", &window, [&] { askForMovedInputs(session, window); }),
            menu.addAction("Chec&k the inputs", &window, [&] { checkInputs(session); }),
            menu.addAction("&Free disk space…", &window, [&] { freeDiskSpace(session, window); })};
}

QList<QAction*> addRunEntries(QMenu& menu, Session& session) {
    return {menu.addAction("&Run", QKeySequence("Ctrl+R"), &session,
                           [&session] {
                               if (!session.isRunning()) runAndFollow(session);
                           }),
            menu.addAction("Run to this stage", QKeySequence("Ctrl+Shift+R"), &session,
                           [&session] { session.run({.targets = {session.selection().stage}}); }),
            menu.addAction("Pause or resume the run", &session,
                           [&session] {
                               if (const std::optional<JobInfo> run = session.activeRun())
                                   run->state == JobState::Paused ? session.jobs().resume(run->id)
                                                                  : session.jobs().pause(run->id);
                           }),
            menu.addAction("Cancel the run", QKeySequence("Ctrl+."), &session,
                           [&session] { session.cancelRuns(); })};
}

}  // namespace

MainWindow::MainWindow(Session& session, const QString& backendReason)
    : session_(session),
      start_(new StartPage(session)),
      bench_(new QMainWindow),
      views_(new ViewStack(session)) {
    GlSurface::announce(*this);
    bench_->setWindowFlags(Qt::Widget);
    bench_->setCentralWidget(views_);
    setCentralWidget(layColumn(nullptr, {start_, bench_}, 0));
    new ErrorBanner(session, *centralWidget(), *views_);
    for (QWidget* page : std::initializer_list<QWidget*>{start_, bench_})
        page->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setStatusBar(new StatusBar(session, backendReason));
    setAcceptDrops(true);
    addDocks();
    addMenus();
    addToolBarToBench();

    resize(QSize(1440, 900).boundedTo(screen()->availableSize()));
    usualLayout_ = bench_->saveState();
    restoreGeometry(QSettings().value(kGeometryKey).toByteArray());
    bench_->restoreState(QSettings().value(kLayoutKey).toByteArray());

    connect(&session, &Session::opened, this, &MainWindow::showProject);
    connect(&session, &Session::workspaceChanged, this, &MainWindow::refreshActions);
    connect(&session, &Session::progressed, this, &MainWindow::refreshActions);
    watchProject(session, *this);
    renewEstimates(session, *this);
    showProject();
}

AlgorithmView* MainWindow::currentView() const {
    return views_->currentView();
}

void MainWindow::addDocks() {
    bench_->setDockOptions(QMainWindow::AllowTabbedDocks | QMainWindow::AllowNestedDocks);
    bench_->setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    bench_->setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    inputs_ = new InputsPanel(session_);
    QDockWidget* inputs = addDock("Inputs", inputs_, Qt::LeftDockWidgetArea);
    addDock("History", new HistoryPanel(session_), Qt::LeftDockWidgetArea)->hide();
    QDockWidget* messages = addDock("Messages", new MessagesPanel(session_), Qt::LeftDockWidgetArea);
    QDockWidget* stages = addDock("Stages", new StagesPanel(session_), Qt::RightDockWidgetArea);
    QDockWidget* settings = addDock("Settings", new SettingsPanel(session_), Qt::RightDockWidgetArea);
    QDockWidget* jobs = addDock("Jobs", new JobsPanel(session_), Qt::RightDockWidgetArea);
    bench_->resize(screen()->availableSize());  // The docks get no more room than there is now.
    const bool isNarrow = screen()->availableSize().width() < 1200;
    bench_->resizeDocks({inputs, stages}, isNarrow ? QList{200, 266} : QList{240, 290}, Qt::Horizontal);
    bench_->resizeDocks({inputs, messages, stages, settings, jobs}, {610, 180, 290, 350, 150}, Qt::Vertical);
}

QDockWidget* MainWindow::addDock(const QString& title, QWidget* panel, Qt::DockWidgetArea area) {
    auto* dock = new QDockWidget(title);
    dock->setObjectName(title);
    dock->setFeatures(QDockWidget::DockWidgetMovable | QDockWidget::DockWidgetClosable);
    dock->setTitleBarWidget(layRow(nullptr, {makeLabel(title.toUpper(), "heading")}, 0, {12, 10, 8, 6}));
    dock->setWidget(panel);
    bench_->addDockWidget(area, dock);
    return dock;
}

void MainWindow::addMenus() {
    QMenu* file = menuBar()->addMenu("&File");
    const auto guarded = [this](auto action) {
        return [this, action] { mayStopJobs() ? action() : void(); };
    };
    file->addAction("&New from a folder…", QKeySequence::New, this,
                    guarded([this] { start_->chooseInputs(); }));
    file->addAction("New, with a name and place…", QKeySequence("Ctrl+Shift+N"), this,
                    guarded([this] { askForNamedProject(session_, *this); }));
    file->addAction("&Open a project…", QKeySequence::Open, this,
                    guarded([this] { start_->chooseProject(); }));
    file->addAction("Try the sample", this, guarded([this] { openSample(session_); }));
    listRecentProjects(*file->addMenu("Open a recen&t project"), session_, [this] { return mayStopJobs(); });
    file->addSeparator();
    projectActions_ = addRunEntries(*file, session_);
    file->addSeparator();
    export_ = file->addAction("&Export…", QKeySequence("Ctrl+E"), this,
                              [this] { (new ExportDialog(session_, this))->open(); });
    projectActions_ << export_ << addProjectEntries(*file, session_, *this);
    addPictureActions(*file, session_, *this);
    addMarkerSheetAction(*file, session_, *this);
    file->addSeparator();
    projectActions_ << file->addAction("&Close the project", QKeySequence("Ctrl+W"), this,
                                       guarded([this] { session_.close(); }));
    file->addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);

    QMenu* edit = menuBar()->addMenu("&Edit");
    undo_ =
        edit->addAction(theme::icon("undo"), "Undo", QKeySequence::Undo, this, [this] { session_.undo(); });
    redo_ = edit->addAction(theme::icon("redo"), "Redo", QKeySequence("Ctrl+Shift+Z"), this,
                            [this] { session_.redo(); });
    undo_->setObjectName("undo");
    redo_->setObjectName("redo");
    edit->addAction(theme::icon("history"), "Show the &history", QKeySequence("Ctrl+H"), this,
                    [this] { showPanel(*bench_, "History"); })
        ->setObjectName("history");
    edit->addAction("Forget lost edits", this, [this] {
        session_.edit(
            [](Project& project, const Workspace& workspace) { project.apply(forgetEdit(workspace)); });
    });
    edit->addAction("Solve cameras anew", this,
                    [this] {
                        session_.edit([](Project& project, const Workspace& workspace) {
                            project.apply(solveAnewEdit(workspace));
                        });
                    })
        ->setObjectName("solve_anew");
    edit->addSeparator();
    edit->addAction("&Control points…", QKeySequence("Ctrl+K"), this,
                    [this] { openControlDialog(session_, this); });
    addIsolateAction(*edit, session_);
    edit->addAction("&Find a setting", QKeySequence::Find, this, [this] { showPanel(*bench_, "Settings"); });
    addQualityMenu(*edit, session_);
    edit->addAction("Reset this stage's settings", this, [this] { resetSettings(session_); });
    edit->addAction("Take another project's settings…", this, [this] { askForRecipe(session_, *this); });
    edit->addSeparator();
    edit->addAction("Add a folder…", this, [this] { askForFolderToAdd(session_, *this); });
    edit->addActions(inputs_->editActions());
    projectActions_ << addMakeMenu(*menuBar(), session_) << addViewMenus(*menuBar(), session_, *views_);

    QMenu* view = menuBar()->addMenu("&Window");
    for (const QDockWidget* dock : bench_->findChildren<QDockWidget*>())
        view->addAction(dock->toggleViewAction());
    addLayoutEntries(*view, *bench_, *views_, [this] { bench_->restoreState(usualLayout_); });
    addPanelEntries(*view, *this);
    view->addAction("Go to the next panel", Qt::Key_F6, this, [this] { focusNextPanel(*bench_); });

    fillHelpMenu(*menuBar()->addMenu("&Help"), *this);
    projectActions_ << view->menuAction() << edit->menuAction();
}

void MainWindow::addToolBarToBench() {
    QToolBar* bar = bench_->addToolBar("Main");
    bar->setObjectName("Main");
    bar->setProperty("role", "main");
    bar->setMovable(false);
    bar->setIconSize({18, 18});
    bar->toggleViewAction()->setVisible(false);
    run_ = makeButton(
        "Run", [this] { runOrCancel(); }, "primary");
    run_->setFixedWidth(112);
    bar->addWidget(run_);
    bar->addWidget(makeQualityChooser(session_));
    addIsolateOffer(*bar, session_);
    bar->addSeparator();
    bar->addActions({undo_, redo_, findChild<QAction*>("history"), findChild<QAction*>("photos")});
    auto* tabs = new ViewTabs(session_);
    bench_->addActions(tabs->actions());  // Their keys work without the bar too.
    QPushButton* exportButton = makeButton("Export…", [this] { export_->trigger(); });
    exportButton->setIcon(theme::icon("export"));
    QWidget* rest = layRow(nullptr, {tabs, exportButton});
    static_cast<QBoxLayout*>(rest->layout())->setStretch(0, 1);
    rest->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    bar->addWidget(rest);
}

void MainWindow::showProject() {
    const bool isOpen = session_.workspace() != nullptr;
    const QString folder = isOpen ? toQt(session_.workspace()->project().folder.string()) : "";
    if (isOpen) rememberProject(folder);
    setWindowTitle(isOpen ? QFileInfo(folder).completeBaseName() + " – Maquette" : "Maquette");
    (isOpen ? static_cast<QWidget*>(start_) : bench_)->hide();
    (isOpen ? static_cast<QWidget*>(bench_) : start_)->show();
    if (isOpen) views_->setFocus();
    if (!isOpen) leaveModelOnly(*this);
    for (QAction* action : projectActions_) action->setEnabled(isOpen);
    refreshActions();
}

void MainWindow::refreshActions() {
    const Project* project = session_.workspace() ? &session_.workspace()->project() : nullptr;
    const auto offer = [project](QAction& action, const QString& verb, std::size_t index) {
        action.setEnabled(project != nullptr && index < project->edits.size());
        action.setText(action.isEnabled() ? verb + ' ' + editTitle(project->edits[index]).replace('&', "&&")
                                          : verb);
        action.setToolTip(plainTip(action.iconText()));
    };
    if (project == nullptr) return undo_->setEnabled(false), redo_->setEnabled(false);
    offer(*undo_, "Undo", project->editsApplied - 1);
    offer(*redo_, "Redo", project->editsApplied);

    const std::optional<JobInfo> job = session_.activeRun();
    const bool isRunning = job && job->state != JobState::Paused;
    const bool isComplete = std::ranges::all_of(session_.listedStages(), [&](const std::string& stage) {
        const StageStatus& status = session_.workspace()->stage(stage);
        return isUpToDate(status) || status.state == StageState::Skipped;
    });
    run_->setEnabled(job || !isComplete);
    const QString text = isRunning ? "Cancel" : run_->isEnabled() ? "Run" : "Up to date";
    if (text != run_->text() || run_->icon().isNull()) {
        run_->setText(text);
        run_->setIcon(text == "Run" ? theme::icon("play", theme::kCanvas)
                                    : theme::icon(isRunning ? "stop" : "check"));
        restyle(*run_, "role", text == "Run" ? "primary" : "");
    }
    run_->setToolTip(isRunning    ? "Stop; finished results are kept (Ctrl+.)"
                     : isComplete ? "Every stage is up to date"
                                  : "Compute what is not up to date (Ctrl+R)");
}

void MainWindow::runOrCancel() {
    session_.isRunning() ? session_.cancelRuns() : runAndFollow(session_);
}

bool MainWindow::mayStopJobs() {
    if (std::ranges::none_of(session_.jobs().jobs(), wouldBeMissed)) return true;
    QMessageBox box(QMessageBox::NoIcon, "A job is running", "Stop the job that is running?",
                    QMessageBox::NoButton, this);
    box.setInformativeText("Your edits and all finished results are saved. The next run goes on from them.");
    QPushButton* stop = box.addButton("Stop the job", QMessageBox::AcceptRole);
    box.setEscapeButton(box.addButton("Keep working", QMessageBox::RejectRole));
    box.setDefaultButton(stop);
    connect(&session_, &Session::progressed, stop, [this, stop] {
        if (std::ranges::none_of(session_.jobs().jobs(), wouldBeMissed)) stop->click();
    });
    box.exec();
    if (box.clickedButton() != stop) return false;
    for (const JobInfo& job : session_.jobs().jobs()) session_.jobs().cancel(job.id);
    return true;
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(mayStopJobs());
    leaveModelOnly(*this);
    QSettings().setValue(kGeometryKey, saveGeometry());
    QSettings().setValue(kLayoutKey, bench_->saveState());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (localFiles(*event->mimeData()).isEmpty()) return;
    event->setDropAction(Qt::CopyAction);
    event->accept();
    start_->setHot(true);
}

void MainWindow::dragLeaveEvent(QDragLeaveEvent*) {
    start_->setHot(false);
}

void MainWindow::dropEvent(QDropEvent* event) {
    start_->setHot(false);
    const QStringList paths = localFiles(*event->mimeData());
    if (paths.isEmpty()) return;
    // Accepting a move would let the file manager delete the photos.
    event->setDropAction(Qt::CopyAction);
    event->accept();
    if (session_.workspace() && !isProject(toPath(paths.front())))
        addToProject(session_, paths);
    else if (mayStopJobs())
        openPaths(session_, paths);
}

void MainWindow::showEvent(QShowEvent*) {
    constexpr int kMostCanvasesInAView = 2;
    if (session_.transfer().usesInterop() && !std::exchange(hasSurfaces_, true))
        GlSurface::stock(*this, session_.transfer(), kMostCanvasesInAView);
}

/// A script may have changed the project while the user was in another window.
void MainWindow::changeEvent(QEvent* event) {
    if (event->type() == QEvent::ActivationChange && isActiveWindow()) session_.reload();
    QMainWindow::changeEvent(event);
}

}  // namespace maquette
