#include "core/base/stopwatch.h"

#include <chrono>

namespace maquette {
namespace {

double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

Stopwatch::Stopwatch() : start_(now()) {}

double Stopwatch::seconds() const {
    return now() - start_;
}

}  // namespace maquette
