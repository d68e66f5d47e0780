// Times the real window; it needs a display.
//   bench-window points [MILLIONS]             frames a second, with a new snapshot of all points in each
//   bench-window splats [MILLIONS]             new pictures a second, while the camera circles them
//   bench-window open PROJECT                  from asking for a finished project to its model on the screen
//   bench-window mend PROJECT                  from a lasso, and from Delete, to the frame that shows it
//   bench-window run INPUT [KEY=VALUE]...      what watching costs, the longest stalls, and how soon cancel
//   holds
#include <fmt/core.h>

#include <QAbstractButton>
#include <QApplication>
#include <QMouseEvent>
#include <QOpenGLWidget>
#include <QTemporaryDir>
#include <clocale>
#include <ctime>

#include "app/backends.h"
#include "app/uploaders.h"
#include "core/base/directions.h"
#include "core/base/stopwatch.h"
#include "core/pipeline/edits/mend.h"
#include "core/pipeline/export.h"
#include "core/pipeline/new_project.h"
#include "core/project/copy.h"
#include "core/project/inputs.h"
#include "core/project/project_file.h"
#include "core/splat/harmonics.h"
#include "ui/model/model_view.h"
#include "ui/render/viewport.h"
#include "ui/render/warm_up.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/views/splat_layer.h"
#include "ui/window/capture.h"
#include "ui/window/main_window.h"
#include "ui/window/opening.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

/// Finds the longest time for which the window's thread did not return to its events.
class StallMeter {
public:
    StallMeter() {
        timer_.setTimerType(Qt::PreciseTimer);
        QObject::connect(&timer_, &QTimer::timeout, [this] { note(); });
        timer_.start(1);
    }
    [[nodiscard]] double longestMs() {
        note();
        return 1e3 * longest_;
    }

private:
    void note() { longest_ = std::max(longest_, std::exchange(sinceTick_, {}).seconds()); }

    QTimer timer_;
    Stopwatch sinceTick_;
    double longest_ = 0;
};

/// With MAQUETTE_SLOW_EVENTS=MS, names the events that take longer than that.
class Application final : public QApplication {
public:
    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override {
        static const int limitMs = qEnvironmentVariableIntValue("MAQUETTE_SLOW_EVENTS");
        if (limitMs == 0) return QApplication::notify(receiver, event);
        const char* name = typeid(*receiver).name();
        const int type = event->type();
        const Stopwatch stopwatch;
        const bool isHandled = QApplication::notify(receiver, event);
        if (1e3 * stopwatch.seconds() > limitMs)
            fmt::print("    {:.0f} ms: event {} of {}\n", 1e3 * stopwatch.seconds(), type, name);
        return isHandled;
    }
};

void spinUntil(const std::function<bool()>& isDone) {
    QTimer wake;
    wake.start(1);
    while (!isDone()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

struct Bench {
    Bench(Backend& backend, Transfer& transfer) : session(backend, transfer), window(session, "benchmark") {
        QObject::connect(&session, &Session::failed,
                         [](const ErrorInfo& error) { fmt::print("{}\n", Error(error).what()); });
        window.show();
        spinUntil([shown = Stopwatch()] { return shown.seconds() > 0.2; });
    }
    void open(const fs::path& project) {
        openPaths(session, {toQt(project.string())});
        settle(session);
        require(session.workspace() != nullptr, "the project opens");
    }

    Session session;
    MainWindow window;
};

/// The event loop counts `frames`.
void printFrameRate(Transfer& transfer, int& frames, int count, const char* things) {
    spinUntil([&] { return frames >= 5; });
    frames = 0;
    const std::size_t shared = transfer.bytesShared(), read = transfer.bytesRead();
    const Stopwatch stopwatch;
    spinUntil([&] { return stopwatch.seconds() > 1.5 && frames > 0; });
    fmt::print(
        "{} {}: {:.1f} frames a second; each took {:.1f} MB through interop and {:.2f} MB to the host\n",
        count, things, frames / stopwatch.seconds(), 1e-6 * double(transfer.bytesShared() - shared) / frames,
        1e-6 * double(transfer.bytesRead() - read) / frames);
}

void timePoints(Backend& backend, Transfer& transfer, int count) {
    std::vector<Vec3f> positions(count);
    std::vector<Rgba8> colors(count);
    for (int i = 0; i < count; ++i) {  // A spiral that covers a sphere evenly.
        const double z = 2 * (i + 0.5) / count - 1, radius = std::sqrt(1 - z * z),
                     angle = i * kPi * (3 - std::sqrt(5.0));
        positions[i] = Vec3d{radius * std::cos(angle), radius * std::sin(angle), z}.as<float>();
        colors[i] = {std::uint8_t(i >> 8), std::uint8_t(i >> 12), 200, 255};
    }
    const Buffer<Vec3f> devicePositions(backend, positions);
    const Buffer<Rgba8> deviceColors(backend, colors);
    Viewport viewport(transfer);
    int frames = 0;
    const auto showNext = [&] {
        const auto snapshot = std::make_shared<Snapshot>();
        snapshot->add(backend, "positions", devicePositions.span());
        snapshot->add(backend, "colors", deviceColors.span());
        backend.synchronize();
        PointsLayer layer;
        layer.positions = {arrayOf(snapshot, "positions")};
        layer.paint.colors = {arrayOf(snapshot, "colors")};
        layer.sizePx = pointSizeFor(count);
        viewport.setLayer("Points", layer);
        ++frames;
    };
    viewport.resize(1440, 900);
    viewport.show();
    for (const QOpenGLWidget* surface : viewport.findChildren<QOpenGLWidget*>())
        QObject::connect(surface, &QOpenGLWidget::frameSwapped, showNext);
    printFrameRate(transfer, frames, count, "points");
}

void timeSplats(Backend& backend, Transfer& transfer, int count) {
    SplatList list;
    // Half-clear, on a sphere that fills the view, and wide enough for thirty to overlap.
    const float logScale = std::log(std::sqrt(4 * float(kPi) / float(count)));
    for (int i = 0; i < count; ++i) {
        const Vec3f position = spreadDirection(i, count);
        list.splats.push_back({.position = position, .logScale = {logScale, logScale, logScale}});
        list.colors.push_back(splat::plainColor(Vec3f{0.5f, 0.5f, 0.5f} + position / 2));
    }
    const auto scene =
        std::make_shared<const SplatScene>(SplatScene{{backend, list.splats}, {backend, list.colors}});
    backend.synchronize();
    Viewport viewport(transfer);
    int frames = 0;
    const auto turn = [&] {
        viewport.setCamera(
            {{rotationFromAxisAngle(Vec3f{0, 0.01f * float(++frames), 0}), {0, 0, 2.6f}}, 2.6f});
    };
    SplatPictures pictures(backend, turn,
                           [](const ErrorInfo& error) { fmt::print("{}\n", Error(error).what()); });
    SplatLayer layer;
    layer.splats = {scene, scene->spans(), {.radius = 20}};
    layer.exposure = [] { return SplatExposure{}; };
    layer.pictures = &pictures;
    viewport.setLayer("Splats", layer);
    viewport.resize(1440, 900);
    viewport.show();
    turn();
    printFrameRate(transfer, frames, count, "splats");
    viewport.clearLayers();
}

void timeOpening(Backend& backend, Transfer& transfer, const fs::path& project) {
    Bench bench(backend, transfer);
    StallMeter stalls;
    const Stopwatch stopwatch;
    // The pages of a texture arrive in frames of their own, after the session has come to rest.
    double lastFrame = 0;
    QObject scope;
    for (const QOpenGLWidget* surface : bench.window.findChildren<QOpenGLWidget*>())
        QObject::connect(surface, &QOpenGLWidget::frameSwapped, &scope,
                         [&] { lastFrame = stopwatch.seconds(); });
    bench.open(project);
    lastFrame = stopwatch.seconds();
    spinUntil([&] { return stopwatch.seconds() > lastFrame + 0.2; });
    fmt::print("Opened {} inputs at the stage {} in {:.2f} s; longest stall {:.0f} ms\n",
               bench.session.workspace()->inputs().size(), bench.session.selection().stage, lastFrame,
               stalls.longestMs());
}

/// From an action to the end of the first frame that is drawn once it has had its effect.
void timeToFrame(Bench& bench, const char* name, const std::function<void()>& act,
                 const std::function<bool()>& hasEffect) {
    const Stopwatch stopwatch;
    const std::clock_t start = std::clock();
    bool isShown = false;
    const QObject scope;
    for (const QOpenGLWidget* surface : bench.window.findChildren<QOpenGLWidget*>())
        QObject::connect(surface, &QOpenGLWidget::frameSwapped, &scope, [&] { isShown = hasEffect(); });
    act();
    spinUntil([&] { return isShown || stopwatch.seconds() > 60; });
    require(isShown, "the action has an effect");
    fmt::print("{}: {:.0f} ms, and {:.0f} ms of processor time\n", name, 1e3 * stopwatch.seconds(),
               1e3 * double(std::clock() - start) / CLOCKS_PER_SEC);
    settle(bench.session);
}

void drawCircle(Viewport& viewport, QPointF centre, double radius) {
    constexpr int kCorners = 40;
    for (int corner = 0; corner <= kCorners; ++corner) {
        const double angle = 2 * kPi * corner / kCorners;
        const QPointF at = centre + QPointF(std::cos(angle), std::sin(angle)) * radius;
        const bool isFirst = corner == 0, isLast = corner == kCorners;
        QMouseEvent event(isFirst  ? QEvent::MouseButtonPress
                          : isLast ? QEvent::MouseButtonRelease
                                   : QEvent::MouseMove,
                          at, at, isFirst || isLast ? Qt::LeftButton : Qt::NoButton,
                          isLast ? Qt::NoButton : Qt::LeftButton, {});
        QApplication::sendEvent(&viewport, &event);
    }
}

/// Works on a copy, which leaves the project as it is.
void timeMending(Backend& backend, Transfer& transfer, const fs::path& project) {
    const QTemporaryDir scratch;
    Bench bench(backend, transfer);
    bench.open(saveCopy(project, toPath(scratch.filePath("copy.maquette")), {}, [](float) {}).folder);
    bench.session.selectStage(mendedStage(*bench.session.workspace()).name);
    settle(bench.session);
    auto& view = dynamic_cast<ModelView&>(*bench.window.currentView());
    Viewport& viewport = view.viewport();
    const auto press = [&](const QString& text) {
        for (QAbstractButton* button : view.findChildren<QAbstractButton*>())
            if (button->text() == text) return button->click();
    };
    const auto facesOf = [&](const QString& name) {
        const auto* layer = dynamic_cast<const MeshLayer*>(viewport.layer(name));
        return layer != nullptr ? countOf(layer->faces) : 0;
    };
    press("Select");
    settle(bench.session);
    fmt::print("{} faces\n", facesOf("Mesh"));
    timeToFrame(
        bench, "A frame alone", [&] { viewport.fit(); }, [] { return true; });
    for (const double share : {0.05, 0.1, 0.2}) {
        const int before = facesOf("Mesh");
        timeToFrame(
            bench, "Lasso",
            [&] { drawCircle(viewport, viewport.rect().center(), share * viewport.height()); },
            [&] { return facesOf("Selection") > 0; });
        fmt::print("    {} selected\n", facesOf("Selection"));
        timeToFrame(
            bench, "Delete", [&] { press("Delete"); }, [&] { return facesOf("Mesh") < before; });
    }
}

/// Cancels each stage when 40 % of its time has passed, and then lets it finish.
void timeCancelling(Bench& bench, const Workspace& finished) {
    Session& session = bench.session;
    for (const StageStatus& status : finished.stages()) {
        const std::string& name = status.name;
        const JobId job = session.run({.targets = {name}});
        session.follow();
        const auto hasEnded = [&] { return session.jobs().info(job).ended(); };
        spinUntil([&] { return session.runningStage() == name || hasEnded(); });
        spinUntil([&, since = Stopwatch()] { return since.seconds() > 0.4 * status.manifest->seconds; });
        const Stopwatch stopwatch;
        session.cancelRuns();
        spinUntil(hasEnded);
        fmt::print("Cancel in {}: {:.0f} ms\n", name, 1e3 * stopwatch.seconds());
        session.jobs().wait(session.run({.targets = {name}}));
    }
}

void timeRun(Backend& backend, Transfer& transfer, const fs::path& input, const SettingValues& settings) {
    const QTemporaryDir scratch;
    const std::vector<Input> inputs = findInputs({input});
    const auto freshProject = [&](const char* name) {
        return createProject(recipeFor(toPath(scratch.filePath(name)), inputs, settings));
    };
    const auto runUnwatched = [&](const Project& project) {
        JobControl control;
        return runProject(project, std::make_shared<ResultStore>(project.folder, backend), {}, control);
    };
    {
        // Before anything else, so that the stalls include all that happens only once.
        Bench bench(backend, transfer);
        bench.open(freshProject("first").folder);
        StallMeter stalls;
        runAndFollow(bench.session);
        settle(bench.session);
        fmt::print("First run: longest stall {:.0f} ms\n", stalls.longestMs());
    }
    const Project alone = freshProject("alone");
    const Stopwatch stopwatch;
    const Workspace finished = runUnwatched(alone);
    const double unwatched = stopwatch.seconds();

    Bench bench(backend, transfer);
    bench.open(freshProject("watched").folder);
    StallMeter runStalls;
    runAndFollow(bench.session);
    const JobId job = bench.session.activeRun().value().id;
    settle(bench.session);
    const double watched = bench.session.jobs().info(job).seconds;
    fmt::print("Unwatched {:.2f} s, watched {:.2f} s: {:+.0f} %; longest stall {:.0f} ms\n", unwatched,
               watched, 100 * (watched / unwatched - 1), runStalls.longestMs());
    for (const StageStatus& status : finished.stages())
        fmt::print("    {}: {:.2f} s, {:.2f} s\n", status.name, status.manifest->seconds,
                   bench.session.workspace()->stage(status.name).manifest->seconds);

    StallMeter exportStalls;
    const ExportRequest request{.paths = {{"cloud", toPath(scratch.filePath("cloud.ply"))},
                                          {"mesh", toPath(scratch.filePath("mesh.ply"))}}};
    bench.session.submit({.title = "Export", .urgent = true}, &bench.window, [&](JobControl&) -> Reply {
        exportResults(finished, request);
        return {};
    });
    settle(bench.session);
    fmt::print("Export: longest stall {:.0f} ms\n", exportStalls.longestMs());
    timeOpening(backend, transfer, alone.folder);
    bench.open(freshProject("cancelled").folder);
    timeCancelling(bench, finished);
}

int run(const QStringList& words) {
    const ChosenBackend chosen = chooseBackend("auto");
    Transfer transfer(uploaderFor(*chosen.backend));
    warmUpOpenGl();
    fmt::print("{}, {}\n", chosen.backend->deviceName(),
               transfer.usesInterop() ? "interop" : "plain uploads");
    SettingValues settings;
    for (const QString& pair : words.mid(3))
        settings[pair.section('=', 0, 0).toStdString()] = pair.section('=', 1).toStdString();
    if (words.value(1) == "points") {
        timePoints(*chosen.backend, transfer, std::max(1, int(1e6 * words.value(2, "5").toDouble())));
    } else if (words.value(1) == "splats") {
        timeSplats(*chosen.backend, transfer, std::max(1, int(1e6 * words.value(2, "1").toDouble())));
    } else if (words.value(1) == "open" && words.size() == 3) {
        timeOpening(*chosen.backend, transfer, toPath(words[2]));
    } else if (words.value(1) == "mend" && words.size() == 3) {
        timeMending(*chosen.backend, transfer, toPath(words[2]));
    } else if (words.value(1) == "run" && words.size() >= 3) {
        timeRun(*chosen.backend, transfer, toPath(words[2]), settings);
    } else {
        fmt::print(stderr,
                   "Usage: bench-window points|splats [MILLIONS] | open PROJECT | mend PROJECT | run INPUT "
                   "[KEY=VALUE]...\n");
        return 2;
    }
    return 0;
}

}  // namespace
}  // namespace maquette

int main(int argc, char** argv) try {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    const QTemporaryDir settings;  // The user's layout and recent projects stay out of it.
    qputenv("XDG_CONFIG_HOME", settings.path().toUtf8());
    maquette::loadKernelsAtStart();
    maquette::requestOpenGl();
    const maquette::Application application(argc, argv);
    std::setlocale(LC_NUMERIC, "C");
    maquette::theme::apply();
    return maquette::run(QApplication::arguments());
} catch (const maquette::Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
