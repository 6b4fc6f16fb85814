/*
 * The hidden folder in which an output is made, and the moves between it and the folder around it.
 * It holds all that is needed to undo them, so a later run can do that for one that was killed:
 *
 *   NAME                      a new file that is not yet in place
 *   .clplace-scratch-lock     locked for as long as its run lives
 *   .clplace-scratch-old/     old files, which wait here until every new one is in place
 *   .clplace-scratch-placed   the name, size and time of each new file, listed before it moves
 *   .clplace-scratch-group    the folders of all outputs that are committed together
 *   .clplace-scratch*         anything else that the run needs
 *
 * The last output moves last, and in one step. So the moves are complete once no folder of the
 * group has a new file left, and until then they can all be undone.
 */
#ifndef CLI_FORMATS_SCRATCH_H
#define CLI_FORMATS_SCRATCH_H

#include "formats/paths.h"

#include <dirent.h>

#define CLI_SCRATCH_TEMPLATE ".clplace-XXXXXX"
#define CLI_SCRATCH_PREFIX ".clplace-scratch"

/* Makes the folder beside `destination`. Closing *lock, if that is not -1, gives it up. */
clplace_status cli_scratch_create(const char *destination, char folder[PATH_MAX], int *lock);

/* A filter for scandir() that passes the new files. */
int cli_scratch_is_new_file(const struct dirent *entry);

/* Ties folders into a group. This must come before their first move. */
clplace_status cli_scratch_join(const char *const *folders, int count);

/* Moves the old file `name` into the folder, if there is one. */
clplace_status cli_scratch_park(const char *folder, const char *name);

/* Has a roll-back remove the new file `name`, which the caller is about to move out. */
clplace_status cli_scratch_list_as_placed(const char *folder, const char *name);

/* Moves the new file `name` out of the folder. */
clplace_status cli_scratch_place(const char *folder, const char *name);

/* Undoes both kinds of move. False if an old file is still parked. */
bool cli_scratch_roll_back(const char *folder);

/*
 * Removes the folders beside `destination` that no live run holds, and the others of their groups,
 * after undoing their unfinished moves.
 */
void cli_scratch_reclaim(const char *destination);

#endif
