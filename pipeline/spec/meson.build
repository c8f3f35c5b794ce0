schema_texts = configuration_data()
foreach name : ['dataflow', 'global', 'version_mapping']
  text = import('fs').read(meson.project_source_root() / 'schemas' / name + '.schema.json')
  literal = text.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')
  schema_texts.set(name.to_upper() + '_SCHEMA', '"' + literal + '"')
endforeach
configure_file(output: 'schema_texts.h', configuration: schema_texts)

sources += files(
  'mapping.c',
  'read.c',
  'read_json.c',
  'read_yaml.c',
  'schema.c',
  'statement.c',
  'template.c',
  'value.c',
  'writer.c',
)
