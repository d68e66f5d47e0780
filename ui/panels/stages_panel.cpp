#include "ui/panels/stages_panel.h"

#include <QPainter>
#include <QScreen>

#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr int kRowHeight = 25, kUsualTitle = 62, kWidestTitle = 120;

/// Ends in dots where it has no room.
class ShortLabel final : public QLabel {
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        painter.setPen(theme::kMuted);
        painter.drawText(rect(), Qt::AlignVCenter,
                         fontMetrics().elidedText(text(), Qt::ElideRight, width() - 2));
    }
};

QString figureText(const std::pair<std::string, double>& figure) {
    const auto& [name, value] = figure;
    const QString number = value == std::floor(value) ? countText(value) : QString::number(value, 'g', 3);
    const QString words = toQt(name).replace('_', ' ').replace("gps", "GPS");
    if (name.ends_with("_m") || name.ends_with("_px"))
        return words.section(' ', 0, -2) + ' ' + number + ' ' + words.section(' ', -1);
    if (name == "coverage" || name == "unseen")
        return words + ' ' + QString::number(100 * value, 'f', 0) + " %";
    if (name == "consistency" || name == "residual" || name == "seam_step") return words + ' ' + number;
    return number + ' ' + (value == 1 && words.endsWith('s') ? words.chopped(1) : words);
}

QString summaryOf(const Workspace& workspace, const StageStatus& status) {
    if (status.manifest->figures.empty()) return status.manifest->stepCount == 0 ? "nothing to do" : "";
    const auto& [name, value] = status.manifest->figures.front();
    const std::size_t given =
        status.capture == kNone ? 0 : workspace.resultsAt(status.name).rosterOf(kInputs).size();
    if ((name != "photos_placed" && name != "frames_tracked" && name != "scans") || value > double(given) ||
        (name == "scans" && value == double(given)))
        return figureText(status.manifest->figures.front());
    return countText(value) + " of " + countText(double(given)) + ' ' + toQt(name).section('_', -1);
}

QString detailsOf(const StageStatus& status) {
    if (!status.manifest) return toQt(status.errorMessage);
    QStringList lines;
    for (const auto& figure : status.manifest->figures) lines << figureText(figure);
    if (status.isOutdated) lines << "Made by an earlier release";
    lines << "Computed on " + toQt(status.manifest->backend).toUpper();
    return lines.join('\n');
}

}  // namespace

StagesPanel::StagesPanel(Session& session) : session_(session) {
    setAccessibleName("Stages");
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setViewportMargins(6, 0, 6, 0);
    connect(&session, &Session::listChanged, this, &StagesPanel::rebuild);
    connect(&session, &Session::workspaceChanged, this, &StagesPanel::showStates);
    connect(&session, &Session::progressed, this, [this] {
        if (running_ != session_.runningStage() || isHeld_ != session_.isPaused()) showStates();
    });
    connect(&session, &Session::selectionChanged, this, &StagesPanel::showSelected);
    connect(this, &QListWidget::currentRowChanged, this, [this](int row) {
        if (row >= 0) session_.selectStage(rows_[row].stage);
    });
}

void StagesPanel::rebuild() {
    const QSignalBlocker quiet(this);
    clear();
    rows_.clear();
    if (!session_.workspace()) return;
    for (const std::string& name : session_.listedStages()) {
        const Row row{name, makeIconButton("pending", "", {}), new ShortLabel, makeLabel("", "muted"),
                      makeIconButton("play", "Run to " + toQt(name), [this, name] {
                          session_.run({.targets = {name}});
                          session_.follow();
                      })};
        QLabel* title = makeLabel(titleOf(name));
        title->setFixedWidth(
            std::clamp(fontMetrics().horizontalAdvance(title->text()) + 6, kUsualTitle, kWidestTitle));
        row.icon->setAttribute(Qt::WA_TransparentForMouseEvents);
        row.icon->setFocusPolicy(Qt::NoFocus);
        row.run->setIconSize({14, 14});
        row.summary->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        QWidget* line = layRow(nullptr, {row.icon, title, row.summary, row.time, row.run}, 3, {0, 0, 2, 0});
        static_cast<QBoxLayout*>(line->layout())->setStretch(2, 1);
        auto* item = new QListWidgetItem(this);
        item->setSizeHint({0, kRowHeight});
        setItemWidget(item, line);
        rows_.push_back(row);
    }
    // On a low screen it scrolls, and leaves room for the settings.
    const int whole = kRowHeight * count() + 8;
    setMinimumHeight(std::min(whole, screen()->availableSize().height() * 3 / 8));
    setMaximumHeight(whole);
    showStates();
    showSelected();
}

void StagesPanel::showSelected() {
    const QSignalBlocker quiet(this);
    setCurrentRow(int(std::ranges::find(rows_, session_.selection().stage, &Row::stage) - rows_.begin()));
}

void StagesPanel::showStates() {
    running_ = session_.runningStage();
    isHeld_ = session_.isPaused();
    for (const Row& row : rows_) {
        const StageStatus& status = session_.workspace()->stage(row.stage);
        showState(row, status,
                  row.stage == running_ && !isUpToDate(status) ? StageState::Running : status.state);
    }
}

void StagesPanel::showState(const Row& row, const StageStatus& status, StageState state) {
    const QColor colors[] = {theme::kFaint,   theme::kAccent, theme::kGood,
                             theme::kWarning, theme::kFaint,  theme::kBad};
    const bool isDone = state == StageState::Done;
    row.icon->setIcon(theme::icon(nameOf(state), colors[int(state)]));
    row.icon->setAccessibleName(toQt(row.stage) + " is " + nameOf(state));
    row.summary->setText(isDone ? summaryOf(*session_.workspace(), status) : nameOf(state));
    if (isDone && status.isOutdated) row.summary->setText("outdated");
    if (state == StageState::Running && isHeld_) row.summary->setText("paused");
    row.summary->parentWidget()->setToolTip(plainTip(detailsOf(status)));
    const bool wasIdle = isDone && status.manifest->figures.empty() && status.manifest->stepCount == 0;
    row.time->setText(isDone && !wasIdle ? durationText(status.manifest->seconds) : "");
    row.time->setContentsMargins(0, 0, isDone ? 4 : 0, 0);
    row.run->setHidden((isDone && !status.isOutdated) || state == StageState::Running ||
                       state == StageState::Skipped);
}

}  // namespace maquette
