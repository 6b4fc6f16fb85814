#include "ops/window/rank_outline.h"

/* The cells from `start` to `end` of one line of the window. */
typedef struct span {
    int64_t z, y, start, end;
} span;

/* A footprint's lines are numbered in C order, whichever axes are merged or left out. */
static span span_of(const clp_rank_outline *outline, int64_t index)
{
    const clp_stage *stage = outline->stage;
    const clp_chord *chord = &stage->footprint.chords[index];
    const bool has_rows = stage->footprint.outer_rank < stage->rank - 1;
    const int64_t line =
        chord->layer * (has_rows ? stage->windows[stage->rank - 2].size : 1) + chord->row;
    const int64_t height = outline->axes[CLP_RANK_Y].window;
    return (span){line / height, line % height, chord->start, chord->start + chord->length};
}

static span moved(span cells, int axis, int distance)
{
    cells.z += axis == CLP_RANK_Z ? distance : 0;
    cells.y += axis == CLP_RANK_Y ? distance : 0;
    cells.start += axis == CLP_RANK_X ? distance : 0;
    cells.end += axis == CLP_RANK_X ? distance : 0;
    return cells;
}

static bool precedes(span a, span b)
{
    return a.z != b.z ? a.z < b.z : a.y != b.y ? a.y < b.y : a.end <= b.start;
}

static int64_t offset_of(span cells, const int64_t *steps)
{
    return cells.z * steps[CLP_RANK_Z] + cells.y * steps[CLP_RANK_Y] + cells.start;
}

/*
 * Counts the window's cells that it lacks after it has moved by `distance`. Unless `steps` is
 * NULL, it lists them in every second entry of `offsets`.
 */
static int64_t list_uncovered(const clp_rank_outline *outline, int axis, int distance,
                              const int64_t *steps, int32_t *offsets)
{
    const int64_t chords = outline->stage->footprint.chord_count;
    int64_t count = 0;
    for (int64_t i = 0, next = 0; i < chords; i++) {
        for (span rest = span_of(outline, i); rest.start < rest.end;) {
            const span cover = next < chords ? moved(span_of(outline, next), axis, distance)
                                             : (span){.z = INT64_MAX};
            if (precedes(cover, rest)) {
                next++;
            } else if (!precedes(rest, cover) && cover.start <= rest.start) {
                rest.start = cover.end;
            } else {
                if (steps)
                    offsets[2 * count] = (int32_t)offset_of(rest, steps);
                count++;
                rest.start++;
            }
        }
    }
    return count;
}

static bool merge_axes(clp_rank_outline *outline, const int64_t *shape)
{
    const clp_stage *stage = outline->stage;
    int count = 0;
    for (int axis = stage->rank - 1; axis >= 0; axis--) {
        const clp_window *window = &stage->windows[axis];
        const bool is_plain = window->size == 1;
        if (is_plain && count > 0 && outline->axes[count - 1].window == 1)
            outline->axes[count - 1].extent *= shape[axis];
        else if (is_plain && count == CLP_RANK_AXES)
            outline->volumes *= shape[axis];
        else if (is_plain && count > 0 && shape[axis] == 1)
            continue;
        else if (count == CLP_RANK_AXES || outline->volumes > 1)
            return false;
        else
            outline->axes[count++] =
                (clp_pass_axis){shape[axis], window->size, window->before, window->mode};
    }
    for (; count < CLP_RANK_AXES; count++)
        outline->axes[count] = (clp_pass_axis){.extent = 1, .window = 1};
    return true;
}

static int64_t squared_distance(const clp_rank_outline *outline, span cells)
{
    const int64_t x = cells.start - outline->axes[CLP_RANK_X].window / 2;
    const int64_t y = cells.y - outline->axes[CLP_RANK_Y].window / 2;
    const int64_t z = cells.z - outline->axes[CLP_RANK_Z].window / 2;
    return x * x + y * y + z * z;
}

static int64_t count_ring(const clp_rank_outline *outline)
{
    int64_t count = 0;
    span cell = {0};
    for (cell.z = 0; cell.z < outline->axes[CLP_RANK_Z].window; cell.z++) {
        for (cell.y = 0; cell.y < outline->axes[CLP_RANK_Y].window; cell.y++) {
            for (cell.start = 0; cell.start < outline->axes[CLP_RANK_X].window; cell.start++) {
                const int64_t distance = squared_distance(outline, cell);
                count += distance >= outline->nearest && distance <= outline->farthest;
            }
        }
    }
    return count;
}

/* The window is round if it is the whole ring between its nearest cell and its farthest. */
static bool find_ring(clp_rank_outline *outline)
{
    const clp_footprint *footprint = &outline->stage->footprint;
    const int64_t side = outline->axes[CLP_RANK_X].window;
    const int64_t depth = outline->axes[CLP_RANK_Z].window;
    if (footprint->is_box || side % 2 == 0 || outline->axes[CLP_RANK_Y].window != side ||
        (depth != 1 && depth != side))
        return false;
    outline->nearest = INT64_MAX;
    for (int64_t i = 0; i < footprint->chord_count; i++) {
        for (span rest = span_of(outline, i); rest.start < rest.end; rest.start++) {
            outline->nearest = clp_min(outline->nearest, squared_distance(outline, rest));
            outline->farthest = clp_max(outline->farthest, squared_distance(outline, rest));
        }
    }
    const int64_t outside = side / 2 + 1;
    return outline->farthest < outside * outside && count_ring(outline) == footprint->cell_count;
}

bool clp_rank_outline_find(clp_rank_outline *outline, const clp_stage *stage, const int64_t *shape)
{
    *outline = (clp_rank_outline){.stage = stage, .volumes = 1};
    if (!merge_axes(outline, shape))
        return false;
    for (int axis = 0; axis < CLP_RANK_AXES; axis++)
        outline->edges[axis] = outline->axes[axis].window == 1
                                   ? stage->footprint.cell_count
                                   : list_uncovered(outline, axis, 1, NULL, NULL);
    outline->is_round = find_ring(outline);
    return true;
}

void clp_rank_write_chords(const clp_rank_outline *outline, const int64_t *steps, int32_t *chords)
{
    for (int64_t i = 0; i < outline->stage->footprint.chord_count; i++) {
        const span cells = span_of(outline, i);
        chords[2 * i] = (int32_t)offset_of(cells, steps);
        chords[2 * i + 1] = (int32_t)(cells.end - cells.start);
    }
}

/* Both kinds of offset count from the window's new position. */
void clp_rank_write_edges(const clp_rank_outline *outline, const int64_t *steps, int axis,
                          int32_t *edges)
{
    list_uncovered(outline, axis, -1, steps, edges);
    const int64_t count = list_uncovered(outline, axis, 1, steps, edges + 1);
    for (int64_t i = 0; i < count; i++)
        edges[2 * i + 1] -= (int32_t)steps[axis];
}

void clp_rank_write_map(const clp_rank_outline *outline, const int64_t *steps, uint32_t *map)
{
    for (int64_t i = 0; i < outline->stage->footprint.chord_count; i++) {
        for (span rest = span_of(outline, i); rest.start < rest.end; rest.start++) {
            const int64_t offset = offset_of(rest, steps);
            map[offset / 32] |= UINT32_C(1) << offset % 32;
        }
    }
}
