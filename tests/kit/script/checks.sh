# shellcheck shell=sh disable=SC2034
# Runs `clplace check`, with a process for each family. So several compile at a time, and one that
# crashes or hangs costs only its own results.

# check_families FOLDER OPTION...: runs each family that no other job has claimed.
check_families() {
    results=$1
    shift
    while read -r family; do
        [ "$(now)" -lt "$DEADLINE" ] && ! is_stopped || return 0
        mkdir "$results/$family" 2>/dev/null || continue
        limited "$DEADLINE" "$CLPLACE" check --device "$DEVICE" --only "$family" "$@" \
            >"$results/$family/output" 2>&1
        echo $? >"$results/$family/status"
    done <"$KIT/families.txt"
}

# Prints a family's output without the lines that all have, and adds its trials to the totals.
show_family() {
    is_declined=false
    while read -r first second rest; do
        case "$first $second" in
        'clplace '* | 'selector '* | 'name '* | 'vendor '* | 'version '* | 'driver '* | platform*)
            [ -e "$results/described" ] || printf '%-9s %s\n' "$first" "$second${rest:+ $rest}"
            [ "$first" != platform ] || : >"$results/described"
            ;;
        ' ' | 'clplace: no') ;;
        [0-9]*' passed,')
            passed=$((passed + first)) failed=$((failed + ${rest%% *}))
            [ "$first ${rest%% *}" != '0 0' ] || is_declined=true
            ;;
        *) printf '%-10s %s\n' "$first" "$second${rest:+ $rest}" ;;
        esac
    done <"$1"
}

judge_family() {
    if [ ! -d "$results/$1" ]; then
        unfinished="$unfinished $1"
        return
    fi
    show_family "$results/$1/output"
    status=$(cat "$results/$1/status" 2>/dev/null) || status=$OUT_OF_TIME
    if [ "$status" = "$OUT_OF_TIME" ]; then
        echo "$1 was still running when the time ran out."
        unfinished="$unfinished $1"
    elif [ "$status" != 0 ] && { [ "$status" != 1 ] || ! $is_declined; }; then
        echo "$1 FAILED. $(describe_status "$status")"
        has_failed=true
    fi
    case $(cat "$results/$1/output") in *"FAILED $1 "*) has_failed=true ;; esac
}

# check NAME OPTION...
check() {
    results=$RUN/$1
    shift
    mkdir "$results"
    for _ in $(seq "$JOBS"); do
        check_families "$results" "$@" &
    done
    until wait; do :; done # A signal ends a wait early.
    passed=0 failed=0 unfinished='' has_failed=false
    for family in $(tr '\n' ' ' <"$KIT/families.txt"); do
        judge_family "$family"
    done
    printf '\n%s passed and %s failed, with --jobs %s.\n' $passed $failed "$JOBS"
    [ -z "$unfinished" ] || echo "Not finished:$unfinished"
    if $has_failed; then
        OUTCOME=FAILED
    elif [ -n "$unfinished" ]; then
        OUTCOME='out of time'
    else
        judge $((passed == 0))
    fi
}

stage_quick() {
    check quick --quick
}

stage_full() {
    check full
}
