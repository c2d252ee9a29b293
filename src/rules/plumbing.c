#include "rules/plumbing.h"

static const char evaluation[] = "_PyEval_Eval*|PyEval_Eval*|_PyEval_Vector|_TAIL_CALL_*";

static const char dispatch[] =
    "*Vectorcall*|_Py_VectorCall*|_Py_BuiltinCall*|*_vectorcall*|object_vacall|PyObject_Call*|"
    "_PyObject_Call*|_PyObject_MakeTpCall|PyCFunction_Call|cfunction_call*|_Py*FastCall*|"
    "_Pickle_FastCall|call_function|do_call_core|function_code_fastcall|fast_function|"
    "function_call|method_call|slot_tp_call|callmethod|_PyEval_Frame*|_PyEvalFrame*|"
    "py_trampoline_evaluator|_Py_trampoline_func_start|_Py_HandlePending|PyEval_CallObject*|"
    "Py_*CREF|_Py_*CREF*|_Py_IsImmortal|Py_TYPE|run_mod|run_eval_code_obj|pyrun_*|PyRun_*|_PyRun_*";

static const char start_up[] =
    "_start|__libc_start_*|main|Py_BytesMain|Py_RunMain|Py_Main|_Py_UnixMain|pymain_*|"
    "start_thread|thread_start|clone|clone3|__clone*|__GI___clone*|pythread_wrapper|t_bootstrap|"
    "thread_run|_dl_start*|_dl_sysdep_start|ret_from_fork*|kthread|secondary_startup_64*|"
    "common_startup_64|start_secondary|start_kernel|cpu_startup_entry|runtime.goexit*|"
    "runtime.mstart*|runtime.mcall*";

enum hp_role hp_role_of(const struct hp_profile *p, hp_function_id f) {
    struct hp_str name = hp_name_of(p, f);
    if (hp_kind_of(p, f) == HP_BUILTIN)
        return hp_str_is(name, "<native>") ? HP_DISPATCH : HP_WORK;
    if (!hp_is_native(p, f))
        return HP_WORK;
    if (hp_glob(evaluation, name))
        return HP_EVALUATION;
    if (hp_glob(dispatch, name))
        return HP_DISPATCH;
    return hp_glob(start_up, name) ? HP_START_UP : HP_WORK;
}

enum hp_role *hp_roles(const struct hp_profile *p) {
    enum hp_role *roles = HP_NEW(enum hp_role, p->functions.len);
    for (hp_function_id f = 0; f < p->functions.len; f++)
        roles[f] = hp_role_of(p, f);
    return roles;
}

bool hp_is_unresolved(const struct hp_profile *p, hp_function_id f) {
    return hp_is_native(p, f) && hp_glob("[unknown]|0x*|0", hp_name_of(p, f));
}

bool hp_has_kind(const struct hp_profile *p, enum hp_kind kind) {
    HP_EACH (function, p->functions)
        if (function->key.kind == kind)
            return true;
    return false;
}

bool hp_hides_builtins(const struct hp_profile *p) {
    enum hp_method method = p->measure.method;
    if (method != HP_SAMPLED && method != HP_TRACED && method != HP_LINES)
        return false;
    HP_EACH (frame, p->frames) {
        hp_function_id f = frame->function;
        /* In folded stacks a command or a thread looks like a symbol, but nothing calls it. */
        if (f != HP_NONE &&
            (hp_kind_of(p, f) == HP_BUILTIN
                 ? !frame->inlined && !hp_glob("<GC>|<native>|(idle)", hp_name_of(p, f))
                 : hp_is_native(p, f) && p->first_in[f] < p->first_in[f + 1]))
            return false;
    }
    return hp_has_kind(p, HP_PYTHON);
}

bool hp_runs_python(const struct hp_profile *p) {
    for (hp_function_id f = 0; f < p->functions.len; f++)
        if (hp_kind_of(p, f) == HP_PYTHON || hp_glob("Py*|_Py*", hp_name_of(p, f)) ||
            hp_glob("*python*", hp_module_of(p, f)))
            return true;
    return false;
}

hp_weight hp_unresolved_weight(const struct hp_profile *p) {
    hp_weight sum = 0;
    for (hp_function_id f = 0; f < p->functions.len; f++)
        sum += hp_is_unresolved(p, f) ? fmax(p->functions.at[f].self, 0) : 0;
    return sum;
}
