"""Checks the deployment files. Has a real Prometheus scrape the demo, and evaluates every panel and alert."""

import json
import re
import socket
import subprocess
import tempfile
import time
import urllib.parse
import urllib.request
from pathlib import Path

import yaml

HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))
METRIC = re.compile(r"\b(?:(?:trellis|kafka|jvm|process)_\w+|up)\b")


def free_ports(count):
    servers = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [server.getsockname()[1] for server in servers]
    for server in servers:
        server.close()
    return ports


def query(expression):
    with HTTP.open(f"http://127.0.0.1:{prometheus_port}/api/v1/query?query={urllib.parse.quote(expression)}") as answer:
        return json.load(answer)["data"]["result"]


def wait_for(expression):
    for _ in range(120):
        try:
            if query(expression):
                return
        except OSError:
            pass
        time.sleep(1)
    raise SystemExit(f"never true: {expression}")


def check_image_tags():
    services = yaml.safe_load(Path("docker-compose.yml").read_text())["services"].values()
    tags = [service["image"] for service in services if "build" in service and "image" in service]
    assert len(tags) == len(set(tags)), f"two services build one tag: {tags}"


def check_line_endings():
    with tempfile.TemporaryDirectory() as clone:
        subprocess.run(["git", "-c", "core.autocrlf=true", "checkout-index", "--all", f"--prefix={clone}/"], check=True)
        for script in Path(clone, "bin").iterdir():
            assert b"\r" not in script.read_bytes(), f"a clone with autocrlf cannot run bin/{script.name}"


check_image_tags()
check_line_endings()
subprocess.run(["promtool", "test", "rules", "deploy/prometheus/alerts.test.yml"], check=True)

dashboard = json.loads(Path("deploy/grafana/dashboards/trellis.json").read_text())
panels = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
panels = [expression.replace("$__rate_interval", "1m").replace("$model", ".*") for expression in panels]
groups = yaml.safe_load(Path("deploy/prometheus/alerts.yml").read_text())["groups"]
alerts = [rule["expr"] for group in groups for rule in group["rules"]]
port, kafka_port, prometheus_port = free_ports(3)

with tempfile.TemporaryDirectory() as folder:
    config = Path("deploy/prometheus/prometheus.yml").read_text().replace("trellis:8080", f"127.0.0.1:{port}")
    Path(folder, "prometheus.yml").write_text(config.replace("scrape_interval: 5s", "scrape_interval: 1s"))
    commands = (
        ["bin/trellis", "demo", "--stay", f"--port={port}", f"--kafka-port={kafka_port}"],
        [
            "prometheus",
            f"--config.file={folder}/prometheus.yml",
            f"--storage.tsdb.path={folder}/data",
            f"--web.listen-address=127.0.0.1:{prometheus_port}",
        ],
    )
    running = [subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for command in commands]
    try:
        wait_for("count_over_time(trellis_classifier_judged[1m]) > 3")
        for expression in panels + alerts:
            assert METRIC.search(expression), f"no metric in {expression}"
            for name in METRIC.findall(expression):
                assert query(name), f"there is no metric {name}"
            assert query(expression) or expression in alerts, f"nothing to show for {expression}"
        print(f"{len(panels)} panel queries and {len(alerts)} alerts evaluated")
    finally:
        for process in running:
            process.terminate()
            process.wait()
