#!/usr/bin/env bash
# Checks the C API as C and C++ projects meet it. It needs cmake, valgrind and a C++ compiler.
set -euo pipefail
cd "$(dirname "$0")/.."

target="$(realpath -m "${CARGO_TARGET_DIR:-target}")"
out="$target/c"
strict=(-Wall -Wextra -pedantic -Werror)
cargo_options=(-DABILIUM_CARGO_PROFILE=dev "-DABILIUM_CARGO_TARGET_DIR=$target")
memcheck=(valgrind --quiet --error-exitcode=2 --leak-check=full)

cc -std=c99 "${strict[@]}" -fsyntax-only -x c capi/include/abilium.h
c++ -std=c++17 "${strict[@]}" -fsyntax-only -x c++ capi/include/abilium.h

# The compiler lays the structs out as tests/abi.txt says. A struct's last size is today's.
if [ "$(getconf LONG_BIT)" = 64 ]; then
  awk '$1 == "field" { printf "_Static_assert(offsetof(%s, %s) == %s, \"\");\n", $2, $3, $4 }
       $1 == "size" { sizes[$2] = $3 }
       END { for (name in sizes) printf "_Static_assert(sizeof(%s) == %s, \"\");\n", name, sizes[name] }' \
    capi/tests/abi.txt | cc -std=c11 "${strict[@]}" -fsyntax-only -include capi/include/abilium.h -x c -
fi

# The tests in C, and the scripted fight against its twin in Rust.
cmake -S . -B "$out/tests" "${cargo_options[@]}" -DABILIUM_BUILD_TESTS=ON
cmake --build "$out/tests"
ctest --test-dir "$out/tests" --output-on-failure --parallel 2

# The guide's C blocks make one program.
awk '/^```/ { inside = ($0 == "```c"); next } inside' docs/embedding-c.md > "$out/guide.c"
cc -std=c99 "${strict[@]}" -Icapi/include "$out/guide.c" "$target/debug/libabilium_capi.a" \
  -lpthread -ldl -lm -o "$out/guide"
"$out/guide"

# Each struct of the C++ header's records is laid out as its namesake in C.
records="$(sed -n 's/^struct \(.*\) {$/Abilium\1/p' capi/include/abilium/records.hpp | xargs)"
awk -v records=" $records " '$1 == "field" && index(records, " " $2 " ") {
       own = "abilium::" substr($2, 8)
       printf "static_assert(offsetof(%s, %s) == offsetof(%s, %s));\n", own, $3, $2, $3
       printf "static_assert(sizeof(%s::%s) == sizeof(%s::%s) && sizeof(%s) == sizeof(%s));\n", own, $3, $2, $3, own, $2 }' \
  capi/tests/abi.txt | c++ -std=c++17 "${strict[@]}" -fsyntax-only -include capi/include/abilium.hpp -x c++ -

# The C++ header's tests and its guide. Optimising shows up any aliasing between its structs and C's.
run_cpp() {
  c++ -std=c++17 -O2 -g -fno-exceptions -fno-rtti "${strict[@]}" -Wconversion -Wshadow -Icapi/include \
    "-DPACK_PATH=\"$PWD/capi/tests/c/pack.toml\"" "$1" "$target/debug/libabilium_capi.a" -lpthread -ldl -lm -o "$out/cpp"
  (cd "$out" && "${@:2}" ./cpp)
}
run_cpp capi/tests/cpp/wrapper.cpp "${memcheck[@]}" --num-callers=30 "--suppressions=$PWD/capi/valgrind.supp"
awk '/^```/ { inside = ($0 == "```cpp"); next } inside' docs/embedding-cpp.md > "$out/guide.cpp"
run_cpp "$out/guide.cpp"

build_example() {
  local folder="$out/$1"
  shift
  cmake -S examples/cpp -B "$folder" "-DCMAKE_CXX_FLAGS=${strict[*]}" "$@"
  cmake --build "$folder"
}

# The C++ example: static through add_subdirectory, then shared through find_package.
build_example subdirectory "${cargo_options[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_abilium=ON
"${memcheck[@]}" "$out/subdirectory/game"

rm -rf "$out/prefix"
cmake --install "$out/tests" --prefix "$out/prefix"
build_example package "-DCMAKE_PREFIX_PATH=$out/prefix" -DBUILD_SHARED_LIBS=ON
ldd "$out/package/game" | grep -F "$out/prefix"
"$out/package/game"
