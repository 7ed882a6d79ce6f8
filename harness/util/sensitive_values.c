#include "util/sensitive_values.h"

#include "util/text.h"

#include <string.h>

#define GLOBS(...) ((const char *const[]){__VA_ARGS__, nullptr})
#define LETTERS G_CSET_a_2_z G_CSET_A_2_Z

/* A Unix timestamp has this many digits. */
constexpr size_t MAX_PUBLIC_DIGITS = 10;
constexpr size_t MIN_MIXED_RUN_SIZE = 6;
constexpr size_t MIN_UNMIXED_RUN_SIZE = 16;
constexpr size_t MIN_DISTINCT_BYTES = 4;

/* "-Ddb.apiKey" becomes "_ddb_api_key_", so that a glob can match whole components. */
static char *normalize_name(const char *name)
{
    GString *normalized = g_string_new("_");
    for (const char *character = name; *character; character++) {
        const bool starts_component =
            character > name && g_ascii_isupper(*character) && g_ascii_islower(character[-1]);
        if ((starts_component || !g_ascii_isalpha(*character)) &&
            normalized->str[normalized->len - 1] != '_')
            g_string_append_c(normalized, '_');
        if (g_ascii_isalpha(*character))
            g_string_append_c(normalized, g_ascii_tolower(*character));
    }
    if (normalized->str[normalized->len - 1] != '_')
        g_string_append_c(normalized, '_');
    return g_string_free(normalized, FALSE);
}

/* Whether the name is that of a switch, a limit or a property of a secret. */
static bool is_metadata_name(const char *normalized)
{
    return text_matches_any(
        normalized,
        GLOBS("_no_*", "_use_*", "_duse_*", "_ask_*", "_skip_*", "*enable_*", "*disable_*",
              "_without_*", "*have_*", "*max_*", "*min_*", "*_file_", "*_path_", "*_dir_", "*_url_",
              "*_name_", "*_type_", "*_stdin_", "*_fd_", "*_env_", "*_size_", "*_length_", "*_len_",
              "*_limit_", "*_count_", "*_timeout_", "*_ttl_", "*_helper_", "*_store_", "*_user_",
              "*_username_", "*_provider_", "*cache_key_", "*_public_key_", "*sort_key_"));
}

bool sensitive_is_secret(const char *name, const char *value)
{
    g_autofree char *normalized = normalize_name(name);
    g_autofree char *lowercase = g_ascii_strdown(value, -1);
    if (is_metadata_name(normalized) ||
        text_matches_any(lowercase,
                         GLOBS("", "[01]", "true", "false", "yes", "no", "on", "off", "none")))
        return false;
    if (text_matches_any(normalized,
                         GLOBS("*password_*", "*passwd_*", "*passphrase_*", "*secret_*", "*token_*",
                               "*credential_*", "*credentials_*", "*apikey_*", "*api_key_*",
                               "*access_key_*", "*private_key_*", "*authorization_", "*_storepass_",
                               "*_keypass_", "_sshpass_", "_passin_", "_passout_", "_?*_pass_",
                               "_?*_pwd_", "*_pw_", "_?*_pat_", "*_bearer_")))
        return true;
    /* These names also take sort keys, pass numbers, method names and file names. */
    return text_matches_any(normalized, GLOBS("*_key_", "*_auth_", "_pass_", "*_cookie_")) &&
           strlen(value) >= SENSITIVE_MIN_SIZE && !strchr(value, '.') && *value != '/' &&
           sensitive_is_opaque(value);
}

bool sensitive_is_public_variable(const char *name, const char *value)
{
    const size_t size = strlen(value);
    const bool is_system_path =
        !strpbrk(value, ": \n") &&
        text_matches_any(value, GLOBS("/bin/*", "/sbin/*", "/lib/*", "/etc/*", "/usr/bin/*",
                                      "/usr/sbin/*", "/usr/lib/*", "/usr/share/*", "/dev/null"));
    return is_system_path || sensitive_is_repetitive(value, size) ||
           (size <= MAX_PUBLIC_DIGITS && strspn(value, G_CSET_DIGITS) == size) ||
           text_matches_any(name, GLOBS("LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_COLLATE",
                                        "LC_MESSAGES", "LC_NUMERIC", "LC_TIME", "TZ", "TERM",
                                        "COLORTERM", "DEBIAN_FRONTEND"));
}

bool sensitive_is_opaque(const char *value)
{
    /* Base64 may also start with a slash, and has no short components. */
    const size_t min_mixed_run_size = *value == '/' ? MIN_UNMIXED_RUN_SIZE : MIN_MIXED_RUN_SIZE;
    for (const char *character = value; *character;) {
        const size_t run_size = strspn(character, LETTERS G_CSET_DIGITS);
        const bool is_mixed =
            strspn(character, LETTERS) < run_size && strspn(character, G_CSET_DIGITS) < run_size;
        if (is_mixed ? run_size >= min_mixed_run_size
                     : run_size >= MIN_UNMIXED_RUN_SIZE && *value != '/')
            return true;
        character += MAX(run_size, 1);
    }
    return false;
}

bool sensitive_is_repetitive(const char *data, size_t size)
{
    size_t distinct_count = 0;
    for (size_t i = 0; i < size && distinct_count < MIN_DISTINCT_BYTES; i++)
        distinct_count += !memchr(data, data[i], i);
    return distinct_count < MIN_DISTINCT_BYTES;
}
