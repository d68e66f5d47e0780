#include "core/io/staged_folder.h"

#include <cerrno>
#include <cstdlib>

#include "core/base/error.h"
#include "core/base/text.h"

namespace maquette {

namespace fs = std::filesystem;

StagedFolder::StagedFolder(const fs::path& target) : target_(fs::absolute(target)) {
    if (!target_.has_filename()) target_ = target_.parent_path();
    // Inside a target that exists, since it may be the root of a disk of its own.
    std::error_code error;
    const fs::path parent = fs::is_directory(target_, error) ? target_ : target_.parent_path();
    fs::create_directories(parent, error);
    check(error);
    std::string name = (parent / ".maquette-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) check({errno, std::generic_category()});
    hidden_ = name;
}

StagedFolder::~StagedFolder() {
    std::error_code ignored;
    fs::remove_all(hidden_, ignored);
}

void StagedFolder::commit(const std::vector<std::string>& entries) {
    std::error_code error, ignored;
    const auto moveIfThere = [&](const fs::path& from, const fs::path& to) {
        if (fs::exists(fs::symlink_status(from, ignored))) fs::rename(from, to, error);
        check(error);
    };
    if (!fs::is_directory(target_, ignored)) return moveIfThere(path(), target_);
    for (const std::string& entry : entries) {
        moveIfThere(target_ / entry, hidden_ / ("old-" + entry));
        moveIfThere(path() / entry, target_ / entry);
    }
}

void StagedFolder::check(const std::error_code& error) const {
    if (!error) return;
    throw Error({.code = "unwritable",
                 .subject = target_.string(),
                 .cause = "it cannot be written: " + lowerCase(error.message()),
                 .remedy = "Choose a place where you may make a folder, with room to spare.",
                 .fault = Fault::Job});
}

}  // namespace maquette
