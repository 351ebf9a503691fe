# regpipe run -- --profile slurm
# Name your account and partition here, or with --default-resources slurm_account=NAME slurm_partition=NAME.
executor: slurm
jobs: 100
latency-wait: 60
default-resources:
  runtime: 60
