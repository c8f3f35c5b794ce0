sources += files(
  'hints.c',
  'inference.c',
  'shape.c',
  'shape_type.c',
  'source_schema.c',
  'survey.c',
  'survey_json.c',
  'values.c',
)
