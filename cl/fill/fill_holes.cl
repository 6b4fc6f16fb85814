/*
 * Fills each enclosed missing cell from the least-squares plane through the rim cells around it,
 * weighted by 1 / r^3. Eight rays tell whether the cell is enclosed. The fit reaches four times as
 * far as the longest of them, so a small hole costs little however many others lie near it. The
 * weights taper toward that reach, or the fill would have a bank wherever a rim comes within it.
 *
 * Offsets and heights are taken from the nearest cell that a ray has hit, so that neither a great
 * altitude nor the steep weights cost accuracy. Rim cells are summed row by row, and one beyond a
 * lane's reach adds an exact 0. So a result has the same bits wherever its tile starts.
 *
 * Required options: CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/common/bits.clh"
#include "cl/fill/rims.clh"

/* A little weight is left at the reach, since a cell that encloses the hole may lie just there. */
#define TAPER ((cell)15 / 16)

/* All are squares: a cell's width and height, the distance, and a fit's reach over its ray's. */
typedef struct {
    cell across, down;
    cell distance;
    cell reach_in_rays;
} squared_lengths;

/* What the rays from each lane's cell have found. Lengths are squared. */
typedef struct {
    cells nearest, farthest;
    cells x, y, z; /* These are the nearest hit's offsets and height. */
    cells closed_lines;
} surroundings;

/* Gives the lanes in which the ray hits a valid cell. Only the `searching` lanes look for one. */
INLINE words cast_ray(const raster *r, const squared_lengths *lengths, long y, long x, int down,
                      int across, words searching, surroundings *found)
{
    const int most = !down ? r->across : !across ? r->down : r->diagonal;
    cells steps = INFINITY, height = 0;
    for (int step = 1; step <= most && ANY(searching); step++) {
        const long row = y + step * down, column = x + step * across;
        if (row < 0 || row >= r->height || column + VECTOR <= 0 || column >= r->width)
            break;
        const cells z = load_in_row(r->source + row * r->width, column, r->width, MISSING);
        const words hits = searching & (z == z);
        steps = hits ? (cells)step : steps;
        height = hits ? z : height;
        searching ^= hits;
    }
    const cell step_length = (across ? lengths->across : 0) + (down ? lengths->down : 0);
    const cells length = steps * steps * step_length;
    const words is_nearer = length < found->nearest;
    found->nearest = is_nearer ? length : found->nearest;
    found->x = is_nearer ? steps * (cell)across : found->x;
    found->y = is_nearer ? steps * (cell)down : found->y;
    found->z = is_nearer ? height : found->z;
    found->farthest = length > found->farthest ? length : found->farthest;
    return steps < (cell)INFINITY;
}

INLINE void cast_rays(const raster *r, const squared_lengths *lengths, long y, long x,
                      words is_hole, surroundings *found)
{
    found->nearest = INFINITY;
    found->farthest = found->x = found->y = found->z = found->closed_lines = 0;
#pragma unroll
    for (int line = 0; line < 4; line++) {
        const int down = line > 0, across = line > 0 ? line - 2 : 1;
        const words is_closed = cast_ray(r, lengths, y, x, down, across, is_hole, found) &
                                cast_ray(r, lengths, y, x, -down, -across, is_hole, found);
        found->closed_lines += is_closed ? (cells)1 : (cells)0;
    }
}

/* The sums of the weights, and of their products with the offsets x and y and the rise z. */
typedef struct {
    cells w, x, y, z, xx, xy, yy, xz, yz;
} moments;

/* The bits of a word that lie from place `first` to `last`, where bit 0 lies at `start`. */
INLINE uint bits_between(uint bits, long start, long first, long last)
{
    return bits & UINT_MAX << max(first - start, 0L) &
           UINT_MAX >> max(start + CLP_MASK_BITS - 1 - last, 0L);
}

/* A vector's fits. A lane without one has a negative reach, which is squared as lengths are. */
typedef struct {
    long y, x;
    cells reach, taper_rate;
} fit;

/* Adds the rim cells of row y from column `first` to `last`. */
INLINE void add_row(const raster *r, const squared_lengths *lengths, const fit *own, long y,
                    long first, long last, const surroundings *found, moments *sums)
{
    const int down = y - own->y;
    const cell row_length = (cell)(down * down) * lengths->down;
    cells w = 0, wx = 0, wxx = 0, wz = 0, wxz = 0;
    uint seen = 0;
    for (long start = first & -CLP_MASK_BITS; start <= last; start += CLP_MASK_BITS) {
        uint bits = bits_between(r->rims[y * r->pitch + start / CLP_MASK_BITS], start, first, last);
        seen |= bits;
        for (; bits; bits &= bits - 1) {
            const long rim = start + lowest_bit(bits);
            const cells offset = (cell)(int)(rim - own->x) - LANE_NUMBERS(cells);
            const cells length = offset * offset * lengths->across + row_length;
            const words counts = length <= own->reach;
            const cells taper = 1 - length * own->taper_rate;
            const cells weight = counts ? taper * taper / (length * sqrt(length)) : 0;
            const cells rise = counts ? r->source[y * r->width + rim] - found->z : 0;
            const cells run = offset - found->x;
            w += weight;
            wx += weight * run;
            wxx += weight * run * run;
            wz += weight * rise;
            wxz += weight * run * rise;
        }
    }
    if (!seen)
        return;
    const cells fall = (cell)down - found->y;
    sums->w += w;
    sums->x += wx;
    sums->z += wz;
    sums->xx += wxx;
    sums->xz += wxz;
    sums->y += w * fall;
    sums->xy += wx * fall;
    sums->yy += w * fall * fall;
    sums->yz += wz * fall;
}

/* Adds the rim cells of a box, which includes its last row and column. Most blocks have none. */
INLINE void add_box(const raster *r, const squared_lengths *lengths, const fit *own, long top,
                    long bottom, long left, long right, const surroundings *found, moments *sums)
{
    for (long start = top & -CLP_MASK_BITS; start <= bottom; start += CLP_MASK_BITS) {
        __global const uint *rim_rows = r->rim_rows + start / CLP_MASK_BITS * r->pitch;
        const uint in_box = bits_between(UINT_MAX, start, top, bottom);
        long first = right, last = left;
        uint rows = 0;
        for (long x = left & -CLP_MASK_BITS; x <= right; x += CLP_MASK_BITS) {
            const uint more = rim_rows[x / CLP_MASK_BITS] & in_box;
            first = more ? min(first, max(x, left)) : first;
            last = more ? min(x + CLP_MASK_BITS - 1, right) : last;
            rows |= more;
        }
        for (; rows; rows &= rows - 1)
            add_row(r, lengths, own, start + lowest_bit(rows), first, last, found, sums);
    }
}

/* The plane's rise at the offsets (x, y). */
INLINE cells rise_of_plane(const moments *sums, cells x, cells y)
{
    const cells mean_x = sums->x / sums->w, mean_y = sums->y / sums->w, mean_z = sums->z / sums->w;
    const cells xx = sums->xx - sums->x * mean_x, xy = sums->xy - sums->x * mean_y;
    const cells yy = sums->yy - sums->y * mean_y;
    const cells xz = sums->xz - sums->x * mean_z, yz = sums->yz - sums->y * mean_z;
    const cells lean = xy / xx;
    const cells slope_y = (yz - lean * xz) / (yy - lean * xy);
    const cells slope_x = xz / xx - lean * slope_y;
    return mean_z + slope_x * (x - mean_x) + slope_y * (y - mean_y);
}

INLINE void fill_at(const raster *r, const squared_lengths *lengths, long y, long x)
{
    const cells own = load_in_row(r->source + y * r->width, x, r->width, 0);
    if (!ANY(IS_MISSING(own)))
        return;
    surroundings found;
    cast_rays(r, lengths, y, x, IS_MISSING(own), &found);
    const words is_enclosed = found.closed_lines >= 2;
    if (!ANY(is_enclosed))
        return;
    cells reach = found.farthest * lengths->reach_in_rays;
    reach = !is_enclosed ? (cells)-1 : reach < lengths->distance ? reach : lengths->distance;
    const cell widest = highest_lane(reach);
    const int across = min(r->across, (int)sqrt(widest / lengths->across) + 1);
    const long rows = min(r->down, (int)sqrt(widest / lengths->down) + 1);
    moments sums;
    sums.w = sums.x = sums.y = sums.z = sums.xx = sums.xy = sums.yy = sums.xz = sums.yz = 0;
    const fit fits = {y, x, reach, TAPER / reach};
    add_box(r, lengths, &fits, max(y - rows, 0L), min(y + rows, r->height - 1), max(x - across, 0L),
            min(x + VECTOR - 1 + across, r->width - 1), &found, &sums);
    const cells height = found.z + rise_of_plane(&sums, -found.x, -found.y);
    /* No plane goes through an infinite height, so a cell near one stays missing. */
    const words is_filled = is_enclosed & (fabs(height) <= CELL_MAX);
    store_in_row(is_filled ? height : own, r->target + y * r->width, x, r->width);
}

/* The unit's band lies within one row of blocks. */
INLINE void fill_blocks(const raster *r, const squared_lengths *lengths)
{
    __global const uint *blocks = r->blocks + r->top / CLP_MASK_BITS * r->pitch;
    for (long x = r->left + ITEM * VECTOR; x < r->right; x += ITEMS * VECTOR) {
        if (!blocks[x / CLP_MASK_BITS])
            continue;
        for (long y = r->top; y < r->bottom; y++)
            fill_at(r, lengths, y, x);
    }
}

__kernel void fill_holes(const clp_holes_job job, const squared_lengths lengths,
                         __global const cell *source, __global cell *target, __global uint *valid,
                         __global uint *rims, __global uint *blocks,
                         __global uint *rim_rows GUARD_PARAMETERS)
{
    const long strips = (job.width + job.strip - 1) / job.strip;
    const long bands = (job.height + job.band - 1) / job.band;
    const long unit = job.first_unit + get_group_id(0);
    const long plane = unit / strips / bands;
    raster r;
    r.width = job.width;
    r.height = job.height;
    r.pitch = (job.width + CLP_MASK_BITS - 1) / CLP_MASK_BITS;
    r.top = unit / strips % bands * job.band;
    r.bottom = min(r.top + job.band, job.height);
    r.left = unit % strips * job.strip;
    r.right = min(r.left + job.strip, job.width);
    r.across = job.across;
    r.down = job.down;
    r.diagonal = job.diagonal;
    r.source = source + plane * r.height * r.width;
    r.target = target + plane * r.height * r.width;
    r.valid = valid + plane * r.height * r.pitch;
    r.rims = rims + plane * r.height * r.pitch;
    const long first_block = plane * ((r.height + CLP_MASK_BITS - 1) / CLP_MASK_BITS) * r.pitch;
    r.blocks = blocks + first_block;
    r.rim_rows = rim_rows + first_block;
    if (job.phase == CLP_HOLES_MARK)
        copy_and_mark(&r);
    else if (job.phase == CLP_HOLES_FIND_RIMS)
        find_rims(&r);
    else
        fill_blocks(&r, &lengths);
    GUARD_LOOPS();
}
