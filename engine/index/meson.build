sources += files(
  'folder.c',
  'format.c',
  'found_rows.c',
  'indexer.c',
  'key_hash.c',
  'reader.c',
  'search.c',
  'sieve.c',
  'writer.c',
)
