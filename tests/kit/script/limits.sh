# shellcheck shell=sh disable=SC2034
# Runs programs under deadlines, and stops them on a signal.

SECONDS_TO_DIE=2
SECONDS_TO_FINISH=5 # for the last program to die, and for the report
OUT_OF_TIME=124

now() {
    date +%s
}

least() {
    echo $(($1 < $2 ? $1 : $2))
}

seconds_until() {
    set -- $(($1 - $(now)))
    echo $(($1 > 0 ? $1 : 0))
}

is_stopped() {
    [ -e "$RUN/stopped" ]
}

stop() {
    : >"$RUN/stopped"
    for running in "$RUN"/running/*; do
        [ ! -e "$running" ] || kill -s TERM "${running##*/}" 2>/dev/null
    done
}

# SIGKILL in a build counts as a crash of the driver, so SIGTERM comes first.
end_group() {
    kill -s TERM -- "-$1" 2>/dev/null || return 0
    sleep 1
    kill -s KILL -- "-$1" 2>/dev/null
}

# limited DEADLINE COMMAND...: gives the command's status, or OUT_OF_TIME. Send its output to a
# file: a process that is stuck in a driver outlives SIGKILL, and would hold a pipe open.
limited() {
    limited_deadline=$1
    limited_seconds=$(seconds_until "$1")
    shift
    [ "$limited_seconds" -gt 0 ] && ! is_stopped || return $OUT_OF_TIME
    timeout -k $SECONDS_TO_DIE "$limited_seconds" "$@" </dev/null &
    limited_group=$!
    : >"$RUN/running/$limited_group"
    ! is_stopped || stop
    wait $limited_group 2>/dev/null
    limited_status=$?
    if is_stopped; then
        wait $limited_group 2>/dev/null # The signal may have ended the first wait.
        limited_status=$OUT_OF_TIME
    elif [ $limited_status = 137 ] && [ "$(now)" -ge "$limited_deadline" ]; then
        limited_status=$OUT_OF_TIME
    fi
    end_group $limited_group
    rm -f "$RUN/running/$limited_group"
    return $limited_status
}

# Sets OUTCOME from an exit status.
judge() {
    case $1 in
    0) OUTCOME=passed ;;
    "$OUT_OF_TIME") OUTCOME='out of time' ;;
    *) OUTCOME=FAILED && describe_status "$1" ;;
    esac
}

describe_status() {
    if [ "$1" -gt 128 ]; then
        echo "It was ended by signal $(($1 - 128))."
    else
        echo "Its exit status is $1."
    fi
}
