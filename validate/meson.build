sources += files('bands.c', 'calibration.c', 'comparison.c', 'figures.c', 'measure.c', 'points.c',
                 'records.c', 'reference.c', 'rows.c', 'statistics.c', 'store.c', 'subjects.c',
                 'timings.c', 'tables/cells.c', 'tables/columns.c', 'tables/numerals.c',
                 'tables/parameters.c', 'tables/table.c', 'connection.c')
