#include "core/base/error.h"

namespace maquette {
namespace {

std::string sentence(const ErrorInfo& info) {
    std::string text = info.subject.empty() ? info.cause : info.subject + ": " + info.cause;
    text += '.';
    return info.remedy.empty() ? text : text + ' ' + info.remedy;
}

}  // namespace

Error::Error(ErrorInfo info) : std::runtime_error(sentence(info)), info_(std::move(info)) {}

void require(bool condition, const char* expectation) {
    if (condition) return;
    throw Error({.code = "internal",
                 .subject = "Maquette",
                 .cause = std::string("an internal check failed (") + expectation + ")",
                 .remedy = "This is a bug; please report it.",
                 .fault = Fault::Job});
}

}  // namespace maquette
