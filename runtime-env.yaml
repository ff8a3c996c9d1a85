# For jobs on a cluster that you already have, with Python 3.11 and Ray 2.61 or later.
# Nodes from cluster.yaml have all of this. From the repository's root:
#
#   ray job submit --runtime-env runtime-env.yaml --working-dir . -- python -m ray_jobs train ...
pip: cluster-requirements.txt
config:
  setup_timeout_seconds: 1800 # Each node installs gigabytes of CUDA libraries, once.
env_vars:
  RAY_USAGE_STATS_ENABLED: "0"
  RAY_USAGE_STATS_REPORT_URL: disabled
  MLFLOW_DISABLE_TELEMETRY: "true"
  MLFLOW_MODEL_CATALOG_URI: ""
  HF_HUB_DISABLE_TELEMETRY: "1"
  ORT_DISABLE_TELEMETRY: "1"
