#!/usr/bin/env bash
# Builds a libFuzzer target with clang, and runs it from a fixed seed.
# Usage: fuzz.sh expression|npy_header|safetensors [LIBFUZZER-OPTIONS...]
# For a longer search, give options such as -runs=-1 -max_total_time=600.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
compile=(clang -std=c11 -g -O1 '-fsanitize=fuzzer,address,undefined' -fno-sanitize-recover=all)

echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' >"$work/empty.c"
if ! "${compile[@]}" "$work/empty.c" -o "$work/fuzz" 2>/dev/null; then
    echo "skipped: this needs clang and its sanitizer runtimes (libclang-rt-dev)"
    exit 77
fi

mkdir "$work/corpus"
case ${1:-} in
expression)
    parts=(-I"$root" "$root"/lib/ops/expression/{emit,functions,literals,parser,units}.c
        "$root/lib/base/number.c")
    runs=50000
    # The first two bytes choose the rules and the output's type.
    printf '00%s' 'where((a > 0.5) & ~(h == 2**63), np.sqrt(i) // j, -b % 3)' >"$work/corpus/mixed"
    printf '11%s' 'clip(abs(c) ** 2, 1 << 3, 1e3) + int8(sign(g) >> k) or d' >"$work/corpus/casts"
    printf '29%s' 'hypot(square(e + f), isnan(nan < pi)) / fmin(i, True)' >"$work/corpus/cells"
    ;;
npy_header)
    parts=("$root/cli/formats/npy_header.c")
    runs=200000
    dictionary="{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }"
    printf '\x93NUMPY\x01\x00\x40\x00%-64s' "$dictionary" >"$work/corpus/version-1"
    printf '\x93NUMPY\x02\x00\x80\x00\x00\x00%-128s' "$dictionary" >"$work/corpus/version-2"
    ;;
safetensors)
    parts=("$root"/lib/bundle/{header,pattern}.c
        "$root"/lib/base/{input,json_text}.c -ljansson -lpcre2-8)
    runs=20000
    tensor='"%s":{"dtype":"%s","shape":[%s],"data_offsets":[%s]}'
    # shellcheck disable=SC2059 # the format is the line above
    printf "{$tensor,$tensor}" a F32 2,2 8,24 '(?!x)[h-j]+.{1,}|q' BF16 4 0,8 >"$work/corpus/two"
    # shellcheck disable=SC2059
    printf "{\"__metadata__\":{\"k\":\"v\"},$tensor}" b F4 48 0,24 >"$work/corpus/one"
    ;;
*) echo "usage: fuzz.sh expression|npy_header|safetensors [LIBFUZZER-OPTIONS...]" >&2 && exit 2 ;;
esac

"${compile[@]}" -D_GNU_SOURCE -DCLP_VERSION='""' -I"$root"/{include,lib,cli} -o "$work/fuzz" \
    "$root/tests/cli/fuzz_$1.c" "$root"/lib/base/{error,text,type}.c "${parts[@]}" -lm
"$work/fuzz" -seed=1 -runs="$runs" -max_len=256 -verbosity=0 "${@:2}" "$work/corpus"
