"""Against a real Spark Connect server on loopback, from PySpark's own jars."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pyspark
import pytest

from tests.spark.standalone import ROOT, free_port, stop

pytestmark = pytest.mark.cluster
SPARK_HOME = Path(pyspark.__file__).parent


@pytest.fixture
def server(tmp_path):
    if not any(SPARK_HOME.glob("jars/spark-connect_*")):
        pytest.skip("PySpark 3.5 does not ship the server")
    port = free_port()
    settings = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": 2,
    }
    command = [
        *(SPARK_HOME / "bin" / "spark-submit", "--master", "local[2]"),
        *(part for key, value in settings.items() for part in ("--conf", f"{key}={value}")),
        *("--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"),
    ]
    own = {
        "SPARK_HOME": str(SPARK_HOME),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
    }
    with (tmp_path / "server.log").open("w") as log:
        process = psutil.Popen(command, env=os.environ | own, cwd=tmp_path, stdout=log, stderr=log)
    try:
        while not is_listening(port):
            assert process.poll() is None, (tmp_path / "server.log").read_text()
            time.sleep(0.2)
        yield f"sc://127.0.0.1:{port}"
    finally:
        stop(process)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_the_python_functions_and_sql_give_the_local_results(server, model_path):
    command = [sys.executable, "-m", "tests.spark.connect_client", model_path]
    subprocess.run(command, env=os.environ | {"SPARK_REMOTE": server}, cwd=ROOT, check=True)
