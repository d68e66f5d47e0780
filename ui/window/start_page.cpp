#include "ui/window/start_page.h"

#include <QFileDialog>
#include <QListWidget>
#include <QProgressBar>

#include "ui/panels/jobs_panel.h"
#include "ui/theme.h"
#include "ui/widgets.h"
#include "ui/window/opening.h"

namespace maquette {
namespace {

constexpr int kColumnWidth = 560, kRecentRowHeight = 30;

QWidget* centred(std::initializer_list<QWidget*> items, int spacing = 10) {
    return layRow(nullptr, {nullptr, layRow(nullptr, items, spacing), nullptr});
}

}  // namespace

StartPage::StartPage(Session& session)
    : session_(session),
      drop_(makeFrame("drop")),
      progress_(new QProgressBar),
      activity_(makeLabel("", "muted")),
      recentTitle_(makeLabel("RECENT", "heading")),
      recent_(new QListWidget) {
    setProperty("role", "page");
    progress_->setTextVisible(false);
    progress_->hide();
    recent_->setProperty("role", "page");
    recent_->setAccessibleName("Recent projects");
    recent_->setCursor(Qt::PointingHandCursor);
    recentTitle_->setContentsMargins(8, 0, 0, 0);
    sample_ = makeButton("Try the sample", [this] { openSample(session_); });
    cancel_ = makeIconButton("close", "Cancel",
                             [this] { session_.jobs().cancel(session_.jobs().jobs().back().id); });
    for (QWidget* widget : std::initializer_list<QWidget*>{progress_, cancel_}) keepPlaceWhenHidden(*widget);
    QWidget* head =
        layColumn(nullptr,
                  {centred({makePicture("logo", theme::kAccent, 44), makeLabel("Maquette", "brand")}),
                   centred({makeLabel("Photos in, 3D model out, and every step on show.", "muted")})},
                  8, {0, 0, 0, 14});
    QWidget* column = layColumn(
        nullptr,
        {head, makeDropArea(), centred({sample_, makeButton("Open a project…", [this] { chooseProject(); })}),
         progress_, centred({activity_, cancel_}, 2), recentTitle_, recent_},
        12);
    column->setFixedWidth(kColumnWidth);
    layColumn(this, {nullptr, centred({column}), nullptr});
    const auto open = [this](const QListWidgetItem* item) {
        openPaths(session_, {item->data(Qt::UserRole).toString()});
    };
    connect(recent_, &QListWidget::itemClicked, this, open);
    connect(recent_, &QListWidget::itemActivated, this, open);
    connect(&session, &Session::progressed, this, &StartPage::showProgress);
}

QWidget* StartPage::makeDropArea() {
    return layColumn(
        drop_,
        {centred({makePicture("drop", theme::kMuted, 40)}),
         centred({makeLabel("Drop a folder of photos here", "title")}),
         centred({makeLabel("A video, a depth-camera recording or range scans work too.", "muted")}),
         layRow(nullptr,
                {nullptr,
                 makeButton(
                     "Choose a folder…", [this] { chooseInputs(); }, "primary"),
                 nullptr},
                0, {0, 10, 0, 0})},
        8, {24, 36, 24, 36});
}

void StartPage::setHot(bool isHot) {
    restyle(*drop_, "hot", isHot);
}

void StartPage::chooseInputs() {
    const QString folder = QFileDialog::getExistingDirectory(window(), "Choose a folder of photos");
    if (!folder.isEmpty()) openPaths(session_, {folder});
}

void StartPage::chooseProject() {
    const QString folder =
        QFileDialog::getExistingDirectory(window(), "Open a project: a folder that ends in .maquette");
    if (!folder.isEmpty()) openPaths(session_, {folder});
}

void StartPage::showEvent(QShowEvent*) {
    recent_->clear();
    for (const QString& folder : recentProjects()) {
        const QFileInfo file(folder);
        auto* item = new QListWidgetItem(recent_);
        item->setData(Qt::UserRole, folder);
        item->setSizeHint({0, kRecentRowHeight});
        const QString place = fontMetrics().elidedText(file.path(), Qt::ElideMiddle, kColumnWidth / 2);
        recent_->setItemWidget(
            item, layRow(nullptr, {makeLabel(file.completeBaseName()), nullptr, makeLabel(place, "muted")}, 8,
                         {5, 0, 5, 0}));
    }
    recent_->setFixedHeight(kRecentRowHeight * recent_->count() + 2);
    recentTitle_->setVisible(recent_->count() > 0);
    showProgress();
}

void StartPage::showProgress() {
    if (!isVisible()) return;
    const std::vector<JobInfo> jobs = session_.jobs().jobs();
    const bool isWorking = !jobs.empty() && !jobs.back().ended();
    sample_->setEnabled(!isWorking);
    progress_->setVisible(isWorking);
    cancel_->setVisible(isWorking);
    progress_->setValue(isWorking ? int(100 * jobs.back().progress) : 0);
    activity_->setText(isWorking ? activityText(jobs.back()) : "");
}

}  // namespace maquette
