#include "ui/window/capture.h"

#include <QBuffer>
#include <QEventLoop>
#include <QProcess>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <QWidget>

#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "ui/text.h"
#include "ui/timeline/timeline_panel.h"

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

/// Waits for the solver to get where it was sent, and throws what it threw.
void settleSolver(Session& session, const Player& player) {
    std::optional<ErrorInfo> failure;
    const QObject scope;
    QObject::connect(&session, &Session::failed, &scope, [&](const ErrorInfo& error) { failure = error; });
    while (player.isSeeking()) spin();
    settle(session);
    if (failure) throw Error(*failure);
}

std::vector<int> positionsToFilm(const ShownSteps& steps) {
    std::vector<int> all;
    for (int position = 0; position < steps.count(); ++position)
        if (steps[position].snapshot) all.push_back(position);
    return thinned(all, kMostMovieFrames);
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
    constexpr int kQuietTurns = 3;
    for (int quietTurns = 0; quietTurns < kQuietTurns;) {
        spin();
        quietTurns = session.isBusy() ? 0 : quietTurns + 1;
    }
}

void showView(Session& session, const std::string& name) {
    std::vector<std::string> names;
    std::string stage;  // The last that has the view, such as "register" for "icp".
    for (const StageStatus& status : session.workspace()->everyStage()) {
        const std::string view = viewKindOf(status.name).name;
        if (std::ranges::count(names, view) == 0) names.push_back(view);
        if (view == name || status.name == name) stage = status.name;
    }
    if (!stage.empty()) return session.selectStage(stage);
    throw Error({.code = "unknown_view",
                 .subject = name,
                 .cause = "this project has no such view",
                 .remedy = "Give one of " + joined(names, ", ") + "."});
}

Player& playerOf(const QWidget& window) {
    for (QWidget* widget : window.findChildren<QWidget*>())
        if (auto* timeline = dynamic_cast<TimelinePanel*>(widget)) return timeline->player();
    throw std::logic_error("the window has no timeline");
}

void showStep(Session& session, QWidget& window, int step) {
    settle(session);
    Player& player = playerOf(window);
    player.goToStep(step);
    settleSolver(session, player);
    if (session.selection().step == step) return;
    throw Error({.code = "unknown_step",
                 .subject = "Step " + std::to_string(step),
                 .cause = "the view " + viewKindOf(session.selection().stage).name + " has " +
                          counted(player.view()->steps().all().records.size(), "step"),
                 .remedy = "Steps count from 0."});
}

void savePng(const QImage& picture, const QString& path) {
    QBuffer png;
    picture.save(&png, "PNG");
    writeFile(toPath(path), png.data().toStdString());
}

void saveScreenshot(Session& session, QWidget& window, const QString& path) {
    savePng(grabSettled(session, window), path);
}

void saveMovie(Session& session, QWidget& window, const QString& path,
               const std::function<void(double)>& onFrame) {
    const QString program = QStandardPaths::findExecutable("ffmpeg");
    if (program.isEmpty())
        refuseMovie(path, "the program ffmpeg is not installed", "Install it to save movies.");
    settle(session);
    Player& player = playerOf(window);
    player.fillTimeline();
    settleSolver(session, player);
    if (onFrame) onFrame(0);
    std::vector<int> positions = positionsToFilm(player.view()->steps());
    positions.push_back(-1);

    const QSize size = grabSettled(session, window).size();
    const double stepsPerSecond = std::clamp(double(positions.size()) / kMovieSeconds, 1.0, 20.0);
    const QTemporaryDir scratch;
    QProcess ffmpeg;
    const QString options =
        QString(
            "-v error -f rawvideo -pix_fmt rgb0 -s %1x%2 -r %3 -i - -r 20 -pix_fmt yuv420p -preset veryfast "
            "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,tpad=stop_mode=clone:stop_duration=1")
            .arg(size.width())
            .arg(size.height())
            .arg(stepsPerSecond);
    ffmpeg.start(program, options.split(' ') << scratch.filePath("movie.mp4"));
    for (const int& position : positions) {
        if (onFrame) onFrame(double(&position - positions.data()) / double(positions.size()));
        position < 0 ? player.leave() : player.goTo(position);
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
