#include "core/project/parts.h"

#include <fnmatch.h>
#include <algorithm>
#include <iomanip>
#include <map>
#include <sstream>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/io/file.h"
#include "core/project/file_hash.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

/// Hashes by the path below the folder. A part has two while it is being replaced.
using Record = std::multimap<fs::path, std::string>;

bool isThere(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(fs::symlink_status(path, ignored));
}

/// A record may be a stranger's, so it can name nothing outside its folder.
Record readRecord(const fs::path& file) {
    Record record;
    if (std::error_code ignored; !fs::is_regular_file(file, ignored)) return record;
    const fs::path folder = resolved(fs::absolute(file).parent_path());
    std::istringstream lines(readFile(file));
    for (std::string hash, name; lines >> hash >> std::quoted(name);)
        if (const fs::path path = folder / name; path.has_filename() &&
                                                 isWithin(path.lexically_normal(), folder) &&
                                                 isWithin(resolved(path.parent_path()), folder))
            record.emplace(name, hash);
    return record;
}

void writeRecord(const fs::path& file, const Record& record) {
    std::ostringstream lines;
    for (const auto& [name, hash] : record) lines << hash << ' ' << std::quoted(name.string()) << '\n';
    writeFile(file, lines.str());
}

bool isUnchanged(const Record& record, const fs::path& folder, const fs::path& name) try {
    const auto [first, last] = record.equal_range(name);
    if (std::error_code ignored;
        first == last || !fs::is_regular_file(fs::symlink_status(folder / name, ignored)))
        return false;
    return std::any_of(first, last,
                       [now = hashOfFile(folder / name)](const auto& one) { return one.second == now; });
} catch (const Error&) {
    return false;
}

/// Paths below the folder.
std::vector<fs::path> matchesOf(const fs::path& folder, const fs::path& pattern) {
    std::vector<fs::path> found{fs::path()};
    for (const fs::path& step : pattern) {
        std::vector<fs::path> deeper;
        std::error_code ignored;
        for (const fs::path& parent : found)
            for (const fs::directory_entry& entry : fs::directory_iterator(folder / parent, ignored))
                if (fnmatch(step.c_str(), entry.path().filename().c_str(), FNM_PERIOD) == 0)
                    deeper.push_back(parent / entry.path().filename());
        found = std::move(deeper);
    }
    return found;
}

std::set<fs::path> affectedNames(const Parts& parts, const Record& record) {
    std::set<fs::path> names;
    for (const auto& [name, hash] : record)
        if (isThere(parts.folder / name)) names.insert(name);
    for (const std::string& claim : parts.claims)
        for (const fs::path& name : matchesOf(parts.folder, claim)) names.insert(name);
    names.erase(parts.named);
    return names;
}

/// With the folders that this leaves empty.
void removePart(const fs::path& folder, const fs::path& name) {
    fs::remove(folder / name);
    std::error_code notEmpty;
    for (fs::path parent = name.parent_path(); !parent.empty(); parent = parent.parent_path())
        if (!fs::is_symlink(folder / parent)) fs::remove(folder / parent, notEmpty);
}

}  // namespace

std::set<fs::path> Parts::affected() const {
    std::set<fs::path> files;
    for (const fs::path& name : affectedNames(*this, readRecord(folder / record)))
        files.insert(folder / name);
    return files;
}

std::vector<fs::path> Parts::foreign() const {
    const Record earlier = readRecord(folder / record);
    const std::set<fs::path> unique = affectedNames(*this, earlier);
    std::vector<fs::path> files(unique.begin(), unique.end());
    parallelFor(files.size(), [&](std::size_t i) {
        files[i] = isUnchanged(earlier, folder, files[i]) ? fs::path() : folder / files[i];
    });
    std::erase(files, fs::path());
    for (const std::string& pattern : earlier.empty() ? reserves : std::vector<std::string>())
        for (const fs::path& name : matchesOf(folder, pattern))
            if (!unique.contains(name)) files.push_back(folder / name);
    return files;
}

bool Parts::isClaimed(const fs::path& path) const {
    const fs::path name = resolved(path).lexically_relative(resolved(folder));
    return std::ranges::any_of(claims, [&](const std::string& claim) {
        return fnmatch(claim.c_str(), name.c_str(), FNM_PATHNAME | FNM_PERIOD) == 0;
    });
}

void Parts::check(Overwrite overwrite) const {
    if (std::error_code ignored; fs::exists(folder, ignored) && !fs::is_directory(folder, ignored))
        refuseOutput(folder, "it is a file", "Name a folder.");
    if (overwrite == Overwrite::Anything) return;
    if (const std::vector<fs::path> files = foreign(); !files.empty())
        refuseOutput(files.front(),
                     "it is in the way, and Maquette did not write it, or it has changed since",
                     "Choose another place, or give --overwrite to replace it.");
}

Parts colmapParts(const fs::path& folder) {
    Parts parts{folder, std::string(".model") + kExportRecordSuffix};
    for (const std::string place : {"", "part-[0-9]/", "part-[0-9][0-9]/"})
        for (const char* stem : {"cameras", "images", "points3D", "rigs", "frames"})
            for (const char* extension : {".bin", ".txt"}) parts.claims.push_back(place + stem + extension);
    return parts;
}

StagedParts::StagedParts(Parts parts, Overwrite overwrite)
    : parts_(std::move(parts)), overwrite_(overwrite), hidden_(parts_.folder / temporaryName()) {
    parts_.check(overwrite);
    sweepTemporaries(parts_.folder);
    isNewFolder_ = !isThere(parts_.folder);
    std::error_code error;
    if (fs::create_directories(hidden_, error); error) failToWrite(parts_.folder, error);
}

StagedParts::~StagedParts() {
    std::error_code ignored;
    fs::remove_all(hidden_, ignored);
    if (isNewFolder_) fs::remove(parts_.folder, ignored);  // Only if it is empty.
}

void StagedParts::commit() try {
    const fs::path& folder = parts_.folder;
    Record written;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(hidden_))
        if (entry.is_regular_file())
            written.emplace(entry.path().lexically_relative(hidden_), hashOfFile(entry));
    // Writing may have taken minutes, so look again, and at the very names.
    for (const auto& [name, hash] : written)
        if (name != parts_.named && !parts_.isClaimed(folder / name) && isThere(folder / name))
            parts_.claims.push_back(name);
    parts_.reserves.clear();
    parts_.check(overwrite_);

    Record both = readRecord(folder / parts_.record);
    const std::set<fs::path> earlier = affectedNames(parts_, both);
    both.insert(written.begin(), written.end());
    writeRecord(folder / parts_.record, both);
    std::set<fs::path> folders{folder};
    for (const auto& [name, hash] : written) {
        fs::create_directories(*folders.insert((folder / name).parent_path()).first);
        fs::rename(hidden_ / name, folder / name);
    }
    for (const fs::path& name : earlier)
        if (!written.contains(name)) removePart(folder, name);
    if (both.size() > written.size()) writeRecord(folder / parts_.record, written);
    for (const fs::path& changed : folders) syncFolder(changed);
} catch (const fs::filesystem_error& error) {
    failToWrite(parts_.folder, error.code());
}

std::set<fs::path> exportedFilesIn(const fs::path& folder) {
    std::set<fs::path> files;
    for (const fs::path& file : matchesOf(folder, std::string(".*") + kExportRecordSuffix)) {
        const Record record = readRecord(folder / file);
        for (const auto& [name, hash] : record)
            if (!name.has_parent_path() && isUnchanged(record, folder, name)) files.insert(folder / name);
    }
    return files;
}

void refuseOutput(const fs::path& path, std::string cause, std::string remedy) {
    throw Error({.code = "bad_output",
                 .subject = path.string(),
                 .cause = std::move(cause),
                 .remedy = std::move(remedy)});
}

fs::path resolved(const fs::path& path) {
    std::error_code error;
    fs::path real = fs::weakly_canonical(fs::absolute(path), error);
    if (error) real = fs::absolute(path).lexically_normal();
    return real.has_filename() ? real : real.parent_path();
}

bool isWithin(const fs::path& path, const fs::path& folder) {
    return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

}  // namespace maquette
