# Gives each tenant its own tables, with nested members as columns and a time to partition by.
stages:
  - split:
      stream: "{tenant_id}_{@stream}"
      drop: true
  - flatten:
      separator: _
      names: snake
  - add_time:
      to_column: {name: time, type: long, unix_timestamp_unit: milli}
      from_column: {name: updated_at}
