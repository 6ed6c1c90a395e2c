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

need() {
  command -v "$1" >/dev/null || { echo "skipped: $1 is not installed"; exit 77; }
}
