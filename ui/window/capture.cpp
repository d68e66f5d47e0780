#include "ui/window/capture.h"

#include <QBuffer>
#include <QEventLoop>
#include <QFileInfo>
#include <QProcess>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <QWidget>

#include "core/base/text.h"
#include "core/io/file.h"
#include "ui/text.h"
#include "ui/views/algorithm_view.h"

namespace maquette {
namespace {

constexpr int kMostMovieFrames = 240;
constexpr double kMovieSeconds = 12;

/// Runs the event loop for a moment. Throws `Cancelled` if the program has been told to end.
void spin() {
    QEventLoop loop;
    QTimer::singleShot(2, &loop, &QEventLoop::quit);
    if (loop.exec() != 0) throw Cancelled();
}

/// Waits for the run, and throws what it threw.
void replay(Session& session, int pauseAtStep) {
    const JobId job =
        session.run({.until = session.selection().stage, .replay = true, .pauseAtStep = pauseAtStep});
    settle(session);
    if (const std::optional<ErrorInfo> error = session.jobs().info(job).error) throw Error(*error);
}

std::vector<int> stepsWithSnapshots(const Session& session) {
    const std::vector<StepRecord> records = session.timeline()->steps(session.selection().stage).records;
    std::vector<int> steps;
    for (int step = 0; step < int(records.size()); ++step)
        if (records[step].snapshot) steps.push_back(step);
    return steps;
}

QImage grabSettled(Session& session, QWidget& window) {
    settle(session);
    static_cast<void>(window.grab());  // Painting is what asks for thumbnails.
    settle(session);
    return window.grab().toImage();
}

[[noreturn]] void refuseMovie(const QString& path, const QString& cause, const std::string& remedy) {
    throw Error({.code = "no_movie",
                 .subject = path.toStdString(),
                 .cause = cause.toStdString(),
                 .remedy = remedy,
                 .fault = Fault::Job});
}

}  // namespace

void settle(Session& session) {
    // What arrives makes a view ask for more, one turn of the loop later.
    for (int quietTurns = 0; quietTurns < 3;) {
        spin();
        quietTurns = session.isBusy() ? 0 : quietTurns + 1;
    }
}

void showView(Session& session, const std::string& name) {
    std::vector<std::string> names;
    for (const StageStatus& status : session.workspace()->stages()) {
        names.push_back(viewKindOf(status.stage->name).name);
        if (names.back() == name) return session.selectStage(status.stage->name);
    }
    throw Error({.code = "unknown_view",
                 .subject = name,
                 .cause = "this project has no such view",
                 .remedy = "Give one of " + joined(names, ", ") + "."});
}

void showStep(Session& session, int step) {
    settle(session);
    const std::vector<int> recorded = stepsWithSnapshots(session);
    if (!std::binary_search(recorded.begin(), recorded.end(), step)) replay(session, step + 1);
    const std::string& stage = session.selection().stage;
    const int count = session.timeline()->count(stage);
    if (step >= count)
        throw Error({.code = "unknown_step",
                     .subject = "Step " + std::to_string(step),
                     .cause = "the stage " + stage + " has " + counted(count, "step"),
                     .remedy = "Steps count from 0."});
    session.selectStep(step);
}

void saveScreenshot(Session& session, QWidget& window, const QString& path) {
    QBuffer png;
    grabSettled(session, window).save(&png, "PNG");
    writeFile(toPath(path), png.data().toStdString());
}

void saveMovie(Session& session, QWidget& window, const QString& path) {
    const QString program = QStandardPaths::findExecutable("ffmpeg");
    if (program.isEmpty())
        refuseMovie(path, "the program ffmpeg is not installed", "Install it to save movies.");
    settle(session);
    if (stepsWithSnapshots(session).empty() || !session.timeline()->steps(session.selection().stage).exact)
        replay(session, -1);
    const std::vector<int> all = stepsWithSnapshots(session);
    std::vector<int> steps;
    const std::size_t count = std::min<std::size_t>(all.size(), kMostMovieFrames);
    for (std::size_t frame = 0; frame < count; ++frame) steps.push_back(all[frame * all.size() / count]);
    steps.push_back(Selection::kNewest);

    const QSize size = grabSettled(session, window).size();
    const double stepsPerSecond = std::clamp(double(steps.size()) / kMovieSeconds, 2.0, 20.0);
    const QTemporaryDir scratch;
    QProcess ffmpeg;
    ffmpeg.start(program, {"-v",
                           "error",
                           "-f",
                           "rawvideo",
                           "-pix_fmt",
                           "rgb0",
                           "-s",
                           QString("%1x%2").arg(size.width()).arg(size.height()),
                           "-r",
                           QString::number(stepsPerSecond),
                           "-i",
                           "-",
                           "-vf",
                           "pad=ceil(iw/2)*2:ceil(ih/2)*2,tpad=stop_mode=clone:stop_duration=1",
                           "-r",
                           "20",
                           "-pix_fmt",
                           "yuv420p",
                           "-preset",
                           "veryfast",
                           scratch.filePath("movie.mp4")});
    for (const int step : steps) {
        session.selectStep(step);
        settle(session);
        const QImage frame = window.grab().toImage().scaled(size).convertToFormat(QImage::Format_RGBX8888);
        ffmpeg.write(reinterpret_cast<const char*>(frame.constBits()), frame.sizeInBytes());
        while (ffmpeg.bytesToWrite() > 0 && ffmpeg.waitForBytesWritten(-1)) {
        }
    }
    ffmpeg.closeWriteChannel();
    ffmpeg.waitForFinished(-1);
    if (ffmpeg.error() != QProcess::UnknownError || ffmpeg.exitCode() != 0)
        refuseMovie(path, "ffmpeg failed: " + QString(ffmpeg.readAllStandardError()).trimmed(),
                    "Use an ffmpeg that writes H.264.");
    writeFile(toPath(path), readFile(toPath(scratch.filePath("movie.mp4"))));
}

}  // namespace maquette
