#include "model/path.h"
#include "support.h"

static void libraries_are_known_outside_site_packages(void **state) {
    (void)state;
    static const char *const libraries[] = {
        "_pytest/main.py",
        "/var/runtime/botocore/client.py",
        "/var/task/yaml/scanner.py",
        "/opt/spark/python/lib/pyspark.zip/pyspark/worker.py",
        "/usr/share/pyshared/nova/api.py",
    };
    static const char *const own[] = {
        "/var/task/handler.py",          "/home/me/python_shop/lib/orders.py",
        "/home/me/django/shop/views.py", "C:\\shop\\lib\\orders.py",
        "/home/me/python3.8/job.py",
    };
    for (size_t i = 0; i < HP_COUNT(libraries); i++)
        assert_int_equal(hp_path_place(hp_str(libraries[i])).owner, HP_OWNER_PACKAGE);
    for (size_t i = 0; i < HP_COUNT(own); i++)
        assert_int_equal(hp_path_place(hp_str(own[i])).owner, HP_OWNER_USER);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(libraries_are_known_outside_site_packages),
    };
    return cmocka_run_group_tests_name("path", tests, NULL, NULL);
}
