#pragma once

#include "core/io/file.h"
#include "tests/cli/program.h"
#include "tests/support/scratch.h"

namespace maquette::test {

/// A folder to run `maquette` in, where it finds no other programs than the scripts that a test has written.
class MockMachine {
public:
    [[nodiscard]] std::filesystem::path operator/(const std::filesystem::path& name) const {
        return scratch_ / name;
    }

    void install(const std::string& program, const std::string& script) const {
        writeFile(scratch_ / "bin" / program, "#!/bin/sh\nPATH=/usr/bin:/bin\n" + script + '\n');
        std::filesystem::permissions(scratch_ / "bin" / program, std::filesystem::perms::owner_all);
    }

    /// `variables` are as NAME=VALUE.
    [[nodiscard]] std::unique_ptr<Program> start(const QString& line, QStringList variables = {}) const {
        variables << QString::fromStdString("PATH=" + (scratch_ / "bin").string());
        const auto prepare = [&] {
            qunsetenv("CUDA_VISIBLE_DEVICES");
            for (const QString& one : variables)
                qputenv(qPrintable(one.section('=', 0, 0)), one.section('=', 1).toLocal8Bit());
        };
        return std::make_unique<Program>(scratch_ / "", line.split(' '), prepare);
    }

    Outcome run(QString line, const QStringList& variables = {}) const {
        return start(line.insert(line.indexOf(' '), " --json"), variables)->finish();
    }

private:
    Scratch scratch_;
};

}  // namespace maquette::test
