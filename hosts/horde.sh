# shellcheck shell=bash
# Sourced by a binding's `horde` script, which sets `root` and takes [UNITS [LIBRARY RUST_HORDE]].
#
# LIBRARY is libabilium_capi.so, and RUST_HORDE the program of the `horde` benchmark. Without them, it builds both.
# ROUNDS says how many times each side runs.

units="${1:-100000}"
pack="$root/benches/horde/horde.toml"
rounds="${ROUNDS:-3}"
if [[ ! $rounds =~ ^[1-9][0-9]*$ ]]; then
  echo "ROUNDS must be a positive number" >&2
  exit 2
fi
case $# in
  0 | 1)
    cargo build --manifest-path "$root/Cargo.toml" --locked --release --package abilium-capi
    library="$(realpath "${CARGO_TARGET_DIR:-$root/target}/release/libabilium_capi.so")"
    rust=(cargo bench --manifest-path "$root/Cargo.toml" --quiet --locked --package abilium-benches --bench horde --)
    ;;
  3)
    library="$(realpath -e "$2")"
    rust=("$(realpath -e "$3")" --bench)
    ;;
  *)
    echo "usage: $0 [UNITS [LIBRARY RUST_HORDE]]" >&2
    exit 2
    ;;
esac

median() { printf '%s\n' "$@" | sort --general-numeric-sort | sed --quiet "$(($# / 2 + 1))p"; }

# race LANGUAGE TARGET COMMAND...
# The command is also given the pack and the units, and prints a line that begins with its median frame.
race() {
  local language="$1" target="$2" ours=() theirs=() line
  shift 2
  for _ in $(seq "$rounds"); do
    line="$("$@" "$pack" "$units")"
    ours+=("${line%% *}")
    theirs+=("$("${rust[@]}" "$pack" "$units" | awk '$1 == "horde" { print $6; found = 1 } END { exit !found }')")
    printf '%-5s %s\nRust  %s ms a frame\n' "$language" "$line" "${theirs[-1]}"
  done
  awk -v ours="$(median "${ours[@]}")" -v theirs="$(median "${theirs[@]}")" -v target="$target" \
    'BEGIN { printf "%.2fx the Rust time, with a target of %sx: %.2f against %.2f ms a frame\n", ours / theirs, target, ours, theirs }'
}
