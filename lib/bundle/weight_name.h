/* The parts of a weight's name, between its dots, that differ from one tool or release to the next.
 */
#ifndef CLP_BUNDLE_WEIGHT_NAME_H
#define CLP_BUNDLE_WEIGHT_NAME_H

/* Both return a name to free(), or NULL when memory is short. */

/* Drops the parts that activation checkpointing, FSDP and torch.compile put around a module. */
char *clp_weight_name_plain(const char *name);

/*
 * Also drops the parts that only hold other modules, such as "model" and "language_model", which
 * releases of Transformers nest in different ways.
 */
char *clp_weight_name_core(const char *name);

#endif
