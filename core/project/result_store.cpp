#include "core/project/result_store.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "core/base/error.h"
#include "core/project/hash.h"
#include "core/project/result_file.h"

namespace maquette {
namespace {

constexpr std::size_t kWriterCount = 4;  // They mostly wait for the disk.
constexpr std::size_t kLongestBacklog = 64;

struct Entry {
    std::shared_ptr<const void> value;
    std::string checksum;  ///< Empty until a writer has encoded the value.
    bool writing = false;
    std::uint64_t lastUse = 0;
};

struct Write {
    std::string name;
    ResultStore::Retain retain;
    std::function<void(Archive&)> encode;
};

}  // namespace

struct ResultStore::State {
    std::filesystem::path folder;
    Backend& backend;
    std::mutex mutex;
    std::condition_variable_any changed;
    std::map<std::string, Entry> entries;
    std::deque<Write> backlog;
    std::uint64_t clock = 0;
    int unfinished = 0;
    std::exception_ptr failure;
    std::vector<std::jthread> writers;

    /// Names also come from files, which may be a stranger's.
    std::filesystem::path pathOf(const std::string& name) const {
        const bool plain =
            name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == std::string::npos;
        return folder / (plain && !name.starts_with('.') ? name : "invalid");
    }

    bool isWriting(const std::string& name) const {
        const auto entry = entries.find(name);
        return entry != entries.end() && entry->second.writing;
    }

    void write(const Write& task) {
        Archive archive;
        task.encode(archive);
        const std::string checksum = hashOf(archive.pieces());
        {
            const std::scoped_lock lock(mutex);
            entries[task.name].checksum = checksum;
        }
        changed.notify_all();
        writeResultFile(pathOf(task.name), checksum, archive.pieces());
    }

    void serve(const std::stop_token& stop) {
        std::unique_lock lock(mutex);
        while (changed.wait(lock, stop, [this] { return !backlog.empty(); })) {
            Write task = std::move(backlog.front());
            backlog.pop_front();
            lock.unlock();
            std::exception_ptr error;
            try {
                write(task);
            } catch (...) {
                error = std::current_exception();
            }
            task.encode = {};
            lock.lock();
            entries[task.name].writing = false;
            if (error || task.retain == Retain::Forget) entries.erase(task.name);
            if (error && !failure) failure = error;
            --unfinished;
            changed.notify_all();
        }
    }

    /// Forgets the least recently used results until a third of the back end's memory is in use.
    void makeRoom() {
        const std::size_t limit = (backend.bytesInUse() + backend.bytesFree()) / 3;
        while (backend.bytesInUse() > limit) {
            auto oldest = entries.end();
            for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
                const bool idle = !entry->second.writing && entry->second.value.use_count() == 1;
                if (idle && (oldest == entries.end() || entry->second.lastUse < oldest->second.lastUse))
                    oldest = entry;
            }
            if (oldest == entries.end()) return;
            entries.erase(oldest);
        }
    }

    void throwFailure() {
        if (failure) std::rethrow_exception(std::exchange(failure, nullptr));
    }
};

ResultStore::ResultStore(const std::filesystem::path& projectFolder, Backend& backend)
    : state_(new State{.folder = projectFolder / "results", .backend = backend}) {}

ResultStore::~ResultStore() = default;

Backend& ResultStore::backend() const {
    return state_->backend;
}

void ResultStore::putErased(const std::string& name, std::shared_ptr<const void> value, Retain retain,
                            Encode encode) {
    State& state = *state_;
    std::unique_lock lock(state.mutex);
    state.changed.wait(lock,
                       [&] { return state.backlog.size() < kLongestBacklog && !state.isWriting(name); });
    state.throwFailure();
    state.makeRoom();
    state.entries[name] = {.value = std::move(value), .writing = true, .lastUse = ++state.clock};
    state.backlog.push_back({name, retain, std::move(encode)});
    if (++state.unfinished > int(state.writers.size()) && state.writers.size() < kWriterCount)
        state.writers.emplace_back([&state](const std::stop_token& stop) { state.serve(stop); });
    state.changed.notify_all();
}

std::shared_ptr<const void> ResultStore::getErased(const std::string& name, Retain retain, int format,
                                                   Decode decode) {
    State& state = *state_;
    std::unique_lock lock(state.mutex);
    if (const auto entry = state.entries.find(name); entry != state.entries.end()) {
        entry->second.lastUse = ++state.clock;
        return entry->second.value;
    }
    if (retain == Retain::Keep) state.makeRoom();
    lock.unlock();
    const std::optional<ResultFile> file = readResultFile(state.pathOf(name));
    if (!file) return nullptr;
    Archive archive(file->contents(), state.backend, format);
    std::shared_ptr<const void> value = decode(archive);
    lock.lock();
    if (retain == Retain::Keep)
        state.entries.try_emplace(name, Entry{value, file->checksum, false, ++state.clock});
    return value;
}

std::string ResultStore::checksumOf(const std::string& name, Check check) {
    State& state = *state_;
    std::unique_lock lock(state.mutex);
    state.changed.wait(lock, [&] { return !state.isWriting(name) || !state.entries[name].checksum.empty(); });
    if (state.isWriting(name)) return state.entries[name].checksum;
    lock.unlock();
    const std::filesystem::path path = state.pathOf(name);
    std::string checksum =
        check == Check::Header ? peekResultFile(path) : readResultFile(path).value_or(ResultFile{}).checksum;
    lock.lock();
    // What is in memory must not hide that the file is gone or has been replaced.
    if (const auto entry = state.entries.find(name); entry != state.entries.end())
        if (!entry->second.writing && entry->second.checksum != checksum) state.entries.erase(entry);
    return checksum;
}

bool ResultStore::hasAny(const std::string& prefix, const std::string& suffix) const {
    std::error_code error;
    const std::filesystem::directory_iterator files(state_->folder, error);
    return std::any_of(begin(files), end(files), [&](const std::filesystem::directory_entry& file) {
        const std::string name = file.path().filename().string();
        return name.starts_with(prefix) && name.ends_with(suffix);
    });
}

void ResultStore::remove(const std::string& name) {
    State& state = *state_;
    std::unique_lock lock(state.mutex);
    state.changed.wait(lock, [&] { return !state.isWriting(name); });
    state.entries.erase(name);
    std::error_code ignored;
    std::filesystem::remove(state.pathOf(name), ignored);
}

void ResultStore::flush() {
    std::unique_lock lock(state_->mutex);
    state_->changed.wait(lock, [this] { return state_->unfinished == 0; });
    state_->throwFailure();
}

}  // namespace maquette
