#include "core/project/result_store.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "core/base/error.h"
#include "core/project/result_file.h"
#include "core/project/result_shelf.h"

namespace maquette {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kHasherCount = 4, kWriterCount = 8;  // They mostly wait, for the card and the disk.
constexpr int kLongestBacklog = 64;
/// The most work that a killed run loses for not having written its passing results.
constexpr std::chrono::seconds kLongestStay{10};

/// A result's way to its file: it may wait, and is then hashed, and then packed and written.
struct Write {
    std::string name;
    ResultStore::Retain retain;
    Archive::Encode encode;
    std::function<void()> awaitValue;
    Clock::time_point since = Clock::now();
    bool isWaiting = true;
    std::string checksum;
};

struct Entry {
    std::shared_ptr<const void> value;
    std::string checksum;          ///< Empty until it is hashed.
    std::shared_ptr<Write> write;  ///< Null once it is on disk.
    std::uint64_t lastUse = 0;
    Archive::Encode encodeForShelf;  ///< Empty unless it was put during `keepMore`.
};

/// Threads that take writes in turn.
struct Crew {
    std::deque<std::shared_ptr<Write>> backlog;
    std::condition_variable_any wanted;
    std::size_t busy = 0;
    std::vector<std::jthread> threads;
};

}  // namespace

struct ResultStore::State {
    std::filesystem::path folder;
    Backend& backend;
    std::mutex mutex;
    std::condition_variable changed;
    std::map<std::string, Entry> entries;
    std::map<std::uint64_t, std::string> byUse;  ///< The entries that are on disk too.
    std::deque<std::weak_ptr<Write>> passing;    ///< The oldest first.
    std::uint64_t clock = 0;
    int unfinished = 0, unfinishedToForget = 0;
    std::exception_ptr failure;
    std::shared_ptr<const int> moreKept =
        std::make_shared<const int>();  ///< Counts the handles of `keepMore`.
    ResultShelf shelf{backend};
    bool isShort = false;  ///< Whether results have had to go since the shelf was emptied.
    Crew writers, hashers;

    bool keepsMore() const { return moreKept.use_count() > 1; }

    /// Names also come from files, which may be a stranger's.
    std::filesystem::path pathOf(const std::string& name) const {
        const bool plain =
            name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == std::string::npos;
        return folder / (plain && !name.starts_with('.') ? name : "invalid");
    }

    bool isWriting(const std::string& name) const {
        const auto entry = entries.find(name);
        return entry != entries.end() && entry->second.write && !entry->second.write->isWaiting;
    }

    void touch(const std::string& name, Entry& entry) {
        byUse.erase(std::exchange(entry.lastUse, ++clock));
        if (!entry.write) byUse[clock] = name;
    }

    void drop(const std::string& name) {
        if (const auto entry = entries.extract(name)) byUse.erase(entry.mapped().lastUse);
    }

    void forget(const std::string& name) {
        drop(name);
        shelf.remove(name);
    }

    void start(const std::shared_ptr<Write>& write) {
        if (!write || !std::exchange(write->isWaiting, false)) return;
        ++unfinished;
        if (write->retain == Retain::Forget) ++unfinishedToForget;
        handTo(hashers, write);
    }

    void startPassing(Clock::time_point putBefore = Clock::time_point::max()) {
        for (; !passing.empty(); passing.pop_front()) {
            const std::shared_ptr<Write> write = passing.front().lock();
            if (write && write->since >= putBefore) return;
            start(write);
        }
    }

    void handTo(Crew& crew, std::shared_ptr<Write> write) {
        crew.backlog.push_back(std::move(write));
        const std::size_t most = &crew == &hashers ? kHasherCount : kWriterCount;
        if (crew.threads.size() < std::min(most, crew.busy + crew.backlog.size()))
            crew.threads.emplace_back([this, &crew](const std::stop_token& stop) { serve(crew, stop); });
        crew.wanted.notify_one();
    }

    std::exception_ptr advance(Write& write) const try {
        if (write.checksum.empty()) {
            write.awaitValue();
            write.checksum = resultChecksum(write.encode);
        } else {
            writeResultFile(pathOf(write.name), write.checksum, write.encode,
                            write.retain == Retain::Passing ? Lifetime::Brief : Lifetime::Lasting);
        }
        return nullptr;
    } catch (...) {
        return std::current_exception();
    }

    void finish(const Write& write, const std::exception_ptr& error) {
        Entry& entry = entries.at(write.name);
        entry.write.reset();
        byUse[entry.lastUse] = write.name;
        if (error || write.retain == Retain::Forget) forget(write.name);
        if (error && !failure) failure = error;
        if (write.retain == Retain::Forget) --unfinishedToForget;
        --unfinished;
    }

    void serve(Crew& crew, const std::stop_token& stop) {
        std::unique_lock lock(mutex);
        while (crew.wanted.wait(lock, stop, [&crew] { return !crew.backlog.empty(); })) {
            const std::shared_ptr<Write> write = std::move(crew.backlog.front());
            crew.backlog.pop_front();
            ++crew.busy;
            lock.unlock();
            const std::exception_ptr error = advance(*write);
            lock.lock();
            --crew.busy;
            if (error || &crew == &writers) {
                finish(*write, error);
            } else {
                entries.at(write->name).checksum = write->checksum;
                handTo(writers, write);
            }
            changed.notify_all();
        }
    }

    /// Forgets the least recently used results until their share of the back end's memory is in use. False if
    /// too few are on disk and idle.
    bool makeRoom() {
        const std::size_t limit = (backend.bytesInUse() + backend.bytesFree()) / 3 * (keepsMore() ? 2 : 1);
        for (auto oldest = byUse.begin(); oldest != byUse.end() && backend.bytesInUse() > limit;) {
            const std::string name = (oldest++)->second;
            const Entry& entry = entries.at(name);
            if (entry.value.use_count() > (entry.encodeForShelf ? 2 : 1)) continue;
            if (entry.encodeForShelf) shelf.put(name, entry.checksum, entry.encodeForShelf);
            drop(name);
            isShort = true;
        }
        if (backend.bytesInUse() <= limit) return true;
        startPassing();
        return false;
    }

    void drain(std::unique_lock<std::mutex>& lock) {
        startPassing();
        changed.wait(lock, [this] { return unfinished == 0; });
    }

    void throwFailure() {
        if (failure) std::rethrow_exception(std::exchange(failure, nullptr));
    }
};

ResultStore::ResultStore(const std::filesystem::path& projectFolder, Backend& backend)
    : state_(new State{.folder = projectFolder / "results", .backend = backend}) {}

ResultStore::~ResultStore() {
    std::unique_lock lock(state_->mutex);
    state_->drain(lock);
}

Backend& ResultStore::backend() const {
    return state_->backend;
}

void ResultStore::putErased(const std::string& name, std::shared_ptr<const void> value, Retain retain,
                            Archive::Encode encode) {
    State& state = *state_;
    const auto write = std::make_shared<Write>(Write{name, retain, std::move(encode), state.backend.mark()});
    std::unique_lock lock(state.mutex);
    const int& backlog = state.makeRoom() ? state.unfinishedToForget : state.unfinished;
    state.changed.wait(lock, [&] { return backlog < kLongestBacklog && !state.isWriting(name); });
    state.throwFailure();
    state.forget(name);
    state.entries[name] = {.value = std::move(value),
                           .write = write,
                           .lastUse = ++state.clock,
                           .encodeForShelf = state.keepsMore() ? write->encode : nullptr};
    if (retain == Retain::Passing)
        state.passing.push_back(write);
    else
        state.start(write);
    state.startPassing(write->since - kLongestStay);
}

std::shared_ptr<const void> ResultStore::getErased(const std::string& name, Retain retain, int format,
                                                   Decode decode) {
    State& state = *state_;
    std::unique_lock lock(state.mutex);
    if (const auto entry = state.entries.find(name); entry != state.entries.end()) {
        state.touch(name, entry->second);
        return entry->second.value;
    }
    const std::optional<ResultShelf::Item> shelved = state.shelf.find(name);
    if (retain == Retain::Keep) state.makeRoom();
    lock.unlock();
    const std::optional<ResultFile> file = shelved ? std::nullopt : readResultFile(state.pathOf(name));
    if (!shelved && !file) return nullptr;
    Archive archive =
        shelved ? shelved->reader(state.backend, format) : Archive(file->contents, state.backend, format);
    std::shared_ptr<const void> value = decode(archive);
    if (retain != Retain::Keep) return value;
    lock.lock();
    const std::string& checksum = shelved ? shelved->checksum : file->checksum;
    state.touch(name, state.entries.try_emplace(name, Entry{value, checksum}).first->second);
    if (file && state.isShort && state.keepsMore()) state.shelf.put(name, checksum, file->contents);
    return value;
}

std::string ResultStore::checksumOf(const std::string& name, Check check) {
    State& state = *state_;
    std::unique_lock lock(state.mutex);
    if (const auto entry = state.entries.find(name); entry != state.entries.end())
        state.start(entry->second.write);
    state.changed.wait(lock, [&] { return !state.isWriting(name) || !state.entries[name].checksum.empty(); });
    if (state.isWriting(name)) return state.entries[name].checksum;
    lock.unlock();
    const std::filesystem::path path = state.pathOf(name);
    std::string checksum = check == Check::Header ? peekResultFile(path) : verifyResultFile(path);
    lock.lock();
    // What is in memory must not hide that the file is gone or has been replaced.
    if (const auto entry = state.entries.find(name); entry != state.entries.end())
        if (!entry->second.write && entry->second.checksum != checksum) state.forget(name);
    if (const auto shelved = state.shelf.find(name); shelved && shelved->checksum != checksum)
        state.shelf.remove(name);
    return checksum;
}

std::vector<std::string> ResultStore::namesEndingIn(const std::string& suffix) const {
    std::vector<std::string> names;
    std::error_code error;
    for (const std::filesystem::directory_entry& file :
         std::filesystem::directory_iterator(state_->folder, error))
        if (file.path().native().ends_with(suffix)) names.push_back(file.path().filename());
    return names;
}

void ResultStore::remove(const std::string& name) {
    State& state = *state_;
    std::unique_lock lock(state.mutex);
    state.changed.wait(lock, [&] { return !state.isWriting(name); });
    state.forget(name);
    std::error_code ignored;
    std::filesystem::remove(state.pathOf(name), ignored);
}

std::shared_ptr<const void> ResultStore::keepMore() {
    return state_->moreKept;
}

void ResultStore::emptyShelf() {
    const std::scoped_lock lock(state_->mutex);
    state_->shelf.clear();
    state_->isShort = false;
    for (auto& [name, entry] : state_->entries) entry.encodeForShelf = nullptr;
}

void ResultStore::flush() {
    std::unique_lock lock(state_->mutex);
    state_->drain(lock);
    state_->throwFailure();
}

}  // namespace maquette
