shared_module('intercept', 'intercept.c', name_prefix: '', override_options: ['b_sanitize=none'])
