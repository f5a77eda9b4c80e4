#!/usr/bin/env bash
# Run a job on any Spark master:  ./spark-submit.sh [--pack-env] [spark options] JOB [job arguments]
#
# The package is zipped and shipped with the job. With --pack-env, so is the Python environment.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

fail() {
  echo "spark-submit.sh: $1" >&2
  exit 2
}

python=${PYSPARK_DRIVER_PYTHON:-${PYSPARK_PYTHON:-}}
if [[ -z $python ]]; then
  python=$(command -v python3) || fail "No python3 on PATH. Install Python 3.11 or later."
  if [[ -z ${VIRTUAL_ENV:-} && -x $here/.venv/bin/python ]]; then python=$here/.venv/bin/python; fi
fi

options=() py_files="" archives="" pack_env=false in_cluster=false has_master=false
while [[ ${1:-} == -* ]]; do
  if [[ $1 == --*=* ]]; then set -- "${1%%=*}" "${1#*=}" "${@:2}"; fi
  case $1 in
    -h | --help) set -- && break ;;
    --pack-env) pack_env=true && shift && continue ;;
    -v | --verbose | --supervise | --load-spark-defaults) options+=("$1") && shift && continue ;;
  esac
  [[ $# -ge 2 ]] || fail "$1 needs a value."
  case $1=$2 in
    --py-files=*) py_files=",$2" ;;
    --archives=*) archives=$2 ;;
    --deploy-mode=cluster) in_cluster=true && options+=("$1" "$2") ;;
    --master=local | --master=local\[*) options+=("$1" "$2") ;;
    --master=* | --properties-file=* | *=spark.master=*) has_master=true && options+=("$1" "$2") ;;
    *) options+=("$1" "$2") ;;
  esac
  shift 2
done

job=${1:-}
script=$here/jobs/${job//-/_}.py
if [[ ! -f $script ]]; then
  known=$(cd "$here/jobs" && echo ./*.py | sed 's|\./||g; s/\.py//g; s/_/-/g')
  fail "Usage: spark-submit.sh [--pack-env] [spark options] JOB [job arguments]. JOB is one of: $known"
fi
shift

if ! $has_master && [[ -z ${SPARK_HOME:-}${SPARK_CONF_DIR:-}${MASTER:-} ]]; then
  options=(--properties-file "$here/conf/local.conf" ${options[@]+"${options[@]}"})
  export SPARK_LOCAL_IP=127.0.0.1
  pack_env=false # There is nowhere to ship it.
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$python" -c 'import pyspark, numba' 2>/dev/null || fail "$python lacks the dependencies. Run: make install"
spark_home=$(PYTHONPATH=$here "$python" -m scripts.prepare_submit "$scratch" "$pack_env")

export PYSPARK_DRIVER_PYTHON=$python PYSPARK_PYTHON=${PYSPARK_PYTHON:-$python}
if $pack_env; then
  archives=$scratch/environment.tar.gz#environment${archives:+,$archives}
  PYSPARK_PYTHON=./environment/bin/python
fi
if $in_cluster; then
  unset PYSPARK_DRIVER_PYTHON
  options+=(--conf "spark.pyspark.python=$PYSPARK_PYTHON")
else
  # Spark would merge the job's messages into its results, so they go round it through a pipe.
  mkfifo "$scratch/messages"
  cat "$scratch/messages" >&2 &
  exec 3>"$scratch/messages"
  printf '#!/usr/bin/env bash\nexec %q "$@" 2>%q\n' "$python" "$scratch/messages" >"$scratch/python"
  chmod +x "$scratch/python"
  PYSPARK_DRIVER_PYTHON=$scratch/python
  if [[ -z ${STS_SPARK_LOG:-} ]]; then
    export SPARK_SUBMIT_OPTS="-Dlog4j2.configurationFile=$here/conf/log4j2.properties ${SPARK_SUBMIT_OPTS:-}"
  fi
fi

SPARK_HOME=$spark_home "$spark_home/bin/spark-submit" ${options[@]+"${options[@]}"} \
  ${archives:+--archives "$archives"} --py-files "$scratch/sts_spark.zip$py_files" "$script" "$@" 3>&- &
submitted=$!
trap 'kill "$submitted"' INT TERM
status=0
wait "$submitted" || status=$?
exec 3>&-
wait
exit "$status"
