# shellcheck shell=sh disable=SC2034
# The first stage: describes the system, its drivers and its devices, and chooses the GPU.

RELATED_VARIABLES="CLPLACE_VISIBLE_DEVICES CLPLACE_MEMORY_LIMIT CLPLACE_SCHEDULE
    CLPLACE_DRIVER_TIMEOUT OCL_ICD_VENDORS OPENCL_LAYERS RUSTICL_ENABLE CUDA_VISIBLE_DEVICES
    NVIDIA_DRIVER_CAPABILITIES HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES GPU_DEVICE_ORDINAL
    HSA_OVERRIDE_GFX_VERSION ZE_AFFINITY_MASK"
NVIDIA_FACTS=pci.bus_id,name,driver_version,compute_mode,mig.mode.current
NVIDIA_FACTS=$NVIDIA_FACTS,memory.used,utilization.gpu
MOST_JOBS=8

# value_in FILE KEY: prints what follows KEY in the first line that starts with it.
value_in() {
    [ -r "$1" ] || return 0
    while IFS= read -r line; do
        case $line in "$2"*)
            printf '%s\n' "${line#"$2"}" | tr -d '":\t' | { read -r line && printf '%s\n' "$line"; }
            return
            ;;
        esac
    done <"$1"
}

count_cores() {
    env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc
}

describe_system() {
    echo "system    $(value_in /etc/os-release PRETTY_NAME=), $(uname -srm)"
    echo "libc      $(/lib64/ld-linux-x86-64.so.2 --version 2>&1 | head -n 1)"
    echo "processor $(value_in /proc/cpuinfo 'model name'), $(count_cores) cores"
    echo "memory    $(value_in /proc/meminfo MemTotal)"
    for name in $RELATED_VARIABLES; do
        ! value=$(printenv "$name") || printf 'variable  %s=%s\n' "$name" "$value"
    done
}

# Shows the cards that Linux knows, which OpenCL may lack.
describe_cards() {
    for card in /sys/bus/pci/devices/*; do
        read -r class 2>/dev/null <"$card/class" || continue
        case $class in 0x03* | 0x12*)
            module=$(readlink "$card/driver") || module=none
            echo "card      ${card##*/}, $(cat "$card/vendor"):$(cat "$card/device")," \
                "kernel driver ${module##*/}"
            ;;
        esac
    done
    for node in /dev/nvidiactl /dev/nvidia-uvm /dev/kfd /dev/dri/renderD*; do
        [ ! -e "$node" ] || [ -w "$node" ] || echo "This user may not open $node."
    done
    command -v nvidia-smi >/dev/null || return 0
    limited $(($(now) + (DEADLINE - $(now)) / 3)) nvidia-smi --format=csv \
        --query-gpu="$NVIDIA_FACTS" >"$RUN/nvidia" 2>&1
    cat "$RUN/nvidia"
}

# The first call refuses a missing GPU, but gives only the first device of a set.
choose_device() {
    set -- "$DEADLINE" "$CLPLACE" devices --resolve "$SELECTOR"
    limited "$@" --no-fallback >"$RUN/device" && limited "$@" >"$RUN/device" || return
    DEVICE=$(tail -n 1 "$RUN/device")
    case $DEVICE in *,*)
        echo "'$SELECTOR' is several devices. Run the kit once for each."
        return 1
        ;;
    esac
}

# A job needs a core for itself, one for its compiler, and a context of its own on the GPU.
choose_jobs() {
    gibibytes=$(value_in "$RUN/devices" "$DEVICE " | tr -s ' ' | cut -d ' ' -f 3 | cut -d . -f 1)
    JOBS=$(least $MOST_JOBS "$(least $(($(count_cores) / 2)) $((${gibibytes:-0} / 2)))")
    case $(cat "$RUN/nvidia" 2>/dev/null) in *Exclusive*) JOBS=1 ;; esac
    [ "$JOBS" -gt 0 ] || JOBS=1
}

list_devices() {
    printf '\n$ clplace devices\n'
    limited "$DEADLINE" "$CLPLACE" devices >"$RUN/devices"
    set -- $?
    cat "$RUN/devices"
    return "$1"
}

stage_devices() {
    DEVICE=''
    describe_system
    find_drivers
    describe_cards
    if ! "$CLPLACE" --version >/dev/null; then
        OUTCOME=FAILED
        echo "The kit's program cannot start. $(value_in "$KIT/build.txt" needs) must be there."
        return
    fi
    list_devices && choose_device
    case $? in
    0)
        OUTCOME=passed
        [ -n "$JOBS" ] || choose_jobs
        printf '\nThe stages run on %s.\n' "$DEVICE"
        ;;
    "$OUT_OF_TIME") OUTCOME='out of time' && echo "A driver did not answer." ;;
    *) OUTCOME=FAILED && printf '\nThere is no GPU to test for --device %s.\n' "$SELECTOR" ;;
    esac
}
