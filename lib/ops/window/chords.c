/*
 * The host's side of cl/window/box.cl and cl/window/footprint_chains.clh: the tables from which
 * they fold chords. The opening comment of the latter explains chains and links.
 */
#include "base/text.h"
#include "cl/common/arguments.h"
#include "cl/sources.h"
#include "ops/window/pass_fit.h"
#include "ops/window/table.h"

#include <string.h>

enum {
    LINE_COST = CLP_LEVEL_RADIX, /* of filling the line or a level */
    LINK_COST = 1,               /* of a row of a footprint, beside its places */
    CHAIN_COST = 3,
    LONGEST_GROWTH = 64, /* additions in a row, so that their rounding stays small */
    MOMENTS_COST = 16,   /* of folding moments, relative to folding sums */
    MOMENTS_PARTS = 4,
    DIRECT_MOMENTS_COST = 2,    /* of a cell in cl/window/box_moments.clh */
    LONGEST_DIRECT_MOMENTS = 80 /* Levels are cheaper for a longer chord. */
};

/* Consecutive chords of the footprint's list. A link is such a run within one row. */
typedef struct chord_run {
    const clp_chord *chords;
    int64_t count;
} chord_run;

/*
 * The chords in a ring's sides move outward from row to row, and so none holds the last. Cut where
 * they leave the middle row's chords, one part grows downward and the other upward.
 */
typedef struct cut {
    chord_run middle; /* Without a chord, nothing is cut. Each row has as many as this one. */
    bool keeps_overlap;
} cut;

/* Writes a kernel's table. With a NULL table it only counts its length and cost. */
typedef struct writer {
    const clp_kernel *kernel;
    int64_t levels;
    int64_t line_pitch;
    cut cut;
    int32_t *table;
    int64_t length;
    int64_t cost;
    int64_t chains, links; /* These count the mirror images too. */
} writer;

static int64_t append(writer *out, int64_t value)
{
    return clp_table_append(out->table, &out->length, value);
}

static bool may_overlap(const writer *out)
{
    const clp_fold fold = out->kernel->shape->fold;
    return fold == CLP_FOLD_MINIMUM || fold == CLP_FOLD_MAXIMUM;
}

/* Appends the places that cover `length` cells from `start` on. */
static void cover(writer *out, int64_t start, int64_t length)
{
    const int64_t end = start + length;
    int level = 0;
    int64_t span = 1;
    for (; level + 1 < out->levels && span * CLP_LEVEL_RADIX <= length; level++)
        span *= CLP_LEVEL_RADIX;
    for (; start < end; start += span, out->cost++) {
        if (may_overlap(out))
            start = clp_min(start, end - span);
        for (; start + span > end; level--)
            span /= CLP_LEVEL_RADIX;
        append(out, level * out->line_pitch + start * clp_tap_spacing(out->kernel->shape));
    }
}

static int32_t end_of(const clp_chord *chord)
{
    return chord->start + chord->length;
}

static bool holds(const clp_chord *big, const clp_chord *small)
{
    return big->start <= small->start && end_of(big) >= end_of(small);
}

/* Returns the chord that is in the same position as `chord`, in a later row of as many. */
static const clp_chord *partner_in(const chord_run *row, const clp_chord *chord)
{
    return row->chords + row->count - 1 - (row->chords + row->count - 1 - chord) % row->count;
}

/* Returns the part of a chord that the writer's cut keeps, which may be empty. */
static clp_chord kept_part(const writer *out, const clp_chord *chord)
{
    if (out->cut.middle.count == 0)
        return *chord;
    const clp_chord *middle = partner_in(&out->cut.middle, chord);
    const int32_t start = (int32_t)clp_max(chord->start, middle->start);
    const int32_t end = (int32_t)clp_min(end_of(chord), end_of(middle));
    if (out->cut.keeps_overlap)
        return (clp_chord){.start = start, .length = end - start};
    return (clp_chord){.start = start > chord->start ? chord->start : end,
                       .length = chord->length - (end - start)};
}

/* Where places may overlap, the end of a chord is cheaper as one span that reaches further in. */
static int64_t widened(const writer *out, int64_t length, int64_t chord_length)
{
    int64_t span = 1;
    for (int level = 1; level < out->levels && span < length; level++)
        span *= CLP_LEVEL_RADIX;
    return may_overlap(out) && length > 0 && span <= chord_length ? clp_max(span, length) : length;
}

/* Appends the places of what `outer` has beyond `inner`, or of all of it if that is NULL. */
static void cover_rest(writer *out, const chord_run *outer, const chord_run *inner)
{
    for (int64_t i = 0; i < outer->count; i++) {
        const clp_chord chord = kept_part(out, &outer->chords[i]);
        if (!inner) {
            cover(out, chord.start, chord.length);
            continue;
        }
        const clp_chord core = kept_part(out, &inner->chords[i]);
        const int64_t right = widened(out, end_of(&chord) - end_of(&core), chord.length);
        cover(out, chord.start, widened(out, core.start - chord.start, chord.length));
        cover(out, end_of(&chord) - right, right);
    }
}

static writer counter_like(const writer *out)
{
    return (writer){.kernel = out->kernel, .levels = out->levels, .cut = out->cut};
}

static int64_t count_places(const writer *out, const chord_run *outer, const chord_run *inner)
{
    writer counter = counter_like(out);
    cover_rest(&counter, outer, inner);
    return counter.length;
}

static bool contains(const writer *out, const chord_run *outer, const chord_run *inner)
{
    bool holds_all = outer->count == inner->count;
    for (int64_t i = 0; holds_all && i < outer->count; i++) {
        const clp_chord big = kept_part(out, &outer->chords[i]);
        const clp_chord small = kept_part(out, &inner->chords[i]);
        holds_all = holds(&big, &small);
    }
    return holds_all;
}

/* Takes a link off the start of `rest`, or off its end if `direction` is -1. */
static chord_run take_link(const writer *out, chord_run *rest, int direction)
{
    const clp_chord *first = direction > 0 ? rest->chords : rest->chords + rest->count - 1;
    int64_t count = 0;
    for (int64_t places = 0; count < rest->count; count++) {
        const chord_run next = {first + count * direction, 1};
        places += count_places(out, &next, NULL);
        if (count > 0 && (next.chords->row != first->row || places > LONGEST_GROWTH))
            break;
    }
    rest->count -= count;
    rest->chords += direction > 0 ? count : 0;
    return (chord_run){direction > 0 ? first : first - count + 1, count};
}

/* Returns how many additions the link's result has been through, which bounds its rounding. */
static int64_t append_link(writer *out, const chord_run *own, const chord_run *last, int64_t growth)
{
    const bool extends = last && contains(out, own, last) && growth < LONGEST_GROWTH &&
                         count_places(out, own, last) < count_places(out, own, NULL);
    const int64_t places = count_places(out, own, extends ? last : NULL);
    append(out, extends);
    append(out, places);
    cover_rest(out, own, extends ? last : NULL);
    return places + (extends ? growth : 0);
}

/*
 * A chain ends where the next link is not in the next row. A row has an image in row `mirror` minus
 * its own, if that lies below it.
 */
static void append_chains(writer *out, chord_run rest, int direction, int64_t mirror)
{
    chord_run last = {0};
    for (int64_t header = 0, counts = 0, growth = 0; rest.count > 0;) {
        const chord_run own = take_link(out, &rest, direction);
        const int64_t row = own.chords->row;
        const bool has_image = mirror - row > row;
        const bool follows = last.chords && row == last.chords->row + direction;
        if (!follows) {
            header = append(out, 0);
            append(out, row);
            append(out, direction);
            append(out, mirror - row);
            counts = append(out, 0);
            append(out, 0);
            out->cost += CHAIN_COST * (1 + has_image);
            out->chains += 1 + has_image;
        }
        growth = append_link(out, &own, follows ? &last : NULL, growth);
        out->cost += LINK_COST * (1 + has_image);
        out->links += 1 + has_image;
        clp_table_close(out->table, header, out->length);
        if (out->table)
            out->table[counts + !has_image]++;
        last = own;
    }
}

static int64_t mirror_of(const chord_run *layer)
{
    return (int64_t)layer->chords[0].row + layer->chords[layer->count - 1].row;
}

/* Whether the layer is the same upside down. */
static bool is_symmetric(const chord_run *layer)
{
    const clp_chord *chords = layer->chords;
    const int64_t mirror = mirror_of(layer);
    for (int64_t top = 0, bottom = layer->count; top < bottom;) {
        int64_t count = 1;
        while (top + count < bottom && chords[top + count].row == chords[top].row)
            count++;
        bottom -= count;
        for (int64_t i = 0; i < count; i++) {
            const clp_chord *own = &chords[top + i];
            const clp_chord *image = &chords[bottom + i];
            if (image->row != mirror - own->row || image->start != own->start ||
                image->length != own->length)
                return false;
        }
        top += count;
    }
    return true;
}

/* This includes the middle row. */
static chord_run upper_half(const chord_run *layer)
{
    chord_run half = {layer->chords, 0};
    while (half.count < layer->count &&
           2 * (int64_t)layer->chords[half.count].row <= mirror_of(layer))
        half.count++;
    return half;
}

/* Appends the upper half of a symmetric layer, which stands for the lower one too. */
static void append_mirrored(writer *out, const chord_run *layer)
{
    append_chains(out, upper_half(layer), 1, mirror_of(layer));
}

static chord_run last_row_of(const chord_run *rows)
{
    const clp_chord *end = rows->chords + rows->count;
    const clp_chord *first = end - 1;
    while (first > rows->chords && first[-1].row == first->row)
        first--;
    return (chord_run){first, end - first};
}

/* Whether each chord overlaps its partner in the middle row, and leaves it on one side at most. */
static bool can_cut(const chord_run *row, const chord_run *middle)
{
    bool can = row->count == middle->count;
    for (int64_t i = 0; can && i < row->count; i++) {
        const clp_chord *own = &row->chords[i];
        const clp_chord *partner = &middle->chords[i];
        can = own->start < end_of(partner) && end_of(own) > partner->start &&
              (own->start >= partner->start || end_of(own) <= end_of(partner));
    }
    return can;
}

/* Appends a symmetric layer whose rows are cut, as far up from the middle as they can be. */
static void append_ring(writer *out, const chord_run *layer)
{
    const chord_run half = upper_half(layer);
    const chord_run middle = last_row_of(&half);
    chord_run cap = half;
    while (cap.count > 0) {
        const chord_run row = last_row_of(&cap);
        if (!can_cut(&row, &middle))
            break;
        cap.count -= row.count;
    }
    const chord_run sides = {half.chords + cap.count, half.count - cap.count};
    append_chains(out, cap, 1, mirror_of(layer));
    out->cut = (cut){middle, .keeps_overlap = true};
    append_chains(out, sides, 1, mirror_of(layer));
    out->cut.keeps_overlap = false;
    append_chains(out, (chord_run){sides.chords, sides.count - middle.count}, -1, mirror_of(layer));
    out->cut = (cut){0};
}

/* Chords can grow but not shrink, so it may pay to go from both ends toward the longest one. */
static void append_halves(writer *out, const chord_run *layer)
{
    int64_t count = 1;
    for (int64_t i = 1; i < layer->count; i++) {
        if (layer->chords[i].length >= layer->chords[count - 1].length)
            count = i + 1;
    }
    append_chains(out, (chord_run){layer->chords, count}, 1, 0);
    append_chains(out, (chord_run){layer->chords + count, layer->count - count}, -1, 0);
}

static void append_whole(writer *out, const chord_run *layer)
{
    append_chains(out, *layer, 1, 0);
}

typedef void layer_writer(writer *out, const chord_run *layer);

static layer_writer *cheaper(const writer *out, const chord_run *layer, layer_writer *one,
                             layer_writer *other)
{
    writer first = counter_like(out);
    writer second = first;
    one(&first, layer);
    other(&second, layer);
    return second.cost < first.cost ? other : one;
}

static layer_writer *choose_way(const writer *out, const chord_run *layer)
{
    const bool mirrors = is_symmetric(layer);
    layer_writer *best =
        cheaper(out, layer, append_whole, mirrors ? append_mirrored : append_halves);
    const chord_run half = upper_half(layer);
    return mirrors && last_row_of(&half).count > 1 ? cheaper(out, layer, best, append_ring) : best;
}

static void append_layer(writer *out, const clp_chord *first, const clp_chord *end)
{
    const int64_t header =
        clp_table_open_layer(out->table, &out->length, out->kernel->shape, first->layer);
    const chord_run layer = {first, end - first};
    choose_way(out, &layer)(out, &layer);
    clp_table_close(out->table, header, out->length);
}

static void append_all(writer *out)
{
    const clp_footprint *footprint = out->kernel->shape->footprint;
    const int64_t layers = footprint ? clp_footprint_layer_count(footprint) : 0;
    const int64_t header = append(out, layers);
    const clp_chord *first = footprint ? footprint->chords : NULL;
    for (int64_t i = 0; i < layers; i++) {
        const clp_chord *end = clp_footprint_layer_end(footprint, first);
        append_layer(out, first, end);
        first = end;
    }
    if (!footprint) {
        cover(out, 0, out->kernel->shape->x.size);
        clp_table_close(out->table, header, out->length);
    }
    out->cost += clp_max(layers, 1) * out->levels * LINE_COST;
}

static void write_table(const clp_kernel *kernel, const clp_layout *layout, void *table)
{
    memset(table, 0, (size_t)kernel->table_bytes);
    writer out = {kernel, kernel->scratch.lines, layout->line_pitch, .table = table};
    append_all(&out);
}

/*
 * Starts with the levels for a span of `longest`, and drops one while that is no dearer. Too few
 * levels are slow even to count.
 */
static writer count_cheapest(const clp_kernel *kernel, int64_t longest)
{
    writer best = {.kernel = kernel, .levels = 1};
    for (int64_t span = CLP_LEVEL_RADIX; span <= longest; span *= CLP_LEVEL_RADIX)
        best.levels++;
    append_all(&best);
    while (best.levels > 1) {
        writer fewer = {.kernel = kernel, .levels = best.levels - 1};
        append_all(&fewer);
        if (fewer.cost > best.cost)
            break;
        best = fewer;
    }
    return best;
}

/* Whether a GPU's group would keep to its share of local memory, with a plain ring of totals. */
static bool has_room(const clp_kernel *kernel, const clp_schedule *schedule, int64_t levels)
{
    clp_layout_request request = clp_pass_request(kernel, schedule);
    request.scratch = (clp_scratch_need){
        .lines = levels, .ring_rows = request.window_height + request.lines_at_once - 1};
    return clp_layout_least_bytes(&request) <=
           schedule->local_bytes_per_item * schedule->group_size;
}

/* A level saves a footprint few loads, so a GPU gives one up to keep more groups at work. */
static writer make_room(writer best, const clp_schedule *schedule)
{
    const clp_kernel *kernel = best.kernel;
    writer fewer = {.kernel = kernel, .levels = best.levels - 1};
    if (!kernel->shape->footprint || fewer.levels == 0 || has_room(kernel, schedule, best.levels) ||
        !has_room(kernel, schedule, fewer.levels))
        return best;
    append_all(&fewer);
    return 4 * fewer.cost <= 5 * best.cost ? fewer : best;
}

static clp_family family_of(const clp_pass_shape *shape)
{
    if (shape->fold == CLP_FOLD_MOMENTS)
        return CLP_FAMILY_MOMENTS;
    if (shape->footprint)
        return CLP_FAMILY_FOOTPRINT;
    return shape->fold == CLP_FOLD_SUM ? CLP_FAMILY_BOX_SUM : CLP_FAMILY_BOX_EXTREME;
}

/* A merge of moments is slow to finish, so a CPU keeps several going, in single registers. */
static clp_blocking blocking_of(const clp_pass_shape *shape, const clp_schedule *schedule)
{
    if (shape->fold != CLP_FOLD_MOMENTS)
        return shape->footprint ? schedule->footprint : schedule->box;
    clp_blocking blocking = schedule->network;
    if (!shape->footprint)
        blocking.unroll = schedule->box.unroll;
    else if (clp_schedule_is_for_cpu(schedule))
        blocking.rows = 2;
    return blocking;
}

void clp_fit_chords(clp_kernel *kernel, const clp_schedule *schedule)
{
    const clp_pass_shape *shape = kernel->shape;
    const clp_footprint *footprint = shape->footprint;
    const bool folds_moments = shape->fold == CLP_FOLD_MOMENTS;
    kernel->name = footprint ? "footprint" : "box";
    kernel->source = footprint ? clp_source_footprint : clp_source_box;
    clp_text_append(kernel->defines, sizeof kernel->defines, "-DWEIGHTED=0");
    kernel->blocking = blocking_of(shape, schedule);

    const bool takes_cells = folds_moments && !footprint && shape->x.size <= LONGEST_DIRECT_MOMENTS;
    const writer counted =
        make_room(count_cheapest(kernel, takes_cells ? 1 : shape->x.size), schedule);
    const int64_t lines = clp_lines_at_once(kernel, schedule);
    /*
     * A total takes a chain in parts of `lines` links, and leaves the rest of the error to those.
     */
    const int64_t parts = counted.links / lines + 2 * counted.chains;
    kernel->long_sums = clp_is_long_sum(kernel, footprint ? 2 * parts : shape->y.size);
    const int64_t copies = kernel->long_sums ? 2 : 1;
    const int64_t slots = shape->y.size + lines - 1;
    kernel->scratch =
        (clp_scratch_need){.lines = counted.levels,
                           .ring_rows = footprint ? slots * copies : shape->y.size + 1 + copies,
                           .ring_may_stream = !footprint,
                           .extra_parts = folds_moments ? MOMENTS_PARTS - 1 : 0};
    kernel->family = family_of(shape);
    kernel->cost = (clp_cell_cost){counted.cost * (folds_moments ? MOMENTS_COST : 1), 1};
    if (takes_cells)
        kernel->cost.input = DIRECT_MOMENTS_COST * shape->x.size + LINE_COST * MOMENTS_COST;
    kernel->table_bytes = counted.length * (int64_t)sizeof(int32_t);
    kernel->write_table = write_table;
}
