# The endpoint, for a cluster that is already running. docs/deploying.md has the arguments.
#
#   serve deploy serve.yaml
#
# That removes the applications of any earlier file. If you have one, add this entry to it instead.
http_options:
  host: 127.0.0.1 # Any other needs CRS_API_KEY in the environment of the head's `ray start`.
  port: 8000
logging_config:
  enable_access_log: false
applications:
  - name: crs
    route_prefix: /
    import_path: ray_jobs.builder:build
    args:
      bundle: /srv/bundles/shop # A folder on the head, a URI, or models:/NAME@ALIAS.
      revision: 1 # Change it to read the same address again.
      recommenders: 1
      generators: 1-4
