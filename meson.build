project('weir', 'c',
  version: '0.1.0',
  meson_version: '>=1.0',
  default_options: ['c_std=gnu17', 'warning_level=2', 'werror=true', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE', '-DWEIR_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2', '-Wno-format-nonliteral', '-Wvla',
  '-Wno-missing-field-initializers',
  language: 'c')

duckdb = dependency('duckdb', version: '>=2', method: 'pkg-config', required: false)
duckdb_is_bundled = not duckdb.found()
if duckdb_is_bundled
  duckdb_folder = meson.project_source_root() / '.deps/duckdb'
  duckdb = declare_dependency(
    dependencies: cc.find_library('duckdb', dirs: duckdb_folder),
    compile_args: ['-isystem', duckdb_folder])
endif

libraries = [duckdb, cc.find_library('m'), cc.find_library('roaring')]
# Planning a statement is largely allocation, which this does a fifth faster than the C library.
libraries += cc.find_library('mimalloc')
foreach name : ['glib-2.0', 'gnutls', 'libcjson', 'libcurl', 'libevent_core', 'libmicrohttpd', 'libsystemd', 'libxxhash', 'libzstd', 'sqlite3', 'threads', 'yaml-0.1', 'zlib']
  libraries += dependency(name, include_type: 'system')
endforeach

embed = generator(find_program('scripts/embed'), arguments: '@INPUT@', output: '@PLAINNAME@.c', capture: true)

sources = []
foreach folder : ['base', 'sql', 'pipeline', 'pipeline/spec', 'plan', 'storage', 'engine', 'daemon', 'api', 'cli']
  subdir(folder)
endforeach

archive = static_library('weir', sources, dependencies: libraries)
core = declare_dependency(link_with: archive, include_directories: '.', dependencies: libraries)
# Linked whole, so that a symbol that two files define is an error.
weir = executable('weir', 'cli/main.c', link_whole: archive, dependencies: libraries,
  install: true, install_rpath: duckdb_is_bundled ? '$ORIGIN/../lib/weir' : '')

executable('time-functions', 'bench/time_functions.c', dependencies: core)

# scripts/fuzz builds these. They are named here so that clang-tidy knows their flags.
foreach name : ['files', 'http', 'spec', 'sql']
  static_library(name + '_fuzz', 'tests/fuzz' / name + '_fuzz.c', dependencies: core, build_by_default: false)
endforeach

subdir('packaging')
subdir('tests/faults')
subdir('tests/unit')
