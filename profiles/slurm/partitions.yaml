# Put your cluster's names and limits here. Each job goes to the partition that fits it.
partitions:
  cpu:
    max_runtime: 1440
  gpu:
    max_runtime: 1440
    max_gpu: 1
