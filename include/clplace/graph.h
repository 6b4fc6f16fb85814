/*
 * A graph computes several outputs from several inputs in one pass, tile by tile. It is described
 * once, made into a job for arrays of given shapes, and run any number of times.
 * docs/library.md has an example.
 *
 * One thread at a time may add to a graph. A call that fails leaves it usable.
 */
#ifndef CLPLACE_GRAPH_H
#define CLPLACE_GRAPH_H

#include <clplace/elementwise.h>
#include <clplace/filter.h>
#include <clplace/registry.h>

CLPLACE_BEGIN_DECLS

typedef struct clplace_graph clplace_graph;

/* An input or a result within one graph. Zero is no node. */
typedef int clplace_node;

typedef struct clplace_graph_options {
    size_t struct_size;
    /*
     * The axes that count rows and columns on the ground. Negative ones count from the end, and the
     * defaults are -2 and -1.
     */
    int row_axis, column_axis;
    /*
     * The metres that one row goes north, and one column east. The defaults are -1 and 1: cells of
     * one metre, with north at the top.
     */
    double row_step, column_step;
    double z_factor; /* the metres in one unit of height; 1 by default */
} clplace_graph_options;

/* Fills `size` bytes with defaults. For bindings; C and C++ call the function below. */
CLPLACE_API void clplace_graph_options_init(clplace_graph_options *value, size_t size);

static inline clplace_graph_options clplace_graph_options_default(void)
{
    clplace_graph_options value;
    clplace_graph_options_init(&value, sizeof value);
    return value;
}

/*
 * `rank` is that of the arrays. A graph of rank 0 cannot run: it only checks parameters, before any
 * array is known. `options` may be NULL. On failure *graph is NULL.
 */
CLPLACE_API clplace_status clplace_graph_create(int rank, const clplace_graph_options *options,
                                                clplace_graph **graph);

/* Accepts NULL. Its jobs stay valid. */
CLPLACE_API void clplace_graph_release(clplace_graph *graph);

typedef enum clplace_unit {
    CLPLACE_UNIT_HEIGHTS = 0, /* that of the heights, which z_factor gives in metres */
    CLPLACE_UNIT_NONE = 1,    /* as for a slope; z_factor does not apply */
    CLPLACE_UNIT_UNKNOWN = 2 /* as for a formula that multiplies heights, and so may convert them */
} clplace_unit;

typedef struct clplace_input_options {
    size_t struct_size;
    clplace_value nodata; /* a scalar that the input's type holds; by default there is none */
    int has_mask;         /* nonzero: a uint8 array follows the input, nonzero where missing */
    clplace_unit unit;
    /* An element measures element * scale + offset. Filters carry these on, and others apply them.
     * Filters that pick a cell by its rank order the cells by what they measure.
     */
    double scale, offset;
} clplace_input_options;

/* Fills `size` bytes with defaults. For bindings; C and C++ call the function below. */
CLPLACE_API void clplace_input_options_init(clplace_input_options *value, size_t size);

static inline clplace_input_options clplace_input_options_default(void)
{
    clplace_input_options value;
    clplace_input_options_init(&value, sizeof value);
    return value;
}

/* Adds the next input. `options` may be NULL. */
CLPLACE_API clplace_status clplace_graph_input(clplace_graph *graph, clplace_type type,
                                               const clplace_input_options *options,
                                               clplace_node *node);

/* An input or a parameter of an operation. Make one with the functions below. It will not grow. */
typedef struct clplace_argument {
    const char *name;
    const char *text;
    clplace_value value;
    clplace_node node;
    int reserved;
} clplace_argument;

/* Most operations take one input, called "x". */
static inline clplace_argument clplace_argument_node(const char *name, clplace_node node)
{
    const clplace_argument argument = {name, NULL, clplace_value_array(NULL), node, 0};
    return argument;
}

/* A value as the command line spells it, in any locale: "3,5", "10m", "wrap" or "true". */
static inline clplace_argument clplace_argument_text(const char *name, const char *text)
{
    const clplace_argument argument = {name, text, clplace_value_array(NULL), 0, 0};
    return argument;
}

/* One number, which keeps all 64 bits of an integer, or a host array. */
static inline clplace_argument clplace_argument_value(const char *name, clplace_value value)
{
    const clplace_argument argument = {name, NULL, value, 0, 0};
    return argument;
}

/*
 * Adds an operation of registry.h. Texts and arrays are copied, and of a parameter that is given
 * twice the last value counts. If the graph has an equal node already, that is given, and so is
 * computed once.
 */
CLPLACE_API clplace_status clplace_graph_add(clplace_graph *graph, const char *operation,
                                             const clplace_argument *arguments,
                                             size_t argument_count, clplace_node *node);

/* What a node's results measure. Later releases may add more. */
typedef enum clplace_meaning {
    CLPLACE_MEANING_HEIGHT = 0,     /* what the input measures */
    CLPLACE_MEANING_DIFFERENCE = 1, /* differences of that */
    CLPLACE_MEANING_ANGLE = 2,
    CLPLACE_MEANING_NUMBER = 3 /* anything else */
} clplace_meaning;

/* What is known of a node, with all the nodes that lead to it, before anything runs. */
typedef struct clplace_node_info {
    size_t struct_size;
    /* A result depends on the input's cells up to so many indices away, along each axis. */
    int64_t halo[CLPLACE_MAX_RANK];
    int wraps[CLPLACE_MAX_RANK]; /* nonzero: those cells go on at the axis's other end */
    clplace_type type;           /* one that holds its results */
    int is_boolean;              /* nonzero: they are true or false, as 1 and 0 */
    clplace_meaning meaning;
    int mixes_cells;    /* zero: each result is one of the input's cells, or a `cval` */
    int uses_geometry;  /* nonzero: they depend on the size of a cell */
    int applies_scale;  /* nonzero: they are plain values, free of the input's scale and offset */
    double offset_gain; /* what adding 1 to every element of the input adds to them, if not plain */
    int64_t value_count; /* the length of a reduction's output; 0 for any other node */
    int uses_z_factor;   /* nonzero: they set heights against lengths on the ground */
    int is_signed;       /* nonzero: they lie on both sides of 0, so a picture centres on that */
    int fills_holes;     /* nonzero: the operation is there to fill holes, and may leave some */
    clplace_unit unit;
    /* The results that a picture shows as its darkest and its lightest; both 0 if that varies. */
    double darkest, lightest;
} clplace_node_info;

/* Fills `size` bytes with defaults. For bindings; C and C++ call the function below. */
CLPLACE_API void clplace_node_info_init(clplace_node_info *value, size_t size);

static inline clplace_node_info clplace_node_info_default(void)
{
    clplace_node_info value;
    clplace_node_info_init(&value, sizeof value);
    return value;
}

CLPLACE_API clplace_status clplace_graph_describe(const clplace_graph *graph, clplace_node node,
                                                  clplace_node_info *info);

/* Nonzero if `other` is `node` or leads to it. An input that an expression never names does not. */
CLPLACE_API int clplace_graph_depends(const clplace_graph *graph, clplace_node node,
                                      clplace_node other);

/*
 * Gives a JSON object, to free(), with the node's operation under "op" and each parameter that
 * differs from its default. It is the same in every release, and so can be stored and compared.
 */
CLPLACE_API clplace_status clplace_graph_parameters(const clplace_graph *graph, clplace_node node,
                                                    char **json);

/* Missing results are marked as filter.h describes. */
typedef struct clplace_output_options {
    size_t struct_size;
    clplace_value nodata; /* a scalar that the output's type holds; by default there is none */
    int has_mask;         /* nonzero: a uint8 array follows the output, and receives 1 or 0 */
    clplace_node minuend; /* not 0: the output is this node minus the result, rounded once */
} clplace_output_options;

/* Fills `size` bytes with defaults. For bindings; C and C++ call the function below. */
CLPLACE_API void clplace_output_options_init(clplace_output_options *value, size_t size);

static inline clplace_output_options clplace_output_options_default(void)
{
    clplace_output_options value;
    clplace_output_options_init(&value, sizeof value);
    return value;
}

/* Makes a node the next output. `options` may be NULL. */
CLPLACE_API clplace_status clplace_graph_output(clplace_graph *graph, clplace_node node,
                                                const clplace_output_options *options);

/* A graph that is prepared for arrays of certain types and shapes. Threads may share one. */
typedef struct clplace_job clplace_job;

/*
 * The arrays of a job, in the order in which the graph got its inputs and outputs. A mask follows
 * its array. There are at most 32 in all. This struct will not grow.
 *
 * Outputs have one shape and any types. They may overlap inputs, but not each other. A reduction's
 * output is a host array of float64 with one axis. Inputs have one shape, except that those which
 * only an `expression` reads are broadcast as in NumPy.
 */
typedef struct clplace_job_arrays {
    const clplace_array *const *inputs;
    size_t input_count;
    clplace_array *const *outputs;
    size_t output_count;
} clplace_job_arrays;

/*
 * Looks only at the arrays' types, shapes and strides. With an `output_start`, which has one index
 * per axis, the outputs cover only the window of the inputs that starts there, as in filter.h.
 * On failure *job is NULL.
 */
CLPLACE_API clplace_status clplace_job_create(clplace_graph *graph, clplace_job_arrays arrays,
                                              const int64_t *output_start, clplace_job **job);

CLPLACE_API void clplace_job_release(clplace_job *job); /* accepts NULL */

typedef struct clplace_run_options {
    size_t struct_size;
    const char *device; /* a selector; NULL: that of the device arrays, else the runtime's */
    clplace_progress_fn progress;
    void *progress_user;
    /* If not NULL, receives each output's share of the report's count. Masks have no entry. */
    int64_t *clipped_cells;
    clplace_split split; /* one that cannot apply is left out, with a warning */
    int reserved;        /* 0 */
} clplace_run_options;

/* Fills `size` bytes with defaults. For bindings; C and C++ call the function below. */
CLPLACE_API void clplace_run_options_init(clplace_run_options *value, size_t size);

static inline clplace_run_options clplace_run_options_default(void)
{
    clplace_run_options value;
    clplace_run_options_init(&value, sizeof value);
    return value;
}

/*
 * The arrays have the types and shapes that the job was made for, and may lie anywhere. What
 * clplace_filter() promises about waiting and failure holds here too, with one exception: a job
 * that is a single `expression` overwrites a device array in place, so a failure can leave that
 * input invalid. `options` and `report` may be NULL.
 */
CLPLACE_API clplace_status clplace_job_run(clplace_runtime *runtime, const clplace_job *job,
                                           clplace_job_arrays arrays,
                                           const clplace_run_options *options,
                                           clplace_report *report);

CLPLACE_END_DECLS

#endif
