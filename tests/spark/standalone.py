"""A standalone Spark cluster on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
import venv
from contextlib import suppress
from pathlib import Path

import psutil
import pyspark
import pytest

ROOT = Path(__file__).parents[2]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def stop(process):
    for member in [*process.children(recursive=True), process]:
        with suppress(psutil.NoSuchProcess):
            member.kill()


class Cluster:
    def __init__(self, folder, stack, workers=2, cores=2, worker_environment=None):
        self.worker_environment = worker_environment or {}
        self.folder, port = folder, free_port()
        self.master = f"spark://127.0.0.1:{port}"
        self.python = self._python_without_the_project()
        self.environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | {
            "SPARK_HOME": str(Path(pyspark.__file__).parent),
            "SPARK_LOCAL_DIRS": str(folder / "local"),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
            "PYSPARK_PYTHON": self.python,
            "PYSPARK_DRIVER_PYTHON": sys.executable,
        }
        self._start(stack, "master.Master", "--port", port)
        self.workers = [
            self._start(
                stack,
                "worker.Worker",
                "--cores",
                cores,
                "--memory",
                "1g",
                "--work-dir",
                folder / f"work{n}",
                self.master,
            )
            for n in range(workers)
        ]

    def _python_without_the_project(self):
        """It sees this environment's packages, but not the hook that installs the project."""
        venv.create(self.folder / "python", symlinks=True)
        (packages,) = (self.folder / "python").glob("lib/*/site-packages")
        (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
        return str(self.folder / "python" / "bin" / "python")

    def _start(self, stack, role, *arguments):
        launcher = Path(self.environment["SPARK_HOME"]) / "bin" / "spark-class"
        command = [
            launcher,
            f"org.apache.spark.deploy.{role}",
            "--host",
            "127.0.0.1",
            "--webui-port",
            0,
            *arguments,
        ]
        log = stack.enter_context((self.folder / f"{role}.log").open("a"))
        process = psutil.Popen(
            list(map(str, command)),
            env=self.environment | self.worker_environment,
            cwd=self.folder,
            stdout=log,
            stderr=log,
        )
        stack.callback(stop, process)
        return process

    def start_job(self, *arguments, partitions=1, options=(), environment=None):
        settings = {
            "spark.executor.memory": "1g",
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": partitions,
            "spark.sql.files.minPartitionNum": partitions,
            "spark.sql.adaptive.enabled": "false",
        }
        confs = [part for key, value in settings.items() for part in ("--conf", f"{key}={value}")]
        profile = ("--properties-file", ROOT / "conf" / "standalone.conf", "--master", self.master)
        command = list(map(str, [ROOT / "spark-submit.sh", *profile, *confs, *options, *arguments]))
        return subprocess.Popen(
            command,
            env=self.environment | (environment or {}),
            cwd=self.folder,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, *arguments, kill_when=None, **settings):
        job = self.start_job(*arguments, **settings)
        if kill_when:
            self._kill_a_busy_executor(job, kill_when)
        out, _ = job.communicate(timeout=600)
        assert job.returncode == 0
        return out

    def python_workers(self):
        """Each as its executor and itself."""
        return [
            (executor, process)
            for worker in self.workers
            for executor in worker.children()
            for daemon in executor.children()
            for process in daemon.children()
        ]

    def _kill_a_busy_executor(self, job, is_time):
        while job.poll() is None:
            with suppress(psutil.NoSuchProcess):
                for executor, process in self.python_workers():
                    if is_time() and process.status() == psutil.STATUS_RUNNING:
                        return stop(executor)
            time.sleep(0.05)
        return pytest.fail("the job ended before an executor could be killed")


def object_store_classes(folder):
    """For a class path."""
    if not shutil.which("javac"):
        pytest.skip("needs a JDK, to compile the file system with S3A's rules")
    jars, source = (
        Path(pyspark.__file__).parent / "jars",
        Path(__file__).with_name("ObjectStore.java"),
    )
    (api,) = jars.glob("hadoop-client-api-*.jar")
    subprocess.run(
        ["javac", "--release", "11", "-nowarn", "-proc:none", "-cp", api, "-d", folder, source],
        check=True,
    )
    return folder
