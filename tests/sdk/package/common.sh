# Shared by the package tests, which take the source and build trees as their arguments.
set -euo pipefail
source_tree=$1
build_tree=$2

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$source_tree/docs/examples" examples
export KILN_CACHE_DIR=$work/cache
unset KILN_DEVICE KILN_PLUGIN_PATH KILN_CLC

# Shows a command's output only if it fails.
quietly() {
  "$@" >"$work/log" 2>&1 || { cat "$work/log"; echo "failed: $*"; exit 1; }
}

# expect TEXT COMMAND...: the command succeeds and prints the text.
expect() {
  quietly "${@:2}"
  grep -qF -- "$1" "$work/log" || { cat "$work/log"; echo "no '$1' from: ${*:2}"; exit 1; }
}

# refuse TEXT COMMAND...: the command fails and prints the text, however its lines are broken.
refuse() {
  if "${@:2}" >"$work/log" 2>&1; then echo "no failure from: ${*:2}"; exit 1; fi
  [[ $(tr -s ' \n' ' ' <"$work/log") == *"$1"* ]] || { cat "$work/log"; echo "no '$1' from: ${*:2}"; exit 1; }
}

# Installs Kiln, and moves the tree to $prefix.
install_and_move() {
  quietly cmake --install "$build_tree" --prefix "$work/first"
  prefix="$work/moved here"
  mv "$work/first" "$prefix"
}

# build SOURCE BUILD [OPTION...]: builds a project against the Kiln in $prefix.
build() {
  quietly cmake -S "$1" -B "$2" -DCMAKE_PREFIX_PATH="$prefix" "${@:3}"
  quietly cmake --build "$2"
}

need() {
  command -v "$1" >/dev/null || { echo "skipped: $1 is not installed"; exit 77; }
}
