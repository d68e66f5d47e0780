#include "core/io/output_format.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/file.h"

namespace maquette {

void requireExtension(const std::filesystem::path& path, std::vector<std::string> extensions,
                      const char* cause) {
    if (std::ranges::count(extensions, extensionOf(path)) > 0) return;
    const std::string last = extensions.back();
    extensions.pop_back();
    throw Error({.code = "unknown_format",
                 .subject = path.string(),
                 .cause = cause,
                 .remedy = "End the name with " + joined(extensions, ", ") +
                           (extensions.empty() ? "" : " or ") + last + '.'});
}

}  // namespace maquette
