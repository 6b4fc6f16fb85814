#include "compute/proof.h"

#include "base/cancel.h"
#include "base/key_lock.h"
#include "compute/probe.h"
#include "compute/trial_child.h"
#include "device/health.h"
#include "program/cache.h"

/* A process that waits for another's trial allows this much more, for ending a hung child. */
#define GRACE_SECONDS 5.0

static bool is_retest(const clp_prover *prover)
{
    return prover->retest_seconds > 0;
}

static double deadline_of(const clp_prover *prover)
{
    return is_retest(prover) ? prover->retest_seconds : prover->engine->settings->driver_seconds;
}

static bool uses_child(const clp_prover *prover)
{
    const clp_engine *engine = prover->engine;
    return engine->settings->helper_program &&
           (is_retest(prover) || (engine->device->kind != CLP_CPU && !engine->helper_has_failed));
}

/* The child shares the device with this process, which may hold most of its memory. */
static bool is_undecided(clplace_status status)
{
    return status == CLPLACE_ERROR_DEVICE_MEMORY || status == CLPLACE_ERROR_UNSUPPORTED;
}

/* Sets *is_from_child if a child process has decided the trial. */
static clplace_status run_trial(const clp_prover *prover, const clp_subject *subject,
                                bool may_use_child, clp_finding *finding, bool *is_from_child)
{
    clp_engine *engine = prover->engine;
    const clp_logger *logger = &engine->settings->logger;
    *is_from_child = may_use_child && uses_child(prover);
    if (*is_from_child) {
        clp_log(logger, CLPLACE_LOG_INFO, "%s: trying %s in a child process",
                engine->device->selector, subject->spec.kernel);
        const clplace_status status =
            clp_trial_run_in_child(engine, subject, deadline_of(prover), finding);
        const bool helper_has_failed = status == CLPLACE_ERROR_SYSTEM && !is_retest(prover);
        if (!helper_has_failed && !is_undecided(status))
            return status;
        if (helper_has_failed && !atomic_exchange(&engine->helper_has_failed, true))
            clp_log(logger, CLPLACE_LOG_WARNING, "testing %s in this process: %s",
                    engine->device->selector, clplace_error_message());
    }
    *is_from_child = false;
    return clp_trial_run(engine, subject, finding);
}

/* Waits until no other thread or process tries the subject. The wait counts as building. */
typedef struct turn {
    double start;
    int lock;
} turn;

static turn begin_turn(const clp_prover *prover, const clp_digest *key)
{
    const double start = clp_build_begin(prover->costs);
    pthread_mutex_lock(&prover->engine->proving);
    return (turn){start, clp_key_lock(prover->engine->settings->cache_dir, key,
                                      deadline_of(prover) + GRACE_SECONDS)};
}

static void end_turn(const clp_prover *prover, turn taken)
{
    clp_key_unlock(taken.lock);
    pthread_mutex_unlock(&prover->engine->proving);
    clp_build_end(prover->costs, taken.start);
}

static clp_duration duration_of(clplace_status status, const clp_finding *finding)
{
    if (finding->is_fatal || finding->is_wrong)
        return finding->is_fatal ? CLP_UNTIL_RETRIED_IN_CHILD : CLP_UNTIL_RETRIED;
    return status == CLPLACE_ERROR_BUILD ? CLP_FOR_A_DAY : CLP_FOR_THIS_RUNTIME;
}

static clplace_status try_device(const clp_prover *prover, const clp_subject *probe)
{
    clp_health *health = prover->engine->device->health;
    if (!is_retest(prover) && prover->engine->device->kind != CLP_CPU) {
        clp_health_reload(health);
        if (clp_health_has_passed(health) || !clp_health_is_usable(health))
            return CLPLACE_OK;
    }
    CLP_TRY(clp_cancel_check());
    clp_finding finding;
    bool is_from_child;
    const clplace_status status = run_trial(prover, probe, true, &finding, &is_from_child);
    if (status == CLPLACE_OK)
        clp_health_pass(health, finding.loop_limit);
    else if (status != CLPLACE_ERROR_DEVICE_MEMORY && status != CLPLACE_ERROR_HOST_MEMORY &&
             status != CLPLACE_ERROR_CANCELLED &&
             !(is_from_child && status == CLPLACE_ERROR_SYSTEM))
        clp_health_fail(health, duration_of(status, &finding), clplace_error_message(),
                        finding.log);
    return status;
}

clplace_status clp_prove_device(const clp_prover *prover)
{
    const clp_device *device = prover->engine->device;
    clp_subject probe;
    (void)clp_subject_of_kernel(device, clp_probe_spec.kernel, clp_probe_spec.options, &probe);
    const turn taken = begin_turn(prover, clp_health_identity(device->health));
    const clplace_status status = try_device(prover, &probe);
    end_turn(prover, taken);
    return status;
}

/* A program whose binary has left the cache must be built again, so it is tried again too. */
static bool is_proven(const clp_prover *prover, const clp_subject *subject,
                      const clp_program *program)
{
    const clp_engine *engine = prover->engine;
    if (is_retest(prover))
        return false;
    return (program && clp_program_is_trusted(program)) ||
           (clp_health_has_proof(engine->device->health, &subject->key) &&
            (!program || clp_cache_has(engine->settings->cache_dir, &subject->key)));
}

/*
 * A launch that fails in this process may show a dead queue, which is the executor's to find out.
 * In a fresh child it shows the program's fault. A build in this process has barred itself.
 */
static clplace_status try_subject(const clp_prover *prover, const clp_subject *subject,
                                  const clp_program *program)
{
    clp_health *health = prover->engine->device->health;
    CLP_TRY(clp_health_allows(health, &subject->bar_key));
    if (is_proven(prover, subject, program))
        return CLPLACE_OK;
    CLP_TRY(clp_cancel_check());
    const bool is_built = program && clp_program_readiness(program) == CLP_PROGRAM_BUILT;
    clp_finding finding;
    bool is_from_child;
    const clplace_status status =
        run_trial(prover, subject, !is_built || is_retest(prover), &finding, &is_from_child);
    prover->costs->programs_built += finding.programs_built;
    if (status == CLPLACE_OK)
        clp_health_add_proof(health, &subject->key);
    const bool has_failed = status == CLPLACE_ERROR_BUILD || status == CLPLACE_ERROR_DEVICE;
    if (!finding.is_wrong && !(is_from_child && has_failed))
        return status;
    clp_health_bar(health, &subject->bar_key, duration_of(CLPLACE_ERROR_BUILD, &finding),
                   clplace_error_message(), finding.log);
    return clp_fail(CLPLACE_ERROR_BUILD, CLPLACE_LAYER_OPENCL, CL_BUILD_PROGRAM_FAILURE, "%s",
                    clplace_error_message());
}

static clplace_status prove(const clp_prover *prover, const clp_subject *subject,
                            clp_program *program)
{
    CLP_TRY(clp_health_allows(prover->engine->device->health, &subject->bar_key));
    if (is_proven(prover, subject, program))
        return CLPLACE_OK;
    const turn taken = begin_turn(prover, &subject->key);
    const clplace_status status = try_subject(prover, subject, program);
    /* This is set within the turn, since the next thread may have no stored proof to find. */
    if (program && status != CLPLACE_ERROR_CANCELLED)
        clp_program_set_trusted(program, status == CLPLACE_OK);
    end_turn(prover, taken);
    return status;
}

static bool needs_proofs(const clp_prover *prover)
{
    return prover->engine->device->kind != CLP_CPU || is_retest(prover);
}

clplace_status clp_prove_program(const clp_prover *prover, clp_program *program)
{
    const clp_program_spec *spec = clp_program_spec_of(program);
    clp_subject subject;
    if (!clp_subject_of_kernel(prover->engine->device, spec->kernel, spec->options, &subject))
        return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_HOST, 0,
                        "no program in cl/ is named after the kernel %s", spec->kernel);
    if (needs_proofs(prover))
        CLP_TRY(prove(prover, &subject, program));
    clp_program_set_trusted(program, true);
    return CLPLACE_OK;
}

clplace_status clp_prove_routine(const clp_prover *prover, const clp_subject *subject)
{
    return needs_proofs(prover) ? prove(prover, subject, NULL) : CLPLACE_OK;
}
