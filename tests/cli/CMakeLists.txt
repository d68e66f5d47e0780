maquette_add_tests(.)
target_precompile_headers(test-cli PRIVATE ${commonHeaders} <QProcess> <QTest>)
add_dependencies(test-cli maquette)
