#include "app/cli/console.h"

#include <fmt/core.h>

#include <atomic>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "app/cards.h"
#include "app/cli/json_forms.h"
#include "app/exit_status.h"
#include "core/base/platform/process.h"
#include "core/io/file.h"

namespace maquette::cli {
namespace {

/// How often the bar is drawn, and how often a line goes to a log, which keeps them all.
constexpr double kBarEveryS = 0.1, kLineEveryS = 10;
/// How long an interrupted job gets to end its step.
constexpr double kGraceS = 0.5;
std::atomic<bool> interrupted = false;
std::atomic<bool> jobRunning = false;

/// Every file is written whole or not at all, so ending at once loses nothing.
void noteInterrupt(int) {
    if (!jobRunning || interrupted.exchange(true)) std::_Exit(kInterruptedStatus);
}

ErrorInfo interruption() {
    return {"interrupted", "Maquette", "interrupted",
            "Finished results are kept; the same command carries on from them."};
}

/// File names must not steer the terminal.
std::string printable(std::string text) {
    for (char& letter : text)
        if ((static_cast<unsigned char>(letter) < ' ' && letter != '\n') || letter == '\x7f') letter = '?';
    return text;
}

std::string timeLeft(double seconds) {
    if (seconds < 0) return "";
    return seconds < 90 ? fmt::format(", about {:.0f} s left", seconds)
                        : fmt::format(", about {:.0f} min left", seconds / 60);
}

}  // namespace

std::string lineOf(const Warning& warning) {
    return fmt::format("Warning ({}): {}", warning.code, warning.message);
}

Console::Console(Options options) : options_(std::move(options)), terminal_(standardErrorIsTerminal()) {}

Console::~Console() {
    if (options_.profile) std::fputs(profile_.table().c_str(), stderr);
}

void Console::startBackend() {
    if (!backend_ && !starting_.valid())
        starting_ = std::async(std::launch::async, chooseBackend, options_.backend, options_.budget);
}

Backend& Console::backend() {
    if (backend_) return *backend_;
    startBackend();
    ChosenBackend chosen = starting_.get();
    backend_ = std::move(chosen.backend);
    if (options_.profile) backend_->setProfile(&profile_);
    say(fmt::format("Back end: {} ({}); {}.", nameOf(backend_->kind()), backend_->deviceName(),
                    chosen.reason));
    if (options_.backend == "auto" && backend_->kind() == BackendKind::Cpu && hasUsableCard())
        warn({"card_unused", "The NVIDIA card stays idle, and the work takes far longer: " + chosen.reason +
                                 ". --backend cuda says what to do."});
    return *backend_;
}

void Console::runJob(const std::function<void(JobControl&)>& work) {
    JobQueue queue;
    jobRunning = true;
    const JobId id = queue.submit({.work = work});
    JobInfo job;
    while (job = queue.wait(id, kBarEveryS), !job.ended() && !interrupted) showProgress(job);
    if (!job.ended()) {
        queue.cancel(id);
        queue.wait(id, kGraceS);
        std::_Exit(fail(interruption()));  // Unwinding would wait for a long step, and for the writers.
    }
    jobRunning = false;
    write("");
    if (job.error) throw Error(*job.error);
}

void Console::showProgress(const JobInfo& job) {
    if (options_.quiet || job.activity.empty()) return;
    const std::string words =
        fmt::format("{}: {:.0f} %{}", job.activity, 100 * job.progress, timeLeft(job.secondsLeft));
    if (!terminal_) {
        if (job.seconds - lastPlainLineSeconds_ < kLineEveryS) return;
        lastPlainLineSeconds_ = job.seconds;
        return say(words);
    }
    constexpr int kBarWidth = 30;
    const std::scoped_lock lock(mutex_);
    const std::string bar(std::size_t(kBarWidth * job.progress), '#');
    std::fputs(fmt::format("\r[{:<{}}] {}\x1b[K", bar, kBarWidth, words).c_str(), stderr);
    barShown_ = true;
}

void Console::write(const std::string& line) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(barShown_, false)) std::fputs("\r\x1b[K", stderr);
    if (!line.empty()) std::fputs((printable(line) + '\n').c_str(), stderr);
}

void Console::say(const std::string& line) {
    if (!options_.quiet) write(line);
}

void Console::warn(const Warning& warning) {
    say(lineOf(warning));
    warnings_.push_back(warning);
}

void Console::result(const Json& given, const std::string& text) {
    Json document = given;
    for (const Warning& warning : warnings_) document["warnings"].push_back(jsonOf(warning));
    const std::string output =
        options_.json ? document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n' : printable(text);
    if (std::fputs(output.c_str(), stdout) < 0 || std::fflush(stdout) != 0)
        failToWrite("The standard output", {errno, std::generic_category()});
}

int Console::fail(const ErrorInfo& error) {
    const std::string message = Error(error).what();
    write("Error: " + message);
    try {
        result({{"error", {{"code", error.code}, {"message", message}}}});
    } catch (const Error&) {
        // The status and the message above are all that can be told.
    }
    return error.code == interruption().code ? kInterruptedStatus : exitStatusOf(error.fault);
}

void Console::handleInterrupts() {
    onInterrupt(noteInterrupt);
    surviveFileSizeLimit();
}

}  // namespace maquette::cli
