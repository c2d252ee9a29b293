#include "analyze/bounds/evidence.h"

#include "analyze/bounds/edges.h"
#include "analyze/bounds/stacks.h"
#include "analyze/callers/callers.h"
#include "analyze/callers/paths.h"
#include "analyze/prepare/filter.h"
#include "analyze/work.h"

static const struct hp_evidence_table tables[] = {
    [HP_STACKS] =
        {
            .has_stacks = true,
            .shows_all = true,
            .measure = hp_measure_stacks,
            .within = hp_within_stacks,
            .called_by_several = hp_called_by_several_in_stacks,
            .find_callers = hp_callers_in_stacks,
            .find_paths = hp_paths_in_stacks,
            .share_out = hp_share_out_stacks,
            .keep = hp_keep_stacks,
        },
    [HP_EDGES] =
        {
            .has_timed_edges = true,
            .shows_all = true,
            .measure = hp_measure_edges,
            .within = hp_within_edges,
            .called_by_several = hp_called_by_several_in_edges,
            .find_callers = hp_callers_in_edges,
            .find_paths = hp_paths_in_edges,
            .share_out = hp_share_out_edges,
            .keep = hp_keep_edges,
        },
    [HP_FLAT] =
        {
            .measure = hp_measure_rows,
            .within = hp_within_rows,
            .called_by_several = hp_called_by_several_in_stacks,
            .find_callers = hp_callers_in_rows,
            .find_paths = hp_paths_in_stacks,
            .share_out = hp_share_out_rows,
            .keep = hp_keep_rows,
        },
};

const struct hp_evidence_table *hp_evidence(const struct hp_profile *p) {
    return &tables[p->measure.evidence];
}
