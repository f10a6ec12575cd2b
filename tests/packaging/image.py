"""`make image-test`: build the image, soak in it, and let it serve a match.

ENGINE is `docker` or `buildah`; by default Docker, if its engine answers. BASE_IMAGE is passed on.
Buildah needs root but no registry: with no BASE_IMAGE it bootstraps Debian, and keeps that in
IMAGE_WORK.
"""

import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
IMAGE = "localhost/wayfield-test"

# It runs inside the container, so it needs no published port.
SERVE_A_MATCH = """
set -e
if {health} 2>/dev/null; then echo "healthy with no server"; exit 1; fi
{serve} & server=$!
trap 'kill $server 2>/dev/null' ERR
for attempt in $(seq 60); do {health} 2>/dev/null && break; sleep 1; done
{health}
wayfield bot 127.0.0.1:$WAYFIELD_PORT & wayfield bot 127.0.0.1:$WAYFIELD_PORT
kill $server; wait $server
wayfield replay verify /replays/*.wfr
"""


def call(*words, **options):
    print("+", shlex.join(map(str, words)), flush=True)
    return subprocess.run(words, check=True, text=True, **options).stdout


def output(*words):
    return call(*words, stdout=subprocess.PIPE).strip()


class Docker:
    def build(self, base):
        call(
            "docker", "build", "-t", IMAGE, *([f"--build-arg=BASE_IMAGE={base}"] * bool(base)), ROOT
        )
        return json.loads(output("docker", "image", "inspect", IMAGE))[0]["Config"]

    def command(self, flags, program, *arguments):
        run = ["docker", "run", "--rm", "--network=none", f"--entrypoint={program}"]
        return [*run, *flags, IMAGE, *arguments]

    def close(self):
        pass


class Buildah:
    def __init__(self):
        self.work = Path(os.environ.get("IMAGE_WORK") or ROOT / ".image").absolute()
        self.tool = ["buildah", "--storage-driver=vfs", f"--root={self.work}/storage"]
        self.tool += [f"--runroot={self.work}/run"]
        os.environ["BUILDAH_ISOLATION"] = "chroot"

    def bootstrap(self):
        root, done = self.work / "debian", self.work / "debian.done"
        if not done.exists():
            self.work.mkdir(parents=True, exist_ok=True)
            extras = "--include=python3,python3-venv,ca-certificates"
            call("debootstrap", "--variant=minbase", extras, "bookworm", root)
            done.touch()
        container = output(*self.tool, "from", "scratch")
        call(*self.tool, "add", "--quiet", container, root, "/")
        call(*self.tool, "config", "--env=PATH=/usr/sbin:/usr/bin:/sbin:/bin", container)
        call(*self.tool, "commit", "--quiet", "--rm", container, "localhost/wayfield-base")
        return "localhost/wayfield-base"

    def build(self, base):
        flags = [f"--build-arg=BASE_IMAGE={base or self.bootstrap()}"] + ["--pull-never"] * (
            not base
        )
        if bundle := os.environ.get("PIP_CERT"):
            flags.append(f"--volume={bundle}:/etc/ssl/certs/ca-certificates.crt:ro")
        call(*self.tool, "build", "--format=docker", *flags, "-t", IMAGE, ROOT)
        self.container = output(*self.tool, "from", "--pull-never", IMAGE)
        return json.loads(output(*self.tool, "inspect", "--type=image", IMAGE))["Docker"]["config"]

    def command(self, flags, *words):
        return [*self.tool, "run", *flags, self.container, "--", *words]

    def close(self):
        call(*self.tool, "rm", "--all")


def choose_engine():
    name = os.environ.get("ENGINE")
    if not name and shutil.which("docker"):
        answers = subprocess.run(["docker", "info"], capture_output=True).returncode == 0
        name = "docker" if answers else None
    if name == "docker":
        return Docker()
    if name not in (None, "", "buildah") or not shutil.which("buildah"):
        sys.exit("image-test needs a Docker engine, or buildah and debootstrap")
    return Buildah()


def free_ports(count):
    """Buildah's containers share the host's network."""
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in listeners]
    for each in listeners:
        each.close()
    return ports


def check(engine, config):
    def inside(*words, flags=()):
        command = engine.command(flags, *words)
        print("+", shlex.join(command), flush=True)
        done = subprocess.run(command, capture_output=True, text=True, timeout=600)
        print(done.stdout + done.stderr, flush=True)
        assert done.returncode == 0, f"exit status {done.returncode}"
        assert "compiling" not in done.stderr, "the image lacks a kernel"
        return done.stdout

    assert inside("id", "-u").strip() != "0"
    assert "/replays" in config["Volumes"]
    soak = [*config["Entrypoint"], "soak", "--json"]
    assert json.loads(inside(*soak, "--matches=10"))["matches"] == 10
    assert json.loads(inside(*soak, "--matches=1", "--ticks=300", "--network"))["matches"] == 1
    inside("python", "-m", "wayfield_lab.precompile", flags=["--user=4242"])
    inside("dask", "worker", "--version")

    port, http_port = free_ports(2)
    settings = {"HOST": "127.0.0.1", "PORT": port, "HTTP_PORT": http_port}
    settings |= {"STEP": "true", "MAX_TICKS": 200}
    script = SERVE_A_MATCH.format(
        health=shlex.join(config["Healthcheck"]["Test"][1:]),
        serve=shlex.join(config["Entrypoint"] + config["Cmd"]),
    )
    flags = [f"--env=WAYFIELD_{name}={value}" for name, value in settings.items()]
    assert "ok to tick 200" in inside("bash", "-c", script, flags=flags)


if __name__ == "__main__":
    engine = choose_engine()
    try:
        check(engine, engine.build(os.environ.get("BASE_IMAGE")))
    finally:
        engine.close()
    print("The image soaks and serves, as a user who is not root and without compiling.")
