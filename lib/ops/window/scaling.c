#include "ops/window/scaling.h"

#include "cl/common/arguments.h"

#include <math.h>

/* The factors by which one or more passes multiply their input. */
typedef struct gain {
    double sum;       /* This is the sum of the weights. */
    double magnitude; /* This is the sum of the weights' magnitudes. */
    double unit; /* The true weights have been multiplied by this, which includes a mean's count. */
    /* An infinite input becomes this: NaN under weights of both signs, and 0 under no weight. */
    double infinite;
} gain;

static gain times(gain a, gain b)
{
    const double infinite = a.infinite == 0 || b.infinite == 0 ? 0 : a.infinite * b.infinite;
    return (gain){a.sum * b.sum, a.magnitude * b.magnitude, a.unit * b.unit, infinite};
}

static gain gain_of_list(const double *weights, int64_t count)
{
    if (!weights && count > 0)
        return (gain){(double)count, (double)count, (double)count, INFINITY};
    long double sum = 0;
    double magnitude = 0;
    double infinite = 0;
    for (int64_t i = 0; i < count; i++) {
        sum += weights[i];
        magnitude += fabs(weights[i]);
        infinite += weights[i] == 0 ? 0 : copysign(INFINITY, weights[i]);
    }
    return (gain){(double)sum, fmax(magnitude, 1), 1, infinite};
}

static gain gain_of(const clp_pass_shape *pass)
{
    if (pass->footprint)
        return gain_of_list(pass->footprint->weights, pass->footprint->cell_count);
    gain both = times(gain_of_list(pass->x.weights, pass->x.size),
                      gain_of_list(pass->y.weights, pass->y.size));
    if (pass->x.has_pivot || pass->y.has_pivot)
        both.sum = 0;
    return both;
}

/*
 * Returns the constant border's value after the earlier passes, for a pass that reads their sums.
 * For CLP_TAKE_PAIR this is the border of the weights.
 */
static double later_border(double cval, int take, const gain *earlier)
{
    if ((take != CLP_TAKE_ALL && isnan(cval)) || earlier->infinite == 0)
        return 0;
    if (take == CLP_TAKE_VALIDITY || take == CLP_TAKE_PAIR)
        return earlier->sum;
    return cval * (isinf(cval) ? earlier->infinite : earlier->sum);
}

/* Multiplies `so_far` by the gain of one more pass, and returns the scale that this pass needs. */
static double add_pass(gain *so_far, const clp_pass_shape *pass, double flat_weight)
{
    *so_far = times(*so_far, gain_of(pass));
    const double scale = ldexp(1, -ilogb(so_far->magnitude) - 2);
    *so_far = times(*so_far, (gain){scale, scale, scale, INFINITY});
    *so_far = times(*so_far, (gain){flat_weight, 1, 1, flat_weight * INFINITY});
    return scale * flat_weight;
}

/*
 * Sums are scaled only by powers of two until the last pass divides them, so a mean of integers is
 * rounded once and its ties are true ties. Sums of valid cells are left to be divided by a second
 * run, which sums their weights.
 */
void clp_scale_sums(const clp_stage *stage, const clp_pass_shape *passes, int count, int index,
                    clp_pass_data *data)
{
    const int take = data->take;
    gain so_far = {1, 1, 1, INFINITY};
    for (int i = 0; i <= index; i++) {
        if (i == index && i > 0) {
            data->take = CLP_TAKE_ALL;
            data->dividend_border = later_border((double)data->border, CLP_TAKE_VALID, &so_far);
            data->border = later_border((double)data->border, take, &so_far);
        }
        data->scale = add_pass(&so_far, &passes[i], i == 0 ? stage->flat_weight : 1);
    }
    const double unit = ldexp(so_far.unit / stage->flat_cells, -stage->exponent);
    if (index == count - 1 && take != CLP_TAKE_VALID)
        data->divisor = take == CLP_TAKE_ALL ? unit : unit / so_far.sum;
}
