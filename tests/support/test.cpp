#include "tests/support/test.h"

#include <QCoreApplication>
#include <cstdio>
#include <filesystem>
#include <map>

#include "app/backends.h"

namespace maquette::test {
namespace {

std::map<std::string, QObject* (*)()>& testClasses() {
    static std::map<std::string, QObject* (*)()> classes;
    return classes;
}

/// Prints what is wrong with the program as a whole, and returns how many things are.
int countSetUpFaults() {
    int faults = 0;
    for (const std::string& name : kernelsMissingOnCuda()) {
        std::fprintf(stderr, "FAIL: %s is in no KernelSet under gpu/\n", name.c_str());
        ++faults;
    }
    if (qEnvironmentVariableIsSet("MAQUETTE_REQUIRE_GPU") && backendNamed("cuda") == nullptr) {
        std::fprintf(stderr, "FAIL: MAQUETTE_REQUIRE_GPU is set, but CUDA does not start\n");
        ++faults;
    }
    return faults;
}

}  // namespace

QObject* (*makeApplication)(int&, char**) = [](int& argc, char** argv) -> QObject* {
    return new QCoreApplication(argc, argv);
};

bool enter(const char* file, QObject* (*make)()) {
    return testClasses().emplace(std::filesystem::path(file).stem().string(), make).second;
}

void addBackendRows() {
    QTest::addColumn<QString>("backendName");
    const QString only = qEnvironmentVariable("MAQUETTE_TEST_BACKEND");
    for (const char* name : {"cpu", "cuda"})
        if (only.isEmpty() || only == name) QTest::newRow(name) << QString(name);
}

Backend* backendNamed(const QString& name) {
    static std::map<QString, std::unique_ptr<Backend>> backends;
    if (const auto [entry, isNew] = backends.try_emplace(name); isNew)
        static_cast<void>(
            errorCodeOf([&, &slot = entry->second] { slot = chooseBackend(name.toStdString()).backend; }));
    return backends[name].get();
}

Backend& cpu() {
    return *backendNamed("cpu");
}

std::string dataPath(const std::string& relative) {
    const std::filesystem::path root = qEnvironmentVariable("MAQUETTE_TEST_DATA").toStdString();
    return !root.empty() && std::filesystem::exists(root / relative) ? (root / relative).string() : "";
}

}  // namespace maquette::test

/// Usage: test-FOLDER [FILE_STEM [QT TEST ARGUMENTS]]. Without a stem it runs every class.
int main(int argc, char** argv) {
    namespace test = maquette::test;
    const std::unique_ptr<QObject> application(test::makeApplication(argc, argv));
    QStringList arguments = QCoreApplication::arguments();
    const std::string only = argc > 1 && argv[1][0] != '-' ? arguments.takeAt(1).toStdString() : "";
    int failures = test::countSetUpFaults(), classesRun = 0;
    for (const auto& [stem, make] : test::testClasses()) {
        if (!only.empty() && stem != only) continue;
        failures += QTest::qExec(std::unique_ptr<QObject>(make()).get(), arguments);
        ++classesRun;
    }
    return failures == 0 && classesRun > 0 ? 0 : 1;
}
