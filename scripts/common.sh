# Shared by the other scripts, which source it.
cd "$(dirname "$0")/.."

fail() {
    echo "Error: $*" >&2
    exit 1
}

# is_current STAMP FILE...: whether the files are as they were when `remember` last saw them here.
is_current() {
    stamp=$1
    shift
    [ "$(cat "$stamp" 2>/dev/null)" = "$(pwd; cksum "$@")" ]
}

remember() {
    stamp=$1
    shift
    { pwd; cksum "$@"; } >"$stamp"
}

make_venv() {
    for python in python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$python" -m venv --clear "$1" ||
                fail "$python cannot make a virtual environment. On Debian or Ubuntu: apt install python3-venv"
            return
        fi
    done
    fail "Bothways needs Python 3.11 or newer, and none is on the PATH."
}
