#!/bin/sh
# Checks, times and tunes clplace on a GPU, and writes one report. It needs only coreutils.
# shellcheck source-path=SCRIPTDIR
set -u

USAGE="Usage: sh run.sh [OPTIONS] [REPORT]

Checks, times and tunes clplace on a GPU. REPORT is the file to write, or a folder for
clplace-report.txt (default: the current folder).

Options:
  --device SELECTOR   the GPU to use, such as gpu:1 (default: the first)
  --seconds S         the most time for the whole run (default 540)
  --only STAGE[,...]  run only some of quick, filters, matmul, full and tune
  --jobs N            families to check at a time (default: by cores and GPU memory)
  --size N            time and tune on N x N cells (default: by GPU memory)
  --rows PATTERNS     time only the rows of such names, as in 'gaussian-*,square-*'
  --python PROGRAM    the Python that has NumPy, and perhaps CuPy (default: python3, then python)
  --work FOLDER       work in FOLDER/clplace-kit-work, and keep it for the next run
  --help              show this help"

# Each stage, with its share of the time that is left when it starts.
SHARES="quick:22 filters:28 matmul:15 full:25 tune:10"

KIT=$(dirname -- "$(realpath -- "$0")")
. "$KIT/script/limits.sh"
. "$KIT/script/work.sh"
. "$KIT/script/drivers.sh"
. "$KIT/script/system.sh"
. "$KIT/script/checks.sh"
. "$KIT/script/timings.sh"
. "$KIT/script/report.sh"

refuse() {
    printf 'run.sh: %s\n' "$1" >&2
    exit 2
}

# need_number OPTION VALUE LEAST MOST
need_number() {
    case $2 in
    '' | 0* | *[!0-9]* | ??????*) ;;
    *) [ "$2" -ge "$3" ] && [ "$2" -le "$4" ] && return ;;
    esac
    refuse "$1 takes a whole number from $3 to $4, not '$2'"
}

choose_stages() {
    rest=$1,
    while [ -n "$rest" ]; do
        case ${rest%%,*} in
        quick | filters | matmul | full | tune) rest=${rest#*,} ;;
        *) refuse "--only: '${rest%%,*}' is none of quick, filters, matmul, full and tune" ;;
        esac
    done
    ONLY=$1
}

read_option() {
    case $1 in
    --device) SELECTOR=$2 ;;
    --seconds) need_number "$1" "$2" 10 86400 && BUDGET=$2 ;;
    --only) choose_stages "$2" ;;
    --jobs) need_number "$1" "$2" 1 64 && JOBS=$2 ;;
    --size) need_number "$1" "$2" 64 16384 && SIZE=$2 ;;
    --rows) ROWS=$2 ;;
    --python) PYTHON_ASKED=$2 ;;
    --work) WORK_PARENT=$2 ;;
    *) refuse "there is no option $1; see --help" ;;
    esac
}

read_arguments() {
    SELECTOR=gpu BUDGET=540 ONLY=quick,filters,matmul,full,tune
    JOBS='' SIZE='' ROWS='' PYTHON_ASKED='' WORK_PARENT='' REPORT=''
    while [ $# -gt 0 ]; do
        case $1 in
        -h | --help) printf '%s\n' "$USAGE" && exit ;;
        -*)
            [ -n "${2:-}" ] || refuse "$1 is no option, or lacks its value; see --help"
            read_option "$1" "$2"
            shift
            ;;
        *)
            [ -z "$REPORT" ] || refuse "there is one report, not '$REPORT' and '$1'"
            REPORT=$1
            ;;
        esac
        shift
    done
    [ ! -d "${REPORT:=.}" ] || REPORT=$REPORT/clplace-report.txt
    (: >>"$REPORT") 2>/dev/null || refuse "cannot write the report $REPORT"
}

is_chosen() {
    case ,$ONLY, in *,"$1",*) return 0 ;; esac
    return 1
}

# stage NAME SECONDS: calls stage_NAME, which must end by DEADLINE and sets OUTCOME.
stage() {
    stage_start=$(now)
    DEADLINE=$((stage_start + $2))
    printf '%s: at most %s s\n' "$1" "$2"
    write_report "$1"
    "stage_$1" >"$RUN/$1.log" 2>&1
    ! is_stopped || OUTCOME=interrupted
    record_stage "$1" "$OUTCOME" $(($(now) - stage_start)) "$2"
    case $1:$OUTCOME in
    *:passed | *:skipped | 'full:out of time' | 'tune:out of time') ;;
    *) STATUS=1 ;;
    esac
}

# A stage leaves the time that it does not use to those after it.
run_stages() {
    shares_left=0
    for entry in $SHARES; do
        ! is_chosen "${entry%:*}" || shares_left=$((shares_left + ${entry#*:}))
    done
    for entry in $SHARES; do
        if is_chosen "${entry%:*}" && ! is_stopped; then
            stage "${entry%:*}" $(($(seconds_until "$END") * ${entry#*:} / shares_left))
            shares_left=$((shares_left - ${entry#*:}))
        fi
    done
}

read_arguments "$@"
START=$(now)
END=$((START + BUDGET - SECONDS_TO_FINISH))
STATUS=0
open_work_folder
trap stop INT TERM HUP PIPE

stage devices "$(least 90 $((END - START)))"
[ "$STATUS" != 0 ] || run_stages
finish_report
exit "$STATUS"
