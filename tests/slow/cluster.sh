#!/usr/bin/env bash
# Run a command beside a SLURM of one node: cluster.sh FOLDER COMMAND...
#
# It needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2. The cluster has
# its own network, mounts and processes, so it touches no other and ends with the command.
set -euo pipefail
if [ $$ != 1 ]; then
  exec unshare --net --uts --mount --pid --fork --kill-child --mount-proc "$0" "$@"
fi
state=$1
shift

hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # SLURM resolves no name without a second address
mkdir -p "$state"/{controller,node}
# A job's srun reads the configuration from its usual place only.
for folder in /etc/slurm /etc/munge /run; do
  mount -t tmpfs -o mode=755 none $folder
done

cat > /etc/slurm/slurm.conf << END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldLogFile=$state/controller.log
SlurmdLogFile=$state/node.log
JobCompType=jobcomp/filetxt
JobCompLoc=$state/jobs.txt
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MinJobAge=3600
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=32000 Gres=gpu:2 State=UNKNOWN
PartitionName=cpu Nodes=ALL Default=YES State=UP
PartitionName=gpu Nodes=ALL State=UP
END
# Any character device will do for a GPU that nothing uses.
printf 'Name=gpu File=%s\n' /dev/full /dev/zero > /etc/slurm/gres.conf

mkdir /run/munge
mungekey --create
munged --force --pid-file=/run/munge/pid --seed-file=/run/munge/seed --log-file=/run/munge/log
slurmctld
slurmd
for _ in $(seq 300); do
  if [ "$(sinfo --noheader --partition cpu --format %t 2> /dev/null)" = idle ]; then
    "$@"
    exit
  fi
  sleep 0.2
done
cat "$state"/*.log
exit 1
