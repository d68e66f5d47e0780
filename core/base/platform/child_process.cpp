#include "core/base/platform/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "core/base/text.h"

namespace maquette {

ChildProcess::ChildProcess(std::vector<std::string> words)
    : messages_(fdopen(memfd_create("messages", MFD_CLOEXEC), "r")) {
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    int ends[2];
    if (!messages_ || pipe2(ends, O_CLOEXEC) != 0) return;
    output_.reset(fdopen(ends[0], "r"));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(messages_.get()), STDERR_FILENO);
    if (posix_spawnp(&id_, arguments[0], &actions, nullptr, arguments.data(), environ) != 0) id_ = 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
}

ChildProcess::~ChildProcess() {
    if (!started()) return;
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
}

std::string ChildProcess::readAll() {
    std::string text;
    for (int letter = 0; (letter = std::fgetc(output())) != EOF;) text += char(letter);
    return text;
}

bool ChildProcess::succeeded() {
    int status = 0;
    return started() && waitpid(std::exchange(id_, 0), &status, 0) > 0 && status == 0;
}

std::string ChildProcess::firstMessage() {
    char line[200] = "";
    std::rewind(messages_.get());
    return std::string(trimmed(std::fgets(line, sizeof line, messages_.get()) != nullptr ? line : ""));
}

}  // namespace maquette
