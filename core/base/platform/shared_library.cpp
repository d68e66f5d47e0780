#include "core/base/platform/shared_library.h"

#include <dlfcn.h>

#include "core/base/error.h"

namespace maquette {

SharedLibrary::SharedLibrary(std::string fileName, const char* purpose, const char* remedy)
    : fileName_(std::move(fileName)),
      purpose_(purpose),
      remedy_(remedy),
      handle_(dlopen(fileName_.c_str(), RTLD_LAZY)) {
    if (handle_ != nullptr) return;
    const std::string reason = dlerror();
    refuse(reason.starts_with(fileName_ + ": cannot open") ? "it is not installed"
                                                           : ("it does not load (" + reason + ")").c_str());
}

void* SharedLibrary::find(const char* symbol) const {
    void* address = dlsym(handle_, symbol);
    if (address == nullptr) refuse("the installed one is too old");
    return address;
}

void SharedLibrary::refuse(const char* problem) const {
    throw Error({.code = "missing_library",
                 .subject = fileName_,
                 .cause = std::string("this library is needed for ") + purpose_ + ", but " + problem,
                 .remedy = remedy_,
                 .fault = Fault::Job});
}

}  // namespace maquette
