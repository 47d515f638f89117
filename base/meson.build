core_sources += files(
  'arena.c',
  'cancel_token.c',
  'csv/csv_records.c',
  'csv/csv_rows.c',
  'error.c',
  'file_format.c',
  'hash_map.c',
  'heap.c',
  'intervals.c',
  'number_format.c',
  'os/allocator.c',
  'os/byte_source.c',
  'os/data_directory.c',
  'os/file.c',
  'os/file_system.c',
  'os/parallel.c',
  'schema.c',
  'string_interner.c',
  'symbols/cpp_name.c',
  'symbols/demangle.c',
  'text.c',
  'units.c',
  'yaml.c',
)

# The core starts and signals no process.
capture_sources += files('os/interrupt.c', 'os/process.c')
