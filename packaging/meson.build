# Nothing that is installed holds the prefix, so scripts/package can make a package of any build.
shared = get_option('datadir') / 'weir'
documents = get_option('datadir') / 'doc/weir'
licences = documents / 'licences'

install_data('../systemd/weir.service', '../systemd/weir.socket', '../systemd/weir-update@.service',
  '../systemd/weir-update@.timer', install_dir: 'lib/systemd/system')
install_data('../systemd/weir.sysusers', rename: 'weir.conf', install_dir: 'lib/sysusers.d')
install_data('../systemd/weir.conf', '../openapi.yaml', install_dir: shared)
meson.add_install_script('install-config', shared / 'weir.conf')

install_subdir('../schemas', install_dir: shared)
install_subdir('../examples', install_dir: shared)
install_subdir('../docs', install_dir: documents)
install_data('../README.md', install_dir: documents)

foreach name, file : {
  'chart.js': 'chart.js/LICENSE.md',
  'dagre': '@dagrejs/dagre/LICENSE',
  'graphlib': '@dagrejs/graphlib/LICENSE',
  'kurkle-color': '@kurkle/color/LICENSE',
  'preact': 'preact/LICENSE',
}
  install_data('../api/dashboard/node_modules' / file, rename: name + '.txt', install_dir: licences)
endforeach
if duckdb_is_bundled
  install_data(duckdb_folder / 'libduckdb.so', install_dir: 'lib/weir', install_mode: 'rw-r--r--')
  install_data('duckdb-licence.txt', rename: 'duckdb.txt', install_dir: licences)
endif

from_help = find_program('from_help.py')
custom_target(output: 'weir.1', command: [from_help, 'man', weir], capture: true,
  install: true, install_dir: get_option('mandir') / 'man1')
custom_target(output: 'weir', command: [from_help, 'bash', weir], capture: true,
  install: true, install_dir: get_option('datadir') / 'bash-completion/completions')
