#include "cli/spark_options.h"

#include "base/error.h"

#include <unistd.h>

bool spark_options_settle(SparkOptions *spark, GError **error)
{
    if (!spark->home && !spark->master && !spark->settings)
        return true;
    if (!spark->home || !spark->master || !*spark->master)
        return fail(error, WEIR_ERROR_INVALID, "Spark needs both --spark-home and --spark-master");
    for (char **setting = spark->settings; setting && *setting; setting++)
        if (!g_str_has_prefix(*setting, "spark.") || !strchr(*setting, '='))
            return fail(error, WEIR_ERROR_INVALID, "--spark-conf takes spark.KEY=VALUE, not '%s'", *setting);
    g_autofree char *given = g_steal_pointer(&spark->home);
    spark->home = g_canonicalize_filename(given, NULL);
    g_autofree char *launcher = g_build_filename(spark->home, "bin", "spark-submit", NULL);
    return access(launcher, X_OK) == 0 || fail_errno(error, "--spark-home: cannot run %s", launcher);
}

void spark_options_pass_on(const SparkOptions *spark, GStrvBuilder *arguments)
{
    if (spark->home)
        g_strv_builder_add_many(arguments, "--spark-home", spark->home, NULL);
    if (spark->master)
        g_strv_builder_add_many(arguments, "--spark-master", spark->master, NULL);
    for (char **setting = spark->settings; setting && *setting; setting++)
        g_strv_builder_add_many(arguments, "--spark-conf", *setting, NULL);
}

void spark_options_clear(SparkOptions *spark)
{
    g_free(spark->home);
    g_free(spark->master);
    g_strfreev(spark->settings);
}
