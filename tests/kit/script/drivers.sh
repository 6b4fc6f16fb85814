# shellcheck shell=sh
# Finds the OpenCL drivers, also those without an .icd file, and lists them for the kit's loader.

GPU_DRIVERS="libnvidia-opencl.so.1 libamdocl64.so libigdrcl.so libRusticlOpenCL.so.1"

# Containers and vendors put drivers here, and do not always tell the dynamic linker.
vendor_folders() {
    printf '%s\n' /usr/local/nvidia/lib64 /usr/local/nvidia/lib /.singularity.d/libs \
        /run/nvidia/driver/usr/lib/x86_64-linux-gnu /run/nvidia/driver/usr/lib64 \
        /usr/lib/x86_64-linux-gnu/nvidia/current /usr/lib64/nvidia /run/opengl-driver/lib \
        /opt/rocm/lib /opt/rocm/opencl/lib /opt/rocm-*/lib /opt/amdgpu-pro/lib/x86_64-linux-gnu \
        /usr/lib/x86_64-linux-gnu/intel-opencl /usr/lib64/intel-opencl /usr/lib/intel-opencl \
        /usr/local/lib/intel-opencl
}

# Prints the folders that the dynamic linker searches by itself.
linker_folders() {
    printf '%s\n' "${LD_LIBRARY_PATH:-}" | tr : '\n'
    (PATH=$PATH:/sbin:/usr/sbin && ldconfig -p) 2>/dev/null | cut -s -d '>' -f 2- | cut -c 2- |
        while IFS= read -r path; do printf '%s\n' "${path%/*}"; done | sort -u
    printf '%s\n' /usr/lib/x86_64-linux-gnu /usr/lib64 /usr/lib
}

is_64_bit_library() {
    [ -f "$1" ] && [ "$(od -A n -t x1 -N 5 "$1" 2>/dev/null | tr -d ' ')" = 7f454c4602 ]
}

# find_in LIST PREFIX: sets FOUND to the first library that starts so, in one of a list of folders.
find_in() {
    while IFS= read -r folder; do
        [ -n "$folder" ] || continue
        for FOUND in "$folder/$2"*; do
            ! is_64_bit_library "$FOUND" || return 0
        done
    done <"$1"
    return 1
}

# Sets FOUND to the path of the library of this name or path. A container may lack the link from
# NAME.so.1 to the file.
find_library() {
    case $1 in */*) FOUND=$1 && is_64_bit_library "$1" && return ;; esac
    stem=${1##*/}
    stem=${stem%%.so*}.so
    find_in "$RUN/linker-folders" "${1##*/}" || find_in "$RUN/linker-folders" "$stem" && return
    find_in "$RUN/vendor-folders" "$stem" || return
    # A driver opens its compiler by name. The end of the path is where it hides least.
    export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}${FOUND%/*}"
}

# add_driver SOURCE: lists FOUND once, and says why it cannot load. The ICD loader would not.
add_driver() {
    icd=${FOUND##*/}
    icd=$RUN/vendors/${icd%%.so*}.icd
    [ ! -e "$icd" ] || return 0
    printf '%s\n' "$FOUND" >"$icd"
    printf 'driver    %s (%s)\n' "$(realpath -- "$FOUND")" "$1"
    /lib64/ld-linux-x86-64.so.2 --list "$FOUND" 2>&1 >/dev/null | head -n 5
}

add_named_driver() {
    if find_library "$1"; then
        add_driver "$2"
    else
        printf 'driver    %s is missing (%s)\n' "$1" "$2"
    fi
}

add_registered_drivers() {
    registry=${OCL_ICD_VENDORS:-/etc/OpenCL/vendors}
    if [ -d "$registry" ]; then
        set -- "$registry"/*.icd
    else
        case $registry in
        *.icd | /etc/OpenCL/vendors) set -- "$registry" ;;
        *) add_named_driver "$registry" 'from OCL_ICD_VENDORS' ;;
        esac
    fi
    for file; do
        [ ! -f "$file" ] || add_named_driver "$(head -n 1 "$file" | tr -d '\r')" "from ${file##*/}"
    done
}

find_drivers() {
    mkdir "$RUN/vendors"
    linker_folders >"$RUN/linker-folders"
    vendor_folders >"$RUN/vendor-folders"
    add_registered_drivers
    for name in $GPU_DRIVERS; do
        [ -e "$RUN/vendors/${name%%.so*}.icd" ] || ! find_library "$name" ||
            add_driver 'no .icd file names it'
    done
    if [ ! -e "$RUN/vendors/libnvidia-opencl.icd" ] && find_library libcuda.so.1; then
        printf '%s\n' "NVIDIA's libcuda is in ${FOUND%/*}, but libnvidia-opencl.so.1 is missing."
    fi
    export OCL_ICD_VENDORS="$RUN/vendors" RUSTICL_ENABLE="${RUSTICL_ENABLE:-radeonsi,iris}"
}
