#include "core/project/lease.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <random>
#include <sstream>

#include "core/base/error.h"
#include "core/base/platform/process.h"
#include "core/base/stopwatch.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
using Purpose = Lease::Purpose;

constexpr std::chrono::seconds kRenewal{5};
/// A lease that is not renewed for this long has been given up. It allows for clocks and caches of a file
/// server.
constexpr std::chrono::seconds kTerm{60};
/// Long enough for a command that only looks.
constexpr double kCleaningPatienceSeconds = 1;

const char* nameOf(Purpose purpose) {
    return std::array{"use", "edit", "clean"}[std::size_t(purpose)];
}

struct Holder {
    fs::path path;
    std::string purpose, process, host;
};

/// The file's name says all, so that a full disk still takes it: ".lease.PURPOSE.PROCESS.NUMBER.HOST".
std::optional<Holder> holderOf(const fs::path& path) {
    constexpr std::string_view kPrefix = ".lease.";
    const std::string name = path.filename();
    if (!name.starts_with(kPrefix) || std::ranges::count(name, '.') < 5) return {};
    Holder holder{path};
    std::istringstream fields(name.substr(kPrefix.size()));
    std::string number;
    for (std::string* field : {&holder.purpose, &holder.process, &number}) std::getline(fields, *field, '.');
    std::getline(fields, holder.host);
    return holder;
}

/// Deletes the lease of a process that has gone.
bool isAlive(const Holder& holder) {
    std::error_code ignored;
    std::optional<FileHandle> file;
    try {
        file.emplace(holder.path, FileHandle::Mode::Read);
    } catch (const std::system_error& error) {
        if (error.code() == std::errc::no_such_file_or_directory) return false;
    }
    const FileHandle::Lock lock = file ? file->probe() : FileHandle::Lock::Unsupported;
    if (lock == FileHandle::Lock::Held) return true;
    // Some network file systems keep each machine's locks to itself.
    const bool hasGone = (lock == FileHandle::Lock::Free && isOnThisMachine(holder.process)) ||
                         hasEnded(holder.process) ||
                         fs::last_write_time(holder.path, ignored) < fs::file_time_type::clock::now() - kTerm;
    if (hasGone) fs::remove(holder.path, ignored);
    return !hasGone;
}

std::vector<Holder> holdersIn(const fs::path& folder, const fs::path& except = {}) {
    std::vector<Holder> holders;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
        if (const auto holder = holderOf(entry.path()); holder && entry.path() != except && isAlive(*holder))
            holders.push_back(*holder);
    return holders;
}

bool isInTheWay(const Holder& holder, Purpose purpose) {
    return purpose == Purpose::Clean || holder.purpose == nameOf(Purpose::Clean) ||
           (purpose == Purpose::Edit && holder.purpose == nameOf(Purpose::Edit));
}

}  // namespace

Lease::Lease(const fs::path& projectFolder, Purpose purpose) {
    constexpr int kLongestPauseMs = 30;
    std::random_device random;
    std::string host = hostName();
    std::erase(host, '/');
    for (const Stopwatch waiting;;) {
        path_ =
            projectFolder / fmt::format(".lease.{}.{}.{}.{}", nameOf(purpose), processName(), random(), host);
        announce();
        const std::vector<Holder> others = holdersIn(projectFolder, path_);
        const auto other =
            std::ranges::find_if(others, [&](const Holder& one) { return isInTheWay(one, purpose); });
        // Before it was locked, another process may have taken it for a leftover.
        if (std::error_code ignored; other == others.end() && (!file_ || fs::exists(path_, ignored))) break;
        withdraw();
        if (other != others.end() && purpose == Purpose::Clean &&
            waiting.seconds() > kCleaningPatienceSeconds)
            throw Error(
                {.code = "busy",
                 .subject = projectFolder.string(),
                 .cause = fmt::format("the process {} on {} is working on it",
                                      other->process.substr(other->process.rfind('_') + 1), other->host),
                 .remedy =
                     "Wait for it to end. One that was killed on another machine counts for a minute more.",
                 .fault = Fault::Job});
        std::this_thread::sleep_for(std::chrono::milliseconds(1 + random() % kLongestPauseMs));
    }
    if (!file_) return;
    renewing_ = std::jthread([this](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any never;
        while (!never.wait_for(lock, stop, kRenewal, [&] { return stop.stop_requested(); })) file_->touch();
    });
}

void Lease::announce() try {
    file_.emplace(path_, FileHandle::Mode::Create).lock();
} catch (const std::system_error&) {
    file_.reset();
}

void Lease::withdraw() {
    renewing_ = {};
    if (!file_) return;
    file_.reset();
    std::error_code ignored;
    fs::remove(path_, ignored);
}

bool isAtWork(const fs::path& projectFolder, const std::string& process) {
    return std::ranges::count(holdersIn(projectFolder), process, &Holder::process) > 0;
}

}  // namespace maquette
