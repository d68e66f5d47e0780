#pragma once

namespace maquette {

/// Wall-clock time since it was made.
class Stopwatch {
public:
    Stopwatch();
    [[nodiscard]] double seconds() const;

private:
    double start_;
};

}  // namespace maquette
