# The reference job.
stages:
  - split: {stream: "{tenant}-{@stream}"}
  - flatten: {}
  - add_time:
      to_column: {name: time, type: long, unix_timestamp_unit: milli}
      from_column: {name: ts}
