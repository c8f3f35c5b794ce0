foreach name : ['dataflow', 'global', 'version_mapping']
  sources += embed.process('../../schemas' / name + '.schema.json')
endforeach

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
