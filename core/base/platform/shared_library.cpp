#include "core/base/platform/shared_library.h"

#include <dlfcn.h>

#include "core/base/error.h"

namespace maquette {
namespace {

[[noreturn]] void refuse(const std::string& fileName, const char* purpose, const char* problem) {
    throw Error({.code = "missing_library",
                 .subject = fileName,
                 .cause = std::string("this library is needed for ") + purpose + ", but " + problem,
                 .remedy = "Install the package of your system that has it.",
                 .fault = Fault::Job});
}

}  // namespace

SharedLibrary::SharedLibrary(std::string fileName, const char* purpose)
    : fileName_(std::move(fileName)), purpose_(purpose), handle_(dlopen(fileName_.c_str(), RTLD_LAZY)) {
    if (handle_ == nullptr) refuse(fileName_, purpose_, "it is not installed");
}

void* SharedLibrary::find(const char* symbol) const {
    void* address = dlsym(handle_, symbol);
    if (address == nullptr) refuse(fileName_, purpose_, "the installed one is too old");
    return address;
}

}  // namespace maquette
