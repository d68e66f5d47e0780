maquette_add_tests(.)
add_dependencies(test-cli maquette)
