#!/usr/bin/env bash
# A private Slurm cluster of two nodes with four CPUs each, on loopback, as whoever runs this.
#
# Usage: scripts/slurm-cluster.sh start|stop FOLDER, and export SLURM_CONF=FOLDER/slurm.conf in between.
# Needs: apt install slurmctld slurmd slurm-client munge
set -euo pipefail
PATH=$PATH:/usr/sbin
mkdir -p "${2:?usage: slurm-cluster.sh start|stop FOLDER}"
dir=$(cd "$2" && pwd)
export SLURM_CONF=$dir/slurm.conf

stop() {
  if [ -f "$dir/slurmctld.pid" ]; then
    timeout 10 scancel --quiet --partition=probes || true
    for _ in $(seq 50); do [ -n "$(timeout 5 squeue --noheader)" ] && sleep 0.2 || break; done
  fi
  for file in "$dir"/*.pid; do
    [ -f "$file" ] && pid=$(cat "$file") && kill "$pid" 2>/dev/null || continue
    for _ in $(seq 50); do kill -0 "$pid" 2>/dev/null && sleep 0.1 || break; done
    rm -f "$file"
  done
}

start() {
  read -r controller first second < <(node -e '
    const servers = [0, 1, 2].map(() => require("net").createServer());
    Promise.all(servers.map((server) => new Promise((done) => server.listen(0, "127.0.0.1", done)))).then(() => {
      console.log(servers.map((server) => server.address().port).join(" "));
      process.exit();
    })')
  mkdir -p "$dir"/{state,node1,node2}
  (umask 077 && head -c 128 /dev/urandom >"$dir/munge.key")
  cat >"$SLURM_CONF" <<CONF
ClusterName=crashbisect
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$controller
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$dir/munge.socket
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/%n
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/%n.pid
SlurmctldLogFile=$dir/slurmctld.log
SlurmdLogFile=$dir/%n.log
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
ReturnToService=2
KillWait=5
NodeName=node1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=$first CPUs=4 RealMemory=8000
NodeName=node2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=$second CPUs=4 RealMemory=8000
PartitionName=probes Nodes=node1,node2 Default=YES State=UP
CONF
  munged --force --key-file="$dir/munge.key" --socket="$dir/munge.socket" --pid-file="$dir/zz-munged.pid" \
    --log-file="$dir/munged.log" --seed-file="$dir/munged.seed"
  slurmctld -c -i
  slurmd -N node1
  slurmd -N node2
  for _ in $(seq 100); do
    [ "$(sinfo --noheader --states=idle --responding --format=%D 2>/dev/null)" != 2 ] || return 0
    sleep 0.2
  done
  tail -n 5 "$dir"/*.log >&2
  stop
  exit 1
}

case $1 in
start | stop) "$1" ;;
*) echo "usage: slurm-cluster.sh start|stop FOLDER" >&2 && exit 2 ;;
esac
