#include "core/project/sorting.h"

#include <fmt/core.h>

#include "core/base/listing.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/io/image_file.h"

namespace maquette::sorting {

void File::become(Role newRole, std::string why) {
    if (isRuled) return;
    role = newRole;
    reason = std::move(why);
}

Files Pool::with(Role role) {
    Files found;
    for (File& file : files)
        if (file.role == role && !file.isClaimed) found.push_back(&file);
    return found;
}

Files Pool::named(std::string_view lowerCaseName) {
    Files found = with(Role::Other);
    std::erase_if(found, [&](const File* file) {
        return file->isRuled || lowerCase(file->path.filename().string()) != lowerCaseName;
    });
    return found;
}

void Pool::doubt(const Files& some, const char* message) {
    std::vector<std::string> names;
    for (const File* file : some) names.push_back(file->name);
    if (!names.empty())
        warnings.push_back({"ambiguous_role", fmt::format(fmt::runtime(message), someOf(names))});
}

void readHeaders(const Files& files) {
    parallelFor(files.size(), [&](std::size_t index) {
        File& file = *files[index];
        try {
            if (!file.info) file.info = readPhotoInfo(file.path);
        } catch (const Error&) {
            file.info.emplace();  // The stage that needs the file reports it, with the cause.
        }
    });
}

std::string_view takeSuffix(std::string& text, std::span<const std::string_view> suffixes) {
    for (const std::string_view suffix : suffixes) {
        if (!text.ends_with(suffix) || text == suffix) continue;
        text.resize(text.size() - suffix.size());
        return suffix;
    }
    return {};
}

}  // namespace maquette::sorting
