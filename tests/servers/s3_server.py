"""SeaweedFS as an S3 server that checks signatures, on loopback only."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from loopback import INSTALLED, UnavailableError, free_ports, wait_for_start


def find_weed() -> str:
    folder = INSTALLED / "seaweedfs"
    if found := shutil.which("weed") or shutil.which(folder / "bin/weed"):
        return found
    if not shutil.which("micromamba"):
        raise UnavailableError("S3 tests need SeaweedFS: put weed on the PATH, or micromamba, which installs it")
    install = ["micromamba", "create", "-qy", "-p", str(folder), "--override-channels", "-c", "conda-forge"]
    subprocess.run([*install, "seaweedfs"], check=True)
    return str(folder / "bin/weed")


class S3Server:
    bucket = "lake"

    def __init__(self) -> None:
        program = find_weed()
        self.folder = Path(tempfile.mkdtemp(prefix="distributary-s3-"))
        names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
        self.ports = ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.endpoint = f"http://127.0.0.1:{ports['s3.port']}"
        key, secret = "test-key", "test/secret+key"
        self.environment = {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": key,
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_ALLOW_HTTP": "true",  # For deltalake.
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }
        user = {"name": "tests", "credentials": [{"accessKey": key, "secretKey": secret}], "actions": ["Admin"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [user]}))
        command = [program, "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1", "-dir=."]
        command += ["-s3.config=s3.json", "-s3.port.iceberg=0", "-master.telemetry=false", "-master.peers=none"]
        command += ["-volume.max=100", "-master.volumeSizeLimitMB=4096", "-volume.minFreeSpace=100MiB"]
        command += ["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"]
        command += [f"-{name}={port}" for name, port in ports.items()]
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        self.client = boto3.client(
            "s3",
            endpoint_url=self.endpoint,
            region_name="us-east-1",
            aws_access_key_id=key,
            aws_secret_access_key=secret,
            config=Config(retries={"total_max_attempts": 1}),
        )
        wait_for_start(self.process, self.folder / "log", self._make_bucket)

    def _make_bucket(self) -> None:
        try:
            if not self.client.list_buckets()["Buckets"]:
                self.client.create_bucket(Bucket=self.bucket)
            for _ in range(2):  # The second write after a start stalls for seconds, which no test should meet.
                self.put(".ready", b"x")
        except (BotoCoreError, ClientError) as failure:
            raise OSError from failure

    def put(self, key: str, data: bytes) -> str:
        self.client.put_object(Bucket=self.bucket, Key=key, Body=data)
        return f"s3://{self.bucket}/{key}"

    def get(self, key: str) -> bytes:
        return bytes(self.client.get_object(Bucket=self.bucket, Key=key)["Body"].read())

    def keys(self, prefix: str) -> list[str]:
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=self.bucket, Prefix=prefix)
        return [item["Key"] for page in pages for item in page.get("Contents", ())]

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        for port in self.ports.values():
            for leftover in Path("/tmp").glob(f"seaweedfs-*-grpc-{port}.sock"):
                leftover.unlink()
        shutil.rmtree(self.folder)
