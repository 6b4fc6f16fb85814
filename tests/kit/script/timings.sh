# shellcheck shell=sh disable=SC2034
# The stages that measure: the two benchmarks, and `clplace tune`.

TUNE_SECONDS=60
NO_ROWS=77 # the benchmark's exit status if --rows names none of its rows
PYTHON_PROBE='import sys; sys.path.insert(0, sys.argv[1]); import clplace; print(sys.executable)'

# A version manager's python3 needs the user's home folder to find the real one.
try_python() {
    command -v "$1" >/dev/null || { printf 'There is no %s.\n' "$1" && return 1; }
    if limited "$DEADLINE" env HOME="${USER_HOME:-$HOME}" "$1" -c "$PYTHON_PROBE" "$RUN/python" \
        >"$RUN/python-path" 2>"$RUN/python-errors"; then
        PYTHON=$(tail -n 1 "$RUN/python-path")
    else
        printf '%s cannot import clplace, which needs Python 3.10 and NumPy 2: %s\n' "$1" \
            "$(tail -n 1 "$RUN/python-errors")"
        return 1
    fi
}

PYTHON=''
find_python() {
    if [ -n "$PYTHON" ]; then
        return 0
    elif [ -n "$PYTHON_ASKED" ]; then
        try_python "$PYTHON_ASKED"
    else
        try_python python3 || try_python python
    fi
}

# The time that a program is told it has. It needs the rest to end what it has begun.
soft_limit() {
    set -- "$(seconds_until "$DEADLINE")"
    echo $(($1 > 1 ? $1 - $(least 10 $(($1 / 4 + 1))) : 1))
}

benchmark() {
    limited "$DEADLINE" "$PYTHON" "$RUN/python/gpu.py" "$1" --device "$DEVICE" \
        --seconds "$(soft_limit)" ${SIZE:+--size "$SIZE"} ${ROWS:+--rows "$ROWS"}
    set -- $?
    if [ "$1" = $NO_ROWS ]; then OUTCOME=skipped; else judge "$1"; fi
}

stage_filters() {
    if find_python; then
        benchmark filters
    else
        printf '\n$ clplace bench\n'
        [ -z "$ROWS" ] || echo "It has rows of its own, and takes no --rows."
        limited "$DEADLINE" "$CLPLACE" bench --device "$DEVICE" ${SIZE:+--size "$SIZE"}
        judge $?
    fi
}

stage_matmul() {
    OUTCOME=skipped
    ! find_python || benchmark matmul
}

stage_tune() {
    seconds=$(soft_limit)
    [ "$ONLY" = tune ] || seconds=$(least "$seconds" $TUNE_SECONDS)
    limited "$DEADLINE" "$CLPLACE" tune --device "$DEVICE" --seconds "$seconds" --verbose \
        ${SIZE:+--size "$SIZE"}
    judge $?
}
