#pragma once

#include <functional>
#include <future>
#include <mutex>
#include <nlohmann/json_fwd.hpp>

#include "app/backends.h"
#include "core/base/kernel_profile.h"
#include "core/pipeline/job_queue.h"

namespace maquette::cli {

using Json = nlohmann::json;

[[nodiscard]] std::string lineOf(const Warning& warning);

/// The options that every command has, and all its output: results go to standard output, progress and
/// messages to standard error.
class Console {
public:
    struct Options {
        std::string backend = "auto";
        bool json = false, quiet = false, profile = false;
        MemoryBudget budget;
    };
    explicit Console(Options options);
    ~Console();

    [[nodiscard]] bool wantsJson() const { return options_.json; }
    [[nodiscard]] const MemoryBudget& budget() const { return options_.budget; }
    /// Lets CUDA start, which takes a moment, while the command reads its inputs.
    void startBackend();
    /// Says which one is in use, and why, when it is first asked for.
    [[nodiscard]] Backend& backend();

    /// Runs the work through a job queue, showing its progress. Throws its error; Ctrl-C ends the program.
    void runJob(const std::function<void(JobControl&)>& work);

    /// A line on standard error, unless it is to be quiet. Any thread may call it.
    void say(const std::string& line);
    /// Says it now, and adds it to the `warnings` of the result. It is for what a project does not keep.
    void warn(const Warning& warning);
    /// Prints the document with --json, and otherwise the text.
    void result(const Json& given, const std::string& text = "");
    /// The exit status of a command that ends without an error.
    int status = 0;
    /// Reports the error and returns the exit status.
    [[nodiscard]] int fail(const ErrorInfo& error);

    /// Makes Ctrl-C and a request to terminate end the program with status 130.
    static void handleInterrupts();

private:
    void showProgress(const JobInfo& job);
    void write(const std::string& line);

    Options options_;
    bool terminal_;
    std::vector<Warning> warnings_;
    std::mutex mutex_;
    bool barShown_ = false;
    double lastPlainLineSeconds_ = 0;
    KernelProfile profile_;
    std::future<ChosenBackend> starting_;
    std::unique_ptr<Backend> backend_;
};

}  // namespace maquette::cli
