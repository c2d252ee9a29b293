#include "inside/sampler/system.h"

#ifdef __APPLE__

#include "inside/sampler/peek.h"

#include <errno.h>
#include <libproc.h>
#include <mach/mach.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

const clockid_t hp_awake_clock = CLOCK_UPTIME_RAW;

static struct {
    semaphore_t wakes;
    bool left_one_thread;
    volatile sig_atomic_t repeated_signal;
} self;

/* A forked child inherits no semaphore. */
void hp_system_begin(void) {
    if (semaphore_create(mach_task_self(), &self.wakes, SYNC_POLICY_FIFO, 0) != KERN_SUCCESS)
        self.wakes = SEMAPHORE_NULL;
}

bool hp_system_copy(void *to, const void *from, size_t size) {
    vm_size_t copied;
    return !size || vm_read_overwrite(mach_task_self(), (vm_address_t)from, size, (vm_address_t)to,
                                      &copied) == KERN_SUCCESS;
}

/* The C library looks the thread up in its list before it follows the pointer. The port is not
 * kept, since its name may be another's once the thread has ended. */
static thread_t port_of(const struct hp_system_thread *t) {
    return pthread_mach_thread_np(hp_pointer(t->ident));
}

static bool read_basics(thread_t port, struct thread_basic_info *basics) {
    mach_msg_type_number_t count = THREAD_BASIC_INFO_COUNT;
    return MACH_PORT_VALID(port) &&
           thread_info(port, THREAD_BASIC_INFO, (thread_info_t)basics, &count) == KERN_SUCCESS;
}

static int64_t in_ns(time_value_t time) {
    return time.seconds * INT64_C(1000000000) + time.microseconds * INT64_C(1000);
}

/* The kernel gives what it has booked, which stands still for a thread that stays on its CPU. */
int64_t hp_system_thread_cpu_ns(struct hp_system_thread *t) {
    struct thread_basic_info basics;
    if (!read_basics(port_of(t), &basics) || basics.run_state == TH_STATE_RUNNING)
        return -1;
    return in_ns(basics.user_time) + in_ns(basics.system_time);
}

/* A thread that sleeps in the kernel has its registers as they were at the call, and the calls for
 * locks and conditions take their address first. */
static hp_address first_argument(thread_t port) {
#ifdef __arm64__
    arm_thread_state64_t registers;
    mach_msg_type_number_t count = ARM_THREAD_STATE64_COUNT;
    if (thread_get_state(port, ARM_THREAD_STATE64, (thread_state_t)&registers, &count) ==
        KERN_SUCCESS)
        return registers.__x[0];
#endif
    (void)port;
    return 0;
}

bool hp_system_thread_status(struct hp_system_thread *t, struct hp_thread_status *status) {
    thread_t port = port_of(t);
    struct thread_basic_info basics;
    if (!read_basics(port, &basics))
        return false;
    bool waits = basics.run_state != TH_STATE_RUNNING;
    *status = (struct hp_thread_status){waits, waits ? first_argument(port) : 0};
    return true;
}

void hp_system_thread_release(struct hp_system_thread *t) {
    (void)t;
}

bool hp_system_enter_sampler(int keep) {
    (void)keep;
    pthread_setname_np("hotpickle");
    pthread_set_qos_class_self_np(QOS_CLASS_USER_INTERACTIVE, 0); /* so that it wakes on time */
    return false;
}

static int count_threads(void) {
    struct proc_taskinfo task;
    int got = proc_pidinfo(getpid(), PROC_PIDTASKINFO, 0, &task, sizeof task);
    return got == sizeof task ? task.pti_threadnum : 0;
}

/* Where the program has threads of its own, one more makes no difference. */
void hp_system_leave_sampler(void) {
    self.left_one_thread = count_threads() == 2;
}

bool hp_system_sampler_lingers(void) {
    return self.left_one_thread && count_threads() > 1;
}

void hp_system_sleep(int64_t at_most_ns) {
    if (self.wakes == SEMAPHORE_NULL)
        nanosleep(&(struct timespec){0, at_most_ns}, NULL);
    else
        semaphore_timedwait(self.wakes, (mach_timespec_t){0, (clock_res_t)at_most_ns});
}

void hp_system_wake(void) {
    if (self.wakes != SEMAPHORE_NULL)
        semaphore_signal(self.wakes);
}

static void send_again(int alarm_number) {
    int saved_errno = errno;
    (void)alarm_number;
    kill(getpid(), self.repeated_signal);
    errno = saved_errno;
}

/* There is no timer_create, but a process that is about to end has no more use for its alarm. */
bool hp_system_repeat_signal(int number, int gap_ns) {
    struct sigaction action = {.sa_handler = send_again, .sa_flags = SA_ONSTACK};
    struct itimerval every = {{0, gap_ns / 1000}, {0, gap_ns / 1000}};
    if (gap_ns)
        self.repeated_signal = number;
    return sigaction(SIGALRM, &action, NULL) == 0 && setitimer(ITIMER_REAL, &every, NULL) == 0;
}

#endif
