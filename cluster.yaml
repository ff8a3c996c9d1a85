# A Ray cluster on AWS: a CPU head with MLflow, and GPU workers that come and go with the jobs.
# It passes Ray's schema, but has never been launched. docs/cluster.md has the steps.
#
# Fill in YOUR_AMI and YOUR_BUCKET, and make the instance profiles crs-head and crs-worker.
cluster_name: crs
max_workers: 4 # Nodes, of four GPUs each.
idle_timeout_minutes: 10

# `ray up` copies your ~/.ray/auth_token to the head, and the head copies it to the workers.
auth_mode: token

# With no security group named, Ray makes one that admits its own members, and SSH from anywhere.
provider:
  type: aws
  region: us-west-2
  availability_zone: us-west-2a # One zone: gradients that cross zones are slower, and billed.
  cache_stopped_nodes: true # `ray down` keeps the disks, and so MLflow's database.

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:
    # Training workers need CPUs, so none lands here. Drivers need none, but hold whole models.
    resources: {CPU: 0}
    node_config:
      <<: &every_node
        ImageId: YOUR_AMI # Ray's own default is Ubuntu 18.04 with CUDA 11.
        MetadataOptions: {HttpTokens: required}
        BlockDeviceMappings:
          - DeviceName: /dev/sda1
            Ebs: {VolumeSize: 500, VolumeType: gp3, Encrypted: true}
      InstanceType: r6i.4xlarge # 16 vCPUs, 128 GiB
      IamInstanceProfile: {Name: crs-head}
  gpu:
    min_workers: 0
    resources: {} # Ray looks them up.
    node_config:
      <<: *every_node
      InstanceType: g6e.12xlarge # Four L40S of 48 GB, 48 vCPUs, 384 GiB
      IamInstanceProfile: {Name: crs-worker}

# The nodes hold only the dependencies. The code comes with each job.
file_mounts:
  ~/cluster-requirements.txt: cluster-requirements.txt

# Workers install exactly what the head has, indirect dependencies too, however late they start.
cluster_synced_files:
  - ~/installed.txt

setup_commands:
  - >-
    printf '%s\n'
    RAY_USAGE_STATS_ENABLED=0
    RAY_USAGE_STATS_REPORT_URL=disabled
    MLFLOW_DISABLE_TELEMETRY=true
    MLFLOW_MODEL_CATALOG_URI=
    HF_HUB_DISABLE_TELEMETRY=1
    ORT_DISABLE_TELEMETRY=1
    VIRTUAL_ENV=$HOME/venv
    > ~/crs.env
  # Ray reads .bashrc before each command.
  - >-
    grep -qs crs.env ~/.bashrc ||
    echo 'set -a; . ~/crs.env; set +a; PATH=~/venv/bin:~/uv/bin:$PATH' >> ~/.bashrc
  - test -x ~/uv/bin/uv || python3 -m pip install --target ~/uv uv==0.14.0
  - uv venv --python 3.11.7 --seed --allow-existing ~/venv

head_setup_commands:
  - uv pip install -r ~/cluster-requirements.txt 'ray[default]==2.61.0'
  - uv pip freeze > ~/installed.txt

worker_setup_commands:
  - uv pip install -r ~/installed.txt

head_start_ray_commands:
  - ray stop
  - sudo systemctl stop mlflow || true
  # Workers call the private address, and a tunnel calls localhost, so it listens on both. It has
  # no login: the security group keeps others out. Nodes read and write artifacts in S3 directly.
  - >-
    HEAD_IP=$(hostname -I | cut -d' ' -f1);
    sudo systemd-run --unit=mlflow --collect --uid=ubuntu --working-directory=$HOME
    --property=Restart=always --property=EnvironmentFile=$HOME/crs.env
    $HOME/venv/bin/mlflow server --host=0.0.0.0 --port=5001
    "--allowed-hosts=$HEAD_IP:5001,localhost:*,127.0.0.1:*"
    --backend-store-uri=sqlite:///$HOME/mlflow.db
    --no-serve-artifacts --default-artifact-root=s3://YOUR_BUCKET/mlflow
  - curl --fail --silent --retry 60 --retry-delay 2 --retry-connrefused 127.0.0.1:5001/health
  # Jobs inherit the environment of `ray start`. `ray up` turns statistics on in it again.
  - >-
    ulimit -n 65536;
    MLFLOW_TRACKING_URI=http://$(hostname -I | cut -d' ' -f1):5001
    ray start --head --port=6379 --object-manager-port=8076 --dashboard-host=127.0.0.1
    --autoscaling-config=~/ray_bootstrap_config.yaml --disable-usage-stats

worker_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536;
    MLFLOW_TRACKING_URI=http://$RAY_HEAD_IP:5001
    ray start --address=$RAY_HEAD_IP:6379 --object-manager-port=8076
