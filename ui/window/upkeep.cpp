#include "ui/window/upkeep.h"

#include "core/base/text.h"
#include "core/pipeline/check.h"
#include "core/pipeline/clean.h"
#include "ui/text.h"

namespace maquette {

void checkInputs(Session& session) {
    const auto work = [&session, workspace = session.workspace()](JobControl& control) -> Reply {
        return [&session, known = workspace->warnings(),
                check = checkCapture(workspace->project(), session.backend().kind(), control)] {
            for (const Warning& warning : check.warnings)
                if (std::find(known.begin(), known.end(), warning) == known.end())
                    session.tell(Severity::Warning, toQt(warning.message));
            session.tell(Severity::Note, toQt(check.summary + ' ' + describe(check.estimate)));
        };
    };
    const JobId job = session.submit({.title = "Check the inputs", .replaceKey = "check"}, &session, work);
    QObject::connect(
        &session, &Session::asked, &session, [&session, job] { session.jobs().cancel(job); },
        Qt::SingleShotConnection);
}

void freeDiskSpace(Session& session) {
    const auto work = [&session, folder = session.workspace()->project().folder](JobControl&) -> Reply {
        return [&session, cleaned = cleanProject(folder)] {
            session.tell(Severity::Note, "Freed " + bytesText(double(cleaned.bytes)) + " in " +
                                             toQt(counted(cleaned.files, "file")) + ".");
        };
    };
    session.submit({.title = "Free disk space"}, &session, work);
}

}  // namespace maquette
