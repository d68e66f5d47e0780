#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

namespace maquette {

/// Another program, found on the PATH and started without a shell, so that its arguments stay text.
class ChildProcess {
public:
    /// The first word is the program.
    explicit ChildProcess(std::vector<std::string> words);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    /// Kills it if it still runs.
    ~ChildProcess();

    /// The other functions require it.
    [[nodiscard]] bool started() const { return id_ > 0; }
    /// Its standard output.
    [[nodiscard]] std::FILE* output() const { return output_.get(); }
    [[nodiscard]] std::string readAll();
    /// Waits for its end.
    [[nodiscard]] bool succeeded();
    /// The first line of its standard error.
    [[nodiscard]] std::string firstMessage();

private:
    struct Close {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };
    std::unique_ptr<std::FILE, Close> messages_, output_;
    int id_ = 0;
};

}  // namespace maquette
