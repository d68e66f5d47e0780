#include "ui/panels/jobs_panel.h"

#include <QProgressBar>

#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr int kProgressSteps = 1000;
/// Previews and look-ups are over at once, and would only make the list flicker.
constexpr double kBriefSeconds = 0.3;
/// Less time left than this is not given as a number.
constexpr double kFewSeconds = 10;

}  // namespace

class JobsPanel::Row final : public QWidget {
public:
    Row(JobQueue& queue, const JobInfo& job)
        : queue_(queue), id_(job.id), activity_(makeLabel("", "muted")), bar_(new QProgressBar) {
        pause_ = makeIconButton("pause", "", [this] { isPaused_ ? queue_.resume(id_) : queue_.pause(id_); });
        earlier_ = makeIconButton("up", "Move ahead", [this] { moveAhead(); });
        QWidget* cancel = makeIconButton("close", "Cancel the job", [this] { queue_.cancel(id_); });
        setObjectName("job");
        setAccessibleName(toQt(job.title));
        bar_->setRange(0, kProgressSteps);
        bar_->setTextVisible(false);
        activity_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        layColumn(this,
                  {layRow(nullptr, {makeLabel(toQt(job.title)), nullptr, earlier_, pause_, cancel}, 0), bar_,
                   activity_},
                  3);
    }

    void present(const JobInfo& job, bool isFirst) {
        isPaused_ = job.state == JobState::Paused;
        if (const QString name = isPaused_ ? "Resume the job" : "Pause the job"; name != pause_->toolTip()) {
            pause_->setIcon(theme::icon(isPaused_ ? "play" : "pause"));
            pause_->setToolTip(name);
            pause_->setAccessibleName(name);
        }
        earlier_->setHidden(isFirst || job.urgent);
        showProgress(int(job.progress * kProgressSteps));
        activity_->setText(activityText(job));
    }

private:
    /// Left to itself, a bar repaints at once, which would put the whole window on the screen twice in a row.
    void showProgress(int steps) {
        if (steps == bar_->value()) return;
        bar_->setUpdatesEnabled(false);
        bar_->setValue(steps);
        bar_->setUpdatesEnabled(true);
    }

    void moveAhead() {
        const std::vector<JobInfo> jobs = queue_.jobs();
        int ahead = 0;
        for (int place = 0; place < int(jobs.size()) && jobs[place].id != id_; ++place)
            if (!jobs[place].ended() && !jobs[place].urgent) ahead = place;
        queue_.move(id_, ahead);
    }

    JobQueue& queue_;
    JobId id_;
    bool isPaused_ = false;
    QLabel* activity_;
    QProgressBar* bar_;
    QToolButton *pause_, *earlier_;
};

JobsPanel::JobsPanel(Session& session) : session_(session), idle_(makeLabel("Nothing is running.", "muted")) {
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFocusPolicy(Qt::NoFocus);
    setWidget(layColumn(nullptr, {idle_, nullptr}, 8, {12, 0, 10, 4}));
    connect(&session, &Session::progressed, this, &JobsPanel::refresh);
}

void JobsPanel::refresh() {
    auto* column = static_cast<QBoxLayout*>(widget()->layout());
    std::map<JobId, Row*> old = std::exchange(rows_, {});
    for (const JobInfo& job : session_.jobs().jobs()) {
        if (job.ended() || (job.urgent && job.seconds < kBriefSeconds)) continue;
        const int place = int(rows_.size());
        Row* row = old.contains(job.id) ? old.extract(job.id).mapped() : new Row(session_.jobs(), job);
        if (column->indexOf(row) != place) {
            column->removeWidget(row);
            column->insertWidget(place, row);
        }
        row->present(job, place == 0);
        rows_[job.id] = row;
    }
    for (const auto& [id, row] : old) delete row;
    idle_->setVisible(rows_.empty());
}

QString activityText(const JobInfo& job) {
    if (job.activity.empty() && job.state == JobState::Waiting) return "Waiting";
    QStringList parts{QString("%1 %").arg(int(job.progress * 100))};
    if (!job.activity.empty()) parts.prepend(titleOf(job.activity));
    if (job.state == JobState::Paused)
        parts << "paused";
    else if (job.secondsLeft >= 0)
        parts << (job.secondsLeft < kFewSeconds ? "a few seconds" : durationText(job.secondsLeft)) + " left";
    return parts.join(" · ");
}

}  // namespace maquette
