"""Runs a compose file without Docker: each service's own command, in network and mount namespaces of its own.

The checkout stands in for the image, with the Dockerfile's environment. It runs as root, but with no capabilities.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from tests.harness import wait_for
from tests.harness.namespaces import require

ROOT = Path(__file__).parents[2]
_POWERLESS = ["setpriv", "--bounding-set=-all", "--inh-caps=-all", "--no-new-privs"]


def configuration(folder):
    require("docker-compose")
    done = subprocess.run(["docker-compose", "config", "--format", "json"], cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def dockerfile(service):
    return Path(service["build"]["context"], service["build"]["dockerfile"]).read_text()


class Container:
    def __init__(self, name, service, host, folder):
        self.service, self.host, self._folder = service, host, folder
        self.log = folder / f"{name}.log"
        self.process = None

    def _spawn(self, command, output):
        image = dict(pair.split("=") for pair in re.search(r"(?m)^ENV (.*)", dockerfile(self.service))[1].split())
        path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        steps = [f"mount --bind {shlex.quote(str(self._folder / 'hosts'))} /etc/hosts", "mount -t tmpfs image /srv"]
        for volume in self.service["volumes"]:
            (source := self._folder / "volumes" / volume["source"]).mkdir(parents=True, exist_ok=True)
            options, target = "bind,ro" if volume.get("read_only") else "bind", volume["target"]
            steps += [f"mkdir {target}", shlex.join(["mount", "-o", options, str(source), target])]
        script = " && ".join([*steps, 'exec "$@"'])
        return subprocess.Popen(
            [*self.host.prefix, "unshare", "--mount", "sh", "-c", script, "sh", *_POWERLESS, *command],
            env=image | path | self.service.get("environment", {}),
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )

    def start(self):
        with self.log.open("wb") as log:
            self.process = self._spawn(self.service["command"], log)

    def meets(self, condition):
        status = self.process and self.process.poll()
        if condition == "service_completed_successfully":
            assert not status, self.log.read_text()
            return status == 0
        assert condition == "service_healthy"
        assert status is None, self.log.read_text()
        return bool(self.process and self.log.read_text()) and self.healthy()

    def healthy(self):
        kind, check = self.service["healthcheck"]["test"]
        assert kind == "CMD-SHELL"
        return self._spawn(["sh", "-c", check], subprocess.DEVNULL).wait(60) == 0


class Compose:
    """`outside` is the host on which ports are published."""

    def __init__(self, services, switch, folder):
        self.outside = switch.host()
        self.containers = {name: Container(name, service, switch.host(), folder) for name, service in services.items()}
        names = [f"{container.host.address} {name}\n" for name, container in self.containers.items()]
        (folder / "hosts").write_text("".join(["127.0.0.1 localhost\n", *names]))
        for container in self.containers.values():
            for port in container.service.get("ports", []):
                self.outside.forward(port["host_ip"], port["published"], container.host, port["target"])

    def up(self):
        def start_what_may_start():
            for container in self.containers.values():
                needs = container.service.get("depends_on", {}).items()
                if not container.process and all(self.containers[n].meets(need["condition"]) for n, need in needs):
                    container.start()
            return all(container.process for container in self.containers.values())

        wait_for(start_what_may_start, "every service to start", 180)
        for container in self.containers.values():
            if "healthcheck" in container.service:
                wait_for(lambda: container.meets("service_healthy"), container.log.read_text)  # noqa: B023

    def stop(self):
        """Returns the exit statuses."""
        processes = [container.process for container in self.containers.values() if container.process]
        for process in processes:
            process.terminate()
        try:
            return [process.wait(30) for process in processes]
        finally:
            for container in self.containers.values():
                container.process = container.process and container.process.kill()
