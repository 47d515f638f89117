sources += files('check.c', 'input.c', 'path_builder.c', 'path_table.c', 'patterns.c', 'profile.c',
                 'sketch.c', 'sketch_body.c', 'sketch_code.c', 'sketch_sites.c', 'sketch_touches.c',
                 'sketch_units.c', 'touch_set.c', 'trace.c', 'wst_layout.c', 'wst_migration.c',
                 'wst_pack.c', 'wst_read.c', 'wst_write.c')
subdir('sass')
subdir('capture')
subdir('import')
