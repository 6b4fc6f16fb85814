# shellcheck shell=sh
# Writes the report. It is written again before each stage, so a run that is killed leaves one.

MOST_RECORDS=20

# replace OLD NEW: changes every OLD in TEXT.
replace() {
    [ ${#1} -gt 3 ] || return 0 # A shorter name would match by chance.
    replaced=''
    while :; do
        case $TEXT in
        *"$1"*) replaced=$replaced${TEXT%%"$1"*}$2 TEXT=${TEXT#*"$1"} ;;
        *) break ;;
        esac
    done
    TEXT=$replaced$TEXT
}

# Copies its input as ASCII, without the names of the user, the host and their folders.
anonymise() (
    export LC_ALL=C
    user=$(id -un 2>/dev/null) host=$(uname -n)
    tr -d '\000' | cut -c 1-1000 | while IFS= read -r TEXT; do
        replace "$WORK/" WORK/
        replace "$KIT/" KIT/
        replace "$USER_HOME/" HOME/
        replace "/$user/" /USER/
        replace "$host" HOST
        replace " $host " ' HOST '
        printf '%s\n' "$TEXT"
    done | tr -c '\t\n -~' '?'
)

# excerpt FILE LINES: prints that many of the first lines, and of the last.
excerpt() {
    set -- "$1" "$2" $(($(wc -l <"$1") - 2 * $2))
    if [ "$3" -le 0 ]; then
        cat "$1"
    else
        head -n "$2" "$1" && echo "[$3 lines are left out]" && tail -n "$2" "$1"
    fi
}

# record_stage NAME OUTCOME SECONDS LIMIT
record_stage() {
    printf '%-8s %-12s %4s s of %s\n' "$@" >>"$RUN/summary"
    { printf '\n== %s\n\n' "$1" && excerpt "$RUN/$1.log" 200; } | anonymise >"$RUN/section"
    cat "$RUN/section" >>"$RUN/sections"
    [ "$2" = passed ] || tail -n +4 "$RUN/section" | tail -n 25
    printf '%s: %s after %s s\n' "$1" "$2" "$3"
}

# The argument names the stage that is about to run, if there is one.
write_report() {
    touch "$RUN/summary" "$RUN/sections"
    {
        printf "Report of clplace's GPU kit, %s\n\n" "$(date -u '+%Y-%m-%d %H:%M UTC')"
        cat "$KIT/build.txt"
        printf '\n== summary\n\n'
        cat "$RUN/summary"
        [ -z "$1" ] || printf '%-8s started, but the run did not reach its end\n' "$1"
        [ -n "$1" ] || echo "The run took $(($(now) - START)) s of $BUDGET."
        [ -z "$WORK_PARENT" ] || echo "The work folder may hold records of earlier runs."
        cat "$RUN/sections"
    } >"$REPORT"
}

show_records() {
    printf '\n== health records\n\n'
    set -- "$CLPLACE_CACHE_DIR"/health/*/proven/*
    [ -e "$1" ] || shift
    echo "$# programs passed their trials."
    shown=0
    for record in "$CLPLACE_CACHE_DIR"/health/*/*.json; do
        [ -f "$record" ] || continue
        shown=$((shown + 1))
        printf '\n%s\n%s\n' "${record#"$CLPLACE_CACHE_DIR"/}" "$(tr -s ' \n' ' ' <"$record")"
        [ ! -f "${record%.json}.log" ] || [ $shown -gt $MOST_RECORDS ] ||
            excerpt "${record%.json}.log" 20
    done
}

show_tunings() {
    printf '\n== stored tuning\n\n'
    set -- "$CLPLACE_CACHE_DIR"/profiles/*/tuning.json
    if [ -f "$1" ]; then cat "$@" && echo; else echo "There is none."; fi
}

finish_report() {
    { show_records && show_tunings; } | anonymise >>"$RUN/sections"
    write_report '' || refuse "cannot write the report $REPORT"
    printf '\n'
    cat "$RUN/summary"
    printf 'The report is %s\n' "$REPORT"
}
