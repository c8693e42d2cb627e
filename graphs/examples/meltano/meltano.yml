# With distributary and target-csv (from meltanolabs-target-csv) on PATH, run this in this folder:
#
#   meltano run tap-archive per-tenant target-csv
send_anonymous_usage_stats: false
default_environment: dev
environments:
  - name: dev
plugins:
  extractors:
    - name: tap-archive
      namespace: tap_archive
      executable: ./tap-archive
  mappers:
    - name: distributary
      namespace: distributary
      executable: distributary
      mappings:
        - name: per-tenant
          config:
            stream_maps:
              customers:
                __filter__: not is_test
                __split__: {stream: "{tenant}_{@stream}", drop: true}
                email_hash: md5(config['salt'] + email.lower())
                email: __NULL__
                is_test: __NULL__
            stream_map_config: {salt: example}
            flattening_enabled: true
            flattening_max_depth: 1
  loaders:
    - name: target-csv
      namespace: target_csv
      executable: target-csv
      config: {output_path: output, file_naming_scheme: "{stream_name}.csv"}
