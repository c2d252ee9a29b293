#include "record/host.h"

#ifdef __linux__

const struct hp_host hp_host = {
    .has_native_frames = true,
    .attaching_needs = "sudo or, in a container, --cap-add SYS_PTRACE",
};

bool hp_is_from_terminal(const siginfo_t *sent) {
    return sent->si_code == SI_KERNEL;
}

#endif
