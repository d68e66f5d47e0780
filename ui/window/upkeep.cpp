#include "ui/window/upkeep.h"

#include <QMessageBox>
#include <QPushButton>

#include "core/base/listing.h"
#include "core/base/text.h"
#include "core/pipeline/check.h"
#include "core/pipeline/clean.h"
#include "ui/text.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr int kWatchMs = 1000;

QString sizeText(const Cleaned& cleaned) {
    return toQt(describeBytes(double(cleaned.bytes)) + " in " + counted(cleaned.files, "file"));
}

void clean(Session& session, const fs::path& folder) {
    // A paused run would hold on to the project for ever.
    if (session.isPaused()) session.cancelRuns();
    session.submit({.title = "Free disk space"}, &session, [&session, folder](JobControl&) -> Reply {
        return [&session, cleaned = cleanProject(folder)] {
            session.tell(Severity::Note, "Freed " + sizeText(cleaned) + '.');
        };
    });
}

void offerToClean(Session& session, QWidget& window, const Cleaned& freeable) {
    if (freeable.files == 0)
        return session.tell(Severity::Note, "There is nothing to free: every result is in use.");
    auto* box = new QMessageBox(QMessageBox::NoIcon, "Free disk space", "Delete " + sizeText(freeable) + '?',
                                QMessageBox::NoButton, &window);
    const std::optional<JobInfo> run = session.activeRun();
    box->setInformativeText(QString("They are the results of other settings and edits. Going back to those "
                                    "will compute them again.") +
                            (!run                             ? ""
                             : run->state == JobState::Paused ? " The paused run is cancelled."
                                                              : " This waits for the run to end."));
    box->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(box->addButton("Delete", QMessageBox::AcceptRole), &QPushButton::clicked, &session,
                     [&session, folder = session.workspace()->project().folder] { clean(session, folder); });
    box->setDefaultButton(box->addButton("Cancel", QMessageBox::RejectRole));
    box->open();
}

/// Changes with the recipe and with the list of results.
std::array<fs::file_time_type, 2> stampOf(const Workspace& workspace) {
    std::error_code ignored;
    const fs::path& folder = workspace.project().folder;
    return {fs::last_write_time(folder / "project.json", ignored),
            fs::last_write_time(folder / "results", ignored)};
}

}  // namespace

void checkInputs(Session& session) {
    const auto work = [&session, workspace = session.workspace()](JobControl& control) -> Reply {
        return [&session, known = workspace->warnings(),
                check = checkCapture(workspace->project(), session.backend().kind(), control)] {
            for (const Warning& warning : check.warnings)
                if (std::find(known.begin(), known.end(), warning) == known.end()) session.warn(warning);
            session.tell(Severity::Note, toQt(check.summary + ' ' + describe(check.estimate)));
        };
    };
    const JobId job = session.submit({.title = kCheckJobTitle, .replaceKey = "check"}, &session, work);
    QObject::connect(
        &session, &Session::asked, &session, [&session, job] { session.jobs().cancel(job); },
        Qt::SingleShotConnection);
}

void renewEstimates(Session& session, QObject& owner) {
    const auto known = std::make_shared<std::optional<Quality>>();
    QObject::connect(&session, &Session::opened, &owner, [known] { known->reset(); });
    QObject::connect(&session, &Session::workspaceChanged, &owner, [&session, known] {
        const Workspace& workspace = *session.workspace();
        const Quality quality = optionsFrom<QualityOptions>(workspace.project().settings).quality;
        if (std::exchange(*known, quality).value_or(quality) != quality && !session.activeRun() &&
            !workspace.stage("mesh").manifest)
            checkInputs(session);
    });
}

void freeDiskSpace(Session& session, QWidget& window) {
    const auto work = [&session, &window,
                       folder = session.workspace()->project().folder](JobControl&) -> Reply {
        return
            [&session, &window, freeable = freeableIn(folder)] { offerToClean(session, window, freeable); };
    };
    session.submit({.title = "Measure the results", .urgent = true, .replaceKey = "freeable"}, &window, work);
}

void watchProject(Session& session, QObject& owner) {
    // Asking for the times works on a file server too, where nothing is announced.
    const auto known = std::make_shared<std::array<fs::file_time_type, 2>>();
    QObject::connect(&session, &Session::workspaceChanged, &owner,
                     [&session, known] { *known = stampOf(*session.workspace()); });
    auto* timer = new QTimer(&owner);
    QObject::connect(timer, &QTimer::timeout, &owner, [&session, known] {
        if (!session.workspace()) return;
        auto now = stampOf(*session.workspace());
        if (session.activeRun()) now[1] = (*known)[1];
        if (std::exchange(*known, now) != now && now[0] != fs::file_time_type::min()) session.reload();
    });
    timer->start(kWatchMs);
}

}  // namespace maquette
