#pragma once

#include <cstddef>
#include <memory>

namespace maquette {

namespace detail {
using RangeFunction = void (*)(const void* context, std::size_t begin, std::size_t end);
void parallelRanges(std::size_t count, std::size_t grain, RangeFunction function, const void* context);
}  // namespace detail

/// Calls `body(begin, end)` on the host's threads for ranges that cover [0, count). Ranges start at
/// multiples of `grain` whatever the number of threads. The first exception is thrown again here.
template <class Body>
void parallelRanges(std::size_t count, std::size_t grain, const Body& body) {
    const auto call = [](const void* context, std::size_t begin, std::size_t end) {
        (*static_cast<const Body*>(context))(begin, end);
    };
    detail::parallelRanges(count, grain, call, &body);
}

/// Calls `body(i)` on the host's threads, for work that is large per index.
template <class Body>
void parallelFor(std::size_t count, const Body& body) {
    parallelRanges(count, 1, [&body](std::size_t index, std::size_t) { body(index); });
}

[[nodiscard]] int threadCount();

/// Caps the threads of every parallel loop while it lives; 0 leaves all cores in use.
class ThreadLimit {
public:
    explicit ThreadLimit(int threads);

private:
    std::shared_ptr<void> control_;
};

}  // namespace maquette
