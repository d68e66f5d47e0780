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
#include "core/pipeline/edits/recipe.h"
#include "core/project/project_file.h"
#include "ui/dialogs/export_dialog.h"
#include "ui/measure/control.h"
#include "ui/panels/inputs_panel.h"
#include "ui/panels/jobs_panel.h"
#include "ui/panels/messages_panel.h"
#include "ui/panels/settings_panel.h"
#include "ui/panels/stages_panel.h"
#include "ui/render/gl_surface.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"
#include "ui/window/opening.h"
#include "ui/window/picture_actions.h"
#include "ui/window/start_page.h"
#include "ui/window/status_bar.h"
#include "ui/window/upkeep.h"
#include "ui/window/view_stack.h"

namespace maquette {
namespace {

constexpr const char *kGeometryKey = "window/geometry", *kLayoutKey = "window/docks";

QStringList localFiles(const QMimeData& data) {
    QStringList paths;
    for (const QUrl& url : data.urls())
        if (url.isLocalFile()) paths << url.toLocalFile();
    return paths;
}

void showKeys(QWidget* parent) {
    auto* box = new QMessageBox(QMessageBox::NoIcon, "Mouse and keys", theme::resource("keys.html"),
                                QMessageBox::Close, parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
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
    setCentralWidget(layColumn(nullptr, {new ErrorBanner(session), start_, bench_}, 0));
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
    QDockWidget* messages = addDock("Messages", new MessagesPanel(session_), Qt::LeftDockWidgetArea);
    QDockWidget* stages = addDock("Stages", new StagesPanel(session_), Qt::RightDockWidgetArea);
    QDockWidget* settings = addDock("Settings", new SettingsPanel(session_), Qt::RightDockWidgetArea);
    QDockWidget* jobs = addDock("Jobs", new JobsPanel(session_), Qt::RightDockWidgetArea);
    bench_->resizeDocks({inputs, stages}, {240, 290}, Qt::Horizontal);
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
    file->addAction("&Open a project…", QKeySequence::Open, this,
                    guarded([this] { start_->chooseProject(); }));
    file->addSeparator();
    QAction* run = file->addAction("&Run", QKeySequence("Ctrl+R"), this, [this] {
        if (!session_.activeRun() || session_.activeRun()->state == JobState::Paused) runAndFollow(session_);
    });
    QAction* cancel =
        file->addAction("Cancel the run", QKeySequence("Ctrl+."), this, [this] { session_.cancelRuns(); });
    export_ = file->addAction("&Export…", QKeySequence("Ctrl+E"), this,
                              [this] { (new ExportDialog(session_, this))->open(); });
    addPictureActions(*file, session_, *this);
    file->addSeparator();
    QAction* check = file->addAction("Chec&k the inputs", this, [this] { checkInputs(session_); });
    QAction* clean = file->addAction("&Free disk space", this, [this] { freeDiskSpace(session_); });
    file->addSeparator();
    QAction* closeProject = file->addAction("&Close the project", QKeySequence("Ctrl+W"), this,
                                            guarded([this] { session_.close(); }));
    file->addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);

    QMenu* edit = menuBar()->addMenu("&Edit");
    undo_ =
        edit->addAction(theme::icon("undo"), "Undo", QKeySequence::Undo, this, [this] { session_.undo(); });
    redo_ = edit->addAction(theme::icon("redo"), "Redo", QKeySequence("Ctrl+Shift+Z"), this,
                            [this] { session_.redo(); });
    edit->addAction("Forget lost edits", this, [this] {
        session_.edit(
            [](Project& project, const Workspace& workspace) { project.apply(forgetEdit(workspace)); });
    });
    edit->addSeparator();
    edit->addAction("&Control points…", QKeySequence("Ctrl+K"), this,
                    [this] { openControlDialog(session_, this); });
    edit->addActions(inputs_->editActions());

    QMenu* view = menuBar()->addMenu("&Window");
    for (const QDockWidget* dock : bench_->findChildren<QDockWidget*>())
        view->addAction(dock->toggleViewAction());
    view->addSeparator();
    view->addAction("Reset the layout", this, [this] { bench_->restoreState(usualLayout_); });

    menuBar()->addMenu("&Help")->addAction("Mouse and &keys", Qt::Key_F1, this, [this] { showKeys(this); });
    projectActions_ = {
        run, cancel, export_, check, clean, closeProject, view->menuAction(), edit->menuAction()};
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
    bar->addSeparator();
    bar->addActions({undo_, redo_});
    QPushButton* exportButton = makeButton("Export…", [this] { export_->trigger(); });
    exportButton->setIcon(theme::icon("export"));
    QWidget* rest =
        layRow(nullptr, {nullptr, new ViewTabs(session_), nullptr, exportButton}, 0, {0, 0, 0, 0});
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
    for (QAction* action : projectActions_) action->setEnabled(isOpen);
    refreshActions();
}

void MainWindow::refreshActions() {
    const Project* project = session_.workspace() ? &session_.workspace()->project() : nullptr;
    const auto offer = [project](QAction& action, const QString& verb, std::size_t index) {
        action.setEnabled(project != nullptr && index < project->edits.size());
        action.setText(action.isEnabled()
                           ? verb + ' ' + toQt(describe(project->edits[index])).replace('&', "&&")
                           : verb);
        action.setToolTip(plainTip(action.iconText()));
    };
    if (project == nullptr) return undo_->setEnabled(false), redo_->setEnabled(false);
    offer(*undo_, "Undo", project->editsApplied - 1);
    offer(*redo_, "Redo", project->editsApplied);

    const std::optional<JobInfo> job = session_.activeRun();
    const bool isRunning = job && job->state != JobState::Paused;
    const std::vector<StageStatus>& stages = session_.workspace()->stages();
    const bool isComplete = std::all_of(stages.begin(), stages.end(), [](const StageStatus& status) {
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
    const std::optional<JobInfo> job = session_.activeRun();
    job && job->state != JobState::Paused ? session_.cancelRuns() : runAndFollow(session_);
}

bool MainWindow::mayStopJobs() {
    const std::vector<JobInfo> jobs = session_.jobs().jobs();
    const auto isMissed = [](const JobInfo& job) {
        return !job.ended() && job.state != JobState::Paused && (!job.urgent || job.title == kExportJobTitle);
    };
    if (std::none_of(jobs.begin(), jobs.end(), isMissed)) return true;
    QMessageBox box(QMessageBox::NoIcon, "A job is running", "Stop the job that is running?",
                    QMessageBox::NoButton, this);
    box.setInformativeText("Your edits and all finished results are saved. The next run goes on from them.");
    QPushButton* stop = box.addButton("Stop the job", QMessageBox::AcceptRole);
    box.setEscapeButton(box.addButton("Keep working", QMessageBox::RejectRole));
    box.setDefaultButton(stop);
    box.exec();
    if (box.clickedButton() != stop) return false;
    for (const JobInfo& job : jobs) session_.jobs().cancel(job.id);
    return true;
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(mayStopJobs());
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
