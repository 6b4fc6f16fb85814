# shellcheck shell=sh disable=SC2034
# Makes the work folder, and points every cache into it.

# The programs run from a copy, since the kit may have lost its modes or lie on a noexec mount.
copy_programs() {
    RUN=$WORK/run
    CLPLACE=$RUN/bin/clplace
    rm -rf "$RUN" && mkdir -p "$RUN/running" "$RUN/tmp" "$RUN/empty" "$WORK/home" &&
        cp -R "$KIT/bin" "$KIT/lib" "$KIT/python" "$RUN" && chmod -R u+rwX "$RUN" &&
        chmod u+x "$RUN"/bin/* "$RUN/python/clplace/helper" && [ -x "$CLPLACE" ]
}

open_temporary_folder() {
    for parent in "${TMPDIR:-/tmp}" /tmp /var/tmp "$(dirname -- "$REPORT")"; do
        WORK=$(mktemp -d "$(realpath -m -- "$parent")/clplace-kit-XXXXXX" 2>/dev/null) || continue
        trap 'rm -rf "$WORK"' EXIT
        copy_programs && return
        rm -rf "$WORK"
    done
    return 1
}

redirect_caches() {
    USER_HOME=${HOME:-}
    [ -z "$USER_HOME" ] || export PYTHONUSERBASE="${PYTHONUSERBASE:-$USER_HOME/.local}"
    export HOME="$WORK/home" XDG_CACHE_HOME="$WORK/home/.cache" TMPDIR="$RUN/tmp"
    export CLPLACE_CACHE_DIR="$WORK/cache" CUDA_CACHE_PATH="$WORK/home/cuda"
    export PYTHONDONTWRITEBYTECODE=1 PYTHONUNBUFFERED=1
    unset POCL_CACHE_DIR CUPY_CACHE_DIR MESA_SHADER_CACHE_DIR NEO_CACHE_DIR cl_cache_dir
    unset AMD_COMGR_CACHE_DIR TMP TEMP CLPLACE_DEVICE CLPLACE_LOG PYTHONSAFEPATH
    # The system's plugins belong to the system's hwloc, and would be mixed with the kit's.
    export HWLOC_PLUGINS_PATH="$RUN/empty"
    # shellcheck disable=SC3045 # Every shell on Linux has it.
    ulimit -c 0
}

open_work_folder() {
    if [ -n "$WORK_PARENT" ]; then
        WORK=$(realpath -m -- "$WORK_PARENT/clplace-kit-work")
        copy_programs || refuse "cannot put programs in $WORK and run them there"
    else
        open_temporary_folder || refuse "no temporary folder can hold programs; give --work"
    fi
    redirect_caches
}
